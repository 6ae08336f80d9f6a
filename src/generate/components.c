#include "generate/components.h"

#include <string.h>

void draw_fin(pen p, double chord, double span, double taper, double sweep, double thickness) {
    LOFT(sided(plain(p), 6), {0, chord * 0.58, thickness, 0},
         {span, chord * 0.58 * taper, thickness * (0.4 + 0.6 * taper), -sweep});
}

enum { CURL_KNOTS = 6 };

/* Fills in an arc's places. */
static void curl_path(knot path[CURL_KNOTS], double length, double curl) {
    vector3 place = {0, 0, 0};
    for (int i = 0; i < CURL_KNOTS; i++) {
        memcpy(path[i], (knot){place.y, 0, place.x, 0}, sizeof *path);
        place = vector3_step(place, vector3_heading(curl * (i + 0.5) / (CURL_KNOTS - 1)),
                             length / (CURL_KNOTS - 1));
    }
}

void draw_leaf(pen p, double length, double width, double curl) {
    static const double widths[CURL_KNOTS] = {0.15, 0.7, 1, 0.95, 0.6, 0};
    const double breadth = 10;
    knot path[CURL_KNOTS];
    curl_path(path, length, curl);
    for (int i = 0; i < CURL_KNOTS; i++)
        path[i][3] = widths[i] * width / breadth;
    draw_tube(broad(squared(plain(p)), breadth), path, CURL_KNOTS);
}

pen draw_horn(pen p, double length, double radius, double last_radius, double curl) {
    knot path[CURL_KNOTS];
    curl_path(path, length, curl);
    for (int i = 0; i < CURL_KNOTS; i++)
        path[i][3] = blend(radius, last_radius, i / (CURL_KNOTS - 1.0));
    draw_tube(p, path, CURL_KNOTS);
    return pitched(at(p, path[CURL_KNOTS - 1][0], 0, path[CURL_KNOTS - 1][2]), curl);
}

pen draw_bone(pen p, double length, double radius, double last_radius) {
    double size = fmax(radius, last_radius) * pen_scale(p);
    if (size < 0.05)
        LATHE(p, {radius, -radius / 2}, {last_radius, length + last_radius / 2});
    else
        LATHE(sided(p, size < 0.2 ? 8 : 10), {radius * 0.55, -radius * 0.7}, {radius, length * 0.1},
              {last_radius, length}, {last_radius * 0.55, length + last_radius * 0.7});
    return raised(p, length);
}

void draw_rotor(pen p, int blades, double radius, double chord, double taper, double twist) {
    pen blade = yawed(front_on(around(plain(p), blades)), twist);
    double thick = 0.012 * radius;
    LOFT(sided(blade, 6), {0, chord * 0.2, 2 * thick, 0}, {radius * 0.35, chord * 0.5, thick, 0},
         {radius * 0.85, chord * 0.5 * taper, thick, 0}, {radius, chord * 0.25 * taper, thick, 0});
}

void draw_wheel(pen p, double radius, double half_width, int spokes) {
    p = plain(p);
    if (!spokes) {
        LATHE(sided(p, p.crowd > 4 ? 10 : 12), {radius * 0.8, -half_width}, {radius, -half_width * 0.6},
              {radius, half_width * 0.6}, {radius * 0.8, half_width});
        return;
    }
    double tyre = fmin(half_width, radius * 0.22);
    hoop(sided(broad(p, half_width / tyre), 6), radius - tyre, tyre);
    disc(sided(p, 8), radius * 0.16, -half_width, half_width);
    beam(around(p, spokes), V(0, 0, 0), V(radius - tyre, 0, 0), radius * 0.2 / (spokes + 2));
}

void draw_ladder(pen p, double y, double height, int rungs, double bar) {
    rod(paired(p), V(0, y, 0), V(0, y, height), bar);
    rod(in_row(p, rungs, V(0, 0, height / (rungs + 1)), V(0, 0, height - bar)), V(0, -y, 0), V(0, y, 0),
        bar * 0.8);
}

void draw_truss(pen p, double foot, double top, double height, int bays, double bar) {
    pen face = sided(around(plain(p), 4), 3);
    rod(face, V(foot, foot, 0), V(top, top, height), bar * 1.6);
    for (int b = 0; b < bays; b++) {
        double low = blend(foot, top, (double)b / bays), high = blend(foot, top, (b + 1.0) / bays);
        double z = height * (b + 1) / bays, side = b % 2 ? 1 : -1;
        rod(face, V(low, side * low, height * b / bays), V(high, -side * high, z), bar);
        rod(face, V(high, -high, z), V(high, high, z), bar);
    }
}

void draw_tray(pen p, double x, double y, double height, double wall, double flare) {
    double inner_x = fmax(x - wall, x / 2), inner_y = fmax(y - wall, y / 2);
    LOFT(p, {0, x / flare, y / flare, 0}, {height, x, y, 0}, {height, inner_x, inner_y, 0},
         {fmin(wall, height / 2), inner_x / flare, inner_y / flare, 0});
}

void draw_handle(pen p, double x, double z, double last_x, double last_z, double reach, double wire) {
    vector3 out = vector3_scale(vector3_unit(V(last_z - z, 0, x - last_x)), reach);
    TUBE(smooth(hollow(p, 0)), {x, 0, z, wire},
         {blend(x, last_x, 0.12) + 0.8 * out.x, 0, blend(z, last_z, 0.12) + 0.8 * out.z, wire},
         {blend(x, last_x, 0.9) + 0.95 * out.x, 0, blend(z, last_z, 0.9) + 0.95 * out.z, wire},
         {last_x, 0, last_z, wire});
}

void draw_branches(pen p, const branching *habit, int levels, double length, double radius) {
    LATHE(sided(p, levels > 1 ? 6 : 4), {radius, 0}, {radius * 0.7, length + radius / 2});
    if (!levels && habit->foliage > 0)
        draw_lump(sided(p, 6), V(0, 0, length), V(habit->foliage, habit->foliage, habit->foliage * 0.8), 0.3);
    pen stem = yawed(p, ANY(0, 360));
    for (int f = 0; levels && f < habit->forks; f++) {
        p = varied(stem, f);
        pen fork = yawed(raised(p, length * (f ? ANY(0.65, 1) : 1)), 360.0 * f / habit->forks + WOBBLE(20));
        draw_branches(pitched(fork, habit->spread * ANY(0.5, 1.3)), habit, levels - 1,
                      length * habit->shrink * ANY(0.75, 1.2), radius * 0.66);
    }
}

void draw_support(pen p, int style, double x, double y, double height, double bar) {
    double inset = ANY(0.8, 1), splay = MAYBE(0.3) ? ANY(0, 0.2) * height : 0;
    pen leg = MAYBE(0.5) ? squared(p) : p;
    x *= inset;
    y *= inset;
    switch (style) {
    case SUPPORT_LEGS:
        cone(corners(leg, x - bar, y - bar), V(splay, splay, 0), V(0, 0, height), bar * ANY(0.6, 1), bar);
        break;
    case SUPPORT_PANELS:
        slab(at(paired(p), 0, y - bar, 0), x, bar, 0, height);
        break;
    case SUPPORT_CROSSED:
        rod(paired(fore_and_aft(leg)), V(x, y, 0), V(-x, y, height), bar);
        break;
    case SUPPORT_TRESTLES:
        draw_ladder(yawed(at(paired(leg), 0, y, 0), 90), x, height, SOME(1, 3), bar);
        break;
    case SUPPORT_PEDESTAL:
        disc(leg, bar * 1.4, bar, height);
        if (MAYBE(0.6))
            LATHE(leg, {fmin(x, y), 0}, {fmin(x, y), bar}, {bar, bar * ANY(1.5, 4)});
        else
            rod(around(leg, SOME(3, 5)), V(0, 0, height * ANY(0.1, 0.35)), V(fmin(x, y), 0, 0), bar * 0.8);
        break;
    case SUPPORT_PLINTH:
        slab(p, x, y, 0, height);
        break;
    case SUPPORT_PIERS:
        slab(at(paired(p), 0, y * 0.7, 0), x, y * 0.3, 0, height);
        break;
    default:
        box(p, -x, 2 * bar - x, y, 0, height);
        slab(in_row(p, SOME(2, 4), V(0, bar - y, 0), V(0, y - bar, 0)), x, bar, 0, height);
    }
}

void draw_screen(pen p, int style, double y, double height, double thick) {
    if (style == SCREEN_RAILS)
        draw_ladder(squared(p), y, height, SOME(1, 4), 0.035);
    else if (style == SCREEN_SLATS)
        draw_ladder(rolled(at(squared(p), 0, -y, height / 2), 90), height / 2, 2 * y, SOME(4, 8), 0.035);
    else
        cushion(rounded(p, style == SCREEN_PAD ? 0.35 : 0), -thick, thick, y, -0.05, height);
}

void draw_studs(pen p, int columns, int rows, double x, double y, double share, double height) {
    double cell_x = x / columns, cell_y = y / rows;
    p = in_row(p, columns, V(cell_x - x, 0, 0), V(x - cell_x, 0, 0));
    column(in_row(p, rows, V(0, cell_y - y, 0), V(0, y - cell_y, 0)), cell_x * share, cell_y * share, 0,
           height);
}
