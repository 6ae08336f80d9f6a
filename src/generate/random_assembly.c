/* Random families in which parts grow on a root and on each other. */
#include "generate/families.h"

#include <string.h>

enum { PROFILE_KNOTS = 5 };

/* What a part fills, standing on Z = 0. Other parts are set on this surface. */
typedef struct {
    double x, y, length, bend, roundness, profile[PROFILE_KNOTS];
} envelope;

typedef struct {
    bool organic, symmetric;
    int parts_left;
} growth;

static envelope prism_of(vector3 size, double roundness) {
    return (envelope){size.x, size.y, size.z, 0, roundness, {1, 1, 1, 1, 1}};
}

static envelope blob_of(vector3 size) {
    return (envelope){size.x, size.y, size.z, 0, 1, {0.2, 0.85, 1, 0.85, 0.2}};
}

static envelope generalised_cylinder(pen p, vector3 size, bool organic) {
    envelope e = prism_of(size, organic || HAS(0.55) ? 1 : SHARE(0.1, 0.6));
    int style = TRAIT_WHOLE(organic, 3);
    double taper = SHARE(0.1, 1), widest = 0;
    bool widens = HAS(0.3);
    pen whole = p;
    for (int i = 0; i < PROFILE_KNOTS; i++) {
        p = varied(whole, i);
        double t = i / (PROFILE_KNOTS - 1.0);
        e.profile[i] = style == 0 ? 1 : style == 1 ? blend(1, taper, widens ? 1 - t : t) : LENGTH(0.35, 1);
        widest = fmax(widest, e.profile[i]);
    }
    p = whole;
    e.bend = HAS(organic ? 0.7 : 0.15) ? TRAIT(-0.5, 0.5) + WOBBLE(0.12) : 0;
    bool domed[2] = {organic || HAS(0.2), organic || HAS(0.3)}, open = !organic && !domed[1] && HAS(0.25);
    knot sections[PROFILE_KNOTS + 2];
    int count = 0;
    for (int i = 0; i < PROFILE_KNOTS; i++) {
        double t = i / (PROFILE_KNOTS - 1.0), r = e.profile[i] /= widest, z = t * e.length;
        double dome = fmin(r * fmin(e.x, e.y) * 0.6, e.length * 0.15), shift = e.bend * z * t;
        bool first = i == 0, last = i == PROFILE_KNOTS - 1;
        if (first && domed[0])
            memcpy(sections[count++], (knot){-dome, open ? 0 : e.x * r * 0.4, open ? 0 : e.y * r * 0.4, 0},
                   sizeof(knot));
        if (first || last || style > 1 || e.bend != 0)
            memcpy(sections[count++], (knot){z, e.x * r, e.y * r, shift}, sizeof(knot));
        if (last && domed[1])
            memcpy(sections[count++], (knot){z + dome, e.x * r * 0.4, e.y * r * 0.4, shift}, sizeof(knot));
    }
    p.smooth = p.crowd == 1 && !open && (organic || (style > 1 && HAS(0.5)));
    draw_loft(hollow(rounded(sided(p, p.smooth ? 12 : 0), e.roundness),
                     open ? fmin(e.x, e.y) * SHARE(0.06, 0.3) : 0),
              sections, count);
    return e;
}

static envelope blob(pen p, vector3 size) {
    vector3 centre = {0, 0, size.z / 2}, radii = {size.x, size.y, size.z * 0.55};
    if (HAS(0.4))
        draw_lump(p, centre, radii, SHARE(0.08, 0.35));
    else
        draw_egg(rounded(p, HAS(0.6) ? 1 : SHARE(0.4, 1)), centre, radii);
    return blob_of(size);
}

static void stacked_blocks(pen base, vector3 size, int count) {
    double z = 0;
    for (int i = 0; i < count; i++) {
        pen p = varied(base, i);
        double x = size.x * (i ? SHARE(0.25, 1) : 1), top = z + size.z / count * JITTER(LENGTH_JITTER);
        column(at(p, HAS(0.5) ? x - size.x : 0, 0, 0), x, size.y * (i && HAS(0.6) ? SHARE(0.3, 1) : 1), z,
               top);
        z = top;
    }
}

static void open_frame(pen p, vector3 size) {
    double bar = fmin(fmax(size.x, size.y) * LENGTH(0.05, 0.14), size.z / 5);
    int levels = NUMBER(1, p.crowd > 2 ? 2 : 4);
    if (size.x < size.y / 3 || size.y < size.x / 3 || p.crowd > 2) {
        draw_ladder(squared(size.x < size.y ? p : yawed(p, 90)), fmax(size.x, size.y), size.z, 2 * levels - 1,
                    bar);
    } else if (HAS(0.25)) {
        draw_truss(stretched(p, 1, size.y / size.x, 1), size.x, size.x * SHARE(0.2, 1.1), size.z, levels,
                   bar / 2);
    } else {
        slab(corners(p, size.x - bar, size.y - bar), bar, bar, 0, size.z);
        pen level =
            in_row(p, levels, V(0, 0, levels > 1 ? size.z * SHARE(0.05, 0.4) : size.z), V(0, 0, size.z));
        slab(hollow(level, HAS(0.5) ? 2 * bar : 0), size.x, size.y, -1.5 * bar, 0);
    }
}

static void loop(pen p, vector3 size) {
    double wide = fmax(size.x, size.y), wire = fmin(fmin(size.x, size.y), size.z / 4) * SHARE(0.2, 0.8);
    p = size.x < size.y ? yawed(p, 90) : p;
    if (HAS(0.5))
        draw_handle(HAS(0.3) ? squared(p) : p, wide, 0, -wide, 0, size.z, wire);
    else
        hoop(side_on(raised(p, size.z / 2)), size.z / 2, fmax(wire, size.z / 30));
}

/* One of the sides is drawn as the part's thickness. */
static void cut_plate(pen p, vector3 size) {
    if (size.z / 2 < fmin(size.x, size.y) || HAS(0.15))
        random_plate(p, size.x, size.y, size.z);
    else if (size.x < size.y)
        random_plate(pitched(at(p, size.x, 0, size.z / 2), -90), size.z / 2, size.y, 2 * size.x);
    else
        random_plate(yawed(side_on(at(p, 0, -size.y, size.z / 2)), 90), size.z / 2, size.x, 2 * size.y);
}

static envelope made_part(pen p, vector3 size) {
    double radius = (size.x + size.y) / 2;
    /* The intricate forms cost too many triangles to repeat often. */
    switch (TRAIT_WHOLE(0, p.crowd > 4 ? 12 : 23)) {
    case 0:
    case 1:
    case 2:
    case 3:
    case 4:
        column(MAYBE(0.8) ? squared(p) : rounded(p, 0.3), size.x, size.y, 0, size.z);
        return prism_of(size, 0);
    case 5:
        LOFT(squared(p), {0, size.x, size.y, 0},
             {size.z, size.x * SHARE(0.05, 1), size.y * (HAS(0.5) ? 1 : SHARE(0.05, 1)),
              HAS(0.5) ? size.x * SHARE(-1, 1) : 0});
        return prism_of(size, 0.5);
    case 6:
    case 7:
        column(p, size.x, size.y, 0, size.z);
        return prism_of(size, 1);
    case 13:
        return blob(p, size);
    case 14:
        stacked_blocks(HAS(0.7) ? squared(p) : p, size, NUMBER(2, 4));
        return prism_of(size, 0.5);
    case 15:
    case 16:
        open_frame(p, size);
        return prism_of(size, 0);
    case 17:
        draw_tray(HAS(0.6) ? squared(p) : p, size.x, size.y, size.z, radius * LENGTH(0.04, 0.15),
                  HAS(0.5) ? 1 : SHARE(1, 1.8));
        return prism_of(size, 0.5);
    case 18:
        loop(p, size);
        return blob_of(size);
    case 19:
    case 20:
        cut_plate(p, size);
        return prism_of(size, 1);
    case 21:
        random_turning(p, radius, size.z);
        return prism_of(V(radius * 0.7, radius * 0.7, size.z), 1);
    case 22:
        cushion(rounded(p, SHARE(0.2, 0.5)), -size.x, size.x, size.y, 0, size.z);
        return prism_of(size, 0.4);
    default:
        return generalised_cylinder(p, size, false);
    }
}

/* Its joints bend differently in each member. */
static void jointed_limb(pen p, double length, double radius, bool organic) {
    int bones = TRAIT_WHOLE(2, p.crowd > 4 ? 2 : 3);
    double taper = SHARE(0.55, 1), play = TRAIT(8, 30);
    for (int b = 0; b < bones; b++) {
        p = varied(p, b);
        pen bone = pitched(p, b ? TRAIT(-75, 75) + WOBBLE(play) : WOBBLE(play / 2));
        p = draw_bone(organic ? bone : squared(bone), length / bones * LENGTH(0.7, 1.4), radius,
                      radius * taper);
        radius *= taper;
    }
    if (p.crowd <= 4 && OPTION(0.5))
        draw_egg(p, V(radius * TRAIT(0, 1.5), 0, 0),
                 V(radius * LENGTH(1.2, 3.5), radius * LENGTH(1, 2.5), radius * LENGTH(0.8, 2.5)));
}

/* Parts that nothing else grows on. */
static void appendage(pen p, double reach, bool organic) {
    double length = reach * LENGTH(0.4, 1.6), radius = fmin(reach * LENGTH(0.035, 0.18), length / 4);
    switch (TRAIT_WHOLE(organic ? 3 : 0, organic ? 10 : 6)) {
    case 0:
        draw_wheel(raised(p, radius / 2), length * 0.35, radius * 0.7,
                   p.crowd <= 2 && HAS(0.4) ? NUMBER(3, 6) : 0);
        break;
    case 1:
        disc(p, radius / 2, 0, length / 3);
        draw_rotor(raised(p, length / 3), p.crowd > 2 ? 2 : NUMBER(2, 5), length * 0.7, radius * 2,
                   SHARE(0.5, 1.5), 20);
        break;
    case 2:
    case 3:
    case 4:
        draw_fin(yawed(p, HAS(0.7) ? 0 : 90), reach * LENGTH(0.25, 0.9), length, SHARE(0.1, 1),
                 length * SHARE(-0.3, 0.8), radius / 4);
        break;
    case 5:
    case 7:
    case 8:
        jointed_limb(p, length * 1.2, radius, organic);
        break;
    case 9:
        if (p.crowd <= 2 && HAS(0.5))
            draw_branches(p, &(branching){TRAIT_WHOLE(2, 3), SHARE(20, 60), 0.75, 0}, 2, length / 2,
                          radius / 2);
        else
            draw_leaf(p, length * 1.2, radius * 2, TRAIT(-90, 90) + WOBBLE(20));
        break;
    default:
        draw_horn(p, length, radius, radius * (organic ? SHARE(0, 0.6) : 1), TRAIT(-150, 150) + WOBBLE(25));
    }
}

/* Half-widths and a length, for a rod, a sheet, a disc or a chunk. */
static vector3 part_size(pen p, const envelope *parent, double reach) {
    double thin = reach * LENGTH(0.035, 0.12), wide = reach * LENGTH(0.2, 0.7),
           length = reach * LENGTH(0.4, 1.7);
    switch (TRAIT_WHOLE(0, 7)) {
    case 0:
    case 1:
        return V(thin, thin, length);
    case 2:
        return V(thin, HAS(0.6) ? parent->y : wide, length * 0.8);
    case 3:
        return V(HAS(0.5) ? parent->x : wide, thin, length * 0.7);
    case 4:
        return V(wide, wide, 2 * thin);
    case 5:
        return V(parent->x * LENGTH(0.5, 1.5), parent->y * LENGTH(0.6, 1.4), reach * LENGTH(0.08, 0.8));
    default:
        return V(wide * 0.6, wide * 0.6 * (HAS(0.5) ? 1 : LENGTH(0.5, 1.6)), wide * LENGTH(0.7, 2.5));
    }
}

/* Members differ in how many copies they have, but what grows there must depend on the family alone. */
static pen in_crowd(pen p, int usual) { return p.crowd = usual, p; }

/* The pen on the parent's side, with Z outward and X along the parent. */
static pen on_side(pen p, const envelope *e, double t, double angle) {
    int k = MIN((int)(t * (PROFILE_KNOTS - 1)), PROFILE_KNOTS - 2);
    double r = 0.9 * blend(e->profile[k], e->profile[k + 1], t * (PROFILE_KNOTS - 1) - k);
    vector3 h = vector3_heading(angle);
    double out = blend(1 / fmax(fabs(h.x), fabs(h.y)), 1, e->roundness) * r;
    return pitched(
        yawed(at(p, e->bend * e->length * t * t + e->x * out * h.x, e->y * out * h.y, t * e->length), angle),
        90);
}

static pen on_end(pen p, const envelope *e, bool mirrors, bool may_repeat) {
    bool top = !may_repeat || HAS(0.55);
    double r = e->profile[top ? PROFILE_KNOTS - 1 : 0], x = e->x * r, y = e->y * r, out = SHARE(0.55, 0.95);
    p = top ? at(p, e->bend * e->length, 0, e->length * 0.97) : upside_down(raised(p, e->length * 0.03));
    double lean = HAS(0.35) ? SHARE(0, 45) : 0;
    switch (TRAIT_WHOLE(0, may_repeat ? 8 : 3)) {
    case 3:
        return pitched(at(p, HAS(0.5) ? x * out : -x * out, 0, 0), lean);
    case 4:
    case 5:
        out *= blend(1, 0.75, e->roundness);
        return rolled(pitched(corners(p, x * out, y * out), lean / 3), lean / 3);
    case 6:
        return rolled(at(mirrors ? paired(p) : p, x * TRAIT(-0.5, 0.5), y * out, 0), lean);
    case 7:
        return pitched(at(in_crowd(around(p, NUMBER(3, 6)), 5), fmin(x, y) * out, 0, 0), lean * 1.6);
    case 8:
        return in_crowd(in_row(p, NUMBER(2, 5), x > y ? V(-x * out, 0, 0) : V(0, -y * out, 0),
                               x > y ? V(x * out, 0, 0) : V(0, y * out, 0)),
                        4);
    default:
        return p;
    }
}

static pen site_on(pen p, const envelope *e, const growth *plan) {
    bool may_repeat = p.crowd == 1, mirrors = may_repeat && (plan->symmetric || HAS(0.3));
    if (HAS(0.42))
        return pitched(on_end(p, e, mirrors, may_repeat), plan->organic ? TRAIT(-50, 50) + WOBBLE(14) : 0);
    double t = SHARE(0.02, 0.98), angle = 90 * TRAIT_WHOLE(0, 2);
    if (plan->organic && HAS(0.6))
        angle = SHARE(15, 165);
    int pattern = may_repeat ? TRAIT_WHOLE(0, 7) : 0;
    if (pattern == 7 && e->x == e->y && e->bend == 0)
        p = on_side(in_crowd(around(p, NUMBER(3, 7)), 5), e, t, 0);
    else
        p = on_side(mirrors && fmod(angle, 180) != 0 ? paired(p) : p, e, pattern >= 5 ? t / 4 + 0.1 : t,
                    angle);
    if (pattern == 5 || (pattern == 6 && e->bend == 0))
        p = in_crowd(
            in_row(p, pattern == 5 ? 2 : NUMBER(3, 4), V(0, 0, 0), V(-e->length * SHARE(0.45, 0.7), 0, 0)),
            p.crowd * (pattern == 5 ? 2 : 3));
    if (plan->organic)
        return pitched(p, TRAIT(-60, 60) + WOBBLE(14));
    if (angle == 90 && HAS(0.25))
        return rolled(p, HAS(0.5) ? 90 : -90);
    return pitched(p, HAS(0.6) ? 0 : HAS(0.6) ? 180 * TRAIT_WHOLE(0, 1) - 90 : TRAIT(-55, 55) + WOBBLE(8));
}

static envelope any_part(pen p, vector3 size, bool organic) {
    return !organic ? made_part(p, size) : HAS(0.4) ? blob(p, size) : generalised_cylinder(p, size, true);
}

/* A part that a member lacks is drawn and taken back, so that it uses up the same share of the plan. */
static void grow(pen p, const envelope *parent, double reach, int depth, growth *plan) {
    p = site_on(p, parent, plan);
    size_t missing_from = p.sheet->mesh.triangle_count, vertices = p.sheet->mesh.vertex_count;
    plan->parts_left -= p.crowd > 3 ? 2 : 1;
    if (HAS(plan->organic ? 0.55 : 0.22)) {
        appendage(p, reach, plan->organic);
    } else {
        envelope part = any_part(p, part_size(p, parent, p.crowd > 3 ? reach * 0.75 : reach), plan->organic);
        for (int child = 0; child < 2 && depth < 2 && plan->parts_left > 0 && HAS(0.4 - 0.25 * child);
             child++)
            grow(varied(p, child), &part, reach * 0.7, depth + 1, plan);
    }
    if (HAS(0.25) && MAYBE(0.35)) {
        p.sheet->mesh.triangle_count = missing_from;
        p.sheet->mesh.vertex_count = vertices;
    }
}

void random_assembly(pen p, bool organic) {
    growth plan = {organic, HAS(0.85), TRAIT_WHOLE(organic ? 2 : 1, 6)};
    double girth = organic ? LENGTH(0.15, 0.6) : LENGTH(0.1, 0.7), wide = LENGTH(0.4, 0.9),
           thin = LENGTH(0.04, 0.2);
    const vector3 sizes[] = {{girth, girth, LENGTH(0.8, 1.8)},
                             {girth * LENGTH(0.6, 1.6), girth, LENGTH(0.8, 1.8)},
                             {wide * 0.7, LENGTH(0.3, 0.7), LENGTH(0.6, 1.4)},
                             {thin, wide, LENGTH(0.9, 1.8)},
                             {wide, thin, LENGTH(0.9, 1.8)},
                             {thin * 0.8, thin * 0.8, LENGTH(1.6, 2.6)},
                             {wide, wide, 2 * thin},
                             {wide, LENGTH(0.4, 1), 2 * thin}};
    vector3 size = sizes[TRAIT_WHOLE(0, organic && HAS(0.6) ? 2 : 7)];
    double reach = HAS(0.15) ? TRAIT(0.4, 0.7) : TRAIT(0.75, 1.25);
    p = HAS(0.4) ? pitched(p, 90) : p;
    envelope root = any_part(p, size, organic);
    for (int part = 0; plan.parts_left > 0; part++)
        grow(varied(p, part), &root, reach, 0, &plan);
}
