/* Trees of boxes that are split only where a search goes, so that an early answer costs linear time. */
#ifndef ITEMS_BOXES_H
#define ITEMS_BOXES_H

#include "base/memory.h"
#include "items/bulk.h"

enum { BOX_TREE_DEPTH = 80 }; /* no tree is deeper */

/* The fourth lanes mean nothing. They let a compiler cover a box with two instructions. */
typedef struct {
    float low[4], high[4];
} box;

#define EMPTY_BOX ((box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline void box_cover(box *restrict target, const box *restrict other) {
    for (int axis = 0; axis < 4; axis++) {
        target->low[axis] = other->low[axis] < target->low[axis] ? other->low[axis] : target->low[axis];
        target->high[axis] = other->high[axis] > target->high[axis] ? other->high[axis] : target->high[axis];
    }
}

static inline void box_of_facet(const shape *source, size_t facet, box *bounds) {
    const float *a = source->vertices[facet_vertex(source, facet, 0)],
                *b = source->vertices[facet_vertex(source, facet, 1)],
                *c = source->vertices[facet_vertex(source, facet, 2)];
    bounds->low[3] = bounds->high[3] = 0;
    for (int axis = 0; axis < 3; axis++) {
        float low = MIN(a[axis], b[axis]), high = MAX(a[axis], b[axis]), third = c[axis];
        bounds->low[axis] = MIN(low, third);
        bounds->high[axis] = MAX(high, third);
    }
}

/* The square of the distance between two boxes. */
static inline double box_gap(const box *a, const box *b) {
    double square = 0;
    for (int axis = 0; axis < 3; axis++) {
        double before = (double)a->low[axis] - b->high[axis], after = (double)b->low[axis] - a->high[axis];
        double gap = before > after ? before : after;
        square += gap > 0 ? gap * gap : 0;
    }
    return square;
}

static inline double box_side(const box *bounds, int axis) {
    return (double)bounds->high[axis] - bounds->low[axis];
}

static inline double box_girth(const box *bounds) {
    return box_side(bounds, 0) + box_side(bounds, 1) + box_side(bounds, 2);
}

typedef struct {
    box bounds;
    uint32_t id;
} box_entry;

typedef struct {
    box bounds;
    uint32_t first, count; /* of entries */
    uint32_t children;     /* the first of two; 0 until it is split */
    uint32_t depth;
} box_node;

/* The caller allocates and fills the entries, and frees both arrays. */
typedef struct {
    box_entry *entries;
    box_node *nodes;
    size_t node_count, node_capacity;
} box_forest;

/* Adds a node for a range of entries. */
ssk_status forest_add(box_forest *forest, uint32_t first, uint32_t count, uint32_t depth);

static inline bool box_node_is_leaf(const box_node *node) { return node->count <= 4; }

/* Gives a node that is no leaf its children, unless it has them. That may move the nodes. */
ssk_status forest_split(box_forest *forest, uint32_t node);

/* Calls `visit` for the entries under `root` within `reach` of `bounds`, until it sets `done`. */
typedef struct {
    box bounds;
    double reach;
    ssk_status (*visit)(void *user, uint32_t id, bool *done);
    void *user;
} box_search;

ssk_status forest_search(box_forest *forest, uint32_t root, const box_search *search);

#endif
