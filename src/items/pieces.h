/* A shape cut into its placings or, without them, into what hangs together. */
#ifndef ITEMS_PIECES_H
#define ITEMS_PIECES_H

#include "items/bulk.h"
#include "items/sets.h"

typedef struct {
    bulk sum;
    double volume;         /* bulk_volume() */
    double holes;          /* through it, if it is closed: its genus */
    uint32_t first, count; /* in `members` */
    uint32_t part;         /* of the file's; NOWHERE if it is no placing */
} piece;

typedef struct {
    const shape *source;
    piece *list;
    size_t count;
    bool are_placings;
    bulk sum;
    double link;        /* of a cloud: see clumps.h */
    uint32_t *welded;   /* for each vertex, the first at its position */
    double *weights;    /* for each facet: 0 for a face without area or a missed ray */
    uint32_t *piece_of; /* for each facet: NOWHERE for one without weight */
    uint32_t *members;  /* facets, piece by piece */
} piece_list;

/* `found` needs pieces_free() even after a failure. */
ssk_status pieces_find(const shape *source, piece_list *found);
void pieces_free(piece_list *unused);

/* Marks the facets without weight that widen the shape: those with a corner where nothing else is. */
ssk_status pieces_mark_weightless(const piece_list *pieces, bool *marks);

bool piece_has_mark(const piece_list *pieces, const piece *one, const bool *marks);
/* Judged from a few of its faces and corners. */
bool piece_is_convex(const piece_list *pieces, const piece *solid);

#endif
