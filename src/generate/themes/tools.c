/* Tools, arms and other things that are held in the hand. */
#include "generate/families.h"

/* Runs down from the origin. */
static void grip(pen p, double length, double radius) {
    LATHE(upside_down(p), {radius * ANY(0.7, 1), 0}, {radius * ANY(0.7, 1), length * 0.3},
          {radius * ANY(1, 1.2), length * 0.75}, {radius, length * 0.97}, {radius * 0.6, length});
}

static void hammer(pen p) {
    double head = ANY(0.11, 0.2), reach = ANY(0.3, 0.48);
    grip(p, ANY(1.8, 2.5), ANY(0.075, 0.11));
    pen iron = MAYBE(0.5) ? squared(p) : p;
    bool mallet = MAYBE(0.35);
    rod(iron, V(mallet ? -reach : -0.12, 0, 0), V(reach, 0, 0), mallet ? head * 1.3 : head);
    if (!mallet)
        draw_horn(squared(pitched(p, -90)), reach * 1.3, head * 0.9, 0.02, -ANY(0, 60));
}

static void axe(pen p) {
    double reach = ANY(0.5, 0.8), edge = ANY(0.22, 0.45), droop = ANY(0, 0.15);
    grip(raised(p, 0.2), ANY(2, 2.8), ANY(0.06, 0.09));
    HULL(squared(MAYBE(0.25) ? fore_and_aft(p) : p), {-0.16, 0.08, -0.13, 0.13},
         {reach * 0.4, 0.06, -0.14, 0.13}, {reach, 0.008, -edge - droop, edge - droop});
}

static void pickaxe(pen p) {
    grip(raised(p, 0.12), ANY(1.9, 2.5), 0.075);
    draw_horn(pitched(fore_and_aft(p), 90), ANY(0.7, 1.05), ANY(0.08, 0.12), 0.015, ANY(15, 45));
}

static void screwdriver(pen p) {
    double length = ANY(0.8, 1.7), r = ANY(0.03, 0.055);
    grip(p, ANY(0.8, 1.15), ANY(0.13, 0.2));
    LOFT(p, {0, r, r, 0}, {length, r, r, 0}, {length + 0.1, r * 1.5, r * 0.6, 0},
         {length + 0.22, r, r * 0.2, 0});
}

static void spanner(pen p) {
    double r = ANY(0.22, 0.34), length = ANY(0.9, 1.3), thick = ANY(0.04, 0.07), y = r * ANY(0.35, 0.5);
    bool ring = MAYBE(0.55);
    slab(p, length - r * 0.6, y, -thick * 0.7, thick * 0.7);
    PLATE(scaled(yawed(at(ring ? p : around(p, 2), length, 0, 0), 15), r), -thick / r, thick / r, {-1, -0.35},
          {-0.5, -0.95}, {0.3, -1}, {1, -0.55}, {-0.05, -0.5}, {-0.3, 0}, {-0.05, 0.5}, {1, 0.55}, {0.3, 1},
          {-0.5, 0.95}, {-1, 0.35});
    if (ring)
        sleeve(at(p, -length, 0, 0), r * 0.85, r * 0.55, -thick, thick);
}

static void pliers(pen p) {
    double jaw = ANY(0.5, 0.9), length = ANY(1.3, 1.7), bow = ANY(0.2, 0.32);
    pen half = yawed(paired(p), ANY(0, 16));
    disc(p, 0.17, -0.08, 0.08);
    TUBE(squared(half), {0, 0.05, 0, 0.09}, {jaw * 0.45, 0.09, 0, 0.08}, {jaw, 0.03, 0, ANY(0.02, 0.05)});
    TUBE(smooth(half), {0, 0, 0, 0.06}, {-0.5, -bow * 0.8, 0, 0.065}, {-1, -bow, 0, 0.07},
         {-length, -bow * ANY(0.7, 1.1), 0, 0.055});
}

static void scissors(pen p) {
    double blade = ANY(1.1, 1.6), r = ANY(0.18, 0.26);
    pen half = yawed(paired(p), ANY(2, 25));
    PLATE(half, -0.02, 0.02, {blade, 0}, {blade * 0.6, 0.1}, {0, 0.11}, {-0.55, -0.08}, {-0.52, -0.17},
          {0, -0.05});
    hoop(stretched(at(half, -0.5 - r * 1.3, -r - 0.02, 0), 1.4, 1, 1), r, 0.045);
}

static void handsaw(pen p) {
    double length = ANY(1.7, 2.4), heel = ANY(0.25, 0.36);
    PROFILE(p, 0.01, {0, -heel}, {length, -heel}, {length, heel * ANY(-0.4, 0.9)}, {0, heel});
    outline o;
    outline_rounded(&o, 0.32, heel * 1.1, 0.5);
    outline_slot(&o, -0.04, 0, 0.12, heel * 0.68, 1);
    draw_outline(side_on(pitched(at(p, -0.2, 0, 0), 12)), &o, -0.055, 0.055);
}

static void spade(pen p) {
    double y = ANY(0.22, 0.36), length = ANY(1.6, 2.3), blade = ANY(0.6, 0.85);
    disc(p, 0.04, -0.1, length);
    LOFT(rounded(p, 1.5), {0, 0.04, y, 0}, {-blade * 0.65, 0.03, y, 0.04},
         {-blade, 0.01, y * ANY(0.15, 1), 0.1});
    if (MAYBE(0.5))
        hoop(front_on(raised(p, length + 0.13)), 0.15, 0.03);
    else
        rod(p, V(0, -0.17, length), V(0, 0.17, length), 0.04);
}

static void broom(pen p) {
    double y = ANY(0.25, 0.55);
    disc(p, 0.035, 0, ANY(2, 2.6));
    LOFT(rounded(p, 0.4), {0.04, 0.06, y * ANY(0.3, 1), 0}, {-0.08, 0.07, y * 0.9, 0},
         {-ANY(0.25, 0.65), 0.11, y, 0});
}

static void g_clamp(pen p) {
    double x = ANY(0.6, 1), z = ANY(0.55, 0.8), bar = ANY(0.08, 0.13), tip = ANY(-0.4, 0.3);
    TUBE(squared(p), {0.12, 0, z, bar}, {0.2 - x, 0, z, bar}, {-x, 0, z - 0.2, bar}, {-x, 0, 0.2 - z, bar},
         {0.2 - x, 0, -z, bar}, {0.12, 0, -z, bar});
    draw_thread(p, 0.075, tip - 1.3, tip, 9, 0);
    disc(p, 0.14, tip, tip + 0.06);
    rod(p, V(-0.35, 0, tip - 1.25), V(0.35, 0, tip - 1.25), 0.03);
}

static void knife(pen p) {
    double length = ANY(1.1, 1.8), width = ANY(0.1, 0.24);
    grip(stretched(pitched(p, 90), 1, 0.6, 1), ANY(0.8, 1.05), 0.11);
    HULL(sided(p, 6), {0, 0.018, 0.09 - 2 * width, 0.1}, {length * 0.65, 0.015, 0.09 - 1.8 * width, 0.1},
         {length, 0.004, ANY(-0.08, 0.06), 0.08});
    if (MAYBE(0.3))
        slab(p, 0.025, 0.07, -2 * width, 0.2);
}

static void sword(pen p) {
    double width = ANY(0.06, 0.14), length = ANY(2, 2.7), hilt = ANY(0.35, 0.6),
           curve = MAYBE(0.3) * ANY(0.1, 0.3);
    LOFT(sided(p, 6), {0, width, 0.02, 0}, {length / 2, width * 0.95, 0.02, curve / 4},
         {length * 0.9, width * 0.75, 0.015, curve * 0.8}, {length, 0, 0, curve});
    draw_horn(pitched(fore_and_aft(p), 90), ANY(0.15, 0.42), 0.045, 0.03, ANY(-50, 20));
    grip(p, hilt, 0.045);
    ball(p, V(0, 0, -hilt), ANY(0.05, 0.09));
}

static void shield(pen p) {
    double y = ANY(0.65, 0.85), rise = ANY(0.08, 0.22);
    p = pitched(p, 90);
    if (MAYBE(0.45))
        LATHE(upside_down(hollow(p, 0.04)), {0, -rise}, {0.55, -rise * 0.7}, {1, 0});
    else
        MIRRORED_PLATE(p, rise - 0.07, rise, {-ANY(0.85, 1.05), 0}, {-0.85, y}, {0.1, y * 0.95},
                       {0.7, y * 0.55}, {1.1, 0});
    draw_egg(p, V(0, 0, rise), V(0.22, 0.22, 0.12));
    draw_handle(upside_down(p), 0.25, -rise * 0.7, -0.25, -rise * 0.7, 0.22, 0.03);
}

static void pistol_grip(pen p, double length, double x, double y) {
    column(sided(rounded(pitched(upside_down(p), -ANY(8, 24)), 0.5), 8), x, y, 0, length);
    arc(side_on(at(p, x * 1.7, 0, -x * 0.6)), x * 0.95, x * 0.14, 170, 400);
}

static void pistol(pen p) {
    double length = ANY(1.2, 1.8), slide = ANY(0.12, 0.17);
    bool revolver = MAYBE(0.3);
    box(p, -0.3, revolver ? 0.6 : length - 0.1, 0.1, 0, 2 * slide);
    rod(p, V(0, 0, slide * 1.3), V(length, 0, slide * 1.3), 0.07);
    if (revolver)
        rod(p, V(0.15, 0, slide), V(0.52, 0, slide), 0.18);
    pistol_grip(raised(p, 0.04), ANY(0.8, 1.05), ANY(0.18, 0.24), 0.11);
}

static void rifle(pen p) {
    double fore = ANY(0.6, 1.1), stock = ANY(0.7, 1);
    box(p, -0.15, fore, 0.045, -0.03, ANY(0.1, 0.17));
    rod(p, V(0, 0, 0.08), V(fore + ANY(0.4, 1), 0, 0.08), 0.025);
    HULL(rounded(p, 0.4), {-stock, 0.045, -ANY(0.22, 0.32), 0.07}, {-0.3, 0.035, -0.07, 0.07},
         {-0.1, 0.04, -0.03, 0.1});
    pistol_grip(p, MAYBE(0.65) ? 0.33 : 0.1, 0.06, 0.035);
    if (MAYBE(0.6))
        slab(pitched(at(upside_down(p), 0.35, 0, 0), 10), 0.075, 0.025, 0, ANY(0.2, 0.45));
    if (MAYBE(0.5))
        rod(p, V(-0.05, 0, 0.19), V(0.5, 0, 0.19), 0.05);
}

static void power_drill(pen p) {
    double r = ANY(0.22, 0.3), nose = ANY(0.6, 0.9), length = ANY(0.9, 1.2);
    LATHE(front_on(raised(p, r * 0.7)), {r * 0.7, -0.55}, {r, -0.45}, {r, nose - 0.2}, {0.15, nose},
          {0.14, nose + 0.25}, {0.03, nose + 0.35}, {0.025, nose + ANY(0.4, 0.9)});
    pistol_grip(p, length, 0.18, 0.14);
    if (MAYBE(0.75))
        cushion(rounded(p, 0.25), -0.55, 0.3, 0.25, -length - 0.2, 0.12 - length);
}

static void door_key(pen p) {
    double r = ANY(0.32, 0.48), length = ANY(1.3, 1.9);
    outline o;
    outline_rounded(&o, r, r * ANY(0.9, 1.15), ANY(0.5, 1));
    outline_drill(&o, -r * 0.2, 0, r * ANY(0.2, 0.6));
    draw_outline(p, &o, -0.035, 0.035);
    box(p, r * 0.8, length, 0.07, -0.035, 0.035);
    for (int i = 0, teeth = SOME(2, 5); i < teeth; i++) {
        p = varied(p, i);
        slab(at(p, length - 0.1 - 0.16 * i, 0.1, 0), 0.07, ANY(0.04, 0.16), -0.03, 0.03);
    }
}

static void padlock(pen p) {
    double y = ANY(0.55, 0.75), r = y * ANY(0.55, 0.7), top = ANY(1.1, 1.5), wire = ANY(0.07, 0.11);
    column(rounded(p, ANY(0.1, 0.8)), ANY(0.2, 0.3), y, 0, 1);
    disc(at(paired(p), 0, r, 0), wire, 0.9, top + 0.02);
    arc(front_on(raised(p, top)), r, wire, 0, 180);
}

static void pencil(pen p) {
    double r = ANY(0.06, 0.11);
    LATHE(sided(p, MAYBE(0.5) ? 6 : 10), {0, 0}, {r, ANY(0.2, 0.45)}, {r, 2.5}, {r * 0.6, 2.55});
    if (MAYBE(0.5))
        TUBE(squared(p), {0, 0, 2.4, 0.02}, {r + 0.04, 0, 2.4, 0.02}, {r + 0.02, 0, 1.8, 0.02});
}

static void torch(pen p) {
    double r = ANY(0.17, 0.27), head = r * ANY(1.3, 2), length = ANY(1.2, 1.9);
    LATHE(front_on(p), {r, -length}, {r, 0}, {head, ANY(0.2, 0.4)}, {head, 0.6}, {head * 0.85, 0.6},
          {0, 0.45});
    box(p, -0.45, -0.2, 0.06, 0, r + 0.04);
}

static void racket(pen p) {
    double r = ANY(0.45, 0.6), oval = ANY(1.1, 1.35);
    pen head = stretched(side_on(raised(p, r * oval)), 1, oval, 1);
    hoop(head, r, 0.04);
    disc(head, r, -0.008, 0.008);
    grip(p, ANY(0.7, 1.5), 0.065);
}

static void dumbbell(pen p) {
    double r = ANY(0.3, 0.55), gap = ANY(0.35, 0.6);
    p = above_and_below(front_on(p));
    disc(p, 0.08, 0, gap + 0.55);
    if (MAYBE(0.5))
        LATHE(MAYBE(0.5) ? sided(p, 6) : p, {r * 0.7, gap}, {r, gap + 0.1}, {r, gap + 0.45},
              {r * 0.7, gap + 0.56});
    else
        disc(in_row(p, SOME(2, 3), V(0, 0, gap), V(0, 0, gap + 0.3)), r, 0, 0.13);
}

static void anchor(pen p) {
    double r = ANY(0.7, 0.95), top = ANY(0.9, 1.4), sweep = ANY(55, 80), bar = ANY(0.06, 0.1);
    disc(p, bar, -r, top);
    arc(side_on(p), r, bar, 270 - sweep, 270 + sweep);
    LOFT(sided(pitched(at(pitched(fore_and_aft(p), 180 - sweep), 0, 0, r), -90), 4), {-0.15, 0.25, 0.15, 0},
         {0.3, 0, 0, 0});
    rod(p, V(-r * 0.6, 0, top - 0.25), V(r * 0.6, 0, top - 0.25), bar * 0.8);
    hoop(side_on(raised(p, top + 0.14)), 0.16, 0.04);
}

THEME(theme_tools, 0.11, FAMILY(hammer), FAMILY(axe), FAMILY(pickaxe), FAMILY(screwdriver), FAMILY(spanner),
      FAMILY(pliers), FAMILY(scissors), FAMILY(handsaw), FAMILY(spade), FAMILY(broom), FAMILY(g_clamp),
      FAMILY(knife), FAMILY(sword), FAMILY(shield), FAMILY(pistol), FAMILY(rifle), FAMILY(power_drill),
      FAMILY(door_key), FAMILY(padlock), FAMILY(pencil), FAMILY(torch), FAMILY(racket), FAMILY(dumbbell),
      FAMILY(anchor));
