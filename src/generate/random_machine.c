/* Random families of machine parts: turned, cut from plate, bent and extruded. */
#include "generate/families.h"

/* Widths along X, in steps or slopes; mirrored, or flat on one side. */
static void stepped_rim(pen whole, outline *o, double x, double y) {
    enum { MOST_STEPS = 6 };
    pen p = whole;
    int steps = TRAIT_WHOLE(2, MOST_STEPS), count = 0;
    bool square = HAS(0.5), mirrored = HAS(0.6), both_ends = HAS(0.4), curved = !square && HAS(0.5);
    point2 edge[2 * MOST_STEPS + 2];
    double start = -x;
    for (int i = 0; i < steps + !square; i++) {
        p = varied(whole, both_ends ? MIN(i, steps - square - i) : i);
        double width = y * (HAS(0.35) ? 1 : SHARE(0.12, 0.8));
        double end = i + 1 >= steps ? x : blend(-x, x, (i + 1 + (both_ends ? 0 : SHARE(-0.4, 0.4))) / steps);
        for (int corner = 0; corner <= square; corner++, count++) {
            edge[count][0] = corner ? end - x / 200 : start;
            edge[count][1] = mirrored ? width : 2 * width - y;
        }
        start = end;
    }
    if (mirrored) {
        outline_mirrored(o, edge, count, curved);
        return;
    }
    for (int corner = 0; corner < 2; corner++, count++) {
        edge[count][0] = corner ? -x : x;
        edge[count][1] = -y;
    }
    outline_through(o, edge, count, false);
}

static void drill_pattern(pen p, outline *o, double x, double y) {
    double least = fmin(x, y), small = least * SHARE(0.07, 0.2);
    if (OPTION(0.55))
        outline_slot(o, 0, 0, (HAS(0.6) ? least : x) * SHARE(0.2, 0.7), least * SHARE(0.2, 0.7),
                     HAS(0.6) ? 1 : 0.2);
    switch (p.crowd > 2 ? 0 : TRAIT_WHOLE(0, 5)) {
    case 1:
        outline_drill_grid(o, 2, 2, x - 2 * small, y - 2 * small, small);
        break;
    case 2:
        outline_drill_circle(o, NUMBER(3, 7), least * SHARE(0.6, 0.8), small);
        break;
    case 3:
        outline_drill_grid(o, NUMBER(2, 4), TRAIT_WHOLE(1, 3), x * 0.7, y * 0.55, small);
        break;
    case 4:
        for (int side = -1; side <= 1; side += 2)
            outline_slot(o, side * x * 0.6, 0, x * SHARE(0.08, 0.28), y * SHARE(0.15, 0.7), HAS(0.6));
        break;
    default:
        break;
    }
}

void random_plate(pen p, double x, double y, double height) {
    outline o;
    int style = TRAIT_WHOLE(0, 9);
    if (style < 3) {
        outline_rounded(&o, x, y, HAS(0.3) ? 1 : MAYBE(0.5) * ANY(0.1, 0.4));
    } else if (style < 7) {
        stepped_rim(p, &o, x, y);
    } else {
        x = y = (x + y) / 2;
        if (style == 7 && p.crowd <= 2)
            outline_gear(&o, NUMBER(8, 24), x, x * SHARE(0.08, 0.25), SHARE(0.05, 0.4));
        else
            outline_gear(&o, MAX(3, NUMBER(3, 7)), x, x * SHARE(0.05, 0.7), SHARE(0.02, 0.5));
    }
    drill_pattern(p, &o, x, y);
    draw_outline(p, &o, 0, height);
}

static void turned_step(pen p, double radius, double bore, double bottom, double top) {
    outline o;
    switch (TRAIT_WHOLE(0, p.crowd > 1 ? 5 : 11)) {
    case 3:
    case 4: {
        double end = blend(bore, radius, SHARE(0.15, 0.8));
        bool waisted = HAS(0.4), widens = !waisted && HAS(0.5);
        BORED_LATHE(p, bore, {widens ? end : radius, bottom},
                    {waisted ? end : (end + radius) / 2, (bottom + top) / 2},
                    {widens || waisted ? radius : end, top});
        return;
    }
    case 5:
    case 6:
        outline_radial(&o, HAS(0.75) ? 6 : 4, LIST(point2, {0, fmax(radius, bore * 1.6)}));
        break;
    case 7:
        outline_gear(&o, NUMBER(8, 20), radius, (radius - bore) * SHARE(0.15, 0.35), 0.25);
        break;
    case 8:
        outline_rounded(&o, radius, radius, HAS(0.75) ? 1 : 0.3);
        outline_drill_circle(&o, NUMBER(3, 6), blend(bore, radius, 0.7), (radius - bore) * 0.17);
        break;
    case 9:
        if (bore == 0) {
            draw_thread(p, radius, bottom, top, (int)fmin(2 + 2 * (top - bottom) / radius, 9), 0);
            return;
        }
        /* fall through */
    default:
        BORED_LATHE(p, bore, {radius, bottom}, {radius, top});
        return;
    }
    if (bore > 0)
        outline_drill(&o, 0, 0, bore);
    draw_outline(p, &o, bottom, top);
}

void random_turning(pen whole, double radius, double height) {
    enum { MOST_STEPS = 5 };
    pen p = whole;
    int steps = TRAIT_WHOLE(2, p.crowd > 1 ? 3 : MOST_STEPS);
    bool both_ends = steps > 2 && HAS(0.3);
    int last = both_ends ? (steps - 1) / 2 : steps - 1, widest = TRAIT_WHOLE(0, last);
    double bore = HAS(0.55) ? radius * SHARE(0.15, 0.75) : 0, levels[MOST_STEPS + 1] = {0};
    for (int i = 0; i < steps; i++) {
        p = varied(whole, both_ends ? MIN(i, steps - 1 - i) : i);
        levels[i + 1] = levels[i] + LENGTH(0.25, 2);
    }
    for (int i = 0; i < steps; i++) {
        int step = both_ends ? MIN(i, steps - 1 - i) : i;
        p = varied(whole, step);
        turned_step(p, step == widest ? radius : blend(bore, radius, SHARE(0.2, 0.85)), bore,
                    height * levels[i] / levels[steps], height * levels[i + 1] / levels[steps]);
    }
}

/* A base plate with walls bent up from its edges, ribs and a boss. */
static void bracket(pen p) {
    double x = LENGTH(0.5, 1.2), y = LENGTH(0.2, 0.9), thick = LENGTH(0.04, 0.22), wall = LENGTH(0.2, 0.8);
    random_plate(p, x, y, thick);
    int walls = TRAIT_WHOLE(0, 4);
    pen edge = walls == 2 || walls == 3 ? fore_and_aft(p) : p;
    edge = pitched(at(edge, walls == 4 ? thick / 2 : x * (walls == 3 ? SHARE(0.25, 0.7) : 1), 0, 0),
                   HAS(0.8) ? -90 : SHARE(-70, -30));
    if (walls)
        random_plate(varied(at(edge, wall, 0, 0), 1), wall, y, thick);
    if (walls && HAS(0.25))
        random_plate(varied(at(pitched(at(edge, 2 * wall, 0, 0), HAS(0.5) ? 90 : -90), x / 3, 0, 0), 2),
                     x / 3, y, thick);
    if (walls == 1 && OPTION(0.5))
        PROFILE(in_row(p, TRAIT_WHOLE(1, 2), V(0, -y * 0.8, 0), V(0, y * 0.8, 0)), thick / 2, {x, 0},
                {x, wall * SHARE(0.8, 1.7)}, {x * SHARE(-0.8, 0.4), 0});
    if (!walls || OPTION(0.25)) {
        double radius = fmin(x, y) * SHARE(0.35, 0.95);
        pen boss = HAS(0.3) ? at(fore_and_aft(p), x - radius, 0, 0) : p;
        if (HAS(0.35))
            sleeve(side_on(raised(boss, radius)), radius * 1.2, radius * SHARE(0.5, 1), -y, y);
        else
            random_turning(varied(boss, 3), radius, LENGTH(0.25, 1.3));
    }
}

/* Pipes that meet, with fittings on their ends. */
static void manifold(pen whole) {
    pen p = whole;
    double radius = LENGTH(0.14, 0.4);
    int ports = TRAIT_WHOLE(2, 4);
    bool alike = HAS(0.6);
    if (OPTION(0.6))
        ball(rounded(p, HAS(0.5) ? 1 : 0.2), V(0, 0, 0), radius * SHARE(1.1, 1.7));
    for (int i = 0; i < ports; i++) {
        p = varied(whole, i);
        pen port = i == 3 && HAS(0.5) ? rolled(p, 90)
                                      : pitched(p, i == 1 ? (ports > 2 ? -90 : 45 * TRAIT_WHOLE(-1, 0))
                                                   : i    ? 180 * i
                                                          : 90);
        p = alike ? alike_to(port, whole) : port;
        p = draw_horn(hollow(p, radius / 4), LENGTH(0.4, 1), radius, radius, HAS(0.2) ? 90 : 0);
        turned_step(plain(p), radius * SHARE(1.15, 2.2), radius * 0.75, 0, LENGTH(0.06, 0.3));
    }
}

void random_machine_part(pen p) {
    int kind = TRAIT_WHOLE(0, 11);
    double slender = TRAIT_RATIO(0.25, 14), radius = fmin(1, 2 / slender);
    if (kind < 4)
        random_turning(p, radius, radius * slender * JITTER(LENGTH_JITTER));
    else if (kind < 8)
        bracket(p);
    else if (kind < 10)
        random_plate(p, 1, LENGTH(0.2, 1), LENGTH(0.04, 0.6));
    else if (kind < 11)
        random_plate(pitched(p, 90), 0.5, LENGTH(0.25, 0.6), LENGTH(0.6, 4));
    else
        manifold(p);
}
