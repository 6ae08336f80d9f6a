#include "vectors/spans.h"

#include "base/memory.h"
#include "vectors/shortlist.h"

static ssk_status add_unarranged(span_list *list, size_t first, size_t end) {
    for (end = MIN(end, list->slots); first < end; first += CELL_MOST_ROWS) {
        TRY(RESERVE(list->items, list->capacity, list->count + 1));
        list->items[list->count++] =
            (row_span){.first = (int32_t)first,
                       .cone = {.rows = (int32_t)MIN(CELL_MOST_ROWS, end - first), .length = INFINITY},
                       .bound = INFINITY,
                       .promise = -INFINITY};
    }
    return SSK_OK;
}

/* Leaves room for the cells' spans at `*place`. */
static ssk_status add_segment(span_list *list, const segment_cells *segment, size_t *place) {
    *place = list->count;
    TRY(RESERVE(list->items, list->capacity, list->count + segment->count + 1));
    list->count += segment->count;
    return add_unarranged(list, segment->first_row + segment->rows,
                          segment->first_row + segment_rows(list->set->width));
}

static ssk_status bound_segment(const span_list *list, const segment_cells *segment, size_t place) {
    return !segment->count ? SSK_OK
                           : cells_bound(segment, list->set->width, list->vectors, list->vector_count,
                                         list->items + place);
}

ssk_status spans_from_file(span_list *list, database *db) {
    size_t segments, place;
    TRY(cells_count_segments(db, list->set, &segments));
    for (size_t i = 0; i < segments; i++) {
        segment_cells segment;
        ssk_status status = cells_read(db, list->set, i, &segment);
        if (status == SSK_OK && (status = add_segment(list, &segment, &place)) == SSK_OK)
            status = bound_segment(list, &segment, place);
        cells_free(&segment);
        TRY(status);
    }
    return add_unarranged(list, segments * segment_rows(list->set->width), list->slots);
}

ssk_status spans_from_cache(span_list *list, const code_cache *cache, int threads) {
    size_t segments = cache->segment_count, *places = NEW(size_t, segments);
    ssk_status status = places ? SSK_OK : SSK_NO_MEMORY;
    for (size_t i = 0; status == SSK_OK && i < segments; i++)
        status = add_segment(list, &cache->segments[i], &places[i]);
    error_slot failure = {0};
    if (status == SSK_OK) {
#pragma omp parallel for num_threads(threads)                                                                \
    schedule(dynamic) if (list->slots > segment_rows(list->set->width))
        for (size_t i = 0; i < segments; i++)
            error_keep(&failure, bound_segment(list, &cache->segments[i], places[i]));
    }
    free(places);
    return status == SSK_OK ? error_raise(&failure) : status;
}

ssk_status spans_take_likeliest(span_list *list, size_t most, row_span *taken, size_t *count) {
    shortlist best = {.items = NEW(scored_slot, most), .limit = most};
    if (!best.items)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].promise > shortlist_floor(&best))
            shortlist_offer(&best, (scored_slot){.score = list->items[i].promise, .slot = (int32_t)i});
    shortlist_sort(&best);
    for (*count = 0; *count < best.count; ++*count) {
        row_span *chosen = &list->items[best.items[*count].slot];
        taken[*count] = *chosen;
        chosen->cone.rows = 0;
    }
    free(best.items);
    return SSK_OK;
}

size_t spans_keep(span_list *list, float floor) {
    size_t kept = 0, rows = 0;
    for (const row_span *next = list->items; next < list->items + list->count; next++)
        if (next->cone.rows && next->bound >= floor) {
            rows += (size_t)next->cone.rows;
            list->items[kept++] = *next;
        }
    list->count = kept;
    return rows;
}
