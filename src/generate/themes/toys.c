/* Toys, game pieces, ornaments and small printed things. */
#include "generate/families.h"

static void chess_foot(pen p, double height, double neck) {
    LATHE(p, {0.55, 0}, {0.56, 0.12}, {0.42, 0.22}, {0.42, 0.3}, {neck * 1.4, height * 0.55},
          {neck, height - 0.1}, {0.36, height - 0.05}, {neck, height});
}

static void chess_piece(pen p) {
    double height = ANY(0.9, 1.8), head = ANY(0.26, 0.34);
    chess_foot(p, height, ANY(0.13, 0.2));
    p = raised(p, height);
    if (height < 1.4) {
        draw_egg(p, V(0, 0, head * 0.9), V(head, head, head * (height < 1.15 ? 1 : 1.4)));
        return;
    }
    LATHE(p, {0.17, 0}, {head, 0.42}, {0.06, 0.52}, {0.06, 0.8});
    if (MAYBE(0.5))
        slab(p, 0.05, 0.16, 0.62, 0.71);
}

static void chess_knight(pen p) {
    double nose = ANY(0.55, 0.75), top = ANY(1.7, 2);
    chess_foot(p, 0.55, 0.3);
    PROFILE(smooth(p), ANY(0.14, 0.22), {0.35, 0.5}, {0.3, 0.85}, {0.05, top - 0.6}, {nose - 0.1, top - 0.72},
            {nose, top - 0.5}, {0.1, top - 0.1}, {-0.05, top}, {-0.42, top - 0.5}, {-0.38, 0.5});
}

static void die(pen p) {
    cushion(rounded(p, ANY(0.05, 0.3)), -0.8, 0.8, 0.8, -0.8, 0.8);
    pen faces[] = {p, side_on(p), front_on(p)};
    for (int i = 0; i < 3; i++)
        draw_studs(raised(above_and_below(faces[i]), 0.76), 1 + (i > 0), 1 + (i > 1), 0.65 - 0.32 * (i == 0),
                   0.65 - 0.32 * (i < 2), 0.4, 0.06);
}

static void gem(pen p) {
    LATHE(sided(stretched(p, MAYBE(0.3) ? 1.4 : 1, 1, 1), SOME(5, 10)), {0, -ANY(0.7, 1.2)}, {0.9, 0},
          {0.9, 0.05}, {ANY(0.4, 0.6), ANY(0.3, 0.45)});
}

static void globe(pen p) {
    double r = ANY(0.65, 0.8);
    ball(sided(p, 20), V(0, 0, 0), r);
    arc(side_on(pitched(p, 23)), r + 0.08, 0.03, 85, 275);
    draw_support(raised(p, -r - 0.5), SUPPORT_PEDESTAL, 0.5, 0.5, 0.45, 0.05);
}

static void play_ball(pen p) {
    draw_egg(sided(p, 2 * SOME(6, 12)), V(0, 0, 0), V(1, 1, MAYBE(0.7) ? 1 : ANY(1.1, 1.5)));
}
static void doughnut(pen p) { hoop(sided(p, 12), 0.8, ANY(0.18, 0.48)); }

static void toy_brick(pen p) {
    int columns = SOME(2, 6), rows = SOME(1, 2);
    double x = 0.25 * columns, y = 0.25 * rows, height = MAYBE(0.7) ? 0.6 : 0.2;
    slab(p, x, y, -0.05, 0);
    slab(hollow(p, 0.07), x, y, -height, 0);
    draw_studs(sided(p, 10), columns, rows, x, y, 0.6, 0.11);
}

static void spinning_top(pen p) {
    double point = ANY(0.5, 1), shoulder = ANY(0.1, 0.4);
    LATHE(p, {0, -point}, {ANY(0.2, 0.5), -point * 0.55}, {0.85, -0.06}, {0.85, 0.06}, {0.1, shoulder},
          {0.08, shoulder + ANY(0.4, 0.8)});
}

static void skittle(pen p) {
    double r = ANY(0.33, 0.45);
    LATHE(smooth(p), {r * 0.5, 0}, {r, 0.7}, {r * 0.7, 1.3}, {r * 0.36, 1.75}, {r * 0.52, 2.2},
          {r * 0.15, 2.45});
}

static void snowman(pen p) {
    double r = ANY(0.55, 0.7), shrink = ANY(0.65, 0.8), z = 0;
    for (int i = 0, balls = SOME(2, 3); i < balls; i++) {
        z += i ? r * (1 + shrink) * 0.8 : 0;
        r *= i ? shrink : 1;
        ball(p, V(0, 0, z), r);
    }
    cone(p, V(r * 0.8, 0, z), V(r + 0.3, 0, z), 0.06, 0.005);
    rod(paired(p), V(0, 0.2, z - r * 1.7), V(0, ANY(0.85, 1.1), z - ANY(0, 0.6)), 0.025);
    if (MAYBE(0.7))
        LATHE(raised(p, z + r * 0.75), {r * 1.15, 0}, {r * 1.15, 0.03}, {r * 0.65, 0.03}, {r * 0.7, r * 1.1});
}

static void star(pen p) {
    outline o;
    outline_radial(&o, MAYBE(0.6) ? 5 : SOME(4, 8), LIST(point2, {0, 1.1}, {0.5, ANY(0.4, 0.62)}));
    if (MAYBE(0.3))
        outline_drill(&o, 0.6, 0, 0.06);
    draw_outline(p, &o, 0, ANY(0.08, 0.35));
}

static void heart(pen p) {
    double y = ANY(0.85, 1.05);
    MIRRORED_PLATE(smooth(p), 0, ANY(0.12, 0.55), {-ANY(0.95, 1.2), 0}, {-0.5, y * 0.5}, {0.2, y},
                   {0.75, y * 0.75}, {0.78, y * 0.3}, {0.42, 0});
}

static void snowflake(pen p) {
    double bar = ANY(0.03, 0.06);
    pen arm = squared(around(p, 6));
    rod(arm, V(0, 0, 0), V(1.2, 0, 0), bar);
    for (int i = 0, twigs = SOME(2, 3); i < twigs; i++) {
        p = varied(p, i);
        rod(yawed(at(paired(arm), 0.4 + 0.55 * i / (twigs - 1), 0, 0), 60), V(0, 0, 0),
            V(ANY(0.15, 0.4), 0, 0), bar);
    }
}

static void coin(pen p) {
    double thick = ANY(0.04, 0.12);
    LATHE(p, {0, -thick * 0.6}, {0.88, -thick * 0.6}, {0.9, -thick}, {1, -thick}, {1, thick}, {0.9, thick},
          {0.88, thick * 0.6}, {0, thick * 0.6});
    draw_lump(sided(p, 10), V(0, 0, 0), V(0.5, 0.45, thick * 1.1), 0.25);
}

/* Raised strokes stand in for lettering. */
static void name_tag(pen p) {
    double y = ANY(0.25, 0.45);
    outline o;
    outline_rounded(&o, 1.2, y, ANY(0.1, 1));
    outline_drill(&o, -1, 0, 0.09);
    draw_outline(p, &o, -ANY(0.05, 0.12), 0);
    for (int i = 0, letters = SOME(4, 7); i < letters; i++) {
        p = varied(p, i);
        pen letter = at(p, -0.65 + 1.6 * i / (letters - 1), 0, 0);
        slab(yawed(letter, MAYBE(0.3) * 18), 0.03, y * 0.6, 0, 0.06);
        slab(at(letter, 0.05, y * 0.55 * SOME(-1, 1), 0), 0.09, 0.03, 0, 0.06);
    }
}

static void phone_stand(pen p) {
    double y = ANY(0.45, 0.7), t = ANY(0.04, 0.08), lean = ANY(0.35, 0.7);
    TUBE(broad(squared(p), y / t), {0.7, 0, ANY(0.2, 0.35), t}, {0.7, 0, 0, t}, {-0.75, 0, 0, t});
    rod(broad(squared(p), y / t), V(0.35, 0, 0), V(0.35 - lean * 1.5, 0, ANY(1.3, 1.8)), t);
    if (MAYBE(0.6))
        rod(broad(squared(p), y / t), V(-0.72, 0, 0), V(0.35 - lean, 0, 1), t);
}

static void organiser(pen p) {
    double y = ANY(0.55, 1), height = ANY(0.25, 0.8);
    draw_tray(squared(p), 1.1, y, height, 0.04, 1);
    slab(in_row(p, SOME(1, 4), V(-0.55, 0, 0), V(0.55, 0, 0)), 0.02, y - 0.02, 0.02, height * 0.95);
    slab(in_row(p, SOME(1, 2), V(0, -y / 3, 0), V(0, y / 3, 0)), 1.08, 0.02, 0.02, height * 0.95);
}

static void picture_frame(pen p) {
    double y = ANY(0.65, 0.9);
    pen face = front_on(pitched(raised(p, 1), -ANY(0, 15)));
    slab(hollow(face, ANY(0.08, 0.25)), y, 1, -0.05, 0.05);
    slab(face, y * 0.95, 0.95, -0.05, -0.02);
    if (MAYBE(0.4))
        rod(broad(squared(p), 6), V(-0.1, 0, 1.2), V(-0.6, 0, 0.03), 0.02);
}

static void crown(pen p) {
    int points = SOME(5, 10);
    double band = ANY(0.25, 0.5), top = band + ANY(0.35, 0.7), flare = ANY(0, 0.2);
    sleeve(p, 0.9, 0.82, 0, band);
    LOFT(squared(at(around(p, points), 0.83, 0, 0)), {band - 0.05, 0.035, 2.2 / points, 0},
         {top, 0.02, 0.02, flare});
    ball(around(p, points), V(0.83 + flare, 0, top), 0.06);
}

static void swing(pen p) {
    double y = ANY(0.8, 1.3), splay = ANY(0.5, 0.8);
    rod(paired(fore_and_aft(p)), V(splay, y + 0.1, 0), V(0, y, 1.9), 0.04);
    rod(p, V(0, -y, 1.9), V(0, y, 1.9), 0.045);
    pen seat = in_row(p, y > 1 ? 2 : 1, V(0, -y * 0.45, 0), V(0, y * 0.45, 0));
    slab(seat, 0.12, 0.27, 0.4, 0.44);
    disc(at(paired(seat), 0, 0.24, 0), 0.012, 0.42, 1.9);
}

static void molecule(pen p) {
    double r = ANY(0.18, 0.3), bond = ANY(0.55, 0.75);
    for (int i = 0, atoms = SOME(3, 6); i < atoms; i++) {
        p = varied(p, i);
        ball(sided(p, 10), V(0, 0, 0), r);
        pen side = pitched(p, -70);
        disc(side, 0.05, 0, bond * 0.8);
        ball(sided(side, 8), V(0, 0, bond * 0.8), r * 0.7);
        if (i + 1 < atoms)
            p = yawed(draw_bone(pitched(p, 65), bond, 0.048, 0.048), 180 + WOBBLE(60));
    }
}

THEME(theme_toys, 0.08, FAMILY(chess_piece), FAMILY(chess_knight), FAMILY(die), FAMILY(gem), FAMILY(globe),
      FAMILY(play_ball), FAMILY(doughnut), FAMILY(toy_brick), FAMILY(spinning_top), FAMILY(skittle),
      FAMILY(snowman), FAMILY(star), FAMILY(heart), FAMILY(snowflake), FAMILY(coin), FAMILY(name_tag),
      FAMILY(phone_stand), FAMILY(organiser), FAMILY(picture_frame), FAMILY(crown), FAMILY(swing),
      FAMILY(molecule));
