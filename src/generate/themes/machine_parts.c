/* Fasteners, power transmission, pipework and structural parts. */
#include "generate/families.h"

static void hexagon(pen p, double radius, double bore, double bottom, double top) {
    outline o;
    outline_radial(&o, 6, LIST(point2, {0, radius}));
    if (bore > 0)
        outline_drill(&o, 0, 0, bore);
    draw_outline(p, &o, bottom, top);
}

static void drilled_disc(pen p, double radius, double bore, int holes, double bottom, double top) {
    outline o;
    outline_rounded(&o, radius, radius, 1);
    outline_drill(&o, 0, 0, bore);
    outline_drill_circle(&o, holes, blend(bore, radius, 0.68), (radius - bore) * ANY(0.1, 0.18));
    draw_outline(p, &o, bottom, top);
}

static void screw(pen p) {
    double r = ANY(0.13, 0.26), length = ANY(1.2, 2.4), head = r * ANY(1.7, 2.3),
           threaded = length * ANY(0.6, 0.95);
    LATHE(p, {0, -r * ANY(1, 3)}, {r * 0.8, 0}, {r * 0.7, 0.01});
    draw_thread(p, r, 0, threaded, SOME(7, 12), 0);
    disc(p, r * 0.85, threaded, length);
    if (MAYBE(0.5))
        LATHE(p, {r * 0.8, length - r}, {head, length}, {head, length + 0.03}, {r * 0.7, length + 0.03},
              {0, length - r});
    else
        LATHE(p, {head, length}, {head * 0.95, length + r * 0.5}, {head * 0.55, length + r},
              {0, length + r * 0.3});
}

static void cap_screw(pen p) {
    double r = ANY(0.22, 0.42), length = ANY(0.8, 2);
    draw_thread(p, r, 0, length, SOME(6, 12), 0);
    disc(p, r * 1.55, length, length + r * 0.6);
    outline o;
    outline_rounded(&o, r * 1.55, r * 1.55, 1);
    outline_drill(&o, 0, 0, r * 0.85);
    draw_outline(p, &o, length + r * 0.6, length + r * ANY(1.3, 2.2));
}

static void eye_bolt(pen p) {
    double r = ANY(0.14, 0.26), ring = ANY(0.35, 0.6);
    draw_thread(p, r, -ANY(0.6, 1.8), 0, SOME(5, 10), 0);
    if (MAYBE(0.7))
        LATHE(p, {r * 2.1, 0}, {r * 2.1, 0.08}, {r, 0.25});
    hoop(side_on(raised(p, ring + 0.15)), ring, r * ANY(0.6, 0.9));
}

static void nut(pen p) {
    double bore = ANY(0.45, 0.65), height = ANY(0.45, 1.1);
    draw_thread(p, bore, 0, height, SOME(3, 6), 1);
    if (MAYBE(0.25))
        BORED_LATHE(p, bore, {1.25, -0.12}, {1.25, -0.05}, {0.9, 0.1});
    else if (MAYBE(0.3))
        BORED_LATHE(p, bore, {0.85, height}, {0.82, height + 0.2}, {0.7, height + 0.3});
}

static void wing_nut(pen p) {
    double reach = ANY(0.9, 1.3), top = ANY(0.7, 1.1);
    BORED_LATHE(p, ANY(0.15, 0.24), {ANY(0.36, 0.46), 0}, {0.3, ANY(0.35, 0.55)});
    PROFILE(MAYBE(0.6) ? smooth(fore_and_aft(p)) : fore_and_aft(p), ANY(0.04, 0.08), {0.3, 0.05},
            {reach * 0.75, 0.2}, {reach, top * 0.75}, {reach * 0.7, top}, {0.3, 0.4});
}

static void washer(pen p) {
    double bore = ANY(0.3, 0.7), thick = ANY(0.04, 0.2);
    if (MAYBE(0.2))
        COIL(squared(broad(p, 0.5)), {0, 0.85, 0, 0.16}, {350, 0.85, ANY(0.1, 0.3), 0.16});
    else
        BORED_LATHE(p, bore, {1, 0}, {1, thick * 0.7}, {ANY(0.88, 1), thick});
}

static void rivet(pen p) {
    double r = ANY(0.16, 0.35), head = r * ANY(1.5, 2.3), length = ANY(0.7, 1.9);
    LATHE(p, {r * 0.8, 0}, {r, 0.06}, {r, length}, {head, length}, {head * 0.85, length + r * 0.45},
          {head * 0.4, length + r * ANY(0.45, 0.9)});
}

static void bushing(pen p) {
    double height = ANY(0.8, 2.2), bore = ANY(0.35, 0.52);
    sleeve(p, 0.6, bore, 0, height);
    if (MAYBE(0.6))
        sleeve(p, ANY(0.75, 1), bore, -ANY(0.06, 0.25), 0);
}

static void bearing(pen p) {
    double bore = ANY(0.35, 0.62), wall = (1 - bore) * 0.28, width = ANY(0.14, 0.35), middle = (1 + bore) / 2;
    sleeve(p, 1, 1 - wall, -width, width);
    sleeve(p, bore + wall, bore, -width, width);
    if (MAYBE(0.35))
        sleeve(p, 1 - wall, bore + wall, -width * 0.7, width * 0.7);
    else
        ball(sided(around(p, SOME(7, 13)), 8), V(middle, 0, 0), wall * 0.95);
}

static void pillow_block(pen p) {
    double x = ANY(0.9, 1.3), y = ANY(0.18, 0.35), r = ANY(0.42, 0.6), thick = ANY(0.12, 0.22);
    outline o;
    outline_rounded(&o, x, y, ANY(0, 1));
    outline_drill_grid(&o, 2, 1, x - 0.22, 0, 0.09);
    draw_outline(p, &o, 0, thick);
    sleeve(side_on(raised(p, r + thick)), r, r * ANY(0.45, 0.7), -y * 1.1, y * 1.1);
    PROFILE(fore_and_aft(p), y * 0.6, {0.1, thick}, {r * ANY(1, 1.4), thick}, {r * 0.9, thick + r});
}

static void pulley(pen p) {
    double width = ANY(0.1, 0.22), root = ANY(0.72, 0.88), bore = ANY(0.1, 0.22);
    int grooves = MAYBE(0.6) ? 1 : SOME(2, 3);
    double reach = width * (grooves - 1);
    BORED_LATHE(in_row(p, grooves, V(0, 0, -reach), V(0, 0, reach)), root - 0.08, {1, -width},
                {1, -width * 0.7}, {root, -width * 0.2}, {root, width * 0.2}, {1, width * 0.7}, {1, width});
    drilled_disc(p, root - 0.04, bore, MAYBE(0.5) * SOME(3, 6), -0.05, 0.05);
    sleeve(p, bore + 0.14, bore, -width, reach + width + ANY(0, 0.35));
}

static void sprocket(pen p) {
    int teeth = SOME(9, 26);
    double bore = ANY(0.15, 0.35);
    outline o;
    outline_gear(&o, teeth, 1, 2.4 / teeth, 0.1);
    outline_drill(&o, 0, 0, bore);
    outline_drill_circle(&o, MAYBE(0.6) * SOME(4, 6), 0.58, ANY(0.07, 0.15));
    draw_outline(p, &o, 0, ANY(0.05, 0.14));
    if (MAYBE(0.5))
        sleeve(p, bore + 0.12, bore, 0, ANY(0.3, 0.55));
}

static void bevel_gear(pen p) {
    double top = ANY(0.5, 0.75), height = ANY(0.25, 0.55), bore = ANY(0.14, 0.28);
    int teeth = SOME(12, 24);
    BORED_LATHE(p, bore, {bore + 0.2, -ANY(0.15, 0.6)}, {bore + 0.2, -0.1}, {0.88, -0.08}, {0.88, 0},
                {top - 0.04, height});
    cone(squared(around(p, teeth)), V(0.93, 0, 0), V(top, 0, height), 1.3 / teeth, 1.3 * top / teeth);
}

static void rack(pen p) {
    double y = ANY(0.08, 0.2), tooth = ANY(0.07, 0.12);
    slab(p, 1.5, y, -ANY(0.1, 0.3), 0);
    LOFT(squared(in_row(p, (int)(1.5 / tooth), V(tooth - 1.5, 0, 0), V(1.5 - tooth, 0, 0))),
         {0, tooth * 0.7, y, 0}, {tooth * 1.3, tooth * 0.25, y, 0});
}

static void stepped_shaft(pen whole) {
    pen p = whole;
    int steps = SOME(3, 6);
    double z = 0, girth = ANY(0.15, 0.32);
    for (int i = 0; i < steps; i++) {
        p = varied(whole, i);
        double top = z + ANY(0.2, 1),
               radius = girth * (1 - 0.9 * fabs((i + 0.5) / steps - 0.5)) * ANY(0.8, 1.2);
        if (i == steps - 1 && MAYBE(0.4))
            draw_thread(p, radius, z, top, 6, 0);
        else
            disc(sided(p, 12), radius, z, top);
        z = top;
    }
}

static void crankshaft(pen p) {
    int throws = SOME(2, 4);
    double pitch = 2.4 / throws, offset = ANY(0.18, 0.3), r = ANY(0.09, 0.14);
    disc(p, r, -ANY(0.2, 0.5), 0.05);
    disc(p, r * ANY(1, 2.5), 2.4, 2.55);
    for (int i = 0; i < throws; i++) {
        pen crank = above_and_below(yawed(raised(p, (i + 0.5) * pitch), (i + 1) & 2 ? 180 : 0));
        disc(at(crank, offset, 0, 0), r, 0, pitch * 0.2);
        disc(crank, r, pitch * 0.3, pitch * 0.5);
        MIRRORED_PLATE(smooth(crank), pitch * 0.17, pitch * 0.32, {offset + r * 1.3, r * 0.7}, {0, r * 2},
                       {-offset * ANY(0.7, 1.4), offset});
    }
}

static void spring(pen p) {
    int turns = SOME(4, 10);
    double r = ANY(0.3, 0.65), height = ANY(1.1, 2.5), wire = fmin(ANY(0.04, 0.09), height / turns / 2.2);
    COIL(sided(p, 6), {0, r, 0, wire}, {360 * turns, r * (MAYBE(0.2) ? 0.5 : 1), height, wire});
}

static void flange(pen p) {
    double bore = ANY(0.25, 0.5), thick = ANY(0.1, 0.25);
    drilled_disc(p, 1, bore, 2 * SOME(2, 4), 0, thick);
    BORED_LATHE(p, bore, {bore + ANY(0.08, 0.2), thick}, {bore + 0.07, thick + ANY(0.08, 0.7)});
}

static void pipe_end(pen p, double radius) {
    if (MAYBE(0.35))
        drilled_disc(p, radius * ANY(1.6, 2), radius * 0.8, 4, -0.1, 0);
    else if (MAYBE(0.7))
        sleeve(p, radius * ANY(1.12, 1.25), radius * 0.9, -ANY(0.1, 0.3), 0.05);
}

static void straight_pipe(pen p) {
    double r = ANY(0.13, 0.35), length = ANY(1, 1.5);
    sleeve(sided(p, 16), r, r * ANY(0.7, 0.92), -length, length);
    if (MAYBE(0.5))
        pipe_end(raised(above_and_below(p), length), r);
}

static void elbow(pen p) {
    double r = ANY(0.25, 0.45), lead = ANY(0.05, 0.6);
    pen wall = sided(hollow(p, r * 0.18), 16);
    pipe_end(raised(upside_down(p), lead), r);
    disc(wall, r, -lead, 0);
    wall = draw_horn(wall, r * ANY(2, 4.5), r, r, MAYBE(0.8) ? 90 : 45);
    disc(wall, r, -0.05, lead);
    pipe_end(raised(plain(wall), lead), r);
}

static void tee(pen p) {
    double r = ANY(0.25, 0.45), length = r + ANY(0.35, 0.8), branch = r * (MAYBE(0.6) ? 1 : ANY(0.55, 0.9));
    sleeve(front_on(p), r, r * 0.8, -length, length);
    pipe_end(raised(above_and_below(front_on(p)), length), r);
    sleeve(p, branch, branch * 0.8, r * 0.5, length * 0.9);
    pipe_end(raised(p, length * 0.9), branch);
}

static void handwheel_on(pen p, double radius) {
    hoop(p, radius, radius * ANY(0.08, 0.14));
    double dish = radius * ANY(0, 0.35);
    rod(around(p, SOME(3, 5)), V(radius * 0.15, 0, -dish), V(radius, 0, 0), radius * 0.07);
    sleeve(raised(p, -dish), radius * 0.22, radius * 0.1, -radius * 0.15, radius * 0.15);
}

static void handwheel(pen p) {
    handwheel_on(p, 1);
    if (MAYBE(0.4))
        LATHE(at(p, 1, 0, 0), {0.05, 0}, {0.11, 0.5}, {0.06, 0.65});
}

static void valve(pen p) {
    double r = ANY(0.2, 0.33), length = ANY(0.55, 0.85), top = ANY(0.7, 1.5);
    sleeve(front_on(p), r, r * 0.75, -length, length);
    pipe_end(raised(above_and_below(front_on(p)), length), r);
    ball(p, V(0, 0, 0), r * ANY(1.2, 1.6));
    LATHE(p, {r, 0}, {r, top * 0.45}, {r * 1.3, top * 0.45}, {r * 1.3, top * 0.55}, {0.06, top * 0.65},
          {0.05, top});
    if (MAYBE(0.65))
        handwheel_on(raised(p, top + 0.05), ANY(0.35, 0.6));
    else
        box(p, -0.12, ANY(0.9, 1.4), 0.08, top, top + 0.05);
}

static void hose_fitting(pen p) {
    double r = ANY(0.22, 0.36), bore = r * 0.6;
    hexagon(p, r * ANY(1.6, 2), bore, 0, ANY(0.25, 0.45));
    BORED_LATHE(in_row(p, 4, V(0, 0, -0.56), V(0, 0, -0.14)), bore, {r * 1.1, 0}, {r * 1.3, 0.07},
                {r * 1.1, 0.14});
    int barbs = SOME(2, 4);
    BORED_LATHE(in_row(p, barbs, V(0, 0, 0.25), V(0, 0, 0.25 * barbs)), bore, {r, 0}, {r * 0.78, 0.25});
}

static void hinge(pen p) {
    double y = ANY(0.6, 1.2), width = ANY(0.25, 0.6), thick = ANY(0.02, 0.04);
    outline o;
    outline_rounded(&o, width, y, MAYBE(0.5) * 0.3);
    outline_drill_grid(&o, 1, SOME(2, 4), 0, y * 0.7, 0.07);
    draw_outline(at(pitched(fore_and_aft(p), MAYBE(0.4) ? 0 : -ANY(0, 55)), width, 0, 0), &o, -thick, thick);
    int knuckles = 2 * SOME(1, 2) + 1;
    double half = y / knuckles;
    disc(side_on(in_row(p, knuckles, V(0, half - y, 0), V(0, y - half, 0))), ANY(0.07, 0.12), 0.01 - half,
         half - 0.01);
}

static void clevis(pen p) {
    double gap = ANY(0.2, 0.4), wide = ANY(0.3, 0.45), length = ANY(0.55, 0.9), thick = ANY(0.08, 0.2);
    outline o;
    outline_mirrored(&o, LIST(point2, {-length, wide}, {length - wide * 0.6, wide}, {length, wide * 0.45}),
                     false);
    outline_drill(&o, length - wide, 0, wide * 0.45);
    draw_outline(above_and_below(p), &o, gap, gap + thick);
    box(p, -length, 2 * thick - length, wide, -gap, gap);
    sleeve(front_on(p), wide * 0.85, wide * 0.45, -length - ANY(0.2, 0.8), -length);
}

static void connecting_rod(pen p) {
    double big = ANY(0.35, 0.55), small = big * ANY(0.4, 0.7), length = ANY(1.5, 2.3), thick = ANY(0.1, 0.2);
    sleeve(p, big, big * ANY(0.6, 0.8), -thick, thick);
    sleeve(at(p, length, 0, 0), small, small * 0.62, -thick, thick);
    MIRRORED_PLATE(p, -thick * 0.6, thick * 0.6, {big * 0.82, big * 0.5}, {big * 1.5, small * 0.75},
                   {length - small * 0.8, small * 0.5});
    if (MAYBE(0.5))
        slab(at(paired(p), 0, big, 0), big * 0.5, 0.09, -thick, thick);
}

static void girder(pen p) {
    double x = ANY(0.15, 0.35), y = ANY(0.2, 0.4), t = ANY(0.02, 0.05), length = ANY(0.9, 1.7);
    int style = SOME(0, 3);
    p = pitched(p, 90);
    slab(at(p, 0, style == 1 || style == 2 ? y - t : 0, 0), x, t, -length, length);
    slab(at(style < 2 ? fore_and_aft(p) : p, x, 0, 0), t, y, -length, length);
}

static void heat_sink(pen p) {
    double y = ANY(0.6, 1.1), height = ANY(0.3, 1);
    slab(p, 0.9, y, -ANY(0.08, 0.2), 0);
    if (MAYBE(0.3))
        draw_studs(squared(p), SOME(4, 7), SOME(5, 9), 0.9, y, 0.5, height);
    else
        slab(in_row(p, SOME(6, 14), V(0, 0.02 - y, 0), V(0, y - 0.02, 0)), 0.9, 0.02, 0, height);
}

static void propeller(pen p) {
    double hub = ANY(0.1, 0.2);
    draw_rotor(p, SOME(2, 4), 1.2, ANY(0.2, 0.55), ANY(0.6, 1.3), ANY(15, 35));
    LATHE(p, {hub, -hub}, {hub, hub}, {hub * 0.4, hub * ANY(1.1, 2.5)});
}

static void impeller(pen p) {
    double height = ANY(0.25, 0.6);
    BORED_LATHE(p, 0.09, {1, -0.06}, {1, 0}, {0.35, height * 0.3}, {0.17, height * 1.2});
    arc(squared(broad(at(around(p, SOME(5, 10)), 0.55, -0.25, height / 2), height / 0.04)), 0.45, 0.02,
        ANY(35, 45), 140);
}

static void cooling_fan(pen p) {
    double depth = ANY(0.12, 0.35);
    outline o;
    outline_rounded(&o, 1, 1, 0.15);
    outline_drill(&o, 0, 0, 0.93);
    outline_drill_grid(&o, 2, 2, 0.84, 0.84, 0.06);
    draw_outline(p, &o, -depth, depth);
    disc(p, ANY(0.28, 0.42), -depth, depth * 0.8);
    draw_rotor(p, SOME(5, 9), 0.88, 0.4, 1.4, 25);
    beam(around(p, 4), V(0, 0, -depth), V(0.96, 0, -depth), 0.02);
}

static void motor(pen p) {
    double r = ANY(0.4, 0.6), length = ANY(0.5, 0.9);
    LATHE(front_on(p), {r * 0.8, -length - 0.1}, {r, -length}, {r, length}, {r * 0.35, length + 0.08},
          {0.08, length + 0.08}, {0.08, length + ANY(0.35, 0.7)});
    if (MAYBE(0.6))
        slab(at(around(front_on(p), 16), r, 0, 0), 0.07, 0.015, -length * 0.7, length * 0.8);
    if (MAYBE(0.6))
        slab(p, 0.22, 0.2, r * 0.8, r + 0.25);
    if (MAYBE(0.6))
        LOFT(squared(p), {-r - 0.12, length * 0.7, r, 0}, {-r - 0.05, length * 0.7, r, 0},
             {-r * 0.5, length * 0.6, r * 0.4, 0});
    else
        drilled_disc(front_on(p), r * 1.3, 0.1, 4, length - 0.08, length);
}

static void caster(pen p) {
    double r = ANY(0.45, 0.65), width = ANY(0.12, 0.25), trail = ANY(0.15, 0.4), top = r + 0.2;
    draw_wheel(side_on(at(p, trail, 0, 0)), r, width, 0);
    PROFILE(at(paired(p), 0, width + 0.05, 0), 0.025, {trail + 0.12, -0.1}, {trail - 0.12, -0.1},
            {-0.35, top}, {0.35, top});
    outline o;
    outline_rounded(&o, 0.55, 0.45, 0.2);
    outline_drill_grid(&o, 2, 2, 0.42, 0.32, 0.06);
    draw_outline(p, &o, top, top + 0.07);
}

static void wheel(pen p) {
    double width = ANY(0.15, 0.42), rim = ANY(0.55, 0.8);
    p = side_on(p);
    BORED_LATHE(p, rim, {rim + 0.03, -width}, {0.93, -width}, {1, -width * 0.6}, {1, width * 0.6},
                {0.93, width}, {rim + 0.03, width});
    sleeve(p, 0.2, 0.07, -width / 2, width * 0.8);
    if (MAYBE(0.3))
        drilled_disc(p, rim + 0.02, 0.1, SOME(4, 7), 0, width / 2);
    else
        beam(around(p, SOME(5, 12)), V(0.12, 0, width * 0.5), V(rim + 0.02, 0, width * 0.5),
             ANY(0.025, 0.06));
}

static void chain(pen p) {
    int links = SOME(3, 6);
    double r = 0.22, wire = ANY(0.045, 0.07), oval = ANY(1.2, 1.7);
    for (int i = 0; i < links; i++) {
        hoop(stretched(rolled(p, i % 2 * 90), oval, 1, 1), r, wire);
        p = varied(p, i);
        p = at(yawed(at(p, oval * (r - wire), 0, 0), WOBBLE(12)), oval * (r - wire), 0, 0);
    }
}

static void hook(pen p) {
    double r = ANY(0.35, 0.55), wire = ANY(0.07, 0.16), shank = r + ANY(0.3, 1);
    COIL(side_on(p), {110, r, 0, wire}, {ANY(370, 410), r, 0, wire * ANY(0.3, 0.9)});
    TUBE(p, {-r * 0.4, 0, r * 0.9, wire}, {0, 0, r * 1.3, wire}, {0, 0, shank + 0.15, wire});
    hoop(side_on(raised(p, shank + 0.32)), 0.2, wire * 0.7);
}

static void knob(pen p) {
    double height = ANY(0.3, 0.9);
    outline o;
    outline_gear(&o, MAYBE(0.5) ? SOME(3, 7) : SOME(14, 24), 0.8, ANY(0.06, 0.25), 0.35);
    draw_outline(p, &o, 0, height);
    BORED_LATHE(p, 0.13, {ANY(0.25, 0.4), -ANY(0.2, 0.6)}, {0.45, 0});
}

static void enclosure(pen p) {
    double y = ANY(0.5, 0.9), height = ANY(0.25, 0.7);
    draw_tray(MAYBE(0.5) ? squared(p) : sided(rounded(p, 0.12), 16), 1, y, height, ANY(0.03, 0.07), 1);
    if (MAYBE(0.7))
        sleeve(corners(p, 0.85, y - 0.15), 0.08, 0.04, 0, height * ANY(0.3, 1));
    if (MAYBE(0.3))
        sleeve(corners(p, 1.1, y * 0.6), 0.15, 0.06, 0, 0.06);
}

THEME(theme_machine_parts, 0, FAMILY(screw), FAMILY(cap_screw), FAMILY(eye_bolt), FAMILY(nut),
      FAMILY(wing_nut), FAMILY(washer), FAMILY(rivet), FAMILY(bushing), FAMILY(bearing), FAMILY(pillow_block),
      FAMILY(pulley), FAMILY(sprocket), FAMILY(bevel_gear), FAMILY(rack), FAMILY(stepped_shaft),
      FAMILY(crankshaft), FAMILY(spring), FAMILY(flange), FAMILY(straight_pipe), FAMILY(elbow), FAMILY(tee),
      FAMILY(handwheel), FAMILY(valve), FAMILY(hose_fitting), FAMILY(hinge), FAMILY(clevis),
      FAMILY(connecting_rod), FAMILY(girder), FAMILY(heat_sink), FAMILY(propeller), FAMILY(impeller),
      FAMILY(cooling_fan), FAMILY(motor), FAMILY(caster), FAMILY(wheel), FAMILY(chain), FAMILY(hook),
      FAMILY(knob), FAMILY(enclosure));
