/* The public calls that search an index. */
#include "index/search.h"
#include "api/vector_query.h"
#include "base/memory.h"
#include "encode/arrays.h"
#include "index/joint_search.h"
#include "index/names.h"
#include "index/scan.h"
#include "source/fetch.h"

static int count_subjects(const ssk_query *query) {
    return !!query->path + !!query->shape + !!query->image + !!query->depth + !!query->entry +
           !!query->descriptor;
}

static ssk_status check_query(const ssk_query *query) {
    CLEARED(query);
    CLEARED(&query->filter);
    CLEARED(query->shape);
    CLEARED(query->image);
    CLEARED(query->depth);
    if (query->image)
        NOT_NULL(query->image->pixels);
    if (count_subjects(query) > 1 || !(count_subjects(query) || query->text))
        return FAIL(SSK_INVALID, "a query needs words, or one of a path, a shape, an image, a depth image, "
                                 "an entry and a descriptor");
    if (query->camera[0] != 0 && !query->path && !query->depth)
        return FAIL(SSK_INVALID, "a camera needs a depth image");
    return query->text ? names_check_text(query->text) : SSK_OK;
}

static ssk_status answer_scan(ssk_index *index, const ssk_query *query, const shape *cloud, size_t count,
                              ssk_results *results, bool *is_scan) {
    TRY(scan_search(index, query, cloud, scan_results_wanted(query, count), results, is_scan));
    return *is_scan ? scan_results_finish(index, query, count, results) : SSK_OK;
}

/* The shape is read first, since a cloud may be a scan. */
static ssk_status answer_shape(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results) {
    shape loaded = {0};
    bool is_scan = false;
    ssk_status status = query->path ? shape_read_within(query->path, index->options.memory, &loaded)
                                    : shape_from_arrays(query->shape, &loaded);
    if (status == SSK_OK && !loaded.triangle_count)
        status = items_drop_strays(&loaded);
    if (status == SSK_OK)
        status = answer_scan(index, query, &loaded, count, results, &is_scan);
    if (status == SSK_OK && !is_scan)
        status = search_input(index, query, (encode_input){.path = query->path, .loaded = &loaded}, count,
                              results);
    shape_free(&loaded);
    return status;
}

static ssk_status answer(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results) {
    encode_input input = {.path = query->path, .geometry = query->shape, .photo = query->image};
    bool is_depth = query->depth || query->camera[0] != 0;
    input_kind kind = input_kind_of(input, &index->options);
    if (kind == INPUT_PHOTO && !is_depth)
        return search_photo(index, query, count, results);
    if (query_has_box(query))
        return FAIL(SSK_INVALID, "a box needs a photo");
    if (!count_subjects(query))
        return search_words(index, query, count, results);
    if (query->entry || query->descriptor)
        return search_stored(index, query, count, results);
    if (is_depth)
        return answer_scan(index, query, NULL, count, results, &(bool){0});
    return kind == INPUT_SHAPE ? answer_shape(index, query, count, results)
                               : search_input(index, query, input, count, results);
}

ssk_status ssk_search_query(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results) {
    NOT_NULL(index, query, results);
    *results = (ssk_results){0};
    TRY(check_query(query));
    bool is_vector;
    ssk_status status = search_if_vector(index, query, count, results, &is_vector);
    if (!is_vector)
        status = answer(index, query, count, results);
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
    if (results)
        results_release(results);
}
