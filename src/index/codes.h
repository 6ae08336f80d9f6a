/* The 8-bit codes that a search scans: making them, storing them in blocks, and bounding their error. */
#ifndef INDEX_CODES_H
#define INDEX_CODES_H

#include "index/database.h"

/* A block holds this many scales, then as many rows of codes, and fits in one page. */
int codes_per_block(int width);

/* Also notes the row's real size, and gives its block a new mark. */
ssk_status codes_store(database *db, int64_t slot, const float *descriptor, float size);
/* Drops the blocks that `count` entries do not need. */
ssk_status codes_trim(database *db, int64_t count);
/* Reads the rows [first, first + count). `first` starts a block. */
ssk_status codes_read(database *db, size_t first, size_t count, int8_t *codes, float *scales);
/* Clears `allowed` for each of the `count` rows whose size is unknown or out of the range. */
ssk_status codes_filter_sizes(database *db, size_t count, double least, double greatest, bool *allowed);

/* All the codes, in memory. Starts as zeros. */
typedef struct {
    int8_t *codes;
    float *scales;
    int64_t *marks; /* of each block as it was read; 0 for none */
    size_t blocks;  /* that there is room for */
    int width;
    size_t blocks_read; /* by the latest refresh */
} code_cache;

/* Reads the blocks whose marks have changed. The cache is left empty if it would pass `most_bytes`. */
ssk_status code_cache_refresh(code_cache *cache, database *db, size_t count, size_t most_bytes);
void code_cache_free(code_cache *cache);

/* A row's exact score lies between unit * scanned + scale * below and unit * scanned + scale * above. */
typedef struct {
    int16_t *codes;
    float unit, below, above;
} coded_query;

/* Fills `query`, whose `codes` has room for `width`. */
void codes_for_query(const float *descriptor, int width, coded_query *query);

#endif
