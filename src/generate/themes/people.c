/* People, their likenesses, and parts of the body. */
#include "generate/families.h"

typedef struct {
    double girth, head, limbs; /* 1 for a slim adult */
    double activity;           /* 0 stands still, and 1 swings every joint */
    bool seated, robed;
} physique;

/* Its left or its right side, hanging down. Half of the poses are symmetric. */
static pen limb_on(pen p, int side, double y, double z) {
    return upside_down(at(stretched(MAYBE(0.5) ? p : varied(p, side), 1, side, 1), 0, y, z));
}

static void leg(pen p, const physique *b, int side) {
    double r = 0.115 * b->girth, length = 0.58 * b->limbs,
           swing = b->activity * (side * ANY(0, 35) + ANY(0, 20));
    p = rolled(pitched(p, b->seated ? ANY(75, 95) : swing), ANY(1, 7) + b->activity * ANY(0, 12));
    p = draw_bone(p, length, r, r * 0.7);
    p = draw_bone(pitched(p, b->seated ? -ANY(60, 100) : -b->activity * ANY(0, 60)), length, r * 0.72,
                  r * 0.45);
    draw_egg(p, V(0.08, 0, 0.04), V(0.17, r * 0.6, 0.06));
}

static void arm(pen p, const physique *b, double spread) {
    double r = 0.07 * b->girth, length = 0.4 * b->limbs;
    p = draw_bone(pitched(rolled(p, spread + b->activity * ANY(0, 50)), b->activity * ANY(-35, 80)), length,
                  r, r * 0.8);
    p = draw_bone(pitched(p, ANY(0, 15) + b->activity * ANY(0, 95)), length, r * 0.8, r * 0.55);
    draw_egg(p, V(0, 0, 0.09), V(r * 0.85, r * 0.5, 0.11));
}

/* The hips are at the origin. */
static void figure(pen p, physique b) {
    double hips = ANY(0.2, 0.25) * b.girth, chest = ANY(0.23, 0.3) * b.girth,
           deep = ANY(0.13, 0.17) * b.girth, head = 0.15 * b.head;
    double spread = b.activity > 0 || MAYBE(0.5) ? ANY(6, 20) : MAYBE(0.5) ? 88 : ANY(30, 55);
    pen trunk = pitched(p, b.activity * ANY(-5, 20));
    LOFT(sided(trunk, 10), {-0.12, deep * 0.7, hips * 0.7, 0}, {0.03, deep, hips, -0.01},
         {0.28, deep * ANY(0.8, 1.1), hips * ANY(0.75, 1), 0}, {0.58, deep * 1.1, chest, 0.02},
         {0.74, deep * 0.7, chest * 0.95, 0}, {0.82, 0.06, 0.07, 0}, {0.92, 0.06, 0.06, 0.01});
    draw_egg(sided(trunk, 10), V(0.02, 0, 0.86 + head), V(head, head * 0.85, head * 1.15));
    if (b.robed)
        LOFT(p, {-1.2 * b.limbs, hips * ANY(1.3, 2), hips * ANY(1.5, 2.1), 0},
             {-0.4, hips * 1.1, hips * 1.3, 0}, {0.25, deep * 0.85, hips * 0.8, 0});
    for (int side = -1; side <= 1; side += 2) {
        arm(limb_on(trunk, side, chest + 0.02, 0.69), &b, spread);
        if (!b.robed)
            leg(limb_on(p, side, hips * 0.52, 0), &b, side);
    }
}

static void person(pen p) {
    figure(p, (physique){ANY(0.85, 1.35), ANY(0.95, 1.2), ANY(0.9, 1.08), MAYBE(0.55) * ANY(0.2, 1), false,
                         MAYBE(0.12)});
}
static void seated_person(pen p) {
    figure(p, (physique){ANY(0.9, 1.35), ANY(1, 1.2), ANY(0.9, 1.05), ANY(0.2, 0.6), true, false});
}

static void figurine(pen p) {
    double limbs = ANY(0.7, 1), floor = -1.16 * limbs;
    figure(p, (physique){ANY(1.2, 1.7), ANY(1.2, 1.7), limbs, ANY(0.2, 0.6), false, MAYBE(0.35)});
    disc(MAYBE(0.7) ? p : squared(p), ANY(0.55, 0.8), floor - ANY(0.1, 0.4), floor);
    if (MAYBE(0.5))
        rod(p, V(0.3, 0.55, floor), V(0.3, 0.55, ANY(0.8, 1.5)), 0.03);
}

static void robot(pen p) {
    double chest = ANY(0.32, 0.5), head = ANY(0.16, 0.3);
    physique b = {ANY(1.4, 2.1), 1, ANY(0.7, 1), ANY(0, 0.5), false, false};
    pen blocky = sided(rounded(p, ANY(0, 0.3)), 8);
    LOFT(blocky, {-0.05, 0.18, chest * 0.7, 0}, {0.25, 0.18, chest * ANY(0.5, 0.9), 0},
         {0.35, 0.27, chest, 0}, {0.85, 0.27, chest, 0});
    column(MAYBE(0.6) ? blocky : p, head, head, 0.84, 0.9 + 1.7 * head);
    disc(p, 0.015, 0.9, 0.9 + head * ANY(1.5, 3));
    for (int side = -1; side <= 1; side += 2) {
        arm(limb_on(blocky, side, chest + 0.12, 0.72), &b, 10);
        leg(limb_on(blocky, side, chest * 0.55, 0), &b, side);
    }
}

static void teddy_bear(pen p) {
    double belly = ANY(0.45, 0.6), head = ANY(0.38, 0.5), neck = 0.55 + head * 0.75, limb = ANY(0.16, 0.22);
    draw_egg(p, V(0, 0, 0), V(belly * 0.9, belly, 0.68));
    ball(p, V(0.03, 0, neck), head);
    ball(p, V(head * 0.9, 0, neck - 0.08), head * 0.4);
    draw_egg(paired(p), V(0, head * 0.75, neck + head * 0.8), V(0.07, 0.16, 0.16));
    draw_bone(pitched(rolled(at(paired(p), 0, belly * 0.75, 0.35), ANY(70, 135)), ANY(0, 45)), ANY(0.4, 0.6),
              limb, limb * 0.9);
    draw_bone(rolled(pitched(at(paired(p), 0.05, belly * 0.5, -0.45), MAYBE(0.6) ? 90 : 175), ANY(8, 30)),
              ANY(0.45, 0.65), limb * 1.15, limb * 1.1);
}

static void human_head(pen p) {
    double x = ANY(0.68, 0.78), y = ANY(0.52, 0.62), chin = ANY(0.8, 0.95);
    LOFT(smooth(sided(p, 14)), {-chin, 0.14, 0.16, 0.42}, {-0.55, x * 0.7, y * 0.78, 0.17},
         {0, x * 0.95, y, 0}, {0.45, x * 0.92, y * 0.95, -0.03}, {0.82, x * 0.3, y * 0.3, -0.05});
    LOFT(sided(p, 6), {-0.35, ANY(0.15, 0.24), 0.13, x * 0.92}, {0.12, 0.05, 0.05, x * 0.9});
    draw_egg(paired(p), V(-0.05, y, -0.1), V(0.1, ANY(0.04, 0.09), 0.17));
    LOFT(p, {-ANY(1.05, 1.3), 0.38, 0.36, -0.2}, {-0.4, 0.34, 0.32, -0.08});
    if (MAYBE(0.4))
        draw_lump(p, V(-0.15, 0, ANY(0, 0.3)), V(x, y * 1.12, ANY(0.65, 0.85)), 0.08);
}

static void bust(pen p) {
    double shoulders = ANY(0.65, 0.95), low = -ANY(0.5, 0.85);
    human_head(yawed(scaled(raised(p, 0.7), 0.6), WOBBLE(12)));
    LOFT(smooth(p), {low, 0.28, shoulders * ANY(0.4, 0.95), 0}, {-0.25, 0.38, shoulders, -0.05},
         {-0.03, 0.28, shoulders * 0.8, -0.1}, {0.14, 0.2, 0.22, -0.1});
    if (MAYBE(0.65))
        LATHE(MAYBE(0.5) ? squared(p) : p, {0.4, low - 0.4}, {0.38, low - 0.3}, {0.2, low - 0.2},
              {0.25, low + 0.02});
}

static void finger(pen p, double length, double radius, double curl) {
    static const double shares[] = {0.45, 0.3, 0.25};
    for (int i = 0; i < 3; i++, radius *= 0.9)
        p = draw_bone(pitched(p, curl), length * shares[i], radius, radius * 0.9);
}

static void hand(pen p) {
    static const double lengths[] = {0.75, 0.95, 1, 0.92};
    double y = ANY(0.42, 0.5), r = ANY(0.095, 0.12), spread = ANY(0, 13), curl = ANY(0, 25);
    bool gesture = MAYBE(0.35);
    LOFT(sided(rounded(p, 0.7), 12), {-ANY(0.15, 0.9), 0.2, 0.3, 0}, {0, 0.17, 0.28, 0}, {0.35, 0.19, y, 0},
         {0.9, 0.13, y, 0}, {1, 0.08, y * 0.85, 0});
    finger(rolled(at(p, 0.06, y * 0.65, 0.25), ANY(30, 65)), 0.85, r * 1.3, ANY(0, 20));
    for (int f = 0; f < 4; f++) {
        p = varied(p, f);
        finger(rolled(at(p, 0, (f - 1.5) * y * 0.52, 0.92), (f - 1.5) * spread), lengths[f], r,
               gesture && MAYBE(0.5) ? ANY(50, 75) : curl + ANY(0, 8));
    }
}

static void bone(pen p) {
    double r = ANY(0.11, 0.18), bow = ANY(0, 0.12);
    TUBE(smooth(p), {0, 0, -1.1, r * 1.6}, {bow, 0, -0.6, r}, {bow, 0, 0.6, r}, {0, 0, 1.1, r * 1.5});
    draw_lump(paired(p), V(0, r, -1.15), V(r * 1.6, r * 1.3, r * 1.6), 0.15);
    draw_lump(p, V(0, r * ANY(1, 2), 1.25), V(r * 1.5, r * 1.5, r * 1.5), 0.1);
    draw_lump(p, V(0, -r * 0.8, 1.12), V(r * 1.3, r * 1.3, r * 1.5), 0.2);
}

static void tooth(pen p) {
    double r = ANY(0.55, 0.7);
    draw_lump(p, V(0, 0, 0), V(r, r * ANY(0.85, 1), 0.5), 0.08);
    ball(corners(p, r * 0.42, r * 0.4), V(0, 0, 0.25), r * 0.48);
    draw_horn(pitched(at(around(upside_down(p), SOME(2, 4)), r * 0.4, 0, 0.15), ANY(8, 22)), ANY(1, 1.5),
              r * 0.48, 0.05, -ANY(10, 40));
}

THEME(theme_people, 0.06, FAMILY(person), FAMILY(seated_person), FAMILY(figurine), FAMILY(robot),
      FAMILY(teddy_bear), FAMILY(human_head), FAMILY(bust), FAMILY(hand), FAMILY(bone), FAMILY(tooth));
