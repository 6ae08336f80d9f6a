/* A scan's way to a set's rows and sketches: in a cache, or else in the file, a page at a time. */
#ifndef VECTORS_READER_H
#define VECTORS_READER_H

#include "base/memory.h"
#include "vectors/cache.h"

/* Starts with `set`, and `cache` or `db`. With a cache it never changes, so threads may share it. */
typedef struct {
    const vector_set *set;
    const code_cache *cache;
    database *db;

    sqlite3_blob *cursor;
    code_rows block;
    simd_sketch *page;
    /* Each is 1 + the first row of what is in hand, or 0. */
    size_t labelled, coded, sketched, sketch_count;
} row_reader;

void reader_free(row_reader *unused);

/* These give what lies from the row `first` on, and lower `*count` to as many as lie together. */
ssk_status reader_sketches(row_reader *from, size_t first, size_t *count, const simd_sketch **sketches);
/* The rows' labels are there if asked for. Their codes and scales are there after reader_load_codes(). */
ssk_status reader_rows(row_reader *from, size_t first, size_t *count, bool with_labels, code_rows *rows);
ssk_status reader_load_codes(row_reader *from, size_t first);

static inline void reader_prefetch(const row_reader *from, size_t row) {
    size_t width = (size_t)from->set->width;
    if (!from->cache)
        return;
    __builtin_prefetch(from->cache->rows.scales + row);
    for (size_t c = 0; c < width + CACHE_LINE - 1; c += CACHE_LINE)
        __builtin_prefetch(from->cache->rows.codes + row * width + MIN(c, width - 1));
}

static inline void reader_prefetch_sketches(const row_reader *from, size_t first, size_t count) {
    enum { MOST = 64 };
    for (size_t r = 0; from->cache && r < MIN(count, MOST); r += CACHE_LINE / sizeof(simd_sketch))
        __builtin_prefetch(from->cache->sketches + first + r);
}

#endif
