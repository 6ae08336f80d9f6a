/* Chooses a random family's kind, and draws the kinds that have a plan of their own. */
#include "generate/families.h"

static void screen(pen p, double y, double height) {
    draw_screen(p, MAYBE(0.3) ? SOME(0, SCREEN_PAD) : TRAIT_WHOLE(0, SCREEN_PAD), y, height,
                LENGTH(0.025, 0.12));
}

/* Levels on supports, with backs and sides, as in furniture, stands and buildings. */
static void storeys(pen whole) {
    pen p = whole;
    double x = LENGTH(0.25, 0.9), y = LENGTH(0.35, 1.2), z = 0;
    int levels = HAS(0.5) ? 1 : NUMBER(2, 3);
    bool alike = HAS(0.4), oval = HAS(0.2);
    for (int level = 0; level < levels; level++) {
        p = varied(whole, alike ? 0 : level);
        double height = LENGTH(0.2, 1.5) / sqrt(levels), thick = LENGTH(0.04, 0.35),
               shrink = level && HAS(0.5) ? SHARE(0.4, 1) : 1;
        whole = at(whole, HAS(0.5) && !oval ? (shrink - 1) * x : 0, 0, 0);
        x *= shrink;
        y *= HAS(0.5) ? shrink : 1;
        p = alike_to(whole, p);
        int style = HAS(0.5) && MAYBE(0.3) ? SOME(0, SUPPORT_PLINTH) : MAX(TRAIT_WHOLE(-2, SUPPORT_BAYS), 0);
        draw_support(raised(p, z), style, oval ? x * 0.7 : x, oval ? y * 0.7 : y, height,
                     LENGTH(0.025, 0.08));
        column(oval ? p : MAYBE(0.75) ? squared(p) : rounded(p, 0.3), x, y, z + height, z + height + thick);
        z += height + thick;
    }
    p = raised(whole, z);
    bool roofed = HAS(0.18), walled = !oval && !roofed;
    if (walled && OPTION(0.6))
        screen(varied(pitched(at(HAS(0.25) ? fore_and_aft(p) : p, -x * 0.92, 0, 0), -SHARE(0, 20)), 1), y,
               LENGTH(0.25, 1.2));
    if (walled && OPTION(0.35))
        screen(varied(yawed(at(paired(p), 0, y * 0.95, 0), 90), 2), x, LENGTH(0.15, 0.6));
    if (roofed)
        LOFT(oval ? p : squared(p), {0, x * 1.1, y * 1.1, 0},
             {LENGTH(0.2, 0.9), x * SHARE(0.02, 0.5), y * (HAS(0.5) ? 1.1 : SHARE(0.02, 0.5)), 0});
}

/* A turned body, often open, with handles, a spout, feet or a lid. */
static void vessel(pen whole) {
    enum { KNOTS = 6 };
    pen p = whole;
    double slender = TRAIT_RATIO(0.3, 6), radius = fmin(0.9, 1.8 / slender),
           height = radius * slender * JITTER(LENGTH_JITTER);
    point2 profile[KNOTS + 1] = {{0, 0}};
    for (int i = 1; i <= KNOTS; i++) {
        p = varied(whole, i);
        profile[i][0] = i > 1 && HAS(0.3) ? profile[i - 1][0] : radius * SHARE(0.12, 1.15) * JITTER(0.1);
        profile[i][1] = i == 1 ? 0 : height * (i - 1 + SHARE(-0.45, 0.45)) / (KNOTS - 1);
    }
    p = whole;
    bool open = HAS(0.6);
    pen body = sided(HAS(0.15) ? rounded(p, 0.3) : p, 14);
    draw_lathe(
        hollow(stretched(MAYBE(0.7) ? smooth(body) : body, 1, HAS(0.2) ? SHARE(0.4, 1) : 1, 1), open * 0.035),
        0, profile, KNOTS + 1);
    const double *low = profile[TRAIT_WHOLE(2, 3)], *high = profile[TRAIT_WHOLE(5, 6)], *rim = profile[KNOTS];
    double wire = LENGTH(0.03, 0.06);
    bool bail = HAS(0.15);
    if (!bail && OPTION(0.5))
        draw_handle(around(p, TRAIT_WHOLE(1, 2)), low[0], low[1], high[0], high[1], LENGTH(0.25, 0.6), wire);
    if (bail)
        draw_handle(p, rim[0], rim[1], -rim[0], rim[1], LENGTH(0.3, 1), wire);
    if (OPTION(0.3))
        draw_horn(pitched(at(p, -low[0] * 0.9, 0, low[1]), -SHARE(40, 90)), LENGTH(0.5, 1.4), wire * 2, wire,
                  SHARE(-20, 40));
    if (OPTION(0.2))
        cone(around(p, TRAIT_WHOLE(3, 4)), V(profile[1][0] * 0.7, 0, 0.03),
             V(profile[1][0] + SHARE(0, 0.4), 0, -LENGTH(0.15, 0.9)), wire * 1.5, wire);
}

/* A wire or pipe along a curve. */
static void winding(pen whole) {
    pen p = whole;
    double wire = LENGTH(0.03, 0.2);
    if (HAS(0.3)) {
        double angle = LENGTH(200, 1500), rise = HAS(0.3) ? 0 : LENGTH(0.3, 2.5);
        wire = rise > 0 ? wire : fmin(wire, 50 / angle);
        COIL(sided(p, 6), {0, 0.7, 0, wire},
             {angle, rise > 0 && HAS(0.5) ? 0.7 : SHARE(0.05, 0.5), rise, wire * SHARE(0.3, 1.2)});
        return;
    }
    bool flat = HAS(0.6);
    int spans = TRAIT_WHOLE(2, 4);
    p = HAS(0.35) ? fore_and_aft(p) : HAS(0.25) ? around(p, TRAIT_WHOLE(3, 5)) : p;
    p = HAS(0.3) ? broad(squared(p), LENGTH(1, 5)) : p;
    for (int i = 0; i < spans; i++) {
        p = varied(p, i);
        p = draw_horn(flat ? p : yawed(p, TRAIT(-90, 90) + WOBBLE(12)), LENGTH(0.5, 1.4), wire, wire,
                      HAS(0.3) ? 0 : TRAIT(-180, 180) + WOBBLE(15));
    }
}

static void branched(pen p) {
    int forks = TRAIT_WHOLE(2, 4);
    branching habit = {forks, SHARE(15, 75), SHARE(0.55, 0.95), HAS(0.5) ? LENGTH(0.1, 0.4) : 0};
    draw_branches(stretched(p, 1, HAS(0.2) ? 0.35 : 1, 1), &habit, forks == 2 ? TRAIT_WHOLE(2, 4) : 2, 0.8,
                  LENGTH(0.04, 0.25));
}

void random_family(pen p) {
    int kind = TRAIT_WHOLE(0, 99);
    if (kind < 64)
        random_assembly(p, kind >= 42);
    else if (kind < 79)
        random_machine_part(p);
    else if (kind < 90)
        storeys(p);
    else if (kind < 96)
        vessel(p);
    else if (kind < 99)
        winding(p);
    else
        branched(p);
}
