/* A set's rows, cells and sketches in memory, for a process that searches often. */
#ifndef VECTORS_CACHE_H
#define VECTORS_CACHE_H

#include "vectors/sketches.h"

/* Starts as zeros. */
typedef struct {
    code_rows rows;
    int32_t *slots;
    int64_t *marks; /* of each block as it was read; 0 for none */
    size_t blocks;  /* that there is room for */
    int width;
    size_t blocks_read;    /* by the latest refresh */
    simd_sketch *sketches; /* of the rows that lie in cells */
    int8_t *planes;
    segment_cells *segments;
    size_t segment_count;
} code_cache;

/* Reads the cells, and the blocks and sketches whose marks have changed. The cache is left empty if it would
 * pass `most_bytes`. */
ssk_status code_cache_refresh(code_cache *cache, database *db, const vector_set *set, size_t slots,
                              size_t most_bytes);
void code_cache_free(code_cache *cache);

#endif
