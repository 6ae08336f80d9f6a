/* Random parts that are milled, cast or printed in one piece: blocks, levers, housings and clips. */
#include "generate/families.h"

/* Layers whose outlines differ, which leaves steps, pockets and slots. */
static void block(pen whole) {
    pen p = whole;
    double y = LENGTH(0.25, 1), height = LENGTH(0.15, 1.3), z = 0;
    int layers = TRAIT_WHOLE(1, 3);
    for (int i = 0; i < layers; i++) {
        p = varied(whole, i);
        double thick = height / layers * SHARE(0.5, 1.5), share = i ? SHARE(0.15, 0.9) : 1;
        pen layer = raised(p, z);
        switch (i ? TRAIT_WHOLE(0, 5) : 0) {
        case 0:
            random_plate(at(layer, HAS(0.5) * (1 - share), 0, 0), share, y, thick);
            break;
        case 1:
            random_plate(at(fore_and_aft(layer), 1 - share / 2.5, 0, 0), share / 2.5, y, thick);
            break;
        case 2:
            slab(at(HAS(0.6) ? paired(layer) : layer, 0, y * (1 - share / 2.5), 0), 1, y * share / 2.5, 0,
                 thick);
            break;
        case 3:
            random_plate(side_on(at(layer, 0, -y * share, thick)), SHARE(0.3, 1), thick, 2 * y * share);
            break;
        case 4:
            draw_tray(squared(layer), 1, y, thick, y * SHARE(0.1, 0.4), 1);
            break;
        default:
            random_turning(layer, y * SHARE(0.4, 1), 2 * thick);
        }
        z += thick;
    }
}

/* A hub, with arms that end in eyes or forks. */
static void lever(pen whole) {
    pen p = whole;
    double hub = LENGTH(0.1, 0.45), thick = LENGTH(0.03, 0.25);
    int arms = HAS(0.9) ? TRAIT_WHOLE(1, 2) : 3;
    double depth = thick * SHARE(1, 3), bend = HAS(0.5) ? 360.0 / arms : TRAIT(70, 170);
    sleeve(p, hub, hub * SHARE(0.35, 0.75), -depth, depth);
    for (int i = 0; i < arms; i++) {
        p = varied(yawed(whole, i * bend), i);
        double length = hub + LENGTH(0.4, 1.8), eye = hub * SHARE(0.35, 1);
        p = HAS(0.2) ? pitched(p, SHARE(-25, 25)) : p;
        MIRRORED_PLATE(p, -thick, thick, {hub * 0.75, hub * SHARE(0.4, 0.7)},
                       {length - eye * 0.7, eye * 0.6});
        pen end = at(p, length, 0, 0);
        end = HAS(0.25) ? side_on(end) : end;
        if (HAS(0.25))
            sleeve(above_and_below(end), eye, eye * SHARE(0.3, 0.6), thick, thick + SHARE(0.04, 0.15));
        else
            sleeve(end, eye, eye * SHARE(0.3, 0.7), -thick * SHARE(1, 2.5), thick * SHARE(1, 2.5));
    }
}

/* A shell with a rim, feet and ports. */
static void housing(pen p) {
    bool round = HAS(0.5);
    double y = round ? 1 : LENGTH(0.4, 1), height = LENGTH(0.3, 2.2), wall = LENGTH(0.04, 0.2);
    pen shell = round ? p : sided(rounded(p, HAS(0.5) ? 0.15 : 0.5), 24);
    if (HAS(0.7))
        draw_tray(shell, 1, y, height, wall, HAS(0.6) ? 1 : SHARE(1, 1.5));
    else
        LOFT(hollow(smooth(shell), wall), {0, 1, y, 0},
             {height * 0.6, SHARE(0.7, 1.1), y * SHARE(0.7, 1.1), 0},
             {height, SHARE(0.2, 0.6), y * SHARE(0.2, 0.6), SHARE(0, 0.3)});
    if (HAS(0.4))
        column(hollow(raised(shell, HAS(0.5) * height), 0.3), 1.25, y + 0.25, -wall, wall);
    if (HAS(0.4))
        sleeve(at(round ? around(p, NUMBER(2, 6)) : paired(fore_and_aft(p)), 1.1, round ? 0 : y * 0.7, 0),
               0.2, 0.09, 0, height * SHARE(0.1, 0.9));
    if (HAS(0.45))
        random_turning(varied(front_on(at(HAS(0.4) ? fore_and_aft(p) : p, 0.9, 0, height / 2)), 1),
                       fmin(y, height / 2) * SHARE(0.4, 0.9), LENGTH(0.2, 1));
    if (HAS(0.35))
        random_turning(varied(upside_down(p), 2), y * SHARE(0.2, 0.7), LENGTH(0.2, 1.2));
}

/* A strip that is bent a few times, alike on both sides or not. */
static void clip(pen whole) {
    pen p = whole;
    double thick = LENGTH(0.03, 0.2), breadth = LENGTH(0.1, 0.9) / thick;
    int bends = TRAIT_WHOLE(1, 3);
    p = pitched(broad(squared(HAS(0.65) ? fore_and_aft(p) : p), breadth), 90);
    for (int i = 0; i < bends; i++) {
        p = varied(p, i);
        double curl = (i && HAS(0.5) ? 1 : -1) * (HAS(0.5) ? 90 : SHARE(30, 170));
        p = draw_horn(p, LENGTH(0.05, 0.9), thick, thick, 0);
        p = draw_horn(p, (thick + LENGTH(0.03, 0.7)) * fabs(curl) / 57, thick, thick, curl);
    }
    draw_horn(p, LENGTH(0.05, 1), thick, thick, 0);
}

void random_machined_part(pen p) {
    int kind = TRAIT_WHOLE(0, 9);
    (kind < 4 ? block : kind < 6 ? lever : kind < 9 ? housing : clip)(p);
}
