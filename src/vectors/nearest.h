/* The owners whose best vectors are nearest to a query. The search is exhaustive: cones, then sketches, then
 * codes rule out what cannot be among the best, and the rest is scored exactly. */
#ifndef VECTORS_NEAREST_H
#define VECTORS_NEAREST_H

#include "vectors/cache.h"
#include "vectors/codes.h"
#include "vectors/owners.h"
#include "vectors/shortlist.h"
#include "vectors/store.h"

/* The vectors of this many candidates stay in memory. The buffer for them has two rows more. */
enum { NEAREST_KEPT = 512, NEAREST_ROWS = NEAREST_KEPT + 2 };

typedef struct {
    const vector_set *set;
    size_t slots;
    const float *vector;
    size_t more_vectors; /* that follow it. A row scores its best with any of them */
    size_t wanted;       /* at least 1 */
    float least_score;
    const owner_set *owners; /* NULL for all */
    bool by_size;
    double least_size, greatest_size;
} nearest_query;

/* An owner's best vector. */
typedef struct {
    scored_slot best;
    vector_label label;
    const float *vector; /* NULL unless it was kept */
} neighbour;

typedef struct findings findings;

/* Starts as zeros and its query, and needs nearest_free() even after a failure. */
typedef struct {
    nearest_query query;
    shortlist best;      /* the result, best first */
    size_t scanned_rows; /* whose codes it took */

    coded_query coded; /* its codes are those of all the vectors, and its bounds hold for each */
    float *units;      /* of each vector, as a multiple of the first's */
    findings *found;   /* one a thread */
    int threads;
    float reached; /* the floor that the likeliest cells gave, from which every thread starts */
    float length;  /* of the query */
    bool sifts;    /* whether it has a sketch */
    simd_sketch sketch;
    const int32_t *slots;  /* of the rows, if a cache has them */
    neighbour *neighbours; /* by slot */
    size_t neighbour_count, neighbour_capacity;
} nearest_search;

/* A search takes one of the two scans, and then nearest_score(). The second needs no database. */
ssk_status nearest_scan_file(nearest_search *search, database *db);
ssk_status nearest_scan_cache(nearest_search *search, const code_cache *cache, int most_threads);
/* `rows` is [NEAREST_ROWS][width]. */
ssk_status nearest_score(nearest_search *search, database *db, float *rows);
/* For a slot of `best`. */
const neighbour *nearest_neighbour(const nearest_search *search, int32_t slot);
void nearest_free(nearest_search *search);

#endif
