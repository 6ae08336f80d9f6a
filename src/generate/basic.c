/* C leaves the order of a call's arguments open, so no statement here draws two random numbers. */
#include "generate/basic.h"

#include "base/memory.h"

static const vector3 origin = {0, 0, 0}, forward = {1, 0, 0}, upward = {0, 0, 1};

static double between(assembly *work, double low, double high) {
    return low + (high - low) * random_unit(&work->random);
}

static int whole_between(assembly *work, int low, int high) {
    return low + (int)random_below(&work->random, (size_t)(high - low) + 1);
}

static bool chance(assembly *work, double share) { return between(work, 0, 1) < share; }

static void upright_lathe(assembly *work, const profile_point *profile, size_t count) {
    part_lathe(work, origin, upward, profile, (int)count, PART_ROUND);
}

static void four_legs(assembly *work, double x, double y, double height) {
    double radius = between(work, 0.025, 0.055), splay = chance(work, 0.4) ? between(work, 1, 1.25) : 1;
    int sides = chance(work, 0.5) ? 4 : 10;
    for (int leg = 0; leg < 4; leg++) {
        vector3 top = {leg & 1 ? x - radius : radius - x, leg & 2 ? y - radius : radius - y, height};
        part_rod(work, (vector3){top.x * splay, top.y * splay, 0}, top, radius, sides);
    }
}

static void pedestal(assembly *work, double foot, double height) {
    double stem = between(work, 0.03, 0.07), rise = between(work, 0.05, 0.2);
    profile_point profile[] = {{0, 0}, {foot, 0}, {foot, 0.04}, {stem, rise}, {stem, height}, {0, height}};
    upright_lathe(work, profile, COUNT_OF(profile));
}

static void chair(assembly *work) {
    double x = between(work, 0.4, 0.55), y = between(work, 0.4, 0.6), legs = between(work, 0.7, 1.1);
    double thick = between(work, 0.06, 0.16), seat = legs + thick, top = seat + between(work, 0.7, 1.3);
    double lean = between(work, 0, 0.25), rear = 0.04 - x;
    if (chance(work, 0.8))
        four_legs(work, x, y, legs);
    else
        pedestal(work, x, legs);
    part_box(work, 0, 0, legs, (vector3){2 * x, 2 * y, thick});
    int slats = chance(work, 0.5) ? whole_between(work, 2, 6) : 0;
    for (int s = 0; s < slats; s++) {
        double place = (y - 0.04) * (2.0 * s / (slats - 1) - 1);
        part_rod(work, (vector3){rear, place, seat}, (vector3){rear - lean, place, top - 0.05}, 0.035, 6);
    }
    double open = slats ? between(work, 0.6, 0.85) : 0, low = seat + open * (top - seat),
           low_x = -x - open * lean;
    vector3 back[] = {{low_x, -y, low}, {low_x, y, low}, {-x - lean, y, top}, {-x - lean, -y, top}};
    part_prism(work, back, COUNT_OF(back), (vector3){0.08, 0, 0});
    bool arms = chance(work, 0.35);
    for (int side = -1; arms && side <= 1; side += 2) {
        part_box(work, -lean / 6, side * y, seat + 0.35, (vector3){2 * x, 0.1, 0.05});
        part_box(work, x - 0.12, side * (y - 0.02), seat, (vector3){0.06, 0.06, 0.35});
    }
}

static void table(assembly *work) {
    double x = between(work, 0.55, 0.8), height = between(work, 0.6, 1.2), thick = between(work, 0.04, 0.1);
    if (chance(work, 0.25)) {
        part_rod(work, (vector3){0, 0, height}, (vector3){0, 0, height + thick}, x * 1.2, 2 * PART_ROUND);
        pedestal(work, x * between(work, 0.4, 0.65), height);
        return;
    }
    double y = x * between(work, 1, 2.2), inset = between(work, 0.8, 1);
    part_box(work, 0, 0, height, (vector3){2 * x, 2 * y, thick});
    four_legs(work, x * inset, y * inset, height);
    if (chance(work, 0.5)) {
        double level = chance(work, 0.5) ? height - 0.08 : height * 0.3;
        part_box(work, 0, 0, level, (vector3){2 * x * inset, 2 * y * inset, 0.08});
    }
}

static void lamp(assembly *work) {
    double height = between(work, 0.9, 2.4), rim = between(work, 0.3, 0.6),
           crown = rim * between(work, 0.3, 0.9);
    double drop = between(work, 0.35, 0.7);
    pedestal(work, between(work, 0.22, 0.4), height);
    vector3 top = {0, 0, height};
    if (chance(work, 0.35)) {
        vector3 reach = {between(work, 0.5, 0.9), 0, height + 0.3};
        part_rod(work, top, reach, 0.03, 8);
        top = reach;
    }
    profile_point shade[] = {{rim, -drop}, {crown, 0}, {0, 0}};
    part_lathe(work, top, upward, shade, COUNT_OF(shade), PART_ROUND);
}

static void mug(assembly *work) {
    enum { HANDLE_PIECES = 8 };
    double height = between(work, 0.8, 1.5), rim = 0.5, foot = between(work, 0.35, 0.52),
           wall = between(work, 0.03, 0.07);
    profile_point body[] = {{0, 0},   {foot, 0}, {rim, height}, {rim - wall, height}, {foot - wall, wall},
                            {0, wall}};
    upright_lathe(work, body, COUNT_OF(body));
    double reach = between(work, 0.25, 0.45), span = height * between(work, 0.22, 0.36),
           radius = between(work, 0.035, 0.07);
    vector3 last = origin;
    for (int i = 0; i <= HANDLE_PIECES; i++) {
        vector3 arc = vector3_heading(180.0 * i / HANDLE_PIECES);
        double z = height / 2 + span * arc.x;
        vector3 next = {0, foot + (rim - foot) * z / height - wall / 2 + reach * arc.y, z};
        if (i)
            part_rod(work, last, next, radius, 8);
        last = next;
    }
}

static void bottle(assembly *work) {
    double body = between(work, 0.28, 0.5), waist = body * between(work, 0.8, 1.05),
           neck = between(work, 0.08, 0.16);
    double shoulder = between(work, 0.9, 1.6), slope = between(work, 0.15, 0.6),
           top = shoulder + slope + between(work, 0.2, 0.7);
    profile_point profile[] = {{0, 0},
                               {body * 0.9, 0},
                               {body, 0.06},
                               {waist, shoulder / 2},
                               {body, shoulder},
                               {(2 * body + neck) / 3, shoulder + slope / 2},
                               {neck, shoulder + slope},
                               {neck, top - 0.1},
                               {neck * 1.25, top - 0.1},
                               {neck * 1.25, top},
                               {0, top}};
    upright_lathe(work, profile, COUNT_OF(profile));
}

static void gear(assembly *work) {
    int teeth = whole_between(work, 8, PART_MAX_CORNERS / 4);
    double root = 1 - between(work, 1.8, 2.6) / (teeth + 2), thick = between(work, 0.12, 0.5);
    static const double tooth[4] = {0, 0.2, 0.45, 0.65};
    vector3 outline[PART_MAX_CORNERS];
    for (int c = 0; c < 4 * teeth; c++) {
        int number = c / 4, corner = c % 4;
        outline[c] =
            vector3_scale(vector3_heading(360 * (number + tooth[corner]) / teeth), corner % 3 ? 1 : root);
    }
    part_prism(work, outline, 4 * teeth, (vector3){0, 0, thick});
    double hub = between(work, 0.2, 0.45), top = thick + between(work, 0.05, 0.35);
    profile_point collar[] = {{hub, thick}, {hub, top}, {hub * 0.55, top}, {hub * 0.55, thick}};
    upright_lathe(work, collar, COUNT_OF(collar));
}

static void bracket(assembly *work) {
    double length = between(work, 0.8, 1.4), height = between(work, 0.7, 1.4), y = between(work, 0.2, 0.6),
           t = between(work, 0.05, 0.14);
    vector3 angle[] = {{0, y, 0}, {length, y, 0}, {length, y, t}, {t, y, t}, {t, y, height}, {0, y, height}};
    part_prism(work, angle, COUNT_OF(angle), (vector3){0, -2 * y, 0});
    int ribs = whole_between(work, 0, 2);
    double reach = between(work, 0.45, 0.9);
    for (int r = 0; r < ribs; r++) {
        double place = ribs == 1 ? t / 2 : r ? y : t - y;
        vector3 rib[] = {{t, place, t}, {length * reach, place, t}, {t, place, height * reach}};
        part_prism(work, rib, COUNT_OF(rib), (vector3){0, -t, 0});
    }
}

static void shelf(assembly *work) {
    double depth = between(work, 0.3, 0.55), width = between(work, 0.9, 1.9),
           height = between(work, 1.3, 2.4), t = between(work, 0.03, 0.06);
    int rows = whole_between(work, 3, 6), bays = whole_between(work, 1, 3);
    for (int r = 0; r <= rows; r++)
        part_box(work, 0, 0, (height - t) * r / rows, (vector3){depth, width, t});
    for (int b = 0; b <= bays; b++)
        part_box(work, 0, width * b / bays - width / 2, 0, (vector3){depth, t, height});
    if (chance(work, 0.6))
        part_box(work, -depth / 2, 0, 0, (vector3){t, width, height});
}

/* A tapered plate whose leading edge runs from `root` by `span`. */
static void wing(assembly *work, vector3 root, vector3 span, double chord, double taper) {
    vector3 tip = vector3_add(root, span), across = vector3_unit(vector3_cross(forward, span));
    vector3 outline[] = {root, vector3_step(root, forward, -chord),
                         vector3_step(tip, forward, -chord * taper), tip};
    for (size_t c = 0; c < COUNT_OF(outline); c++)
        outline[c] = vector3_step(outline[c], across, -0.0125);
    part_prism(work, outline, COUNT_OF(outline), vector3_scale(across, 0.025));
}

static void aeroplane(assembly *work) {
    double r = between(work, 0.08, 0.15), span = between(work, 0.7, 1.3), sweep = between(work, 0, 0.6);
    double chord = between(work, 0.3, 0.55), taper = between(work, 0.25, 0.8),
           lead = between(work, 0.2, 0.45), fin = between(work, 0.28, 0.45);
    profile_point body[] = {{0, -1}, {r * 0.35, -0.98}, {r, -0.4}, {r, 0.65}, {r * 0.65, 0.88}, {0, 1}};
    part_lathe(work, origin, forward, body, COUNT_OF(body), 12);
    wing(work, (vector3){-0.68, 0, 0}, (vector3){-0.22, 0, fin}, 0.3, 0.45);
    int engines = whole_between(work, 0, 2);
    for (int side = -1; side <= 1; side += 2) {
        vector3 root = {lead, 0, 0}, reach = {-sweep * span, side * span, 0.06};
        wing(work, root, reach, chord, taper);
        wing(work, (vector3){-0.75, 0, 0}, (vector3){-0.12, side * span * 0.35, 0}, 0.22, 0.5);
        for (int e = 1; e <= engines; e++) {
            vector3 intake = vector3_add(vector3_step(root, reach, 0.3 * e), (vector3){0.08, 0, -0.05});
            part_rod(work, intake, vector3_step(intake, forward, -0.25), 0.05, 10);
        }
    }
}

static void bolt(assembly *work) {
    enum { MAX_TURNS = 16 };
    double r = between(work, 0.14, 0.3), length = between(work, 1, 2.2), head = r * between(work, 0.9, 1.6);
    double threaded = length * between(work, 0.4, 0.95), width = r * between(work, 1.7, 2.2);
    int turns = whole_between(work, 6, MAX_TURNS), count = 0;
    profile_point shank[2 * MAX_TURNS + 3] = {{0, 0}};
    for (int i = 0; i <= 2 * turns; i++)
        shank[++count] = (profile_point){i % 2 ? r : r * 0.8, threaded * i / (2 * turns)};
    shank[++count] = (profile_point){r * 0.9, length};
    part_lathe(work, origin, forward, shank, count + 1, 14);
    part_rod(work, (vector3){length, 0, 0}, (vector3){length + head, 0, 0}, width,
             chance(work, 0.7) ? 6 : PART_ROUND);
}

const basic_family basic_families[BASIC_FAMILIES] = {
    {"aeroplane", aeroplane}, {"bolt", bolt}, {"bottle", bottle}, {"bracket", bracket}, {"chair", chair},
    {"gear", gear},           {"lamp", lamp}, {"mug", mug},       {"shelf", shelf},     {"table", table}};
