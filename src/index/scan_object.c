#include "index/scan_object.h"

#include "base/memory.h"
#include "index/candidates.h"
#include "index/hits.h"
#include "index/probe.h"
#include "index/search.h"
#include "sample/fingerprint.h"
#include "scan/rank.h"

#include <string.h>

/* Alignments for a whole query, and the least for one object. Files are slow to read. */
enum { ALIGNMENTS = 128, LEAST_ALIGNED = 24, FILES_READ = 12 };

/* A thing is about as long as its scan, or longer where that shows it end on. */
static const double least_growth = 0.8, most_growth = 3;

/* ---- Candidates ---- */

static ssk_filter filter_for(const object_search *search, const scan_target *target) {
    ssk_filter filter = search->query->filter;
    if (search->query->same_size) {
        double size = 1000 * scan_metres(target) * scan_target_size(target);
        filter.least_size = MAX(filter.least_size, least_growth * size);
        filter.greatest_size =
            filter.greatest_size > 0 ? MIN(filter.greatest_size, most_growth * size) : most_growth * size;
    }
    return filter;
}

static ssk_status find_by_sides(const object_search *search, const shape *cloud, const scan_target *target,
                                side_candidates *found) {
    float vectors[2 * SIDE_MOST_QUERIES][SIDE_WIDTH];
    ssk_filter filter = filter_for(search, target);
    bool needs_spare = !search->query->no_rerank || search->query->fold;
    size_t aligned = needs_spare ? MAX(LEAST_ALIGNED, ALIGNMENTS / search->share) : 0;
    side_query query = {.vectors = (const float *)vectors,
                        .filter = &filter,
                        .count = MAX(aligned, search->count),
                        .is_repeated = true};
    for (int sign = 1; sign >= (target->is_signed ? 1 : -1); sign -= 2) {
        scan_queries made;
        TRY(sides_of_scan(search->describer, cloud, vector3_scale(target->toward, sign), &made));
        memcpy(vectors + query.vector_count, made.vectors, (size_t)made.count * sizeof *vectors);
        query.vector_count += (size_t)made.count;
    }
    return query.vector_count ? candidates_find(search->index, &query, found) : SSK_OK;
}

static ssk_status find_by_shape(const object_search *search, const shape *cloud, const scan_target *target,
                                ssk_results *found) {
    ssk_query plain = {
        .filter = filter_for(search, target), .no_rerank = search->query->no_rerank, .no_relations = 1};
    return search_shape(search->index, &plain, cloud, MAX(search->count, FILES_READ), found);
}

/* A file that is gone, or has changed, leaves its candidate without a model. */
static void read_models(const object_search *search, const ssk_results *found, size_t count,
                        surfel_model *models, scan_candidate *candidates) {
    const ssk_options *options = &search->index->options;
#pragma omp parallel for schedule(dynamic) num_threads(options->threads) if (options->threads > 1)
    for (size_t i = 0; i < count; i++) {
        shape item = {0};
        if (match_load(&found->matches[i], options, &item) == SSK_OK &&
            surfels_make(&item, &models[i]) == SSK_OK)
            candidates[i].model = &models[i];
        shape_free(&item);
    }
}

/* ---- Ordering ---- */

static ssk_status order_matches(const object_search *search, const scan_target *target,
                                scan_candidate *candidates, ssk_results *found, surfel_model *best) {
    for (size_t i = 0; i < found->count; i++) {
        candidates[i].score = found->matches[i].score;
        candidates[i].tag = i;
    }
    rank_options options = {.same_size = search->query->same_size,
                            .keeps_order = search->query->no_rerank,
                            .refined = search->count,
                            .share = search->share,
                            .threads = search->index->options.threads};
    TRY(scan_rank(target, &options, candidates, found->count));
    ssk_match *ordered = NEW(ssk_match, found->count);
    if (!ordered)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < found->count; i++) {
        ordered[i] = found->matches[candidates[i].tag];
        ordered[i].has_pose = candidates[i].model && candidates[i].found.fit > 0;
        ordered[i].fit = candidates[i].found.fit;
        memcpy(ordered[i].pose, candidates[i].matrix, sizeof ordered[i].pose);
    }
    free(found->matches);
    found->matches = ordered;
    if (best && found->count && candidates->model)
        *best = *candidates->model;
    return SSK_OK;
}

static ssk_status order_by_files(const object_search *search, const scan_target *target, ssk_results *found,
                                 surfel_model *best) {
    size_t count = search->query->pose ? found->count : MIN(found->count, FILES_READ);
    scan_candidate *candidates = NEW(scan_candidate, found->count);
    surfel_model *models = NEW(surfel_model, count);
    ssk_status status = candidates && models ? SSK_OK : SSK_NO_MEMORY;
    if (status == SSK_OK) {
        read_models(search, found, count, models, candidates);
        status = order_matches(search, target, candidates, found, best);
    }
    free(candidates);
    free(models);
    return status;
}

static ssk_status order_by_stored(const object_search *search, const scan_target *target,
                                  const side_candidates *sides, surfel_model *best) {
    scan_candidate *candidates = NEW(scan_candidate, sides->results->count);
    if (!candidates)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < sides->results->count; i++)
        candidates[i].model = &sides->surfels[i];
    ssk_status status = order_matches(search, target, candidates, sides->results, best);
    free(candidates);
    return status;
}

ssk_status object_find(const object_search *search, const shape *cloud, const scan_target *target,
                       ssk_results *found, surfel_model *best) {
    if (!search->describer) {
        TRY(find_by_shape(search, cloud, target, found));
        return order_by_files(search, target, found, best);
    }
    side_candidates sides = {.results = found};
    ssk_status status = find_by_sides(search, cloud, target, &sides);
    if (status == SSK_OK)
        status = order_by_stored(search, target, &sides, best);
    free(sides.surfels);
    return status;
}

/* ---- Whole copies ---- */

typedef struct {
    const object_search *search;
    probe asked;
    finder from;
    float *stored;
    float distance;
} copy_search;

static ssk_status compare_fingerprints(copy_search *s, const space *searched) {
    database *db = &s->search->index->file.db;
    const float *own = s->asked.items->vector;
    int tail = searched->set.width - FINGERPRINT_SIZE;
    hit_list hits;
    /* Re-ranking lifts the nearest fingerprint to the top. */
    hit_query query = {
        .space = searched, .vector = own, .count = 32, .least_score = -INFINITY, .reranks = true};
    ssk_status status = hits_find(&s->from, &query, &hits);
    hit best = hits.count ? *hits.items : (hit){.key = NO_KEY};
    free(hits.items);
    if (status != SSK_OK || best.key == NO_KEY)
        return status;
    int32_t slot = NO_SLOT;
    TRY(best.place.item ? vectors_find(db, &searched->set, best.key, best.place.item, &slot)
                        : vectors_next(db, &searched->set, best.key, &slot));
    TRY(vectors_read(db, &searched->set, slot, &(vector_label){0}, s->stored));
    s->distance = fminf(s->distance, fingerprint_distance(own + tail, s->stored + tail));
    return SSK_OK;
}

static ssk_status find_whole_copy(void *user) {
    copy_search *s = user;
    ssk_index *index = s->search->index;
    const space *shapes = index->file.spaces, *parts = space_named(&index->file, PARTS_SPACE);
    if (strcmp(model_checksum(s->asked.model->model), shapes->checksum) != 0)
        return SSK_OK; /* it was rebuilt meanwhile */
    if (!(s->stored = NEW(float, shapes->set.width)))
        return SSK_NO_MEMORY;
    TRY(finder_start(&s->from, index, &s->search->query->filter, false));
    TRY(compare_fingerprints(s, shapes));
    return parts && parts->filled ? compare_fingerprints(s, parts) : SSK_OK;
}

ssk_status object_gap_to_whole(const object_search *search, const shape *cloud, double *gap) {
    *gap = INFINITY;
    TRY(index_load_model(search->index));
    ssk_model *encoder = index_model(search->index);
    if (!encoder->model->config.fingerprint)
        return SSK_OK;
    copy_search s = {.search = search, .distance = INFINITY};
    ssk_status status = probe_of_input(encoder, (encode_input){.loaded = cloud}, &s.asked);
    if (status == SSK_OK)
        status = index_read(search->index, find_whole_copy, &s);
    *gap = s.distance * sqrt((double)MIN(cloud->vertex_count, 10000));
    finder_free(&s.from);
    probe_free(&s.asked);
    free(s.stored);
    return status;
}
