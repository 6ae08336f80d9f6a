/* Furniture, and the fittings of a house. */
#include "generate/families.h"

static pen padded(pen p) { return rounded(p, MAYBE(0.35) ? 0 : ANY(0.15, 0.45)); }

static void upholstered_seat(pen p, double y, int places) {
    double x = ANY(0.4, 0.55), feet = MAYBE(0.6) ? ANY(0.05, 0.25) : 0, seat = ANY(0.42, 0.55),
           back = ANY(0.8, 1.15), thick = ANY(0.1, 0.17);
    pen soft = padded(p);
    if (feet > 0)
        draw_support(p, SUPPORT_LEGS, x, y, feet + 0.03, 0.04);
    slab(p, x * 0.96, y, feet, seat - 0.12);
    double half = y / places;
    cushion(in_row(soft, places, V(0, half - y, 0), V(0, y - half, 0)), -x * 0.7, x * 1.03, half * 0.99,
            seat - 0.16, seat);
    cushion(pitched(at(soft, thick - x, 0, feet), -ANY(0, 14)), -thick, thick, y, 0,
            back - feet + (places == 1) * ANY(0, 0.35));
    double arm = ANY(0.05, 0.14), top = blend(seat, back, ANY(0.3, 0.9));
    if (MAYBE(0.88))
        cushion(at(paired(soft), 0, y + arm * 0.7, 0), -x, x, arm, feet, top);
    if (MAYBE(0.25))
        rod(paired(p), V(-x, y + arm, top - 0.05), V(x, y + arm, top - 0.05), arm * 1.3);
    if (places > 2 && MAYBE(0.3))
        cushion(at(soft, 0, y - half, 0), x * 0.8, x + ANY(0.5, 1), half, feet, seat);
}

static void sofa(pen p) { upholstered_seat(p, ANY(0.8, 1.5), SOME(2, 3)); }
static void armchair(pen p) { upholstered_seat(p, ANY(0.33, 0.48), 1); }

static void armrests(pen p, double x, double y, double seat) {
    double top = seat + ANY(0.3, 0.42);
    TUBE(MAYBE(0.5) ? squared(paired(p)) : paired(p), {-x, y, top, 0.035}, {x * 0.7, y, top, 0.035},
         {x * ANY(0.3, 0.8), y, seat, 0.035});
}

static void office_chair(pen p) {
    double seat = ANY(0.75, 1), y = ANY(0.42, 0.52), reach = ANY(0.5, 0.65), gap = ANY(0, 0.3);
    pen spoke = around(p, MAYBE(0.8) ? 5 : 4);
    beam(spoke, V(0, 0, 0.22), V(reach, 0, 0.13), 0.035);
    ball(spoke, V(reach, 0, 0.06), 0.06);
    disc(p, 0.055, 0.18, seat);
    cushion(rounded(p, ANY(0.2, 0.6)), -y, y, y, seat, seat + ANY(0.1, 0.18));
    pen back = pitched(at(p, -y, 0, seat), -ANY(4, 16));
    slab(back, 0.025, 0.06, 0, 0.5);
    cushion(rounded(back, ANY(0.2, 0.6)), -0.05, 0.08, y * ANY(0.8, 1), gap, ANY(0.9, 1.55));
    if (MAYBE(0.7))
        armrests(p, y, y + 0.04, seat + 0.05);
}

static void rocking_chair(pen p) {
    double seat = ANY(0.6, 0.8), y = ANY(0.4, 0.5), sweep = ANY(17, 25);
    arc(squared(side_on(at(paired(p), -0.1, y * 0.85, 2.15))), 2.2, 0.035, 270 - sweep, 270 + sweep);
    slab(corners(p, 0.38, y * 0.85), 0.035, 0.035, -0.02, seat);
    slab(p, 0.45, y, seat, seat + 0.07);
    draw_screen(pitched(at(p, -0.42, 0, seat), -ANY(10, 22)), SOME(0, SCREEN_PAD), y, ANY(1, 1.4), 0.04);
    armrests(p, 0.5, y, seat);
}

static void stool(pen p) {
    double height = ANY(0.9, 1.9), r = ANY(0.38, 0.52), foot = r * ANY(0.9, 1.3), bar = ANY(0.03, 0.055),
           rest = ANY(0.25, 0.45);
    int legs = SOME(3, 4);
    column(MAYBE(0.65) ? p : sided(rounded(p, 0.2), 12), r, r, height, height + ANY(0.06, 0.2));
    if (MAYBE(0.25)) {
        draw_support(p, SUPPORT_PEDESTAL, r, r, height, bar);
        return;
    }
    pen leg = yawed(around(p, legs), 180.0 / legs);
    rod(leg, V(foot, 0, 0), V(r * 0.7, 0, height), bar);
    double out = blend(foot, r * 0.7, rest);
    if (MAYBE(0.75))
        rod(leg, V(out, 0, height * rest),
            vector3_step(V(0, 0, height * rest), vector3_heading(360.0 / legs), out), bar * 0.7);
}

static void bench(pen p) {
    double x = ANY(0.22, 0.36), y = ANY(0.9, 1.6), seat = ANY(0.45, 0.6);
    draw_support(p, SOME(0, SUPPORT_TRESTLES), x, y, seat, ANY(0.03, 0.06));
    draw_studs(squared(raised(p, seat)), MAYBE(0.5) ? 1 : SOME(3, 5), 1, x * 1.15, y * 1.15, 0.88,
               ANY(0.04, 0.1));
    if (MAYBE(0.65))
        draw_screen(pitched(at(p, -x, 0, seat), -ANY(3, 16)), SOME(0, SCREEN_PANEL), y, ANY(0.45, 0.7), 0.03);
    if (MAYBE(0.35))
        armrests(p, x, y, seat - 0.05);
}

static void lounger(pen p) {
    double y = ANY(0.35, 0.5), seat = ANY(0.25, 0.42), thick = ANY(0.05, 0.18);
    draw_support(p, SOME(0, SUPPORT_PANELS), 0.85, y, seat, 0.04);
    cushion(padded(p), -0.7, ANY(0.85, 1.2), y, seat, seat + thick);
    draw_screen(pitched(at(p, -0.62, 0, seat + thick / 2), -ANY(30, 60)), SOME(SCREEN_PANEL, SCREEN_PAD), y,
                ANY(0.75, 1.05), thick / 2);
}

static void bed(pen p) {
    double y = ANY(0.55, 1.05), feet = MAYBE(0.6) * ANY(0.08, 0.25), top = ANY(0.4, 0.62);
    slab(p, 1.15, y, feet, top - 0.15);
    slab(corners(p, 1.12, y - 0.03), 0.045, 0.045, 0, MAYBE(0.1) ? 1.9 : top);
    cushion(padded(p), -1.12, 1.12, y * 0.96, top - 0.2, top);
    int style = MAYBE(0.7) ? SCREEN_PANEL : SOME(0, SCREEN_PAD);
    draw_screen(at(p, -1.17, 0, 0.05), style, y * ANY(1, 1.12), top + ANY(0.25, 0.8), ANY(0.03, 0.08));
    if (MAYBE(0.4))
        draw_screen(at(p, 1.17, 0, 0.05), style, y, top + ANY(0, 0.3), 0.04);
    if (MAYBE(0.75))
        cushion(rounded(y > 0.7 ? at(paired(p), 0, y / 2, 0) : p, 0.6), -1.08, -0.65, 0.33, top - 0.03,
                top + 0.15);
}

static void bunk_bed(pen p) {
    double y = ANY(0.45, 0.62), height = ANY(1.6, 2.1);
    slab(in_row(p, 2, V(0, 0, 0.25), V(0, 0, height - 0.55)), 1.1, y, 0, ANY(0.12, 0.25));
    draw_ladder(squared(at(fore_and_aft(p), 1.1, 0, 0)), y, height, SOME(3, 6), 0.04);
    slab(at(paired(p), 0, y, 0), 1.1, 0.02, height - 0.15, height - 0.05);
    draw_ladder(yawed(at(squared(p), ANY(0.3, 0.8), -y - 0.04, 0), 90), 0.2, height - 0.3, 4, 0.025);
}

static void cot(pen p) {
    double y = ANY(0.5, 0.65), floor = ANY(0.25, 0.5), height = ANY(0.75, 1);
    slab(p, 1, y, floor, floor + 0.14);
    slab(corners(p, 1, y), 0.04, 0.04, 0, floor + height + 0.05);
    draw_screen(yawed(at(paired(p), 0, y, floor), 90), SCREEN_SLATS, 1, height, 0);
    draw_screen(at(fore_and_aft(p), 1, 0, floor), SOME(SCREEN_SLATS, SCREEN_PANEL), y, height, 0.025);
}

static void cabinet(pen p, double x, double y, double height, int columns, int rows) {
    double feet = MAYBE(0.5) ? ANY(0.05, 0.3) : 0, lip = MAYBE(0.5) * 0.04;
    if (feet > 0)
        draw_support(p, MAYBE(0.75) ? SUPPORT_LEGS : SUPPORT_PLINTH, x, y, feet, 0.05);
    slab(p, x, y, feet, height);
    slab(p, x + lip, y + lip, height, height + 0.05);
    double half = (height - feet) / 2;
    pen face = front_on(at(p, x, 0, feet + half));
    draw_studs(squared(face), columns, rows, y * 0.96, half * 0.96, 0.93, 0.025);
    draw_studs(squared(face), columns, rows, y * 0.96, half * 0.96, ANY(0.08, 0.2), 0.07);
}

static void wardrobe(pen p) { cabinet(p, ANY(0.28, 0.42), ANY(0.5, 1), ANY(2.1, 2.6), SOME(2, 3), 1); }
static void chest_of_drawers(pen p) {
    cabinet(p, ANY(0.35, 0.5), ANY(0.6, 1.05), ANY(1.1, 1.7), SOME(1, 2), SOME(3, 5));
}
static void sideboard(pen p) {
    cabinet(p, ANY(0.25, 0.38), ANY(1.1, 1.6), ANY(0.6, 1), SOME(2, 4), SOME(1, 2));
}

static void bedside_table(pen p) {
    double x = ANY(0.45, 0.6), y = ANY(0.5, 0.7), open = ANY(0.3, 0.9);
    draw_support(p, MAYBE(0.6) ? SUPPORT_LEGS : SUPPORT_PANELS, x * 1.05, y * 1.05, open + 0.3, 0.05);
    if (MAYBE(0.5))
        slab(p, x * 0.9, y * 0.9, 0.12, 0.17);
    cabinet(raised(p, open - 0.05), x, y, 1.45 - open, 1, SOME(1, 2));
}

static void desk(pen p) {
    double x = ANY(0.42, 0.62), y = ANY(0.9, 1.4), height = ANY(0.95, 1.15), drawers = ANY(0.25, 0.36);
    slab(p, x, y, height, height + ANY(0.04, 0.09));
    draw_support(p, MAYBE(0.6) ? SUPPORT_PANELS : SUPPORT_LEGS, x, y, height, 0.035);
    slab(at(MAYBE(0.4) ? paired(p) : p, 0, y * 0.97 - drawers, 0), x * 0.92, drawers,
         MAYBE(0.6) ? 0 : ANY(0.2, 0.7), height);
    if (MAYBE(0.6))
        box(p, -x * 0.9, 0.04 - x * 0.9, y * 0.9, ANY(0, 0.6), height);
    if (MAYBE(0.25)) {
        double top = ANY(0.4, 0.9);
        draw_support(at(p, 0.2 - x, 0, height), SUPPORT_BAYS, 0.2, y, top, 0.02);
        box(p, -x, 0.4 - x, y, height + top, height + top + 0.04);
    } else if (MAYBE(0.25)) {
        TUBE(broad(squared(at(p, 0, 0.4 - y, 0)), 12), {x, 0, height + 0.03, 0.03},
             {x + 1, 0, height + 0.03, 0.03}, {x + 1, 0, 0, 0.03});
    }
}

static void coat_stand(pen p) {
    draw_support(p, SUPPORT_PEDESTAL, 0.45, 0.45, 2.6, ANY(0.025, 0.04));
    draw_horn(pitched(around(in_row(p, SOME(1, 2), V(0, 0, 1.95), V(0, 0, 2.45)), SOME(3, 5)), ANY(60, 110)),
              ANY(0.3, 0.5), 0.022, 0.02, -ANY(20, 110));
}

static void stepladder(pen p) {
    double y = ANY(0.25, 0.4), height = ANY(1.5, 2.6);
    bool folding = MAYBE(0.55);
    pen top = upside_down(raised(squared(p), height));
    draw_ladder(pitched(folding ? fore_and_aft(top) : top, folding * ANY(12, 20)), y, height, SOME(4, 9),
                0.035);
    if (folding)
        slab(p, 0.14, y + 0.04, height - 0.05, height + 0.02);
}

static void door(pen p) {
    double y = ANY(0.45, 0.62);
    bool twin = MAYBE(0.25);
    pen leaf = twin ? at(paired(p), 0, y, 0) : p;
    slab(leaf, 0.035, y, 0, 2.4);
    if (MAYBE(0.6))
        draw_studs(squared(front_on(at(fore_and_aft(leaf), 0.03, 0, 1.2))), SOME(1, 2), SOME(2, 3), y * 0.9,
                   1.1, 0.75, 0.02);
    TUBE(fore_and_aft(leaf), {0, 0.1 - y, 1.1, 0.02}, {0.12, 0.1 - y, 1.1, 0.02},
         {0.12, 0.27 - y, 1.1, 0.02});
    if (MAYBE(0.55))
        draw_ladder(squared(stretched(p, ANY(1, 2), 1, 1)), y * (1 + twin) + 0.05, 2.5, 1, 0.05);
}

static void window(pen p) {
    double y = ANY(0.6, 1.3), bar = ANY(0.03, 0.06), depth = ANY(0.04, 0.1);
    int columns = SOME(1, 3), rows = SOME(2, 3);
    slab(in_row(p, columns + 1, V(0, -y, 0), V(0, y, 0)), depth, bar, 0, 2);
    slab(in_row(p, rows + 1, V(0, 0, 0), V(0, 0, 2)), depth, y + bar, -bar, bar);
    if (MAYBE(0.5))
        box(p, -depth, ANY(0.15, 0.3), y + 0.12, -0.1, -0.03);
}

static void curtain(pen p) {
    enum { FOLDS = 14 };
    double width = ANY(0.45, 1.1), depth = ANY(0.03, 0.09), gap = MAYBE(0.6) * ANY(0, 0.5),
           height = ANY(1.7, 2.6);
    point2 rim[2 * FOLDS];
    for (int i = 0; i < FOLDS; i++) {
        p = varied(p, i);
        rim[i][0] = (i % 2 ? depth : -depth) * ANY(0.5, 1.3);
        rim[2 * FOLDS - 1 - i][0] = rim[i][0] + 0.015;
        rim[i][1] = rim[2 * FOLDS - 1 - i][1] = gap + width * i / (FOLDS - 1);
    }
    draw_plate(paired(p), 0, height, rim, 2 * FOLDS);
    rod(p, V(0, -gap - width - 0.1, height), V(0, gap + width + 0.1, height), 0.025);
}

static void spout(pen p, double size) {
    TUBE(smooth(scaled(p, size)), {0, 0, 0, 0.09}, {0, 0, ANY(0.6, 1), 0.08}, {0.4, 0, ANY(1, 1.25), 0.075},
         {ANY(0.75, 1), 0, ANY(0.7, 0.95), 0.075});
}

static void tap(pen p) {
    spout(p, 1.5);
    disc(p, 0.22, 0, ANY(0.08, 0.5));
    if (MAYBE(0.5)) {
        rod(p, V(0, 0, 0.35), V(0, ANY(0.4, 0.7), ANY(0.4, 0.8)), 0.06);
        return;
    }
    column(rounded(p, 0.5), 0.22, 0.75, 0, 0.1);
    LATHE(at(paired(p), 0, 0.55, 0), {0.14, 0}, {0.08, 0.3}, {0.2, 0.35}, {0.18, 0.45});
}

static void bathtub(pen p) {
    double y = ANY(0.5, 0.75), height = ANY(0.55, 0.8);
    bool built_in = MAYBE(0.5);
    draw_tray(sided(rounded(p, ANY(0.25, 0.8)), 20), 1.25, y, height, ANY(0.06, 0.12), ANY(1.1, 1.35));
    if (built_in)
        slab(hollow(p, 0.14), 1.27, y + 0.02, 0, height);
    else if (MAYBE(0.5))
        cone(corners(p, 0.7, y * 0.5), V(0, 0, 0.05), V(0.08, 0.06, -0.18), 0.08, 0.05);
    if (MAYBE(0.5))
        spout(at(p, -1.2, 0, height), 0.28);
}

static void washbasin(pen p) {
    double x = ANY(0.5, 0.65), y = ANY(0.6, 0.95), depth = ANY(0.25, 0.45);
    draw_tray(sided(rounded(p, ANY(0.15, 1)), 16), x, y, depth, 0.07, ANY(1.1, 1.8));
    box(p, -x - 0.14, 0.1 - x, y * ANY(0.6, 1), depth - 0.15, depth + 0.02);
    spout(at(p, -x, 0, depth), ANY(0.3, 0.5));
    if (MAYBE(0.5))
        LOFT(p, {-1.3, 0.26, 0.3, -0.15}, {-0.7, 0.17, 0.2, -0.15}, {0.02, 0.24, 0.26, -0.1});
}

static void toilet(pen p) {
    double x = ANY(0.52, 0.68), y = ANY(0.38, 0.46), seat = ANY(0.8, 0.95), foot = ANY(0.55, 0.85),
           rear = -x - ANY(0.3, 0.45);
    LOFT(p, {0, x * foot, y * foot, -0.15}, {seat * 0.4, x * foot * 0.9, y * foot * 0.85, -0.15},
         {seat * 0.8, x * 0.95, y * 0.95, 0}, {seat, x, y, 0}, {seat, x * 0.75, y * 0.7, 0},
         {seat * 0.6, x * 0.3, y * 0.3, 0});
    box(p, rear + 0.05, -x * 0.6, y * 0.55, ANY(0, 0.5), seat);
    if (MAYBE(0.85))
        cushion(padded(p), rear, 0.03 - x, y * ANY(0.95, 1.2), seat - 0.05, seat + ANY(0.55, 0.9));
    if (MAYBE(0.8))
        column(at(pitched(at(p, 0.1 - x, 0, seat), MAYBE(0.5) ? 0 : -88), x * 0.92, 0, 0), x * 0.92, y, 0,
               0.05);
}

static void fireplace(pen p) {
    double y = ANY(0.8, 1.15), x = ANY(0.15, 0.35), height = ANY(1.3, 1.7), pier = ANY(0.12, 0.22);
    slab(at(paired(p), 0, y - pier, 0), x, pier, 0, height);
    slab(p, x, y, height * ANY(0.65, 0.8), height);
    slab(p, x + 0.1, y + 0.12, height, height + 0.08);
    if (MAYBE(0.6))
        box(p, -x, 0.04 - x, y, 0, height);
    if (MAYBE(0.6))
        box(p, -x, x + ANY(0.1, 0.45), y + 0.08, -0.08, 0);
}

static void radiator(pen p) {
    double y = ANY(0.7, 1.3), height = ANY(1, 1.6);
    cushion(rounded(sided(in_row(p, SOME(7, 12), V(0, -y, 0), V(0, y, 0)), 8), 0.05), -0.14, 0.14, y / 16, 0,
            height);
    rod(in_row(p, 2, V(0, 0, 0.12), V(0, 0, height - 0.12)), V(0, -y - 0.15, 0), V(0, y + 0.1, 0), 0.06);
}

static void chandelier(pen p) {
    double reach = ANY(0.6, 1), top = ANY(0.9, 1.7);
    LATHE(p, {0, -0.3}, {0.15, -0.05}, {0.05, 0.3}, {0.025, top}, {0.18, top + 0.1});
    pen arm = around(p, SOME(3, 7));
    TUBE(smooth(arm), {0, 0, 0, 0.025}, {reach * 0.6, 0, -ANY(0.1, 0.3), 0.025}, {reach, 0, 0.1, 0.025});
    LATHE(at(arm, reach, 0, 0.1), {ANY(0.04, 0.14), 0}, {ANY(0.04, 0.2), ANY(0.2, 0.35)});
}

static void desk_lamp(pen p) {
    disc(p, ANY(0.3, 0.45), -ANY(0.05, 0.12), 0);
    pen joint = draw_bone(pitched(p, -ANY(0, 30)), ANY(0.9, 1.3), 0.035, 0.035);
    joint = draw_bone(pitched(joint, ANY(55, 100)), ANY(0.7, 1.1), 0.035, 0.035);
    LATHE(hollow(pitched(joint, ANY(50, 100)), 0.02), {0, -0.18}, {0.12, -0.15}, {0.14, 0.05}, {0.27, 0.2},
          {ANY(0.28, 0.4), ANY(0.35, 0.5)});
}

THEME(theme_furniture, 0.11, FAMILY(sofa), FAMILY(armchair), FAMILY(office_chair), FAMILY(rocking_chair),
      FAMILY(stool), FAMILY(bench), FAMILY(lounger), FAMILY(bed), FAMILY(bunk_bed), FAMILY(cot),
      FAMILY(wardrobe), FAMILY(chest_of_drawers), FAMILY(sideboard), FAMILY(bedside_table), FAMILY(desk),
      FAMILY(coat_stand), FAMILY(stepladder), FAMILY(door), FAMILY(window), FAMILY(curtain), FAMILY(tap),
      FAMILY(bathtub), FAMILY(washbasin), FAMILY(toilet), FAMILY(fireplace), FAMILY(radiator),
      FAMILY(chandelier), FAMILY(desk_lamp));
