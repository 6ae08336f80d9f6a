/* A pen says where a solid goes, how often it is repeated and how it is finished. Pens are values: each
 * function here returns a changed copy, so they nest. rod(paired(at(p, 0, 1, 0)), ...) draws one rod, and
 * rod(at(paired(p), 0, 1, 0), ...) draws one on each side. Angles are in degrees. */
#ifndef GENERATE_PEN_H
#define GENERATE_PEN_H

#include "base/memory.h"
#include "generate/parts.h"

#define V(x, y, z) ((vector3){x, y, z})
/* An array and its length, as two arguments. */
#define LIST(type, ...) (type[]){__VA_ARGS__}, (int)COUNT_OF(((type[]){__VA_ARGS__}))

typedef struct {
    vector3 origin, x, y, z;
} placement;

typedef struct {
    assembly piece; /* the solid in hand, in its pen's coordinates; holds the drawing's status */
    shape mesh;
    placement *copies;
    size_t copy_count, copy_capacity;
    random_stream family, member;
} drawing;

typedef struct {
    drawing *sheet;
    placement place; /* within each copy */
    size_t first_copy, copies;
    int crowd;    /* how many copies are usual in the family: the more, the simpler each is drawn */
    uint64_t key; /* of its random numbers */
    int sides;    /* of a section; 0 suits them to its size */
    double roundness, wall, breadth;
    bool smooth;
} pen;

ssk_status pen_draw(void (*draw)(pen p), random_stream family, random_stream member, shape *result);

/* Moves the closed solid in hand to every copy of the pen, facing outward. */
void pen_stamp(pen p);
/* How long a unit of the pen's sections is in the drawing. */
double pen_scale(pen p);

/* Continues from `step`, which is in the pen's coordinates. */
pen pen_moved(pen p, placement step);
/* Makes `count` copies, each `step` on from the last. */
pen pen_repeated(pen p, int count, placement step);

static inline placement shift_by(vector3 offset) {
    return (placement){offset, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
}
static inline placement scale_by(double x, double y, double z) {
    return (placement){{0, 0, 0}, {x, 0, 0}, {0, y, 0}, {0, 0, z}};
}
static inline placement turn_by(double angle) {
    vector3 h = vector3_heading(angle);
    return (placement){{0, 0, 0}, h, {-h.y, h.x, 0}, {0, 0, 1}};
}

static inline pen at(pen p, double x, double y, double z) { return pen_moved(p, shift_by(V(x, y, z))); }
static inline pen raised(pen p, double z) { return at(p, 0, 0, z); }
static inline pen stretched(pen p, double x, double y, double z) { return pen_moved(p, scale_by(x, y, z)); }
static inline pen scaled(pen p, double factor) { return stretched(p, factor, factor, factor); }
static inline pen upside_down(pen p) { return stretched(p, 1, 1, -1); }

/* X turns toward Y. */
static inline pen yawed(pen p, double angle) { return pen_moved(p, turn_by(angle)); }
/* Z leans toward X. */
static inline pen pitched(pen p, double angle) {
    vector3 h = vector3_heading(angle);
    return pen_moved(p, (placement){{0, 0, 0}, {h.x, 0, -h.y}, {0, 1, 0}, {h.y, 0, h.x}});
}
/* Z leans toward Y. */
static inline pen rolled(pen p, double angle) {
    vector3 h = vector3_heading(angle);
    return pen_moved(p, (placement){{0, 0, 0}, {1, 0, 0}, {0, h.x, -h.y}, {0, h.y, h.x}});
}
/* The new X and Y are the old X and Z. */
static inline pen side_on(pen p) {
    return pen_moved(p, (placement){{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, {0, 1, 0}});
}
/* The new X, Y and Z are the old Y, Z and X. */
static inline pen front_on(pen p) {
    return pen_moved(p, (placement){{0, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 0}});
}

static inline pen paired(pen p) { return pen_repeated(p, 2, scale_by(1, -1, 1)); }
static inline pen fore_and_aft(pen p) { return pen_repeated(p, 2, scale_by(-1, 1, 1)); }
static inline pen above_and_below(pen p) { return pen_repeated(p, 2, scale_by(1, 1, -1)); }
static inline pen corners(pen p, double x, double y) { return at(paired(fore_and_aft(p)), x, y, 0); }
static inline pen around(pen p, int count) { return pen_repeated(p, count, turn_by(360.0 / count)); }
/* From one place to the other; a single copy goes half way. */
static inline pen in_row(pen p, int count, vector3 from, vector3 to) {
    vector3 step = vector3_scale(vector3_sub(to, from), count == 1 ? 0.5 : 1.0 / (count - 1));
    return pen_repeated(pen_moved(p, shift_by(count == 1 ? vector3_add(from, step) : from)), count,
                        shift_by(step));
}

static inline pen sided(pen p, int sides) { return p.sides = sides, p; }
/* Sections are superellipses: 1 is an ellipse, 0 a rectangle and 2 a rhombus. */
static inline pen rounded(pen p, double roundness) { return p.roundness = roundness, p; }
static inline pen squared(pen p) { return sided(rounded(p, 0), 4); }
/* Leaves a wall, open at each end that does not come to a point. */
static inline pen hollow(pen p, double wall) { return p.wall = wall, p; }
/* Widens a tube, along Y where it can. */
static inline pen broad(pen p, double breadth) { return p.breadth = breadth, p; }
/* Curves a profile, path or outline through its points. */
static inline pen smooth(pen p) { return p.smooth = true, p; }
static inline pen plain(pen p) { return p.smooth = false, sided(rounded(hollow(broad(p, 1), 0), 1), 0); }

/* Random numbers. Each is keyed by its place in the source and by the pen `p` in scope, not by what was drawn
 * before. So one expression may hold several, an optional part disturbs no other, and a loop or a second call
 * gets the same numbers again unless its pen is varied. */
static inline pen varied(pen p, int key) {
    return p.key = random_branch((random_stream){p.key}, (uint64_t)key).state, p;
}

static inline pen alike_to(pen p, pen other) { return p.key = other.key, p; }

/* In [0, 1), and about normal. */
double pen_uniform(random_stream stream, uint64_t key, const char *function, int site);
double pen_normal(random_stream stream, uint64_t key, const char *function, int site);
#define PEN_NUMBER(kind, stream) pen_##kind(p.sheet->stream, p.key, __func__, __COUNTER__)

static inline double blend(double low, double high, double share) { return low + (high - low) * share; }
static inline double blend_ratio(double low, double high, double share) {
    return low * pow(high / low, share);
}

/* These differ from member to member. Ranges of whole numbers include both ends. */
#define ANY(low, high) blend(low, high, PEN_NUMBER(uniform, member))
#define SOME(low, high) ((low) + (int)ANY(0, (high) - (low) + 1))
#define MAYBE(share) (ANY(0, 1) < (share))
#define WOBBLE(deviation) ((deviation)*PEN_NUMBER(normal, member))

/* These are the same for a whole family. */
#define TRAIT(low, high) blend(low, high, PEN_NUMBER(uniform, family))
#define TRAIT_WHOLE(low, high) ((low) + (int)TRAIT(0, (high) - (low) + 1))
#define TRAIT_RATIO(low, high) blend_ratio(low, high, PEN_NUMBER(uniform, family))
#define HAS(share) (TRAIT(0, 1) < (share))

/* A family's value, which its members stray from. A count is at least 1, and strays by at most 41%. */
#define LENGTH_JITTER 0.22
#define JITTER(deviation) exp(WOBBLE(deviation))
#define LENGTH(low, high) (TRAIT_RATIO(low, high) * JITTER(LENGTH_JITTER))
#define SHARE(low, high) blend(low, high, 0.75 * TRAIT(0, 1) + ANY(0, 0.25))
#define NUMBER(low, high) ((int)(TRAIT_WHOLE(low, high) * JITTER(0.11) + 0.5))
/* A part that `share` of the families have, and that some of their members may lack. */
#define OPTION(share) (HAS(share) && (HAS(0.6) || MAYBE(0.6)))

#endif
