/* Vehicles of land, sea, air and space. */
#include "generate/families.h"

static void axles(pen p, int count, double back, double front, double y, double radius, double width) {
    draw_wheel(side_on(in_row(paired(p), count, V(back, y, radius), V(front, y, radius))), radius, width, 0);
}

static pen pressed(pen p) { return sided(rounded(p, ANY(0.15, 0.5)), 12); }

static void car(pen p) {
    double y = ANY(0.48, 0.58), r = ANY(0.18, 0.25), belt = ANY(0.48, 0.66), roof = belt + ANY(0.24, 0.42),
           low = r * 0.55;
    double screen = ANY(0.45, 0.75), rear = MAYBE(0.55) ? ANY(-1, -0.8) : -1.25, length = ANY(1.25, 1.4);
    HULL(pressed(p), {-length, y * 0.85, low + 0.08, belt * 0.9}, {0.15 - length, y, low, belt},
         {screen, y, low, belt}, {length - 0.15, y * 0.97, low, belt * 0.86},
         {length, y * 0.75, low + 0.04, belt * 0.68});
    double front_top = screen - ANY(0.3, 0.5), rear_top = rear + ANY(0.12, 0.4);
    LOFT(pressed(p), {belt - 0.06, (screen - rear) / 2 + 0.05, y * 0.95, (screen + rear) / 2},
         {roof - 0.03, (front_top - rear_top) / 2 + 0.05, y * 0.78, (front_top + rear_top) / 2},
         {roof, (front_top - rear_top) / 2 - 0.08, y * 0.6, (front_top + rear_top) / 2});
    axles(p, 2, 0.52 - length, length - 0.48, y - 0.07, r, 0.09);
}

static void racing_car(pen p) {
    double y = ANY(0.45, 0.58), r = ANY(0.18, 0.24);
    HULL(pressed(p), {-1.15, 0.12, 0.1, 0.3}, {-0.35, 0.2, 0.06, ANY(0.45, 0.6)}, {0, 0.2, 0.06, 0.36},
         {1.4, 0.06, 0.08, 0.16});
    cushion(rounded(p, 0.4), -0.7, 0.3, y * 0.8, 0.06, 0.3);
    axles(p, 2, -0.9, 0.85, y, r, 0.12);
    box(p, 1.15, 1.42, y, 0.05, 0.09);
    box(p, -1.4, -1.1, y * 0.75, 0.52, 0.56);
    box(at(paired(p), 0, y * 0.3, 0), -1.35, -1.1, 0.015, 0.2, 0.55);
    rod(in_row(p, 2, V(-0.9, 0, r), V(0.85, 0, r)), V(0, -y, 0), V(0, y, 0), 0.025);
}

static void lorry(pen p) {
    double y = ANY(0.36, 0.46), r = ANY(0.17, 0.22), back = -ANY(0.9, 1.7), cab = ANY(0.9, 1.1),
           nose = MAYBE(0.45) * ANY(0.2, 0.4);
    PROFILE(p, y * 0.95, {0.65, r}, {1.25 + nose, r}, {1.25 + nose, cab * 0.6}, {1.24, cab * 0.65},
            {1.12, cab}, {0.65, cab});
    box(p, back, 0.7, y * 0.7, r, 2 * r + 0.03);
    int load = SOME(0, 3);
    if (load == 0)
        draw_tray(squared(at(p, (back + 0.6) / 2, 0, 2 * r)), (0.6 - back) / 2, y, ANY(0.15, 0.5), 0.03, 1);
    else if (load == 1)
        rod(p, V(back, 0, 2 * r + y), V(0.58, 0, 2 * r + y), y);
    else
        box(p, back, 0.58, y, 2 * r, cab + ANY(0.05, 0.35));
    axles(p, 1, 0.95 + nose, 0.95 + nose, y - 0.06, r, 0.07);
    axles(p, SOME(1, 2), back + 0.3, back + 0.35 + 2 * r, y - 0.08, r, 0.09);
}

static void bus(pen p) {
    double y = ANY(0.32, 0.42), top = ANY(0.85, 1.25), length = ANY(1.3, 1.7);
    HULL(sided(rounded(p, ANY(0.1, 0.25)), 12), {-length, y * 0.92, 0.14, top - 0.04},
         {0.08 - length, y, 0.1, top}, {length - ANY(0.08, 0.25), y, 0.1, top},
         {length, y * 0.94, 0.1, top * ANY(0.55, 0.92)});
    axles(p, 2, -length * 0.55, length * 0.65, y - 0.04, 0.16, 0.06);
    if (MAYBE(0.5))
        box(p, -0.5, 0.3, y * 0.6, top, top + 0.07);
}

static void tractor(pen p) {
    double big = ANY(0.48, 0.62), small = big * ANY(0.5, 0.75), roof = ANY(1.5, 1.8);
    cushion(pressed(p), -0.7, 1.15, 0.28, 0.35, ANY(0.85, 1.05));
    axles(p, 1, -0.5, -0.5, 0.48, big, 0.17);
    axles(p, 1, 0.8, 0.8, 0.42, small, 0.12);
    draw_support(at(p, -0.35, 0, 0.8), MAYBE(0.5) ? SUPPORT_LEGS : SUPPORT_PLINTH, 0.42, 0.38, roof - 0.8,
                 0.03);
    box(p, -0.82, 0.12, 0.42, roof, roof + 0.06);
    disc(at(p, 0.6, 0.15, 0), 0.035, 0.8, roof - 0.1);
}

static void tracks(pen p, double x, double y, double height) {
    PROFILE(at(paired(p), 0, y, 0), 0.15, {-x, height * 0.65}, {height * 0.7 - x, 0}, {x - height * 0.8, 0},
            {x, height * 0.7}, {x - 0.1, height}, {0.1 - x, height});
    disc(side_on(in_row(paired(p), 5, V(0.35 - x, y, height * 0.42), V(x - 0.38, y, height * 0.42))),
         height * 0.38, 0, 0.18);
}

static void tank(pen p) {
    double x = ANY(1, 1.25), y = ANY(0.45, 0.58), deck = ANY(0.5, 0.62), turret = ANY(0.36, 0.55),
           top = ANY(0.24, 0.38);
    tracks(p, x, y, 0.4);
    PROFILE(p, y + 0.05, {-x, 0.3}, {x, 0.3}, {x - ANY(0.25, 0.6), deck}, {0.08 - x, deck});
    p = yawed(at(p, ANY(-0.25, 0.15), 0, deck), MAYBE(0.3) * WOBBLE(25));
    LOFT(rounded(p, ANY(0.2, 1)), {0, turret * 1.25, turret, 0}, {top, turret * 0.95, turret * 0.75, -0.05});
    cone(p, V(0, 0, top / 2), V(ANY(1.2, 1.9), 0, top / 2 + ANY(0, 0.25)), 0.06, 0.035);
    disc(at(p, -0.1, 0.12, 0), 0.12, top, top + 0.07);
}

static void excavator(pen p) {
    tracks(p, 0.8, 0.4, 0.32);
    box(p, -0.8, 0.45, 0.46, 0.3, 0.72);
    box(at(p, 0, 0.24, 0), -0.1, 0.5, 0.21, 0.7, 1.15);
    p = draw_horn(squared(pitched(at(p, 0.3, -0.12, 0.6), ANY(10, 45))), ANY(1.3, 1.7), 0.11, 0.08, 40);
    p = draw_bone(pitched(p, ANY(55, 100)), ANY(0.7, 1), 0.08, 0.05);
    draw_horn(broad(p, 1.8), 0.5, 0.13, 0.05, 100);
}

static void locomotive(pen p) {
    double r = ANY(0.26, 0.34), axis = 0.5 + r, front = ANY(1.1, 1.4);
    box(p, -1.25, front + 0.1, 0.36, 0.3, 0.5);
    rod(p, V(-0.6, 0, axis), V(front, 0, axis), r);
    box(p, -1.2, -0.55, 0.38, 0.5, axis + r + 0.2);
    LATHE(at(p, front - 0.25, 0, axis), {0.08, 0}, {ANY(0.08, 0.17), r + ANY(0.2, 0.45)});
    ball(p, V(0.2, 0, axis + r), 0.14);
    axles(p, SOME(3, 4), -0.85, front - 0.4, 0.36, ANY(0.2, 0.27), 0.04);
    PROFILE(p, 0.34, {front, 0.45}, {front, 0.06}, {front + ANY(0.12, 0.4), 0.06});
}

static void two_wheeler(pen p, double r, double tyre, double tube, int spokes) {
    double base = ANY(0.72, 0.88), head = r + ANY(0.62, 0.8);
    draw_wheel(side_on(at(fore_and_aft(p), base, 0, r)), r, tyre, spokes);
    rod(paired(p), V(base, tyre + 0.02, r), V(base - 0.3, 0.03, head), tube);
    TUBE(paired(p), {base - 0.3, 0, head, tube}, {base - 0.3, 0.2, head + ANY(0, 0.12), tube},
         {base - 0.42, ANY(0.3, 0.42), head + 0.04, tube});
    TUBE(p, {-0.35, 0, head - 0.2, tube}, {base - 0.26, 0, head - 0.15, tube}, {-0.15, 0, r * 0.9, tube});
    rod(p, V(-0.15, 0, r * 0.9), V(-0.38, 0, head - 0.08), tube);
    TUBE(paired(p), {-0.15, 0.03, r * 0.9, tube}, {-base, tyre + 0.02, r, tube},
         {-0.35, 0.02, head - 0.2, tube});
    draw_egg(p, V(-0.38, 0, head - 0.08), V(0.1 + 3 * tyre, 0.06 + tyre, 0.04 + tyre / 3));
}

static void bicycle(pen p) { two_wheeler(p, ANY(0.45, 0.55), ANY(0.02, 0.04), 0.022, 10); }

static void motorcycle(pen p) {
    two_wheeler(p, ANY(0.34, 0.42), ANY(0.08, 0.12), 0.035, MAYBE(0.5) * 5);
    cushion(rounded(p, 0.4), -0.4, 0.38, ANY(0.15, 0.23), 0.22, 0.8);
    draw_egg(p, V(0.2, 0, 0.9), V(ANY(0.3, 0.5), 0.19, ANY(0.14, 0.25)));
    cone(p, V(-0.1, -0.2, 0.3), V(-1, -0.22, ANY(0.3, 0.6)), 0.04, 0.065);
}

static void cart(pen p) {
    double y = ANY(0.42, 0.6), r = ANY(0.32, 0.5);
    bool wagon = MAYBE(0.5);
    draw_tray(squared(raised(p, r + 0.05)), ANY(0.75, 1), y, ANY(0.25, 0.5), 0.04, ANY(1, 1.15));
    draw_wheel(side_on(in_row(paired(p), 1 + wagon, V(-0.55, y + 0.05, r), V(0.55, y + 0.05, r))), r, 0.035,
               SOME(6, 8));
    rod(paired(p), V(0.5, y * 0.7, r + 0.08), V(ANY(1.5, 2), y * 0.6, r + ANY(-0.1, 0.3)), 0.03);
}

static void skateboard(pen p) {
    double y = ANY(0.26, 0.34), x = ANY(1.1, 1.4), kick = ANY(0, 0.14);
    HULL(rounded(fore_and_aft(p), 0.3), {0, y, 0.24, 0.28}, {x - 0.35, y, 0.24, 0.28},
         {x - 0.1, y * 0.8, 0.24 + kick * 0.7, 0.28 + kick * 0.7}, {x, y * 0.35, 0.24 + kick, 0.28 + kick});
    axles(p, 2, 0.5 - x, x - 0.5, y * 0.8, 0.09, 0.06);
    slab(at(fore_and_aft(p), x - 0.5, 0, 0), 0.04, y * 0.7, 0.06, 0.25);
}

static void cannon(pen p) {
    double r = ANY(0.38, 0.55), bore = ANY(0.11, 0.18);
    LATHE(pitched(raised(p, r + 0.2), ANY(62, 88)), {0, -0.75}, {bore * 1.4, -0.6}, {bore, 1.2},
          {bore * 1.2, 1.3}, {bore * 0.7, 1.3}, {0, 0.8});
    draw_wheel(side_on(at(paired(p), 0, 0.4, r)), r, 0.045, SOME(6, 10));
    rod(p, V(0, -0.4, r), V(0, 0.4, r), 0.06);
    beam(paired(p), V(0.15, 0.15, r + 0.05), V(-ANY(0.9, 1.4), ANY(0.05, 0.3), 0.05), 0.065);
}

/* The deck is at Z = 0. */
static void boat_hull(pen p, double y, double depth, bool open) {
    double stern = ANY(0.55, 0.9), rake = ANY(0.1, 0.35), sheer = ANY(0, 0.1);
    point2 deck[] = {{-1.4, y * stern}, {-0.5, y}, {0.4, y * 0.92}, {1, y * 0.5}, {1.4, 0}};
    if (open) {
        LOFT(hollow(p, 0.035), {-depth, 0, 0, 0}, {-depth, 1.1 - rake, y * 0.4, 0},
             {-depth * 0.6, 1.25, y * 0.85, 0}, {0, 1.4, y, 0});
        return;
    }
    draw_mirrored_plate(p, -depth * 0.35, 0, deck, COUNT_OF(deck));
    HULL(rounded(p, 0.7), {-1.38, y * stern * 0.9, -depth * 0.7, 0}, {-0.5, y * 0.97, -depth, 0},
         {0.4, y * 0.9, -depth, 0}, {1.15 - rake, y * 0.45, -depth, sheer / 2},
         {1.42, 0.01, -depth * 0.25, sheer});
}

static void rowing_boat(pen p) {
    double y = ANY(0.28, 0.55);
    boat_hull(rounded(p, ANY(1, 1.4)), y, ANY(0.25, 0.42), true);
    slab(in_row(p, SOME(2, 3), V(-0.5, 0, 0), V(0.5, 0, 0)), 0.09, y * 0.75, -0.1, -0.07);
    if (MAYBE(0.3))
        cone(paired(p), V(0.2, 0.1, 0.1), V(-0.4, y + 0.8, -0.15), 0.02, 0.04);
}

static void sailing_boat(pen p) {
    double mast = ANY(2, 3), place = ANY(0.1, 0.35);
    boat_hull(p, ANY(0.3, 0.45), ANY(0.28, 0.4), false);
    disc(at(p, place, 0, 0), 0.025, 0, mast);
    PROFILE(yawed(at(p, place, 0, 0), WOBBLE(12)), 0.01, {0, 0.25}, {-ANY(1.1, 1.5), 0.28},
            {-ANY(0.02, 0.6), mast * 0.85}, {0, mast});
    if (MAYBE(0.75))
        PROFILE(p, 0.01, {1.35, 0.1}, {place + 0.1, 0.2}, {place + 0.04, mast * 0.85});
    if (MAYBE(0.5))
        draw_fin(upside_down(p), 0.6, ANY(0.6, 0.9), 0.6, 0.15, 0.04);
}

static void tall_ship(pen p) {
    boat_hull(p, ANY(0.28, 0.38), ANY(0.4, 0.55), false);
    box(p, -1.38, -0.85, 0.22, 0, ANY(0.1, 0.28));
    rod(p, V(1.2, 0, 0), V(1.9, 0, 0.3), 0.02);
    pen mast = in_row(p, SOME(2, 3), V(-0.7, 0, 0), V(0.7, 0, 0));
    double height = ANY(1.5, 2);
    disc(mast, 0.025, 0, height);
    for (int i = 0; i < 3; i++)
        LOFT(squared(raised(mast, 0.25 + i * height * 0.27)), {0, 0.008, 0.5 - 0.1 * i, 0.06},
             {height * 0.12, 0.008, 0.47 - 0.1 * i, 0.13}, {height * 0.24, 0.008, 0.42 - 0.1 * i, 0.03});
}

static void ship(pen p) {
    double y = ANY(0.18, 0.3), length = ANY(0.25, 0.9), middle = -ANY(0, 1.1 - length), z = 0;
    boat_hull(p, y, ANY(0.2, 0.32), false);
    for (int deck = 0, decks = SOME(2, 4); deck < decks; deck++, z += 0.1, length *= 0.78)
        slab(at(p, middle, 0, 0), length, y * (0.8 - 0.12 * deck), z, z + 0.1);
    column(in_row(p, SOME(1, 2), V(middle - length, 0, 0), V(middle + length / 2, 0, 0)), 0.08, 0.055, 0,
           z + ANY(0.1, 0.2));
    disc(at(p, middle + length, 0, 0), 0.012, 0, z + ANY(0.2, 0.45));
    if (MAYBE(0.5))
        draw_studs(squared(at(p, 0.55, 0, 0)), SOME(2, 4), 1, 0.4, y * 0.6, 0.85, ANY(0.05, 0.18));
}

static void fuselage(pen p, double r, double tail) {
    LATHE(smooth(front_on(p)), {tail * r, -1.4}, {r * 0.85, -0.6}, {r, 0.3}, {r * 0.8, 1}, {r * 0.15, 1.4});
}

static pen wings_at(pen p, double x, double z) { return rolled(at(paired(p), x, 0, z), 90 - ANY(-2, 6)); }

static void submarine(pen p) {
    double r = ANY(0.14, 0.24), place = ANY(0.1, 0.6);
    LATHE(front_on(p), {0.02, -1.5}, {r * 0.7, -1}, {r, -0.5}, {r, 1.1}, {r * 0.75, 1.35}, {r * 0.2, 1.48});
    column(at(p, place, 0, 0), ANY(0.16, 0.28), 0.06, 0, r + ANY(0.18, 0.3));
    disc(at(p, place, 0, 0), 0.012, 0, r + 0.45);
    draw_fin(pitched(around(pitched(at(p, -1.22, 0, 0), 90), 4), -90), 0.25, r * 1.4, 0.6, 0.05, 0.02);
}

static void jet_fighter(pen p) {
    double r = ANY(0.11, 0.17), chord = ANY(0.9, 1.6), span = ANY(0.75, 1.05);
    HULL(p, {-1.3, r * 1.2, -r * 0.7, r * 0.7}, {-0.2, r * ANY(1.2, 2.2), -r, r}, {0.5, r * 1.1, -r, r},
         {1.05, r * 0.7, -r * 0.8, r * 0.5}, {1.55, 0, -0.04, -0.04});
    draw_egg(p, V(0.7, 0, r * 0.8), V(0.32, r * 0.6, r * 0.8));
    draw_fin(wings_at(p, -0.3, 0), chord, span, ANY(0.1, 0.3), chord * ANY(0.3, 0.55), 0.03);
    if (MAYBE(0.75))
        draw_fin(wings_at(p, -1.05, 0), 0.5, span * 0.55, 0.35, 0.25, 0.02);
    draw_fin(MAYBE(0.5) ? rolled(at(paired(p), -0.95, r, 0), 15) : at(p, -0.95, 0, 0), 0.6, ANY(0.45, 0.62),
             0.35, 0.3, 0.02);
    if (MAYBE(0.5))
        rod(at(paired(p), -0.45, span * 0.55, -0.06), V(-0.25, 0, 0), V(0.4, 0, 0), 0.03);
}

static void biplane(pen p) {
    double span = ANY(1.3, 1.7), chord = ANY(0.42, 0.58), gap = ANY(0.35, 0.48);
    HULL(rounded(p, 0.7), {-1.3, 0.03, 0, 0.12}, {0.2, 0.17, -0.19, 0.19}, {0.9, 0.16, -0.16, 0.16},
         {1, 0.05, -0.05, 0.05});
    column(rounded(in_row(p, 2, V(0.35, 0, -0.17), V(0.45, 0, gap)), 0.25), chord / 2, span, 0, 0.035);
    rod(corners(at(p, 0.4, 0, 0), 0.13, span * 0.65), V(-0.04, 0, -0.15), V(0.04, 0, gap), 0.013);
    draw_fin(wings_at(p, -1.1, 0.07), 0.38, 0.5, 0.7, 0.05, 0.02);
    draw_fin(at(p, -1.15, 0, 0.05), 0.38, 0.42, 0.6, 0.08, 0.02);
    draw_rotor(front_on(at(p, 1, 0, 0)), 2, 0.42, 0.09, 1, 25);
    axles(raised(p, -0.6), 1, 0.6, 0.6, 0.28, 0.12, 0.03);
    rod(paired(p), V(0.55, 0.1, -0.15), V(0.6, 0.27, -0.48), 0.018);
}

static void helicopter(pen p) {
    double y = ANY(0.22, 0.34), height = ANY(0.26, 0.36), tail = -ANY(1.4, 1.8);
    HULL(smooth(rounded(p, 0.8)), {-0.65, 0.08, 0, 0.2}, {-0.25, y, -height, height},
         {0.4, y, -height, height * 0.9}, {ANY(0.7, 1), 0.07, -height * 0.7, -0.05});
    cone(p, V(-0.5, 0, 0.1), V(tail, 0, 0.18), 0.11, 0.04);
    draw_fin(at(p, tail + 0.05, 0, 0.15), 0.22, 0.38, 0.5, 0.15, 0.02);
    draw_rotor(side_on(at(p, tail, 0.06, 0.3)), SOME(2, 4), 0.24, 0.06, 1, 10);
    disc(p, 0.04, 0, height + 0.2);
    draw_rotor(yawed(raised(p, height + 0.18), ANY(0, 90)), SOME(2, 5), ANY(1.25, 1.55), 0.12, 1, 5);
    pen skid = at(paired(p), 0, y, -height - 0.15);
    rod(skid, V(-0.4, 0, 0), V(0.6, 0, 0), 0.02);
    rod(in_row(skid, 2, V(-0.2, 0, 0), V(0.35, 0, 0)), V(0, 0, 0), V(0, -y / 2, 0.25), 0.018);
}

static void quadcopter(pen p) {
    double reach = ANY(0.8, 1.05), rotor = reach * ANY(0.35, 0.5);
    cushion(rounded(p, ANY(0.3, 1)), -ANY(0.28, 0.45), 0.35, 0.25, -0.12, 0.12);
    pen arm = around(yawed(p, 45), MAYBE(0.8) ? 4 : 6), hub = at(arm, reach, 0, 0);
    beam(arm, V(0, 0, 0), V(reach, 0, 0), 0.04);
    disc(hub, 0.07, -ANY(0.05, 0.3), 0.13);
    draw_rotor(yawed(raised(hub, 0.14), ANY(0, 180)), 2, rotor, 0.1, 0.8, 12);
    if (MAYBE(0.3))
        hoop(raised(hub, 0.1), rotor + 0.03, 0.02);
}

static void rocket(pen p) {
    double r = ANY(0.14, 0.32), upper = r * (MAYBE(0.4) ? 0.72 : 1), nose = ANY(0.4, 0.9);
    LATHE(sided(p, 12), {r * 0.7, -0.15}, {r * 0.4, 0}, {r * ANY(0.7, 1), 0.01}, {r, 0.7}, {r, 1.4},
          {upper, 1.55}, {upper, 2.8 - nose}, {upper * 0.65, 2.8 - nose * 0.45}, {0, 2.8});
    if (MAYBE(0.7))
        draw_fin(pitched(around(raised(p, 0.35), SOME(3, 4)), -90), ANY(0.5, 0.8), r + ANY(0.2, 0.45), 0.4,
                 ANY(0.15, 0.45), 0.025);
    else
        LATHE(at(around(p, 2 * SOME(1, 2)), r * 1.5, 0, 0), {r * 0.55, -0.1}, {r * 0.55, 1.1}, {0, 1.4});
}

static void airship(pen p) {
    double r = ANY(0.3, 0.48);
    fuselage(p, r, 0.1);
    draw_fin(pitched(around(pitched(at(p, -1.05, 0, 0), 90), 4), -90), 0.55, r * 1.2, 0.6, 0.12, 0.02);
    cushion(rounded(p, 0.4), -0.1, ANY(0.4, 0.7), 0.09, -r - 0.13, 0.05 - r);
}

static void balloon(pen p) {
    double r = ANY(0.75, 0.95), gap = ANY(0.2, 0.4);
    LATHE(smooth(p), {0.18, 0}, {r * 0.65, 0.5}, {r, 1.2}, {r * 0.72, 1.8}, {0, 2.05});
    draw_tray(squared(raised(p, -gap - 0.2)), 0.14, 0.14, 0.2, 0.02, 1.1);
    rod(corners(p, 0.12, 0.12), V(0, 0, -gap), V(0.02, 0.02, 0.05), 0.008);
}

static void satellite(pen p) {
    double r = ANY(0.22, 0.38), length = ANY(0.35, 0.6), span = ANY(0.5, 0.75);
    disc(MAYBE(0.5) ? squared(p) : p, r, -length, length);
    rod(p, V(0, -r - 0.3, 0), V(0, r + 0.3, 0), 0.025);
    draw_studs(squared(pitched(at(paired(p), 0, r + 0.15 + span, 0), ANY(0, 90))), 1, SOME(2, 4),
               ANY(0.22, 0.42), span, 0.95, 0.02);
    LATHE(hollow(raised(p, length), 0.02), {0, 0}, {0.2, 0.06}, {ANY(0.3, 0.45), 0.22});
}

static void flying_saucer(pen p) {
    double dome = ANY(0.35, 0.55), thick = ANY(0.12, 0.28);
    LATHE(p, {0.4, -thick}, {1.2, -0.02}, {1.2, 0.02}, {dome, thick}, {dome * 0.8, thick + dome * 0.5},
          {dome * 0.3, thick + dome * 0.75});
    if (MAYBE(0.5))
        rod(around(p, SOME(3, 4)), V(0.45, 0, -thick * 0.7), V(0.75, 0, -thick - 0.4), 0.03);
}

THEME(theme_vehicles, 0.11, FAMILY(car), FAMILY(racing_car), FAMILY(lorry), FAMILY(bus), FAMILY(tractor),
      FAMILY(tank), FAMILY(excavator), FAMILY(locomotive), FAMILY(bicycle), FAMILY(motorcycle), FAMILY(cart),
      FAMILY(skateboard), FAMILY(cannon), FAMILY(rowing_boat), FAMILY(sailing_boat), FAMILY(tall_ship),
      FAMILY(ship), FAMILY(submarine), FAMILY(jet_fighter), FAMILY(biplane), FAMILY(helicopter),
      FAMILY(quadcopter), FAMILY(rocket), FAMILY(airship), FAMILY(balloon), FAMILY(satellite),
      FAMILY(flying_saucer));
