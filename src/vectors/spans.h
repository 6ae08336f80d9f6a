/* Which rows a search must look at: every cell with its bound, and the rows that lie in none. */
#ifndef VECTORS_SPANS_H
#define VECTORS_SPANS_H

#include "vectors/cache.h"

/* Starts with its first four fields. free() releases `items`, even after a failure. */
typedef struct {
    const vector_set *set;
    size_t slots;
    const float *vectors;
    size_t vector_count;

    row_span *items; /* of at most CELL_MOST_ROWS each */
    size_t count, capacity;
} span_list;

ssk_status spans_from_file(span_list *list, database *db);
ssk_status spans_from_cache(span_list *list, const code_cache *cache, int threads);

/* Takes the `most` likeliest cells out of the list, the best first. `taken` has room for them. */
ssk_status spans_take_likeliest(span_list *list, size_t most, row_span *taken, size_t *count);
/* Keeps the spans that reach `floor`. Returns their rows. */
size_t spans_keep(span_list *list, float floor);

#endif
