/* Buildings, structures and street furniture. */
#include "generate/families.h"

/* The ridge runs along X, for `ridge` of the length. */
static void roof(pen p, double x, double y, double rise, double ridge) {
    LOFT(squared(p), {0, x, y, 0}, {rise, x * ridge, 0.01, 0});
}

static void hall(pen p, double x, double y, double height) {
    double eaves = ANY(0, 0.12);
    slab(p, x, y, 0, height);
    roof(raised(p, height), x + eaves, y + eaves, y * ANY(0.5, 1.2), MAYBE(0.7) ? 1 : 0.5);
    draw_studs(squared(side_on(at(paired(p), 0, y, height * 0.55))), SOME(2, 4), 1 + (height > 0.85), x * 0.9,
               height * 0.4, 0.45, 0.02);
}

static void house(pen p) {
    double x = ANY(0.8, 1.2), y = ANY(0.5, 0.75), height = ANY(0.5, 1.1);
    hall(p, x, y, height);
    if (MAYBE(0.5))
        hall(yawed(at(p, x * ANY(-0.5, 0.5), -y, 0), 90), ANY(0.3, 0.7), y * 0.7, height * ANY(0.65, 1));
    if (MAYBE(0.6))
        slab(at(p, x * ANY(-0.7, 0.7), y * 0.3, 0), 0.09, 0.09, height, height + y * 1.1);
    if (MAYBE(0.3))
        box(p, x, x + ANY(0.4, 0.7), y * 0.8, 0, height * 0.55);
}

static void church(pen p) {
    double y = ANY(0.35, 0.5), height = ANY(0.55, 0.8), tower = ANY(0.2, 0.3), top = ANY(1.3, 1.8);
    hall(p, 1, y, height);
    if (MAYBE(0.5))
        hall(yawed(at(p, -0.4, 0, 0), 90), y + 0.35, y * 0.8, height);
    LATHE(squared(MAYBE(0.25) ? at(paired(p), 1, y * 0.8, 0) : at(p, 1.05, 0, 0)), {tower, 0}, {tower, top},
          {0, top + ANY(0.35, 1)});
}

static void skyscraper(pen p) {
    double x = ANY(0.28, 0.5), y = ANY(0.28, 0.5), z = 0, shrink = ANY(0.65, 0.9);
    pen plan = MAYBE(0.75) ? squared(p) : p;
    if (MAYBE(0.4))
        slab(p, x * 1.6, y * 1.5, 0, ANY(0.1, 0.35));
    for (int i = 0, stages = SOME(1, 4); i < stages; i++, x *= shrink, y *= shrink) {
        double height = i ? 0.9 / stages : 2.8 - 0.3 * stages;
        column(plan, x, y, z, z + height);
        column(in_row(plan, i ? 2 : 9, V(0, 0, z + 0.1), V(0, 0, z + height)), x + 0.012, y + 0.012, -0.03,
               0);
        z += height;
    }
    if (MAYBE(0.5))
        LATHE(p, {0.04, z}, {0.008, z + ANY(0.3, 0.7)});
}

static void turret(pen p, double radius, double height) {
    LATHE(p, {radius * ANY(1, 1.15), 0}, {radius, height * 0.85}, {radius * 1.2, height * 0.9},
          {radius * 1.2, height});
    if (MAYBE(0.5))
        LATHE(p, {radius * 1.3, height}, {0, height + radius * ANY(1.5, 3)});
    else
        slab(at(around(p, p.crowd > 1 ? 4 : 8), radius * 1.05, 0, 0), radius * 0.15, radius * 0.25, height,
             height + radius * 0.35);
}

static void castle(pen p) {
    double y = ANY(0.7, 1), wall = ANY(0.35, 0.6), keep = ANY(0.25, 0.45);
    slab(hollow(p, 0.1), 1, y, 0, wall);
    turret(corners(p, 1, y), ANY(0.15, 0.24), wall + ANY(0.2, 0.5));
    turret(varied(squared(at(p, ANY(-0.3, 0), 0, 0)), 1), keep, ANY(0.8, 1.4));
}

static void round_tower(pen p) { turret(p, ANY(0.35, 0.55), ANY(1.8, 2.5)); }

static void lighthouse(pen p) {
    double top = ANY(0.2, 0.28), height = ANY(1.8, 2.3);
    LATHE(p, {ANY(0.32, 0.5), 0}, {top, height}, {top * 1.6, height + 0.04}, {top * 1.6, height + 0.12},
          {top * 0.8, height + 0.12}, {top * 0.8, height + 0.4}, {top * 1.1, height + 0.4},
          {0, height + 0.68});
    if (MAYBE(0.4))
        hall(at(p, 0.55, 0, 0), 0.4, 0.27, 0.35);
}

static void temple(pen p) {
    double x = ANY(1, 1.4), y = ANY(0.6, 0.8), height = ANY(0.65, 0.95);
    LOFT(squared(p), {-0.15, x + 0.2, y + 0.2, 0}, {0, x + 0.05, y + 0.05, 0});
    disc(in_row(paired(p), SOME(5, 8), V(0.08 - x, y - 0.08, 0), V(x - 0.08, y - 0.08, 0)), 0.06, 0, height);
    disc(in_row(fore_and_aft(p), 2, V(x - 0.08, -y / 3, 0), V(x - 0.08, y / 3, 0)), 0.06, 0, height);
    if (MAYBE(0.6))
        slab(p, x * 0.65, y * 0.55, 0, height);
    slab(p, x, y, height, height + 0.12);
    roof(raised(p, height + 0.12), x + 0.05, y + 0.05, ANY(0.2, 0.38), 1);
}

static void domed_hall(pen p) {
    double r = ANY(0.5, 0.75), height = ANY(0.5, 0.85), drum = height + ANY(0.05, 0.35);
    column(MAYBE(0.7) ? squared(p) : sided(p, 8), 0.9, 0.9, 0, height);
    LATHE(p, {r, height}, {r, drum}, {r * 0.92, drum + r * 0.42}, {r * 0.62, drum + r * 0.82},
          {0.05, drum + r * 1.05}, {0, drum + r * 1.4});
    if (MAYBE(0.5))
        LATHE(corners(p, 0.95, 0.95), {0.09, 0}, {0.07, drum + r}, {0, drum + r + 0.3});
}

static void pagoda(pen p) {
    int floors = SOME(3, 6);
    double r = ANY(0.4, 0.55), step = 2.2 / floors;
    pen plan = MAYBE(0.6) ? squared(p) : sided(p, 8);
    for (int i = 0; i < floors; i++, r *= 0.88)
        LATHE(raised(plan, i * step), {r, 0}, {r, step * 0.55}, {r * ANY(1.5, 1.8), step * 0.58},
              {r * 1.1, step * 0.75}, {r * 0.6, step * 1.05});
    LATHE(p, {0.06, 2.2}, {0, 2.75});
}

static void pyramid(pen p) {
    int steps = MAYBE(0.5) ? 1 : SOME(4, 8);
    double height = ANY(0.9, 1.6), top = steps > 1 ? ANY(0.15, 0.3) : 0;
    for (int i = 0; i < steps; i++)
        LATHE(squared(p), {blend(1, top, (double)i / steps), height * i / steps},
              {blend(1, top, (i + (steps > 1 ? 0.3 : 1)) / steps), height * (i + 1) / steps});
}

static void tent(pen p) {
    double x = ANY(0.9, 1.3), y = ANY(0.7, 1), height = ANY(0.9, 1.3), wall = MAYBE(0.4) * 0.4;
    if (MAYBE(0.4)) {
        LOFT(sided(rounded(p, 0.6), 12), {0, x, y, 0}, {height * 0.5, x * 0.82, y * 0.82, 0},
             {height * 0.85, x * 0.45, y * 0.45, 0}, {height, 0.05, 0.05, 0});
        return;
    }
    PLATE(front_on(p), -x, x, {-y, 0}, {-y * 0.95, wall + 0.05}, {0, height}, {y * 0.95, wall + 0.05}, {y, 0},
          {y - 0.03, 0}, {y * 0.95 - 0.03, wall + 0.04}, {0, height - 0.04}, {0.03 - y * 0.95, wall + 0.04},
          {0.03 - y, 0});
    PLATE(front_on(p), -x, 0.02 - x, {-y, 0}, {-y * 0.95, wall + 0.05}, {0, height}, {y * 0.95, wall + 0.05},
          {y, 0});
    slab(p, x, y, -0.02, 0);
}

/* A wall along X with a round-headed opening. */
static void archway(pen p, double x, double y, double opening, double spring, double top) {
    PROFILE(fore_and_aft(p), y, {x, 0}, {x, top}, {0, top}, {0, spring + opening},
            {opening * 0.4, spring + opening * 0.92}, {opening * 0.72, spring + opening * 0.7},
            {opening * 0.93, spring + opening * 0.38}, {opening, spring}, {opening, 0});
}

static void gateway(pen p) {
    double x = ANY(0.75, 1.1), y = ANY(0.15, 0.45), opening = x * ANY(0.45, 0.75), spring = ANY(0.7, 1.1),
           top = spring + opening + ANY(0.15, 0.5);
    archway(p, x, y, opening, spring, top);
    if (MAYBE(0.7))
        slab(p, x + 0.07, y + 0.07, top, top + 0.12);
}

static void arch_bridge(pen p) {
    int spans = SOME(2, 5);
    double x = 1.5 / spans, y = ANY(0.15, 0.3), spring = ANY(0.05, 0.45), top = spring + x * 0.8 + 0.1;
    archway(in_row(p, spans, V(x - 1.5, 0, 0), V(1.5 - x, 0, 0)), x, y, x * 0.8, spring, top);
    slab(at(paired(p), 0, y, 0), 1.5, 0.015, top - 0.02, top + 0.07);
}

static void suspension_bridge(pen p) {
    double x = ANY(0.7, 0.95), y = ANY(0.1, 0.18), top = ANY(0.45, 0.75), pier = ANY(0.15, 0.35);
    slab(p, 1.6, y, -0.04, 0);
    p = fore_and_aft(p);
    draw_ladder(squared(at(p, x, 0, -pier)), y, top + pier, SOME(2, 3), 0.028);
    p = at(paired(p), 0, y, 0);
    TUBE(p, {0, 0, 0.05, 0.012}, {x / 2, 0, 0.05 + top / 4, 0.012}, {x, 0, top, 0.012}, {1.6, 0, 0, 0.012});
    for (int i = 1; i < 5; i++)
        disc(at(p, x * i / 5, 0, 0), 0.006, 0, 0.05 + top * i * i / 25);
}

static void staircase(pen p) {
    int steps = SOME(6, 14);
    double run = ANY(1.8, 2.6) / steps, rise = ANY(1.4, 2) / steps, y = ANY(0.35, 0.7);
    bool solid = MAYBE(0.5);
    for (int i = 0; i < steps; i++)
        box(p, -run * (i + 1), -run * i, y, solid ? 0 : rise * (i + 1) - 0.05, rise * (i + 1));
    if (!solid)
        beam(paired(p), V(0, y, rise * 0.3), V(-run * steps, y, rise * (steps + 0.3)), 0.05);
    if (MAYBE(0.45)) {
        vector3 first = {-run / 2, y, rise}, last = {run / 2 - run * steps, y, rise * steps};
        disc(in_row(paired(p), 5, first, last), 0.018, 0, 0.6);
        rod(raised(paired(p), 0.6), first, last, 0.025);
    }
}

static void spiral_stair(pen p) {
    int steps = SOME(10, 18);
    double r = ANY(0.6, 0.9), turn = ANY(22, 32), rise = 2.3 / steps;
    disc(p, 0.07, 0, 2.5);
    placement step = turn_by(turn);
    step.origin.z = rise;
    pen tread = pen_repeated(p, steps, step);
    MIRRORED_PLATE(tread, rise - 0.04, rise, {0, 0.04}, {r, r * turn / 105});
    if (MAYBE(0.6)) {
        disc(at(tread, r, 0, rise), 0.012, 0, 0.5);
        COIL(p, {0, r, rise + 0.5, 0.02}, {turn * (steps - 1), r, 2.8, 0.02});
    }
}

static void fence(pen p) {
    double height = ANY(0.7, 1.3), x = ANY(1, 1.6), width = ANY(0.02, 0.075);
    LOFT(squared(in_row(p, SOME(7, 14), V(-x, 0, 0), V(x, 0, 0))), {0.05, width, 0.015, 0},
         {height - 0.08, width, 0.015, 0}, {height, width * ANY(0.1, 1), 0.015, 0});
    slab(in_row(p, SOME(2, 3), V(0, 0.03, height * 0.2), V(0, 0.03, height * 0.75)), x, 0.02, 0, 0.07);
    slab(at(fore_and_aft(p), x, 0, 0), 0.055, 0.055, 0, height * ANY(1, 1.15));
}

static void pillar(pen p) {
    double r = ANY(0.17, 0.3), height = ANY(1, 1.3);
    outline o;
    outline_gear(&o, 14, r, MAYBE(0.5) ? r * 0.12 : 0.001, 0.3);
    draw_outline(p, &o, -height, height);
    LATHE(above_and_below(p), {r, height - 0.2}, {r * 1.35, height - 0.05}, {r * 1.3, height});
    slab(above_and_below(p), r * ANY(1.35, 1.7), r * 1.45, height, height + ANY(0.07, 0.2));
}

static void windmill(pen p) {
    double height = ANY(1.3, 1.8), top = ANY(0.28, 0.38), sail = ANY(0.95, 1.25);
    LATHE(sided(p, MAYBE(0.5) ? 8 : 16), {ANY(0.45, 0.62), 0}, {top, height}, {top * 1.15, height},
          {top * 0.7, height + 0.28}, {0, height + 0.42});
    rod(p, V(0, 0, height), V(0.62, 0, height), 0.06);
    box(at(around(yawed(front_on(at(p, 0.58, 0, height)), ANY(0, 90)), 4), 0, 0.1, 0), 0.02, sail,
        ANY(0.1, 0.15), -0.012, 0.012);
}

static void wind_turbine(pen p) {
    double height = ANY(1.8, 2.4);
    LATHE(p, {0.075, 0}, {0.04, height});
    draw_egg(p, V(0, 0, height), V(0.24, 0.075, 0.075));
    draw_rotor(yawed(front_on(at(p, 0.17, 0, height)), ANY(0, 120)), 3, ANY(0.9, 1.3), 0.13, 0.4, 15);
}

static void pylon(pen p) {
    double top = ANY(0.06, 0.12);
    draw_truss(p, ANY(0.3, 0.5), top, 2.6, SOME(5, 7), 0.014);
    LATHE(sided(side_on(paired(in_row(p, SOME(1, 3), V(0, 0, 1.8), V(0, 0, 2.5)))), 4), {0.09, 0},
          {0.01, ANY(0.5, 0.8)});
}

static void tower_crane(pen p) {
    double height = ANY(1.8, 2.4), jib = ANY(1.5, 2.1);
    draw_truss(p, 0.09, 0.09, height + 0.3, 7, 0.012);
    draw_truss(pitched(at(p, -0.6, 0, height), 90), 0.06, 0.04, jib + 0.6, 7, 0.01);
    slab(p, 0.25, 0.25, -0.08, 0);
    box(p, -0.62, -0.35, 0.09, height - 0.22, height);
    TUBE(p, {-0.55, 0, height, 0.008}, {0, 0, height + 0.35, 0.008}, {jib * 0.7, 0, height, 0.008});
    disc(at(p, jib * ANY(0.4, 0.95), 0, 0), 0.01, height - ANY(0.3, 1.2), height);
}

static void water_tower(pen p) {
    double r = ANY(0.45, 0.65), height = ANY(1.2, 1.7), tank = ANY(0.5, 0.85);
    draw_truss(p, r * ANY(0.7, 1), r * 0.6, height, SOME(2, 3), 0.022);
    LATHE(raised(p, height), {r * 0.3, -ANY(0, 0.25)}, {r, 0}, {r, tank}, {0, tank + ANY(0.15, 0.35)});
}

static void street_lamp(pen p) {
    double height = ANY(2.2, 2.7);
    LATHE(p, {0.12, 0}, {0.09, 0.35}, {0.04, 0.45}, {0.03, height});
    p = raised(p, height);
    if (MAYBE(0.35))
        LATHE(sided(p, 6), {0.08, 0}, {0.18, 0.3}, {0.22, 0.3}, {0, 0.48});
    else
        draw_egg(draw_horn(MAYBE(0.35) ? fore_and_aft(p) : p, ANY(0.5, 0.9), 0.028, 0.025, ANY(80, 110)),
                 V(0.02, 0, 0.15), V(0.06, 0.1, 0.22));
}

static void road_sign(pen p) {
    static const int sides[] = {3, 4, 8, 20};
    double r = ANY(0.35, 0.6), height = ANY(1.7, 2.3);
    disc(p, 0.03, 0, height + r * 0.4);
    disc(sided(yawed(stretched(front_on(at(p, 0.04, 0, height)), MAYBE(0.25) ? 1.5 : 1, 1, 1), -90),
               sides[SOME(0, 3)]),
         r, -0.012, 0.012);
}

static void fountain(pen p) {
    double r = 1, z = 0;
    draw_tray(MAYBE(0.3) ? sided(p, 8) : p, 1.1, 1.1, ANY(0.2, 0.35), 0.1, 1);
    for (int i = 0, tiers = SOME(1, 3); i < tiers; i++) {
        double top = z + ANY(0.55, 0.8) * (i ? 0.7 : 1.1);
        r *= ANY(0.55, 0.68);
        LATHE(p, {r * 0.35, z}, {r * 0.17, top - 0.25}, {r, top}, {r * 0.9, top}, {0, top - 0.08});
        z = top - 0.08;
    }
    LATHE(p, {0.05, z}, {0.08, z + 0.2}, {0, z + 0.35});
}

static void hydrant(pen p) {
    double r = ANY(0.27, 0.36), height = ANY(1.3, 1.7);
    LATHE(p, {r * 1.5, 0}, {r * 1.5, 0.1}, {r, 0.1}, {r, height}, {r * 1.35, height},
          {r * 1.35, height + 0.08}, {r, height + 0.1}, {r * 0.6, height + 0.35}, {0.07, height + 0.4},
          {0.07, height + 0.52});
    rod(p, V(0, -r - 0.22, height * 0.75), V(0, r + 0.22, height * 0.75), 0.14);
    rod(p, V(0, 0, height * 0.65), V(r + 0.2, 0, height * 0.65), 0.19);
}

static void traffic_cone(pen p) {
    double r = ANY(0.42, 0.6);
    column(MAYBE(0.75) ? squared(p) : p, r * 1.4, r * 1.4, 0, ANY(0.05, 0.12));
    LATHE(p, {r, 0.04}, {ANY(0.05, 0.13), ANY(1.6, 2.2)});
}

THEME(theme_buildings, 0.11, FAMILY(house), FAMILY(church), FAMILY(skyscraper), FAMILY(castle),
      FAMILY(round_tower), FAMILY(lighthouse), FAMILY(temple), FAMILY(domed_hall), FAMILY(pagoda),
      FAMILY(pyramid), FAMILY(tent), FAMILY(gateway), FAMILY(arch_bridge), FAMILY(suspension_bridge),
      FAMILY(staircase), FAMILY(spiral_stair), FAMILY(fence), FAMILY(pillar), FAMILY(windmill),
      FAMILY(wind_turbine), FAMILY(pylon), FAMILY(tower_crane), FAMILY(water_tower), FAMILY(street_lamp),
      FAMILY(road_sign), FAMILY(fountain), FAMILY(hydrant), FAMILY(traffic_cone));
