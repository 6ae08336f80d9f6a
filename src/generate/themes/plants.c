/* Plants, fruit and landforms. */
#include "generate/families.h"

/* Each leaf has its own length, lean and heading. */
static void tuft(pen p, int leaves, double length, double width, double lean, double curl) {
    for (int i = 0; i < leaves; i++) {
        p = varied(p, i);
        draw_leaf(pitched(yawed(p, 137.5 * i + WOBBLE(12)), lean * ANY(0.15, 1)), length * ANY(0.7, 1.1),
                  width, curl * ANY(0.5, 1.2));
    }
}

static void broadleaf_tree(pen p) {
    double trunk = ANY(0.6, 1.1), r = ANY(0.06, 0.13), crown = ANY(0.6, 0.95);
    if (MAYBE(0.7)) {
        draw_branches(p, &(branching){SOME(3, 4), ANY(30, 50), ANY(0.6, 0.8), ANY(0.28, 0.45)}, 2, trunk, r);
        return;
    }
    LATHE(p, {r * 1.5, 0}, {r, 0.2}, {r * 0.8, trunk + 0.3});
    draw_lump(sided(p, 16), V(0, 0, trunk + crown * 0.7), V(crown, crown, crown * ANY(0.75, 1.25)), 0.2);
}

static void bare_tree(pen p) {
    int forks = SOME(2, 3);
    draw_branches(p, &(branching){forks, ANY(25, 45), ANY(0.65, 0.82), 0}, forks == 2 ? 5 : 3, ANY(0.6, 1),
                  ANY(0.06, 0.13));
}

static void conifer(pen p) {
    int tiers = SOME(3, 7);
    double r = ANY(0.5, 0.9), trunk = ANY(0.2, 0.6), step = 2.2 / (tiers + 0.7);
    disc(p, ANY(0.06, 0.11), 0, trunk + 0.2);
    for (int i = 0; i < tiers; i++)
        LATHE(sided(yawed(raised(p, trunk + i * step), 40 * i), 10),
              {r * (tiers + 0.5 - i) / (tiers + 0.5), 0},
              {i + 1 < tiers ? r * 0.3 * (tiers - i - 1) / tiers : 0, step * 1.7});
}

static void palm(pen p) {
    p = draw_horn(p, ANY(1.6, 2.5), ANY(0.08, 0.13), 0.06, ANY(0, 30));
    tuft(p, SOME(9, 16), ANY(0.9, 1.3), ANY(0.09, 0.16), 95, 80);
}

static void potted_plant(pen p) {
    double r = ANY(0.3, 0.5), height = ANY(0.45, 0.9);
    LATHE(MAYBE(0.2) ? squared(p) : p, {r * ANY(0.6, 0.9), -height}, {r, 0}, {r * 0.9, 0}, {r * 0.88, -0.06});
    if (MAYBE(0.65))
        tuft(raised(p, -0.06), SOME(7, 18), ANY(0.9, 1.6), ANY(0.05, 0.18), ANY(20, 50), ANY(20, 100));
    else
        draw_branches(raised(p, -0.06), &(branching){3, 35, 0.8, ANY(0.15, 0.28)}, 2, ANY(0.3, 0.6), 0.03);
}

static void fern(pen p) { tuft(p, SOME(12, 26), 1.5, ANY(0.04, 0.16), ANY(35, 70), ANY(30, 90)); }

static void flower(pen p) {
    double stem = ANY(1.4, 2.2), petal = ANY(0.35, 0.6);
    int petals = SOME(5, 12);
    tuft(raised(p, stem * ANY(0.05, 0.3)), SOME(1, 3), ANY(0.6, 0.9), 0.11, 70, 50);
    p = draw_horn(p, stem, 0.028, 0.022, ANY(0, 35));
    draw_egg(p, V(0, 0, 0.02), V(0.12, 0.12, 0.07));
    draw_leaf(pitched(around(p, petals), ANY(45, 90)), petal, petal * 1.8 / petals, ANY(-65, 20));
}

static void cactus(pen p) {
    double r = ANY(0.16, 0.26);
    draw_bone(p, ANY(1.9, 2.4), r, r * 0.95);
    for (int i = 0, arms = SOME(1, 4); i < arms; i++) {
        p = varied(p, i);
        pen arm = draw_horn(pitched(yawed(raised(p, ANY(0.6, 1.3)), 180 * i + (i > 1) * 80 + WOBBLE(15)), 95),
                            ANY(0.7, 0.95), r * 0.7, r * 0.7, -92);
        draw_bone(arm, ANY(0.2, 0.6), r * 0.7, r * 0.65);
    }
}

static void mushroom(pen p) {
    double r = ANY(0.6, 1), stem = ANY(0.12, 0.28), cap = ANY(0.3, 0.75);
    p = draw_horn(p, ANY(0.8, 1.5), stem * ANY(1, 1.4), stem, ANY(0, 20));
    LATHE(smooth(p), {stem, 0}, {r, -0.08}, {r * ANY(0.6, 0.8), cap * 0.6}, {0, cap});
}

static void apple(pen p) {
    double top = ANY(1.45, 1.8), shoulder = ANY(0.85, 1.05);
    LATHE(smooth(sided(p, 16)), {0, 0.1}, {0.45, 0.03}, {0.88, 0.65}, {0.82 * shoulder, top * 0.75},
          {0.42 * shoulder, top}, {0, top - 0.15});
    draw_horn(raised(p, top - 0.15), ANY(0.35, 0.55), 0.03, 0.04, ANY(0, 50));
    if (MAYBE(0.4))
        draw_leaf(pitched(raised(p, top), -50), 0.6, 0.15, -30);
}

static void pumpkin(pen p) {
    double height = ANY(0.55, 0.85);
    draw_egg(sided(around(p, SOME(7, 10)), 10), V(0.45, 0, 0), V(0.55, 0.42, height));
    draw_horn(raised(p, height * 0.6), ANY(0.5, 0.7), 0.14, 0.06, ANY(0, 50));
}

static void banana(pen p) {
    double r = ANY(0.17, 0.25), bow = ANY(0.3, 0.7);
    TUBE(sided(smooth(p), 6), {-1.1, 0, bow, 0.04}, {-0.75, 0, bow * 0.4, r * 0.9}, {0, 0, 0, r},
         {0.75, 0, bow * 0.4, r * 0.9}, {1.05, 0, bow, 0.06}, {1.15, 0, bow + 0.2, 0.06});
}

static void rock(pen p) {
    draw_lump(sided(p, 2 * SOME(4, 9)), V(0, 0, 0), V(1, ANY(0.6, 1), ANY(0.4, 0.85)), ANY(0.12, 0.3));
}

static void hills(pen p) {
    double y = ANY(0.8, 1.2), relief = ANY(0.2, 0.7);
    slab(p, 1.2, y, -ANY(0.05, 0.2), 0);
    for (int i = 0, peaks = SOME(3, 7); i < peaks; i++) {
        p = varied(p, i);
        double r = ANY(0.35, 0.7), height = relief * ANY(0.4, 1);
        LOFT(sided(at(p, (1.2 - r) * ANY(-1, 1), (y - r) * ANY(-1, 1), 0), 10), {0, r, r, 0},
             {height * 0.35, r * 0.6, r * ANY(0.4, 0.7), WOBBLE(0.05)},
             {height, r * 0.1, r * 0.12, WOBBLE(0.08)});
    }
}

THEME(theme_plants, 0.11, FAMILY(broadleaf_tree), FAMILY(bare_tree), FAMILY(conifer), FAMILY(palm),
      FAMILY(potted_plant), FAMILY(fern), FAMILY(flower), FAMILY(cactus), FAMILY(mushroom), FAMILY(apple),
      FAMILY(pumpkin), FAMILY(banana), FAMILY(rock), FAMILY(hills));
