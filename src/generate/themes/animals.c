/* Animals, each member in a pose of its own. */
#include "generate/families.h"

/* Lengths for a trunk that runs from X = -0.7 to 0.7. Angles lean forward from upright. */
typedef struct {
    double girth, legs, leg_radius, neck, neck_angle, head, snout, ears, tail, tail_radius;
    double sprawl; /* of the legs, outward */
} beast;

static void beast_leg(pen p, double sprawl, double length, double radius, bool hind, double stride) {
    double crook = hind ? ANY(12, 28) : -ANY(0, 8);
    p = draw_bone(pitched(rolled(p, sprawl + ANY(0, 4)), crook + stride * ANY(-1, 1)), length * 0.52,
                  radius * (hind ? 1.9 : 1.5), radius);
    p = draw_bone(pitched(rolled(p, -sprawl * 0.85), -1.7 * crook - stride * ANY(0, 0.8)), length * 0.5,
                  radius, radius * 0.8);
    draw_egg(sided(p, 6), V(radius * 0.5, 0, 0), V(radius * 1.5, radius * 1.1, radius * 0.7));
}

/* Returns the pen in the skull, facing along X. */
static pen four_legged(pen p, beast b) {
    double r = b.girth * JITTER(0.1), flat = b.sprawl > 0 ? 0.7 : 1.12, legs = b.legs * JITTER(0.09),
           stride = MAYBE(0.5) ? ANY(10, 32) : 3;
    double skull = b.head * JITTER(0.1), snout = b.snout * JITTER(0.12), neck = b.neck * JITTER(0.12),
           thick = b.leg_radius * JITTER(0.12);
    HULL(sided(p, 12), {-0.78, r * 0.4, -r * 0.2, r * 0.6 * flat},
         {-0.55, r * 0.92, -r * 0.8 * flat, r * flat}, {-0.1, r, -r * ANY(0.75, 1.1) * flat, r * 0.92 * flat},
         {0.45, r * 0.95, -r * flat, r * flat}, {0.75, r * 0.5, -r * 0.4, r * 0.6 * flat});
    for (int i = 0; i < 4; i++)
        beast_leg(upside_down(at(stretched(varied(p, i), 1, i & 1 ? 1 : -1, 1), i & 2 ? -0.5 : 0.48, r * 0.58,
                                 -r * 0.2)),
                  b.sprawl, legs, thick, i & 2, stride);
    double tail = b.tail * JITTER(0.15);
    bool heavy = b.tail_radius > 0.1;
    draw_horn(yawed(pitched(at(p, -0.68, 0, heavy ? 0 : r * 0.5),
                            heavy ? -ANY(85, 100) : -(b.legs > 0.78 ? ANY(115, 160) : ANY(40, 140))),
                    heavy * 90),
              tail, b.tail_radius, b.tail_radius * (heavy ? 0.1 : 0.6), ANY(-50, 30));
    double lean = b.neck_angle + WOBBLE(10);
    pen nape = draw_bone(pitched(yawed(at(p, 0.55, 0, r * 0.25), WOBBLE(8)), lean), neck,
                         fmin(r * 0.72, skull * 1.7), skull * 0.8);
    pen face = pitched(nape, (b.sprawl > 0 ? 0 : ANY(5, 35)) - lean);
    HULL(sided(stretched(face, 1, 1, fmin(flat, 1)), 8), {-skull, skull * 0.4, -skull * 0.4, skull * 0.5},
         {-skull * 0.3, skull * 0.95, -skull, skull}, {skull * 0.6, skull * 0.85, -skull, skull * 0.8},
         {skull + snout * 0.3, skull * 0.55, -skull * 0.85, skull * 0.3},
         {skull + snout, skull * 0.42, -skull * 0.75, 0});
    if (b.ears > 0)
        draw_egg(sided(rolled(at(paired(face), -skull * 0.3, skull * 0.5, skull * 0.6), ANY(10, 55)), 6),
                 V(0, 0, b.ears / 2), V(0.025, fmin(b.ears * 0.35, 0.07), b.ears * 0.65));
    return face;
}

static void horns(pen p, double length, double radius, double curl) {
    draw_horn(pitched(yawed(at(paired(p), 0, 0.06, 0.1), 90), ANY(35, 75)), length, radius, 0.008, curl);
}

static void horse(pen p) {
    four_legged(p, (beast){0.3, 1.05, 0.065, 0.7, 38, 0.14, 0.32, 0.13, 0.75, 0.07, 0});
}
static void dog(pen p) {
    four_legged(p, (beast){0.24, ANY(0.55, 0.9), 0.06, 0.42, 42, 0.18, 0.22, 0.17, 0.55, 0.045, 0});
}
static void cat(pen p) { four_legged(p, (beast){0.22, 0.66, 0.06, 0.32, 55, 0.19, 0.05, 0.13, 1, 0.045, 0}); }
static void pig(pen p) { four_legged(p, (beast){0.4, 0.55, 0.07, 0.25, 88, 0.27, 0.2, 0.18, 0.2, 0.02, 0}); }
static void bear(pen p) { four_legged(p, (beast){0.4, 0.75, 0.13, 0.38, 72, 0.23, 0.17, 0.1, 0.1, 0.06, 0}); }
static void mouse(pen p) {
    four_legged(p, (beast){0.36, 0.38, 0.05, 0.25, 80, 0.24, 0.25, 0.22, 1.5, 0.035, 0});
}
static void giraffe(pen p) {
    horns(four_legged(p, (beast){0.3, 1.6, 0.06, 1.7, 22, 0.13, 0.25, 0.14, 0.7, 0.025, 0}), 0.18, 0.03, -60);
}
static void cow(pen p) {
    horns(four_legged(p, (beast){0.36, 0.8, 0.075, 0.4, 68, 0.18, 0.22, 0.14, 0.7, 0.025, 0}),
          ANY(0.15, 0.45), 0.045, -70);
}
static void lizard(pen p) {
    four_legged(p, (beast){0.2, 0.55, 0.045, 0.35, 82, 0.15, 0.17, 0, 1.7, 0.13, 75});
}
static void crocodile(pen p) {
    four_legged(p, (beast){0.28, 0.45, 0.07, 0.3, 88, 0.19, 0.5, 0, 1.6, 0.19, 62});
}
static void sauropod(pen p) {
    four_legged(p, (beast){0.38, 0.85, 0.11, 1.5, ANY(25, 65), 0.11, 0.12, 0, 1.9, 0.22, 0});
}

static void deer(pen p) {
    pen face = four_legged(p, (beast){0.25, 1.05, 0.042, 0.58, 30, 0.13, 0.2, 0.18, 0.18, 0.04, 0});
    draw_branches(rolled(at(paired(face), -0.03, 0.05, 0.08), 30), &(branching){2, 35, 0.8, 0}, 2,
                  ANY(0.18, 0.32), 0.028);
}

static void camel(pen p) {
    four_legged(p, (beast){0.3, 1.25, 0.055, 0.85, 45, 0.13, 0.22, 0.07, 0.45, 0.03, 0});
    int humps = SOME(1, 2);
    draw_egg(in_row(p, humps, V(-0.3, 0, 0), V(0.25, 0, 0)), V(0, 0, 0.3),
             V(0.45 / humps, 0.2, ANY(0.26, 0.36)));
}

static void elephant(pen p) {
    pen face = four_legged(p, (beast){0.48, 0.95, 0.15, 0.35, 60, 0.32, 0.05, 0, 0.55, 0.025, 0});
    draw_horn(pitched(at(face, 0.28, 0, -0.08), ANY(105, 140)), ANY(0.9, 1.2), 0.15, 0.05, ANY(-130, 40));
    draw_egg(yawed(at(paired(face), -0.1, 0.25, 0), ANY(15, 60)), V(0, 0.22, -0.05),
             V(0.03, 0.28, ANY(0.3, 0.42)));
    draw_horn(pitched(at(paired(face), 0.22, 0.16, -0.2), 125), ANY(0.2, 0.6), 0.04, 0.01, -60);
}

/* Spreads along Z. */
static void wing(pen p, double chord, double span) {
    double sweep = ANY(0, 0.5);
    LOFT(sided(plain(p), 6), {0, chord * 0.42, 0.04, 0}, {span * 0.42, chord * 0.55, 0.03, 0.1},
         {span * 0.78, chord * 0.4, 0.02, -sweep * 0.4}, {span, chord * 0.08, 0.01, -sweep});
}

static void dragon(pen p) {
    horns(four_legged(p, (beast){0.27, 0.7, 0.075, 0.85, 32, 0.15, 0.26, 0, 1.7, 0.17, 0}), 0.3, 0.04, -30);
    wing(rolled(at(paired(p), 0.15, 0.12, 0.2), ANY(25, 75)), ANY(0.8, 1.2), ANY(1.3, 1.9));
}

static void rabbit(pen p) {
    double sit = ANY(10, 50), ears = ANY(0.3, 0.45);
    draw_egg(pitched(p, -sit), V(0.1, 0, 0), V(0.72, 0.45, 0.48));
    draw_egg(paired(p), V(-0.15, 0.3, -0.2), V(0.38, 0.2, 0.34));
    draw_egg(paired(p), V(0.1, 0.33, -0.5), V(0.35, 0.1, 0.07));
    rod(paired(p), V(0.45, 0.16, 0.05), V(0.55, 0.16, -0.55), 0.08);
    ball(p, V(-0.62, 0, -0.3), 0.14);
    pen face = pitched(at(pitched(p, -sit), 0.75, 0, 0.22), sit + 12);
    draw_egg(face, V(0.08, 0, 0), V(0.35, 0.24, 0.25));
    draw_egg(pitched(rolled(at(paired(face), -0.08, 0.1, 0.15), ANY(5, 25)), -ANY(10, 55)), V(0, 0, ears),
             V(0.05, 0.1, ears));
}

static void theropod(pen p) {
    double r = ANY(0.28, 0.38), jaw = ANY(0.45, 0.65);
    pen spine = pitched(p, -ANY(0, 35));
    TUBE(smooth(spine), {-2, WOBBLE(0.2), ANY(0, 0.5), 0.02}, {-0.9, 0, 0.03, r * 0.5}, {0, 0, 0, r},
         {0.6, 0, 0.05, r * 0.75}, {0.95, 0, 0.4, r * 0.45});
    HULL(rounded(pitched(at(spine, 0.9, 0, 0.45), 20), 0.6), {-0.12, 0.13, -0.15, 0.12},
         {0.1, 0.17, -0.22, 0.18}, {jaw, 0.09, -0.14, 0.06});
    draw_horn(pitched(at(paired(spine), 0.55, r * 0.6, -0.12), 150), 0.35, 0.05, 0.025, -70);
    for (int side = -1; side <= 1; side += 2)
        beast_leg(upside_down(at(varied(p, side), -0.1, side * r * 0.8, 0)), 0, 1.15, 0.1, true, 18);
}

static void turtle(pen p) {
    double y = ANY(0.65, 0.85), dome = ANY(0.3, 0.6);
    LOFT(p, {-0.15, 0.7, y * 0.7, 0}, {0, 1, y, 0}, {dome * 0.6, 0.78, y * 0.78, 0}, {dome, 0.3, y * 0.3, 0});
    draw_egg(draw_bone(pitched(at(p, 0.8, 0, 0), ANY(60, 90)), ANY(0.3, 0.5), 0.14, 0.12), V(0, 0, 0.08),
             V(0.15, 0.16, 0.23));
    draw_horn(broad(pitched(yawed(corners(p, 0.55, y * 0.6), 50), 100), ANY(1, 2)), ANY(0.45, 0.8), 0.12,
              0.06, ANY(0, 60));
    cone(p, V(-0.9, 0, -0.03), V(-1.2, 0, -0.1), 0.07, 0.01);
}

static void frog(pen p) {
    double y = ANY(0.4, 0.52);
    HULL(smooth(pitched(p, -ANY(12, 30))), {-0.7, 0.12, -0.1, 0.1}, {-0.2, y, -0.3, 0.3},
         {0.45, y * 0.85, -0.2, 0.26}, {0.9, 0.14, -0.03, 0.08});
    p = paired(p);
    ball(p, V(0.48, 0.2, 0.42), 0.11);
    double knee = y + ANY(0.2, 0.45);
    cone(p, V(-0.5, 0.2, -0.2), V(0.05, knee, -0.05), 0.19, 0.11);
    TUBE(p, {0.05, knee, -0.05, 0.11}, {-0.55, y + 0.1, -0.42, 0.07}, {-0.3, knee, -0.5, 0.06},
         {0.05, knee + 0.2, -0.5, 0.05});
    TUBE(p, {0.35, y * 0.7, 0, 0.09}, {0.35, y + 0.12, -0.25, 0.07}, {0.55, y, -0.5, 0.05},
         {0.75, y, -0.5, 0.06});
}

static void snake(pen p) {
    enum { KNOTS = 16 };
    double r = ANY(0.06, 0.11), wave = ANY(40, 85), period = ANY(45, 75), phase = ANY(0, 360),
           rear = MAYBE(0.4) * ANY(0.1, 0.2);
    bool coiled = MAYBE(0.35);
    knot path[KNOTS];
    vector3 place = {0, 0, 0};
    for (int i = 0; i < KNOTS; i++) {
        path[i][0] = place.x;
        path[i][1] = place.y;
        path[i][2] = rear * MAX(i - 11, 0) + coiled * 0.012 * i;
        path[i][3] = r * fmin(1, 0.15 + i / 6.0);
        place = vector3_step(
            place, vector3_heading(coiled ? i * (24 + i) : wave * vector3_heading(phase + i * period).x),
            0.28);
    }
    draw_tube(sided(smooth(p), 8), path, KNOTS);
    draw_egg(p, V(path[KNOTS - 1][0], path[KNOTS - 1][1], path[KNOTS - 1][2]), V(r * 1.8, r * 1.6, r * 1.1));
}

/* The body lies along X, tilted up by `tilt`. Returns the pen along it. */
static pen bird_body(pen p, double r, double tilt, double neck, double beak, double legs) {
    pen body = pitched(p, -tilt);
    double skull = neck > 0.5 ? 0.12 : r * ANY(0.5, 0.65);
    HULL(smooth(sided(body, 10)), {-0.7, r * 0.3, -0.03, r * 0.3}, {-0.2, r * 0.9, -r * 0.9, r * 0.85},
         {0.25, r * 0.95, -r, r * 0.9}, {0.58, r * 0.4, -r * 0.3, r * 0.55});
    MIRRORED_PLATE(pitched(at(body, -0.55, 0, 0.04), ANY(-5, 25)), -0.02, 0.02, {0, r * 0.35},
                   {-ANY(0.3, 0.7), r * ANY(0.3, 1)});
    double lean = tilt > 0 ? ANY(0, 25) : 75;
    pen face = pitched(
        draw_horn(pitched(at(body, 0.4, 0, r * 0.25), tilt + lean + 15), neck, r * 0.55, skull * 0.7, -30),
        15 - lean);
    ball(face, V(0.03, 0, 0), skull);
    cone(face, V(skull * 0.7, 0, 0), V(skull + beak, 0, -beak * ANY(0.1, 0.4)), skull * 0.45, 0.01);
    if (legs > 0) {
        TUBE(at(paired(p), 0, r * 0.4, -r * 0.7), {0, 0, 0, 0.06}, {-0.1, 0, -legs / 2, 0.022},
             {0, 0, -legs, 0.02});
        MIRRORED_PLATE(at(paired(p), 0, r * 0.4, -r * 0.7 - legs), -0.02, 0, {-0.06, 0.02}, {0.2, 0.09});
    }
    return body;
}

static void folded_wings(pen body, double r) {
    draw_egg(paired(body), V(-0.15, r * 0.8, r * 0.15), V(0.55, 0.09, r * 0.65));
}

static void perched_bird(pen p) {
    double r = ANY(0.28, 0.42);
    folded_wings(bird_body(p, r, ANY(15, 55), ANY(0.22, 0.38), ANY(0.1, 0.25), ANY(0.3, 0.5)), r);
}

static void wading_bird(pen p) {
    folded_wings(bird_body(p, 0.3, ANY(5, 30), ANY(0.7, 1.1), ANY(0.2, 0.5), ANY(1, 1.5)), 0.3);
}
static void duck(pen p) {
    folded_wings(bird_body(p, 0.4, ANY(1, 8), ANY(0.42, 0.8), 0.25, MAYBE(0.4) * 0.35), 0.4);
}

static void flying_bird(pen p) {
    bird_body(p, ANY(0.18, 0.26), 0, ANY(0.25, 0.5), ANY(0.1, 0.25), 0);
    wing(rolled(at(paired(p), 0.1, 0.1, 0.08), ANY(45, 105)), ANY(0.5, 0.85), ANY(1.2, 1.8));
}

static void penguin(pen p) {
    double r = ANY(0.4, 0.55);
    LATHE(smooth(p), {r * 0.6, 0}, {r, 0.5}, {r * 0.85, 1.15}, {0.26, 1.6}, {0.25, 1.85}, {0.05, 2.02});
    cone(p, V(0.18, 0, 1.8), V(ANY(0.45, 0.6), 0, 1.75), 0.08, 0.01);
    draw_egg(rolled(at(paired(p), 0, r * 0.72, 1.35), ANY(120, 162)), V(0, 0, 0.42), V(0.15, 0.04, 0.48));
    draw_egg(paired(p), V(0.25, 0.2, 0), V(0.24, 0.13, 0.05));
}

static void swimmer(pen p, double y, double z, double snout, bool flukes, double flippers) {
    double tail = ANY(0.35, 0.6), back = ANY(0.2, 0.45);
    HULL(smooth(sided(p, 10)), {-1.05, y * 0.2, -0.07, 0.07}, {-0.5, y * 0.7, -z * 0.7, z * 0.7},
         {0.2, y, -z, z}, {0.8, y * 0.7, -z * 0.65, z * 0.6}, {1.05 + snout, 0.03, -0.08, 0});
    draw_fin(above_and_below(rolled(at(p, -1.05, 0, 0), flukes * 90)), 0.3, tail, ANY(0.15, 0.7),
             ANY(0.2, 0.42), 0.025);
    draw_fin(at(p, ANY(-0.1, 0.15), 0, z * 0.8), flippers > 0.35 ? 0.45 : ANY(0.5, 1), back, ANY(0.1, 0.5),
             0.28, 0.025);
    draw_fin(rolled(at(paired(p), 0.5, y * 0.7, -z * 0.4), ANY(105, 140)), 0.26, flippers, 0.3, 0.25, 0.02);
    if (!flukes)
        draw_fin(upside_down(at(p, -0.5, 0, -z * 0.55)), 0.3, back * 0.6, 0.4, 0.15, 0.02);
}

static void fish(pen p) { swimmer(p, ANY(0.11, 0.2), ANY(0.3, 0.62), 0.05, false, ANY(0.15, 0.3)); }
static void shark(pen p) {
    swimmer(stretched(p, 1.25, 1, 1), ANY(0.2, 0.27), ANY(0.22, 0.3), 0.15, false, ANY(0.45, 0.65));
}
static void dolphin(pen p) {
    swimmer(stretched(p, 1.15, 1, 1), ANY(0.24, 0.34), ANY(0.27, 0.36), ANY(0, 0.3), true, ANY(0.36, 0.5));
}

/* Pairs of legs that fan out from the origin, each bent at a raised knee. */
static void crawling_legs(pen p, int pairs, double y, double length, double radius) {
    double fan = ANY(35, 60), lift = ANY(50, 80);
    for (int i = 0; i < pairs; i++) {
        p = varied(p, i);
        double place = 2.0 * i / (pairs - 1) - 1;
        pen hip =
            pitched(yawed(at(paired(p), place * 0.18, y, 0), 90 - place * fan + WOBBLE(6)), lift + WOBBLE(6));
        pen knee = draw_bone(hip, length * 0.42, radius, radius);
        draw_horn(pitched(sided(knee, 4), ANY(55, 85)), length * 0.65, radius, radius * 0.4, ANY(-20, 30));
    }
}

static void antennae(pen p, double x, double length) {
    draw_horn(pitched(yawed(at(paired(p), x, 0.05, 0.08), ANY(15, 45)), ANY(30, 70)), length, 0.014, 0.01,
              ANY(10, 70));
}

static void insect(pen p, double abdomen, double legs) {
    double length = ANY(0.38, 0.55);
    draw_egg(p, V(0, 0, 0), V(0.32, 0.15, 0.16));
    draw_egg(pitched(p, -ANY(0, 18)), V(-0.25 - length, 0, 0), V(length, abdomen, abdomen));
    ball(p, V(0.45, 0, 0.04), ANY(0.15, 0.21));
    crawling_legs(p, 3, 0.1, legs, 0.028);
    antennae(p, 0.55, ANY(0.3, 0.7));
}

static void ant(pen p) { insect(p, ANY(0.2, 0.3), ANY(1, 1.4)); }

static void bee(pen p) {
    insect(p, ANY(0.24, 0.33), ANY(0.55, 0.8));
    draw_egg(pitched(yawed(at(paired(p), 0, 0.05, 0.14), ANY(100, 150)), -ANY(5, 40)), V(0.55, 0, 0),
             V(0.58, ANY(0.16, 0.24), 0.012));
}

static void beetle(pen p) {
    double y = ANY(0.35, 0.55);
    draw_egg(p, V(-0.25, 0, 0.08), V(0.7, y, ANY(0.22, 0.38)));
    draw_egg(p, V(0.45, 0, 0.05), V(0.28, y * 0.7, 0.2));
    ball(p, V(0.75, 0, 0), 0.15);
    crawling_legs(raised(p, -0.1), 3, y * 0.6, ANY(0.7, 1), 0.035);
    antennae(p, 0.8, ANY(0.3, 0.8));
}

static void spider(pen p) {
    double r = ANY(0.25, 0.42);
    draw_egg(p, V(0.05, 0, 0), V(0.3, 0.22, 0.16));
    draw_egg(p, V(-0.2 - r, 0, 0.1), V(r * 1.2, r, r * 0.9));
    crawling_legs(p, 4, 0.12, ANY(1.3, 1.9), ANY(0.025, 0.05));
}

static void crab(pen p) {
    double y = ANY(0.5, 0.7), claw = ANY(0.12, 0.2);
    draw_egg(p, V(0, 0, 0.05), V(0.48, y, 0.2));
    crawling_legs(at(p, -0.1, 0, 0), 4, y * 0.75, ANY(0.8, 1.1), 0.045);
    pen wrist = draw_horn(yawed(pitched(yawed(at(paired(p), 0.3, y * 0.6, 0), 60), 88), -90), ANY(0.5, 0.75),
                          0.06, 0.08, 85);
    draw_egg(wrist, V(0, 0, 0.1), V(claw, claw * 0.7, 0.22));
    draw_horn(pitched(raised(fore_and_aft(wrist), 0.18), 35), 0.35, claw * 0.5, 0.01, -70);
}

static void butterfly(pen p) {
    double span = ANY(0.95, 1.25), hind = ANY(0.6, 0.95);
    draw_egg(p, V(-0.05, 0, 0), V(0.55, 0.07, 0.07));
    antennae(p, 0.42, 0.5);
    PLATE(smooth(rolled(paired(p), -ANY(0, 50))), -0.008, 0.008, {0.25, 0.03}, {ANY(0.6, 0.9), span * 0.8},
          {0.45, span}, {-0.05, span * ANY(0.55, 0.75)}, {-0.45, hind}, {-ANY(0.7, 1), hind * 0.55},
          {-0.3, 0.03});
}

static void octopus(pen p) {
    double r = ANY(0.35, 0.5), length = ANY(0.6, 0.9), droop = ANY(95, 150);
    draw_egg(pitched(p, -ANY(0, 35)), V(0, 0, r), V(r, r, r * ANY(1.1, 1.5)));
    for (int i = 0; i < 8; i++) {
        p = varied(p, i);
        pen limb =
            draw_horn(sided(pitched(at(yawed(p, 45 * i + WOBBLE(7)), 0.15, 0, 0.1), droop + WOBBLE(10)), 6),
                      length, 0.13, 0.07, -ANY(0, 50));
        draw_horn(yawed(limb, WOBBLE(50)), length, 0.07, 0.015, -ANY(-40, 170));
    }
}

static void starfish(pen p) {
    int arms = MAYBE(0.85) ? 5 : 6;
    double r = ANY(0.11, 0.18);
    for (int i = 0; i < arms; i++) {
        p = varied(p, i);
        draw_horn(yawed(pitched(stretched(yawed(p, 360.0 * i / arms), 1, 1, 0.55), 90), 90), ANY(1, 1.25),
                  2 * r, 0.04, WOBBLE(22));
    }
}

static void snail(pen p) {
    double r = ANY(0.3, 0.4);
    COIL(sided(side_on(at(p, -0.15, 0, 0.75)), 8), {-80, 0.42, 0, r},
         {-80 - ANY(650, 800), 0.03, ANY(0.2, 0.6), 0.07});
    TUBE(smooth(broad(p, 1.4)), {-1.1, 0, 0, 0.02}, {-0.3, 0, 0.08, 0.16}, {0.6, 0, 0.1, 0.16},
         {0.95, 0, ANY(0.2, 0.5), 0.11});
    antennae(raised(p, 0.25), 0.9, 0.4);
}

THEME(theme_animals, 0.11, FAMILY(horse), FAMILY(dog), FAMILY(cat), FAMILY(pig), FAMILY(bear), FAMILY(mouse),
      FAMILY(giraffe), FAMILY(cow), FAMILY(lizard), FAMILY(crocodile), FAMILY(sauropod), FAMILY(deer),
      FAMILY(camel), FAMILY(elephant), FAMILY(dragon), FAMILY(rabbit), FAMILY(theropod), FAMILY(turtle),
      FAMILY(frog), FAMILY(snake), FAMILY(perched_bird), FAMILY(wading_bird), FAMILY(duck),
      FAMILY(flying_bird), FAMILY(penguin), FAMILY(fish), FAMILY(shark), FAMILY(dolphin), FAMILY(ant),
      FAMILY(bee), FAMILY(beetle), FAMILY(spider), FAMILY(crab), FAMILY(butterfly), FAMILY(octopus),
      FAMILY(starfish), FAMILY(snail));
