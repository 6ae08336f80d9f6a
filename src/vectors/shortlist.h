/* The best few of a stream of scored slots. */
#ifndef VECTORS_SHORTLIST_H
#define VECTORS_SHORTLIST_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    float score;
    int32_t slot;
} scored_slot;

/* For qsort: the higher score first, then the lower slot. */
int compare_scored(const void *left, const void *right);

/* A heap whose root is the worst that is kept. `items` has room for `limit`, which is at least 1. */
typedef struct {
    scored_slot *items;
    size_t count, limit;
} shortlist;

void shortlist_offer(shortlist *list, scored_slot item);
/* Puts the best first. Nothing can be offered afterwards. */
void shortlist_sort(shortlist *list);

/* Nothing that scores less can get in. */
static inline float shortlist_floor(const shortlist *list) {
    return list->count < list->limit ? -INFINITY : list->items[0].score;
}

#endif
