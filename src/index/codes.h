/* The 8-bit codes that a search scans: making them, storing them in blocks, and bounding their error. */
#ifndef INDEX_CODES_H
#define INDEX_CODES_H

#include "index/database.h"

/* A block holds this many scales, then as many rows of codes, and fits in one page. */
int codes_per_block(int width);

ssk_status codes_store(database *db, int64_t slot, const float *descriptor);
/* Drops the blocks that `count` entries do not need. */
ssk_status codes_trim(database *db, int64_t count);
/* Reads the rows [first, first + count). `first` starts a block. */
ssk_status codes_read(database *db, size_t first, size_t count, int8_t *codes, float *scales);

/* A row's exact score lies between unit * scanned + scale * below and unit * scanned + scale * above. */
typedef struct {
    int16_t *codes;
    float unit, below, above;
} coded_query;

/* Fills `query`, whose `codes` has room for `width`. */
void codes_for_query(const float *descriptor, int width, coded_query *query);

#endif
