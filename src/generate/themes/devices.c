/* Musical instruments, electronics and appliances. */
#include "generate/families.h"

static void guitar(pen p) {
    double low = ANY(0.42, 0.55), high = low * ANY(0.7, 0.9), thick = ANY(0.08, 0.26), neck = ANY(1.5, 1.95);
    bool horned = MAYBE(0.4);
    outline o;
    outline_mirrored(&o,
                     LIST(point2, {-0.75, low * 0.4}, {-0.45, low}, {-0.1, low * 0.85},
                          {0.1, high * ANY(0.65, 0.85)}, {0.38, high}, {horned ? 0.8 : 0.58, high * 0.65},
                          {horned ? 0.5 : 0.62, 0.1}),
                     true);
    if (!horned)
        outline_drill(&o, 0.15, 0, 0.12);
    draw_outline(p, &o, -thick, 0);
    box(p, -0.3, 0.4, 0.15, -thick, 0.02 - thick);
    box(p, 0.3, neck, 0.06, -0.05, 0.03);
    box(p, neck, neck + 0.32, 0.1, -0.06, 0);
    box(p, -0.4, -0.33, 0.17, 0, 0.04);
}

static void piano_keys(pen p, double front, double y) {
    box(p, front - 0.05, front + 0.32, y, 0.85, 1);
    draw_studs(squared(at(p, front + 0.1, 0, 1)), 1, 12, 0.15, y * 0.9, 0.6, 0.03);
}

static void grand_piano(pen p) {
    double length = ANY(1.5, 2.3), y = 0.9;
    outline o;
    outline_through(&o,
                    LIST(point2, {0, 0}, {0, 2 * y}, {-length * 0.3, 2 * y}, {-length * 0.55, y * 1.3},
                         {-length * 0.9, y}, {-length, y * 0.5}, {-length * 0.9, 0}),
                    false);
    draw_outline(at(p, 0, -y, 0), &o, 0.8, 1.2);
    if (MAYBE(0.7))
        draw_outline(rolled(at(p, 0, -y, 1.2), -ANY(20, 42)), &o, 0, 0.035);
    piano_keys(p, 0, y);
    LATHE(at(paired(p), -0.05, y * 0.85, 0), {0.04, 0}, {0.08, 0.85});
    LATHE(at(p, -length * 0.85, -y * 0.45, 0), {0.04, 0}, {0.08, 0.85});
}

static void upright_piano(pen p) {
    double y = ANY(0.95, 1.1);
    box(p, -ANY(0.35, 0.5), 0, y, 0, ANY(1.35, 1.8));
    piano_keys(p, 0, y);
    slab(at(paired(p), 0.25, y - 0.06, 0), 0.04, 0.04, 0, 0.9);
    box(at(paired(p), 0, y - 0.06, 0), 0, 0.34, 0.05, 0, 0.08);
}

static void drum(pen p) {
    double height = ANY(0.3, 0.8);
    disc(p, 0.85, -height, height);
    sleeve(above_and_below(p), 0.91, 0.84, height - 0.06, height + 0.04);
    disc(at(around(p, SOME(6, 10)), 0.9, 0, 0), 0.03, -height, height);
}

static void trumpet(pen p) {
    double flare = ANY(0.25, 0.42), loop = ANY(0.16, 0.24);
    LATHE(hollow(front_on(p), 0.015), {0.07, -1.2}, {0.035, -1.1}, {0.05, 0.3}, {0.1, 0.8},
          {flare * 0.55, 1.08}, {flare, 1.2});
    hoop(stretched(side_on(at(p, -0.15, 0.06, -loop)), ANY(2.6, 3.6), 1, 1), loop, 0.035);
    disc(in_row(p, 3, V(-0.32, 0.06, 0), V(-0.04, 0.06, 0)), 0.045, -2.3 * loop, 0.2);
}

static void harp(pen p) {
    double reach = ANY(1, 1.4), top = ANY(2.1, 2.5);
    disc(p, 0.07, 0, top);
    column(p, 0.3, 0.25, -0.12, 0);
    cone(p, V(-0.1, 0, 0), V(-reach, 0, top * 0.75), 0.18, 0.07);
    TUBE(smooth(p), {0, 0, top - 0.05, 0.07}, {-reach * 0.35, 0, top - 0.1, 0.07},
         {-reach * 0.7, 0, top * 0.78, 0.07}, {-reach, 0, top * 0.77, 0.07});
    for (int i = 1; i < 8; i++)
        disc(at(p, -reach * i / 8, 0, 0), 0.008, top * 0.75 * i / 8 - 0.05, top * (1 - 0.03 * i));
}

static void monitor(pen p) {
    double y = ANY(0.8, 1.25), low = ANY(0.15, 0.5), thick = ANY(0.025, 0.08), height = ANY(1.25, 1.45);
    pen panel = pitched(raised(p, low), -ANY(0, 10));
    slab(panel, thick, y, 0, height);
    if (MAYBE(0.5))
        LOFT(squared(pitched(raised(panel, height / 2), -90)), {0, height * 0.42, y * 0.85, 0},
             {ANY(0.12, 0.25), height * 0.3, y * 0.55, 0});
    slab(at(p, -0.12, 0, 0), 0.04, ANY(0.06, 0.2), 0, low + 0.5);
    column(MAYBE(0.5) ? squared(p) : p, ANY(0.25, 0.4), ANY(0.35, 0.6), 0, 0.05);
}

static void laptop(pen p) {
    double x = ANY(0.62, 0.75), thick = ANY(0.04, 0.11);
    slab(p, x, 1, -thick, 0);
    draw_studs(squared(at(p, -x * 0.3, 0, 0)), 3, 8, x * 0.5, 0.9, 0.85, 0.015);
    slab(pitched(at(p, -x, 0, 0), -ANY(-5, 40)), thick * 0.3, 1, 0, 2 * x);
}

static void keyboard(pen p) {
    double x = ANY(0.38, 0.55), y = ANY(1.1, 1.45);
    PROFILE(p, y, {-x, 0}, {x, 0}, {x, -0.04}, {-x, -ANY(0.05, 0.16)});
    draw_studs(squared(p), SOME(4, 5), SOME(11, 15), x * 0.88, y * 0.96, 0.8, ANY(0.02, 0.06));
}

static void mobile_phone(pen p) {
    double y = ANY(0.42, 0.56), thick = ANY(0.08, 0.22);
    outline o;
    outline_rounded(&o, 1, y, ANY(0.15, 0.5));
    draw_outline(p, &o, -thick, 0);
    if (thick > 0.15)
        draw_studs(squared(at(p, 0.45, 0, 0)), 4, 3, 0.42, y * 0.8, 0.7, 0.025);
    slab(at(p, -0.75, y * 0.5, 0), 0.13, 0.12, -thick - 0.025, 0);
}

static void camera(pen p) {
    double x = ANY(0.2, 0.35), height = ANY(0.5, 0.62), lens = height * ANY(0.6, 0.9),
           length = x + ANY(0.2, 1.1);
    cushion(rounded(p, ANY(0.1, 0.3)), -x, x, 0.9, -height, height);
    LATHE(front_on(at(p, 0, 0.12, 0)), {lens, 0}, {lens, length * 0.7}, {lens * ANY(0.8, 1.1), length * 0.72},
          {lens, length}, {0, length - 0.08});
    if (MAYBE(0.6))
        LOFT(squared(at(p, 0, 0.12, height - 0.05)), {0, x, 0.32, 0}, {0.3, x * 0.7, 0.17, 0});
    if (MAYBE(0.6))
        column(at(p, x, -0.68, 0), 0.2, 0.2, -height * 0.95, height * 0.9);
    disc(at(p, 0, -0.6, 0), 0.1, 0, height + 0.08);
}

static void headphones(pen p) {
    double r = ANY(0.7, 0.85), cup = ANY(0.3, 0.48);
    arc(broad(stretched(front_on(p), 1, ANY(1.1, 1.4), 1), ANY(1.5, 4)), r, 0.04, -5, 185);
    LATHE(side_on(rolled(at(paired(p), 0, r, -cup * 0.7), ANY(0, 15))), {cup * 0.5, -0.2},
          {cup * 0.85, -0.28}, {cup, -0.15}, {cup * 0.9, 0.03}, {cup * 0.5, 0.12});
}

static void microphone(pen p) {
    double head = ANY(0.2, 0.3);
    if (MAYBE(0.5)) {
        draw_support(p, SUPPORT_PEDESTAL, 0.5, 0.5, 1, 0.035);
        p = pitched(raised(p, 1), ANY(0, 60));
    }
    LATHE(p, {0.09, -0.6}, {0.15, 0.6});
    draw_egg(p, V(0, 0, 0.75), V(head, head, head * ANY(1, 1.4)));
}

static void loudspeaker(pen p) {
    double x = ANY(0.4, 0.6), y = ANY(0.4, 0.6), height = ANY(1.5, 2.4);
    slab(p, x, y, 0, height);
    LATHE(front_on(in_row(p, SOME(2, 3), V(x, 0, y), V(x, 0, height - y))), {y * 0.7, 0}, {y * 0.66, 0.06},
          {y * 0.2, 0.01}, {0, 0.06});
}

static void alarm_clock(pen p) {
    double depth = ANY(0.18, 0.35);
    LATHE(front_on(p), {0.75, -depth}, {0.8, depth}, {0.7, depth}, {0.7, depth - 0.06});
    rod(rolled(paired(p), 148), V(0, 0, 0.7), V(0, 0, 1.08), 0.05);
    LATHE(rolled(paired(p), ANY(28, 38)), {0.03, 0.75}, {0.03, 0.86}, {0.32, 0.86}, {0.24, 1.04}, {0, 1.12});
    if (MAYBE(0.6))
        arc(front_on(raised(p, 1)), 0.35, 0.025, 0, 180);
}

static void desk_fan(pen p) {
    double r = ANY(0.55, 0.8), height = r + ANY(0.25, 1.4);
    draw_support(p, SUPPORT_PEDESTAL, 0.5, 0.5, height, 0.05);
    pen head = front_on(at(p, 0.25, 0, height));
    LATHE(head, {0.1, -0.55}, {0.19, -0.45}, {0.19, -0.1}, {0.08, 0.1});
    draw_rotor(head, SOME(3, 5), r * 0.9, r * 0.55, 1.3, 22);
    hoop(head, r, 0.025);
    TUBE(around(head, 8), {0, 0, 0.17, 0.01}, {r * 0.8, 0, 0.15, 0.01}, {r, 0, 0, 0.01},
         {r * 0.8, 0, -0.15, 0.01}, {0.1, 0, -0.2, 0.01});
}

static void ceiling_fan(pen p) {
    double top = ANY(0.3, 0.7);
    LATHE(p, {0.05, -ANY(0.12, 0.35)}, {0.22, -0.08}, {0.22, 0.1}, {0.035, 0.15}, {0.035, top},
          {0.15, top + 0.1});
    draw_rotor(p, SOME(3, 5), 1.3, ANY(0.22, 0.34), 1.15, 10);
}

static void refrigerator(pen p) {
    double x = ANY(0.4, 0.5), y = ANY(0.42, 0.62), height = ANY(2, 2.5), split = height * ANY(0.3, 0.7);
    slab(p, x, y, 0, height);
    box(p, x, x + 0.09, y, 0.08, split - 0.015);
    box(p, x, x + 0.09, y, split + 0.015, height);
    draw_handle(above_and_below(at(p, x + 0.09, y * 0.8, split)), 0, 0.08, 0, 0.5, 0.09, 0.02);
}

static void washing_machine(pen p) {
    double x = ANY(0.55, 0.72), height = ANY(1.85, 2.1), r = ANY(0.42, 0.52);
    slab(p, x, 0.7, 0, height);
    LATHE(front_on(at(p, x, 0, height * 0.45)), {r, 0}, {r * 0.95, 0.1}, {r * 0.75, 0.1}, {r * 0.6, 0.01});
    draw_studs(front_on(at(p, x, 0, height - 0.18)), SOME(2, 4), 1, 0.5, 0.13, 0.5, 0.06);
}

static void cooker(pen p) {
    double y = ANY(0.65, 1), height = ANY(1.6, 1.9);
    slab(p, 0.65, y, 0, height);
    disc(corners(p, 0.3, y / 2), 0.2, height, height + 0.05);
    box(p, 0.65, 0.7, y * 0.92, 0.3, height * 0.78);
    rod(p, V(0.76, -y * 0.8, height * 0.72), V(0.76, y * 0.8, height * 0.72), 0.03);
    draw_studs(front_on(at(p, 0.65, 0, height * 0.9)), 5, 1, y * 0.9, 0.12, 0.4, 0.07);
    if (MAYBE(0.6))
        box(p, -0.65, -0.53, y, height, height + ANY(0.15, 0.45));
}

static void extractor_hood(pen p) {
    double x = ANY(0.5, 0.65), y = ANY(0.75, 1.15), flue = ANY(0.22, 0.35), rise = ANY(0.15, 0.7);
    LOFT(squared(p), {0, x, y, 0}, {0.1, x, y, 0}, {rise, flue, flue * 1.15, flue - x},
         {rise + ANY(0.6, 1.3), flue, flue * 1.15, flue - x});
}

static void telescope(pen p) {
    double r = ANY(0.1, 0.22), height = ANY(1.2, 1.7);
    rod(around(p, 3), V(ANY(0.5, 0.8), 0, 0), V(0, 0, height), 0.035);
    LATHE(pitched(raised(p, height + r * 0.6), ANY(45, 85)), {0.04, -0.95}, {0.05, -0.7}, {r, -0.65},
          {r, 0.6}, {r * 1.2, 0.6}, {r * 1.2, 0.9}, {0, 0.75});
}

static void dish_aerial(pen p) {
    double depth = ANY(0.2, 0.4), height = ANY(0.8, 1.3);
    draw_support(p, SUPPORT_PEDESTAL, 0.55, 0.55, height, ANY(0.05, 0.1));
    p = pitched(raised(p, height), ANY(30, 70));
    LATHE(hollow(p, 0.025), {0, 0}, {0.35, depth * 0.12}, {0.7, depth / 2}, {1, depth});
    rod(around(p, MAYBE(0.5) ? 3 : 1), V(0.9, 0, depth * 0.85), V(0, 0, 0.9), 0.018);
    disc(p, 0.07, 0.8, 0.98);
}

static void light_bulb(pen p) {
    double r = ANY(0.5, 0.7), top = ANY(1.5, 1.9);
    draw_thread(p, 0.27, -0.45, 0, 4, 0);
    LATHE(smooth(p), {0.26, 0}, {0.34, 0.35}, {r, top - r * 1.1}, {r * 0.75, top - r * 0.3}, {0, top});
}

static void robot_arm(pen p) {
    double r = ANY(0.12, 0.2);
    LATHE(p, {0.5, -0.4}, {0.5, -0.3}, {0.3, -0.28}, {0.28, 0});
    for (int i = 0; i < 3; i++, r *= 0.75) {
        p = varied(p, i);
        disc(side_on(p), r * 1.5, -r * 1.4, r * 1.4);
        p = plain(draw_bone(rounded(pitched(p, i ? ANY(25, 95) : ANY(-30, 25)), 0.3),
                            i < 2 ? ANY(0.8, 1.2) : 0.35, r, r * 0.8));
    }
    draw_horn(squared(pitched(fore_and_aft(p), 50)), 0.35, 0.035, 0.02, -80);
}

THEME(theme_devices, 0.11, FAMILY(guitar), FAMILY(grand_piano), FAMILY(upright_piano), FAMILY(drum),
      FAMILY(trumpet), FAMILY(harp), FAMILY(monitor), FAMILY(laptop), FAMILY(keyboard), FAMILY(mobile_phone),
      FAMILY(camera), FAMILY(headphones), FAMILY(microphone), FAMILY(loudspeaker), FAMILY(alarm_clock),
      FAMILY(desk_fan), FAMILY(ceiling_fan), FAMILY(refrigerator), FAMILY(washing_machine), FAMILY(cooker),
      FAMILY(extractor_hood), FAMILY(telescope), FAMILY(dish_aerial), FAMILY(light_bulb), FAMILY(robot_arm));
