/* The public calls that search an index. */
#include "index/search.h"
#include "base/memory.h"
#include "index/findings.h"

static ssk_status check_query(const ssk_query *query) {
    CLEARED(query);
    CLEARED(&query->filter);
    CLEARED(query->shape);
    CLEARED(query->image);
    CLEARED(query->depth);
    if (query->image)
        NOT_NULL(query->image->pixels);
    if (!!query->path + !!query->shape + !!query->image + !!query->depth + !!query->entry +
            !!query->descriptor !=
        1)
        return FAIL(
            SSK_INVALID,
            "a query needs one of a path, a shape, an image, a depth image, an entry and a descriptor");
    return SSK_OK;
}

static ssk_status answer(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results) {
    if (query->entry || query->descriptor)
        return search_stored(index, query, count, results);
    return search_input(index, query,
                        (encode_input){.path = query->path, .geometry = query->shape, .photo = query->image},
                        count, results);
}

ssk_status ssk_search_query(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results) {
    NOT_NULL(index, query, results);
    *results = (ssk_results){0};
    TRY(check_query(query));
    ssk_status status = answer(index, query, count, results);
    if (status != SSK_OK)
        ssk_results_free(results);
    return status;
}

ssk_status ssk_search(ssk_index *index, const char *query, size_t count, ssk_results *results) {
    NOT_NULL(index, query, results);
    return ssk_search_query(index, &(ssk_query){.path = query}, count, results);
}

ssk_status ssk_search_descriptor(ssk_index *index, const float *descriptor, size_t count,
                                 ssk_results *results) {
    NOT_NULL(index, descriptor, results);
    return ssk_search_query(index, &(ssk_query){.descriptor = descriptor, .no_rerank = true}, count, results);
}

ssk_status ssk_search_reranked(ssk_index *index, const float *descriptor, size_t count,
                               ssk_results *results) {
    NOT_NULL(index, descriptor, results);
    return ssk_search_query(index, &(ssk_query){.descriptor = descriptor}, count, results);
}

void ssk_results_free(ssk_results *results) {
    if (!results)
        return;
    for (size_t i = 0; i < results->count; i++)
        match_free(&results->matches[i]);
    free(results->matches);
    free(results->objects);
    *results = (ssk_results){0};
}
