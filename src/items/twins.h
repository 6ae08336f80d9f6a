/* Telling the placings of one part from other parts, wherever they stand and however they are turned. */
#ifndef ITEMS_TWINS_H
#define ITEMS_TWINS_H

#include "items/pieces.h"

enum { TWIN_TRAITS = 8 };

/* Integrals over a surface that no rigid motion changes. The first is the logarithm of the radius, the others
 * have no unit, and the last two change sign in a mirror. */
typedef struct {
    double traits[TWIN_TRAITS];
    double noise;      /* how far rounding may have moved them */
    uint32_t number;   /* its place in the list */
    uint32_t original; /* the lowest number among its twins */
} twin;

twin twin_measure(const piece_list *pieces, const uint32_t *facets, size_t count, const bulk *sum);

/* Sets each `original`, in n log n time. */
void twins_match(twin *list, size_t count);

/* Twins share it, but for a few whose traits round apart. */
uint64_t twin_hash(const twin *one);

#endif
