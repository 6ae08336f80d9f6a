#include "index/name_search.h"

#include "base/memory.h"
#include "index/findings.h"
#include "index/names.h"

/* In microseconds: enough to compare a pair or two of small meshes. Identical ones fold for nothing. */
enum { FOLD_BUDGET = 15000 };

typedef struct {
    ssk_index *index;
    const ssk_query *query;
    size_t count;
    finder from;
    name_matches all;
    finding_list found;
} name_search;

static ssk_status name_hits(name_search *s, const hit_list *hits) {
    for (finding_list *found = &s->found; found->count < hits->count;) {
        const hit *next = &hits->items[found->count];
        TRY(RESERVE(found->items, found->capacity, found->count + 1));
        finding *added = &found->items[found->count++];
        *added = (finding){.match = {.score = next->score}};
        TRY(finding_name(s->index, next->key, next->place.item, added));
    }
    return SSK_OK;
}

/* Copies may fill any number of places, so a search that folds reaches further until it has enough. */
static ssk_status gather(void *user) {
    name_search *s = user;
    size_t needed = MIN(s->count, s->index->info.entries) + (s->query->fold ? FOLD_SPARE : 0);
    TRY(finder_start(&s->from, s->index, &s->query->filter, false));
    TRY(names_match(s->index, s->query->text, &s->all));
    for (size_t wanted = needed, distinct = 0; distinct < needed; wanted *= 2) {
        hit_list hits;
        size_t before = s->found.count;
        ssk_status status = names_choose(&s->from, &s->all, wanted, &hits);
        if (status == SSK_OK)
            status = name_hits(s, &hits);
        free(hits.items);
        if (status != SSK_OK || hits.count < wanted || !s->query->fold)
            return status;
        for (size_t i = before; i < s->found.count; i++)
            distinct += !findings_may_fold_back(&s->found, i);
    }
    return SSK_OK;
}

ssk_status search_names(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results) {
    name_search s = {.index = index, .query = query, .count = count};
    if (query->same_size)
        return FAIL(SSK_INVALID, "words have no real size to match");
    ssk_status status = index_read_tables(index, gather, &s);
    finder_free(&s.from);
    free(s.all.items);
    if (status == SSK_OK && query->fold)
        status = findings_fold(&s.found, count, query->no_relations ? 0 : FOLD_BUDGET, &index->options);
    results->lacks = SSK_WITH_WORDS;
    return findings_hand_over(&s.found, status, count, results);
}
