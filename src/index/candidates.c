#include "index/candidates.h"

#include "base/memory.h"
#include "index/findings.h"
#include "index/hits.h"
#include "sides/sides.h"

typedef struct {
    ssk_index *index;
    const side_query *query;
    side_candidates *found;
    neural_model *model;
    finder from;
    hit_list hits;
    packed_surfels *packed;
} side_search;

static ssk_status find_model(void *user) {
    side_search *s = user;
    space *scans = space_named(&s->index->file, SCANS_SPACE);
    ssk_model *encoder = NULL;
    if (scans)
        TRY(index_model_of(s->index, scans, &encoder));
    s->model = encoder ? encoder->model : NULL;
    return SSK_OK;
}

ssk_status candidates_model(ssk_index *index, neural_model **model) {
    side_search s = {.index = index};
    ssk_status status = index_read(index, find_model, &s);
    *model = s.model;
    return status;
}

static ssk_status read_candidates(side_search *s) {
    side_candidates *found = s->found;
    size_t count = s->hits.count;
    if (!(found->results->matches = NEW(ssk_match, count)) || !(found->surfels = NEW(surfel_model, count)) ||
        !(s->packed = NEW(packed_surfels, count)))
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const hit *best = &s->hits.items[i];
        finding named = {.match = {.score = best->score}};
        ssk_status status = finding_name(s->index, best->key, best->place.item, &named);
        found->results->matches[found->results->count++] = named.match;
        TRY(status);
        TRY(entry_read_surfels(&s->index->file.db, best->key, best->place.item, &s->packed[i]));
    }
    return SSK_OK;
}

static ssk_status unpack_candidates(const side_search *s) {
    int threads = s->index->options.threads;
    error_slot failure = {0};
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (threads > 1)
    for (size_t i = 0; i < s->hits.count; i++)
        error_keep(&failure, surfels_unpack(&s->packed[i], &s->found->surfels[i]));
    ssk_status status = error_raise(&failure);
    return status == SSK_DAMAGED ? database_damage(&s->index->file.db) : status;
}

static ssk_status search_sides(void *user) {
    side_search *s = user;
    const side_query *query = s->query;
    const space *scans = space_named(&s->index->file, SCANS_SPACE);
    if (!scans || scans->set.width != SIDE_WIDTH)
        return FAIL(SSK_INVALID, "%s: holds no sides for scans", s->index->file.db.path);
    TRY(finder_start(&s->from, s->index, query->filter, query->is_repeated));
    TRY(hits_find(&s->from,
                  &(hit_query){.space = scans,
                               .vector = query->vectors,
                               .more_vectors = query->vector_count - 1,
                               .count = MIN(query->count, s->index->info.entries),
                               .least_score = -INFINITY},
                  &s->hits));
    TRY(read_candidates(s));
    return unpack_candidates(s);
}

ssk_status candidates_find(ssk_index *index, const side_query *query, side_candidates *found) {
    side_search s = {.index = index, .query = query, .found = found};
    ssk_status status = index_read(index, search_sides, &s);
    finder_free(&s.from);
    free(s.hits.items);
    free(s.packed);
    return status;
}
