#include "index/search.h"

#include "base/memory.h"
#include "index/findings.h"
#include "index/joint.h"
#include "model/starters.h"

enum { FOLD_BUDGET = 700000, HASTY_FOLD_BUDGET = 40000 };

typedef struct {
    ssk_index *index;
    const ssk_query *query;
    size_t count;
    probe asked;
    finding_list found;
    bool is_foreign;
    float least_alike;
    unsigned incomplete;
} search;

static ssk_status gather(void *user) {
    search *s = user;
    const ssk_query *query = s->query;
    if (!s->asked.count)
        TRY(query->descriptor ? probe_of_descriptor(query->model ? query->model : s->index->first_model,
                                                    query->descriptor, &s->asked)
                              : probe_of_entry(s->index, query->entry, &s->asked));
    if (query->text || s->asked.items->facts.outline.mesh)
        s->incomplete = spaces_incomplete(s->index, SSK_WITH_WORDS);
    s->least_alike = least_alike_score(s->index->file.spaces->checksum);
    return findings_gather(s->index, query, &s->asked, s->count, &s->found, &s->is_foreign);
}

static bool is_nothing_alike(const search *s) {
    for (size_t i = 0; i < MIN(s->found.count, CHECKED_FINDINGS); i++) {
        const ssk_match *match = &s->found.items[i].match;
        if (!(match->part && match->query_part) && (match->relation || match->score >= s->least_alike))
            return false;
    }
    return s->found.count && isfinite(s->least_alike);
}

ssk_status findings_hand_over(finding_list *found, ssk_status status, size_t count, ssk_results *results) {
    error_slot first = {0};
    error_keep(&first, status);
    count = status == SSK_OK ? MIN(count, found->count) : 0;
    results->matches = NEW(ssk_match, count);
    results->count = results->matches ? count : 0;
    for (size_t i = 0; i < found->count; i++) {
        found->items[i].match.score = found->items[i].shown_score;
        if (i < results->count)
            results->matches[i] = found->items[i].match;
        else
            match_free(&found->items[i].match);
    }
    free(found->items);
    error_keep(&first, results->matches ? SSK_OK : SSK_NO_MEMORY);
    return error_raise(&first);
}

/* Files are read outside the snapshot, so that no update waits for them. */
static ssk_status find_results(search *s, ssk_results *results) {
    const ssk_query *query = s->query;
    const ssk_options *options = &s->index->options;
    TRY(index_read(s->index, gather, s));
    bool is_shape = s->asked.items->facts.outline.mesh;
    if (is_shape && !query->no_relations)
        TRY(findings_relate(&s->found, &s->asked, !query->no_rerank, options));
    results->incomplete = s->incomplete;
    results->nothing_alike = is_shape && is_nothing_alike(s);
    if (query->fold)
        TRY(findings_fold(&s->found, s->count, query->no_relations ? 0 : FOLD_BUDGET, options));
    return is_shape && query->pose ? findings_pose(&s->found, s->count, &s->asked, options) : SSK_OK;
}

/* `status` is that of making the probe. */
static ssk_status answer(search *s, ssk_status status, ssk_results *results) {
    if (status == SSK_OK)
        status = find_results(s, results);
    probe_free(&s->asked);
    return findings_hand_over(&s->found, status, s->count, results);
}

ssk_status search_stored(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results) {
    return answer(&(search){.index = index, .query = query, .count = count}, SSK_OK, results);
}

/* It starts again if the index was rebuilt with another model while the input was being described. */
ssk_status search_input(ssk_index *index, const ssk_query *query, encode_input input, size_t count,
                        ssk_results *results) {
    if (!index_model(index)) /* of a handle that was opened lazily */
        TRY(index_load_model(index));
    for (;; free(results->matches)) {
        search s = {.index = index, .query = query, .count = count};
        ssk_status status = answer(&s, probe_of_input(index_model(index), input, &s.asked), results);
        if (!s.is_foreign)
            return status;
    }
}

void results_release(ssk_results *unused) {
    for (size_t i = 0; i < unused->count; i++)
        match_free(&unused->matches[i]);
    free(unused->matches);
    free(unused->objects);
    *unused = (ssk_results){0};
}

/* ---- For results from elsewhere ---- */

typedef struct {
    ssk_index *index;
    finding_list found;
} refolding;

static ssk_status read_wholes(void *user) {
    refolding *r = user;
    database *db = &r->index->file.db;
    for (finding *next = r->found.items; next < r->found.items + r->found.count; next++) {
        int32_t key;
        TRY(entry_key_of_id(db, (int64_t)next->match.entry.id, &key));
        TRY(entry_read_facts(db, key, 0, &next->whole));
    }
    return SSK_OK;
}

ssk_status results_fold(ssk_index *index, ssk_results *results) {
    refolding r = {.index = index, .found = {.items = NEW(finding, results->count), .count = results->count}};
    if (!r.found.items)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < results->count; i++)
        r.found.items[i].match = results->matches[i];
    ssk_status status = index_read_tables(index, read_wholes, &r);
    if (status == SSK_OK)
        status = findings_fold(&r.found, SIZE_MAX, HASTY_FOLD_BUDGET, &index->options);
    for (results->count = 0; results->count < r.found.count; results->count++)
        results->matches[results->count] = r.found.items[results->count].match;
    free(r.found.items);
    return status;
}

ssk_status match_load(const ssk_match *match, const ssk_options *options, shape *item) {
    return entry_read_item(&match->entry, &(entry_item){.number = match->part}, options, item);
}
