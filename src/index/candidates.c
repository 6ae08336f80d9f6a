#include "index/candidates.h"

#include "base/memory.h"
#include "index/findings.h"
#include "index/hits.h"
#include "sides/sides.h"

typedef struct {
    hit found;
    size_t vector;
} side_hit;

typedef struct {
    ssk_index *index;
    const side_query *query;
    side_candidates *found;
    neural_model *model;
    finder from;
    side_hit *best; /* room for twice the count */
    size_t count, wanted;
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

static int by_score(const void *left, const void *right) {
    const hit *a = left, *b = right;
    return compare_scored(&(scored_slot){.score = a->score, .slot = a->key},
                          &(scored_slot){.score = b->score, .slot = b->key});
}

/* Each vector need only look above what the earlier ones have found. */
static ssk_status search_with(side_search *s, const space *scans, size_t vector) {
    hit_list hits;
    ssk_status status = hits_find(
        &s->from,
        &(hit_query){.space = scans,
                     .vector = s->query->vectors + vector * SIDE_WIDTH,
                     .count = s->wanted,
                     .least_score = s->count == s->wanted ? s->best[s->count - 1].found.score : -INFINITY},
        &hits);
    for (size_t i = 0, earlier = s->count; i < hits.count; i++) {
        size_t place = 0;
        while (place < earlier && s->best[place].found.key != hits.items[i].key)
            place++;
        if (place == earlier || hits.items[i].score > s->best[place].found.score)
            s->best[place == earlier ? s->count++ : place] =
                (side_hit){.found = hits.items[i], .vector = vector};
    }
    free(hits.items);
    qsort(s->best, s->count, sizeof *s->best, by_score);
    s->count = MIN(s->count, s->wanted);
    return status;
}

static ssk_status name_candidates(side_search *s) {
    side_candidates *found = s->found;
    if (!(found->items = NEW(side_candidate, s->count)) || !(found->surfels = NEW(surfel_model, s->count)))
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < s->count; i++) {
        const hit *best = &s->best[i].found;
        finding named = {.match = {.score = best->score}};
        ssk_status status = finding_name(s->index, best->key, best->place.item, &named);
        found->items[found->count++] = (side_candidate){.match = named.match,
                                                        .side = best->place.view,
                                                        .vector = s->best[i].vector,
                                                        .surfels = &found->surfels[i]};
        TRY(status);
        TRY(entry_read_surfels(&s->index->file.db, best->key, best->place.item, &found->surfels[i]));
    }
    return SSK_OK;
}

static ssk_status search_sides(void *user) {
    side_search *s = user;
    const space *scans = space_named(&s->index->file, SCANS_SPACE);
    if (!scans || scans->set.width != SIDE_WIDTH)
        return FAIL(SSK_INVALID, "%s: holds no sides for scans", s->index->file.db.path);
    TRY(finder_start(&s->from, s->index, s->query->filter, s->query->vector_count > 1));
    s->wanted = MIN(s->query->count, s->index->info.entries);
    if (!(s->best = NEW(side_hit, 2 * s->wanted)))
        return SSK_NO_MEMORY;
    for (size_t vector = 0; s->wanted && vector < s->query->vector_count; vector++)
        TRY(search_with(s, scans, vector));
    return name_candidates(s);
}

ssk_status candidates_find(ssk_index *index, const side_query *query, side_candidates *found) {
    side_search s = {.index = index, .query = query, .found = found};
    *found = (side_candidates){0};
    ssk_status status = index_read(index, search_sides, &s);
    finder_free(&s.from);
    free(s.best);
    return status;
}

void candidates_free(side_candidates *found) {
    for (size_t i = 0; i < found->count; i++)
        match_free(&found->items[i].match);
    free(found->items);
    free(found->surfels);
    *found = (side_candidates){0};
}
