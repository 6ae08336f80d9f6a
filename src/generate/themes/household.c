/* Vessels, kitchenware, and things to wear and carry. */
#include "generate/families.h"

static pen thrown(pen p) { return sided(smooth(hollow(p, ANY(0.025, 0.05))), 16); }

static void vase(pen p) {
    double belly = ANY(0.4, 0.8), neck = belly * ANY(0.25, 0.7), level = ANY(0.4, 1.2),
           foot = belly * ANY(0.4, 0.8);
    LATHE(MAYBE(0.12) ? squared(thrown(p)) : thrown(p), {0, 0}, {foot, 0.02}, {belly, level},
          {blend(neck, belly, ANY(0.2, 0.7)), level + 0.4}, {neck, 1.8},
          {neck * ANY(1, 1.8), ANY(1.95, 2.4)});
    if (MAYBE(0.2))
        draw_handle(fore_and_aft(p), belly * 0.95, level, neck, 1.8, 0.3, 0.04);
}

static void bowl(pen p) {
    double height = ANY(0.45, 1), foot = ANY(0.3, 0.55);
    LATHE(sided(thrown(p), 20), {0, 0}, {foot, 0.02}, {blend(foot, 1, ANY(0.55, 0.9)), height * 0.45},
          {1, height});
    if (MAYBE(0.5))
        sleeve(p, foot, foot - 0.05, -0.08, 0.03);
}

static void dish(pen p) {
    double well = ANY(0.5, 0.8), height = ANY(0.08, 0.22);
    LATHE(hollow(stretched(MAYBE(0.2) ? rounded(p, 0.35) : p, MAYBE(0.25) ? 1.35 : 1, 1, 1), 0.025), {0, 0},
          {well, 0}, {well + 0.1, height * 0.7}, {1, height});
}

static void wine_glass(pen p) {
    double stem = ANY(0.5, 1.1), r = ANY(0.28, 0.55), cup = ANY(0.7, 1.2), thin = ANY(0.03, 0.07);
    LATHE(p, {ANY(0.3, 0.42), 0}, {thin * 1.5, 0.08}, {thin, stem / 2}, {thin * 1.5, stem + 0.03});
    bool conical = MAYBE(0.2);
    LATHE(raised(thrown(p), stem), {0, 0}, {r * (conical ? 0.3 : 0.75), cup * 0.18},
          {r * (conical ? 0.75 : 1), cup * 0.5}, {r * (conical ? 1.4 : ANY(0.7, 1.05)), cup});
}

static void tumbler(pen p) {
    draw_tray(MAYBE(0.2) ? sided(p, 8) : p, 0.6, 0.6, ANY(1.2, 2.2), ANY(0.03, 0.07), ANY(1, 1.5));
}

static void teacup(pen p) {
    double height = ANY(0.6, 0.9);
    LATHE(thrown(p), {0, 0}, {0.3, 0.02}, {ANY(0.45, 0.58), height * 0.4}, {0.62, height});
    draw_handle(p, 0.45, height * 0.3, 0.6, height * 0.85, ANY(0.25, 0.38), 0.035);
    if (MAYBE(0.7))
        LATHE(hollow(p, 0.025), {0, -0.04}, {0.5, -0.04}, {ANY(0.85, 1.05), 0.1});
}

static void teapot(pen p) {
    double r = ANY(0.6, 0.8), height = ANY(0.9, 1.4), top = r * ANY(0.4, 0.65);
    LATHE(smooth(p), {r * ANY(0.55, 0.95), 0}, {r, height * ANY(0.25, 0.5)}, {top * 1.3, height * 0.88},
          {0.08, height + 0.05});
    ball(p, V(0, 0, height + 0.12), 0.1);
    TUBE(smooth(p), {r * 0.8, 0, height * 0.3, 0.17}, {r + 0.25, 0, height * 0.5, 0.11},
         {r + ANY(0.4, 0.65), 0, height * ANY(0.85, 1), 0.06});
    if (MAYBE(0.7))
        draw_handle(yawed(p, 180), r * 0.9, height * 0.22, top * 1.3, height * 0.82, ANY(0.4, 0.6), 0.055);
    else
        draw_handle(p, top * 1.2, height * 0.85, -top * 1.2, height * 0.85, ANY(0.6, 0.85), 0.045);
}

static void jug(pen p) {
    double r = ANY(0.48, 0.68), neck = r * ANY(0.55, 0.85), height = ANY(1.5, 2);
    LOFT(thrown(p), {0, 0, 0, 0}, {0.02, r * 0.8, r * 0.8, 0}, {height * 0.35, r, r, 0},
         {height * 0.8, neck, neck, 0}, {height, neck * 1.35, neck, neck * 0.3});
    draw_handle(yawed(p, 180), r * 0.97, height * 0.35, neck, height * 0.88, ANY(0.35, 0.55), 0.055);
}

static void jar(pen p) {
    double height = ANY(1, 1.8), neck = ANY(0.42, 0.6);
    LATHE(MAYBE(0.2) ? rounded(p, 0.35) : p, {0.58, 0}, {0.65, 0.08}, {0.65, height - 0.18},
          {neck - 0.04, height});
    disc(p, neck, height, height + ANY(0.12, 0.25));
    if (MAYBE(0.25))
        ball(p, V(0, 0, height + 0.3), 0.12);
}

static void barrel(pen p) {
    double height = ANY(0.8, 1.1), end = ANY(0.55, 0.72);
    LATHE(sided(p, 16), {0, 0.06 - height}, {end - 0.05, 0.06 - height}, {end, -height},
          {blend(end, 0.75, 0.75), -height / 2}, {0.75, 0}, {blend(end, 0.75, 0.75), height / 2},
          {end, height}, {end - 0.05, height - 0.06}, {0, height - 0.06});
    sleeve(sided(above_and_below(p), 16), blend(end, 0.75, 0.8) + 0.025, end, height * 0.4, height * 0.5);
}

static void bucket(pen p) {
    double height = ANY(1.1, 1.6);
    draw_tray(p, 0.7, 0.7, height, 0.03, ANY(1.15, 1.45));
    hoop(raised(p, height), 0.7, 0.035);
    arc(rolled(raised(p, height - 0.08), -ANY(10, 90)), 0.74, 0.02, 0, 180);
}

static void basket(pen p) {
    double y = ANY(0.6, 1), height = ANY(0.5, 0.9);
    draw_tray(sided(rounded(p, ANY(0.3, 1)), 16), 1, y, height, 0.05, ANY(1.1, 1.4));
    draw_handle(broad(yawed(p, 90), ANY(1, 3)), y * 0.96, height - 0.1, -y * 0.96, height - 0.1,
                ANY(0.7, 1.1), 0.035);
}

static void crate(pen p) {
    double y = ANY(0.6, 0.9), height = ANY(0.7, 1.3);
    int slats = SOME(2, 4);
    slab(p, 1, y, 0, 0.05);
    slab(corners(p, 0.92, y - 0.08), 0.06, 0.06, 0, height);
    slab(hollow(in_row(p, slats, V(0, 0, 0), V(0, 0, height * (1 - 0.7 / slats))), 0.04), 1, y, 0,
         height * 0.7 / slats);
}

static void saucepan(pen p) {
    double height = ANY(0.6, 1.1);
    draw_tray(p, 0.7, 0.7, height, 0.03, ANY(1, 1.1));
    if (MAYBE(0.5))
        rod(broad(p, 1.8), V(0.68, 0, height * 0.85), V(ANY(1.6, 2), 0, height + ANY(0, 0.2)), 0.045);
    else
        arc(at(fore_and_aft(p), 0.68, 0, height * 0.85), 0.22, 0.035, -95, 95);
    if (MAYBE(0.5))
        LATHE(raised(p, height), {0.72, 0}, {0.45, 0.12}, {0.05, 0.17}, {0.12, 0.3});
}

static void frying_pan(pen p) {
    double height = ANY(0.18, 0.38);
    draw_tray(p, 0.8, 0.8, height, 0.03, ANY(1.1, 1.5));
    cone(broad(p, 2), V(0.76, 0, height * 0.8), V(ANY(1.8, 2.3), 0, height + ANY(0.05, 0.3)), 0.035, 0.05);
}

static void cutlery_handle(pen p) {
    TUBE(smooth(broad(p, ANY(2.5, 4))), {0, 0, 0, 0.015}, {-0.4, 0, 0.12, 0.015},
         {-1.3, 0, ANY(0.1, 0.25), 0.025}, {-ANY(1.6, 2), 0, ANY(0.05, 0.3), 0.03});
}

static void spoon(pen p) {
    double length = ANY(0.32, 0.48);
    cutlery_handle(p);
    LATHE(hollow(stretched(at(p, length * 0.95, 0, 0), length / 0.3, ANY(0.75, 1.1), ANY(0.8, 1.8)), 0.015),
          {0, -0.1}, {0.18, -0.075}, {0.3, 0});
}

static void table_fork(pen p) {
    double y = ANY(0.13, 0.19);
    cutlery_handle(p);
    MIRRORED_PLATE(p, -0.015, 0.015, {-0.05, 0.04}, {0.15, y}, {0.3, y + 0.015});
    TUBE(squared(in_row(p, SOME(3, 4), V(0, -y, 0), V(0, y, 0))), {0.28, 0, 0, 0.02}, {0.55, 0, 0.02, 0.02},
         {ANY(0.75, 0.95), 0, 0.12, 0.008});
}

static void candlestick(pen p) {
    double height = ANY(0.9, 1.6), reach = ANY(0.45, 0.7);
    LATHE(p, {ANY(0.3, 0.5), 0}, {0.08, ANY(0.1, 0.3)}, {ANY(0.06, 0.17), height * 0.5}, {0.05, height * 0.7},
          {0.06, height});
    bool branched = MAYBE(0.4);
    if (branched)
        arc(side_on(raised(p, height)), reach, 0.035, 180, 360);
    pen cup = in_row(p, branched ? 3 : 1, V(-reach, 0, height), V(reach, 0, height));
    LATHE(cup, {0.05, 0}, {0.17, 0.06}, {0.09, 0.08}, {0.1, 0.22});
    disc(cup, 0.06, 0.2, ANY(0.25, 0.9));
}

static void trophy(pen p) {
    double r = ANY(0.42, 0.62), top = ANY(1.7, 2.1);
    slab(p, 0.4, 0.4, 0, ANY(0.15, 0.4));
    LATHE(p, {0.32, 0.15}, {0.07, 0.55}, {0.1, 0.95});
    LATHE(thrown(p), {0, 0.9}, {r * 0.7, 1.08}, {r * 0.95, 1.45}, {r, top});
    draw_handle(fore_and_aft(p), r * 0.7, 1.1, r * 0.97, top - 0.12, ANY(0.3, 0.45), 0.035);
}

static void bell(pen p) {
    double height = ANY(1.1, 1.6), waist = ANY(0.42, 0.56);
    LATHE(upside_down(thrown(p)), {0, 0}, {waist * 0.75, 0.1}, {waist, height * 0.4},
          {waist * 1.2, height * 0.78}, {0.85, height});
    ball(p, V(0, 0, -height), 0.13);
    disc(p, 0.03, -height, 0);
    if (MAYBE(0.5))
        hoop(side_on(raised(p, 0.12)), 0.16, 0.05);
    else
        LATHE(p, {0.07, -0.02}, {0.14, 0.8}, {0.06, 0.95});
}

static void hourglass(pen p) {
    double r = ANY(0.38, 0.55);
    p = above_and_below(p);
    LATHE(smooth(p), {0.05, 0}, {r * 0.8, 0.4}, {r, 0.75}, {r * 0.75, 1});
    disc(p, r + 0.2, 1, 1.1);
    disc(at(around(p, SOME(3, 4)), r + 0.1, 0, 0), 0.04, 0, 1);
}

static void funnel(pen p) {
    double neck = ANY(0.1, 0.18);
    LATHE(hollow(p, 0.025), {neck * 0.6, -ANY(0.5, 1.1)}, {neck, 0}, {0.8, ANY(0.6, 0.9)},
          {0.82, ANY(0.92, 1.1)});
}

static void umbrella(pen p) {
    double rise = ANY(0.35, 0.65), length = ANY(1.2, 1.7);
    LATHE(upside_down(sided(hollow(p, 0.015), 2 * SOME(4, 6))), {0, -rise}, {0.45, -rise * 0.85},
          {0.85, -rise * 0.45}, {1.15, 0});
    disc(p, 0.02, -length, rise + 0.15);
    if (MAYBE(0.7))
        arc(side_on(at(p, 0.13, 0, -length)), 0.13, 0.035, 180, 360);
}

static void spectacles(pen p) {
    double r = ANY(0.32, 0.4), wire = ANY(0.02, 0.045), out = 2 * r + 0.1, length = ANY(1.4, 1.8);
    pen lens = stretched(front_on(at(paired(p), 0, r + 0.1, 0)), 1, ANY(0.6, 1), 1);
    hoop(lens, r, wire);
    if (MAYBE(0.7))
        disc(lens, r, -0.01, 0.01);
    rod(p, V(0, -0.13, 0.08), V(0, 0.13, 0.08), wire);
    TUBE(yawed(at(paired(p), 0, out, 0.08), ANY(-3, 10)), {0, 0, 0, wire}, {0.35 - length, 0, 0, wire},
         {-length, 0, -ANY(0.1, 0.3), wire});
}

static void hat(pen p) {
    double crown = ANY(0.45, 1.1), brim = ANY(0.8, 1.25), top = ANY(0.38, 0.58);
    LATHE(upside_down(hollow(stretched(p, ANY(1, 1.2), 1, 1), 0.025)), {0, -crown - ANY(0, 0.12)},
          {top * 0.8, -crown}, {top, 0.12 - crown}, {0.55, -0.04}, {0.62, 0}, {brim, ANY(-0.15, 0.12)});
}

static void helmet(pen p) {
    double drop = ANY(0.1, 0.6);
    LATHE(upside_down(stretched(thrown(p), ANY(1.05, 1.25), 1, 1)), {0, -0.85}, {0.5, -0.68}, {0.8, -0.15},
          {ANY(0.72, 0.9), drop});
    if (MAYBE(0.6))
        column(at(p, 0.95, 0, -drop), ANY(0.25, 0.5), 0.55, 0, 0.04);
    if (MAYBE(0.3))
        arc(squared(side_on(p)), 0.85, 0.07, 30, 160);
}

static void shoe(pen p) {
    double y = ANY(0.3, 0.4), ankle = MAYBE(0.35) ? ANY(1.1, 2) : ANY(0.65, 0.85),
           heel = MAYBE(0.3) * ANY(0.15, 0.4);
    pen foot = pitched(at(p, 0.6, 0, 0), heel * 35);
    HULL(smooth(rounded(foot, 0.65)), {-1.6, y * 0.5, 0, 0.55}, {-1.25, y * 0.85, 0, 0.62},
         {-0.6, y * 0.9, 0, 0.62}, {0, y, 0, 0.36}, {0.5, y * ANY(0.25, 0.6), 0.04, 0.22});
    LOFT(hollow(p, 0.04), {0.35 + heel, 0.42, y * 0.85, -0.52}, {ankle + heel, 0.36, y * 0.82, -0.56});
    if (heel > 0)
        column(at(p, -0.72, 0, 0), 0.17, 0.17, 0, heel * 0.9);
}

static void finger_ring(pen p) {
    double wire = ANY(0.05, 0.1), stone = ANY(0.18, 0.4);
    hoop(broad(side_on(p), ANY(1.2, 4)), 0.85, wire);
    if (MAYBE(0.65))
        LATHE(sided(raised(p, 0.88), 8), {stone * 0.5, 0}, {stone, stone * 0.6}, {stone * 0.6, stone});
}

static void wristwatch(pen p) {
    double r = ANY(0.42, 0.55);
    hoop(broad(squared(stretched(side_on(p), 1, ANY(0.7, 0.9), 1)), ANY(6, 9)), 0.9, 0.035);
    disc(MAYBE(0.3) ? rounded(p, 0.3) : p, r, 0.6, 0.9);
    rod(p, V(0, r - 0.05, 0.78), V(0, r + 0.1, 0.78), 0.06);
}

static void suitcase(pen p) {
    double x = ANY(0.18, 0.38), y = ANY(0.65, 1.05), height = ANY(1.2, 1.8);
    cushion(rounded(p, ANY(0.1, 0.3)), -x, x, y, 0, height);
    draw_handle(yawed(p, 90), 0.28, height - 0.03, -0.28, height - 0.03, MAYBE(0.7) ? 0.22 : 0.8, 0.035);
}

static void book(pen p) {
    double y = ANY(0.85, 1.1), thick = ANY(0.06, 0.25);
    slab(p, 0.68, y - 0.04, -thick, thick);
    slab(above_and_below(p), 0.72, y, thick, thick + 0.03);
    column(side_on(at(p, -0.7, 0, 0)), 0.08, thick + 0.03, -y, y);
}

static void clothes_hanger(pen p) {
    double drop = ANY(0.35, 0.6), wire = ANY(0.02, 0.06);
    TUBE(smooth(fore_and_aft(p)), {0, 0, 0, wire}, {0.6, 0, -drop * 0.4, wire}, {1.2, 0, -drop, wire});
    if (MAYBE(0.75))
        rod(p, V(-1.2, 0, -drop), V(1.2, 0, -drop), 0.02);
    disc(p, 0.02, 0, 0.25);
    arc(side_on(raised(p, 0.42)), 0.17, 0.02, -90, 190);
}

THEME(theme_household, 0.11, FAMILY(vase), FAMILY(bowl), FAMILY(dish), FAMILY(wine_glass), FAMILY(tumbler),
      FAMILY(teacup), FAMILY(teapot), FAMILY(jug), FAMILY(jar), FAMILY(barrel), FAMILY(bucket),
      FAMILY(basket), FAMILY(crate), FAMILY(saucepan), FAMILY(frying_pan), FAMILY(spoon), FAMILY(table_fork),
      FAMILY(candlestick), FAMILY(trophy), FAMILY(bell), FAMILY(hourglass), FAMILY(funnel), FAMILY(umbrella),
      FAMILY(spectacles), FAMILY(hat), FAMILY(helmet), FAMILY(shoe), FAMILY(finger_ring), FAMILY(wristwatch),
      FAMILY(suitcase), FAMILY(book), FAMILY(clothes_hanger));
