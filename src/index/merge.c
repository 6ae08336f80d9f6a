/* Searching wholes and parts with a query's whole and parts, and making one list of it. */
#include "index/findings.h"

#include "base/memory.h"
#include "index/catalogue.h"
#include "index/joint.h"
#include "simd.h"
#include "vectors/rerank.h"

enum {
    RIVAL_WHOLE = 10, /* see merger */
    LEAST_PART_HITS = 24,
    FOLD_REACH = 256 /* how far down the list a copy may lie */
};

/* Plain pieces, such as wheels and washers, are everywhere. So a match gives way for each side of it that is
 * a part, and the more so the less of its file that part is. */
static const float PART_HANDICAP = 0.03F, SMALL_PART_HANDICAP = 0.07F;
/* A copy scores the first at least. Without a signature to go by, it is expected only from the second on. */
static const float CLOSE_SCORE = 0.9F, USUAL_COPY_SCORE = 0.975F;
/* Two tessellations of one shape differ by less in their scores with any query, and in size and volume. */
static const float COPY_SCORE_SPREAD = 0.04F;
static const double COPY_SIZE_SPREAD = 0.03, COPY_VOLUME_SPREAD = 0.03;

typedef struct {
    hit found;
    float shown_score;
    uint32_t query_item, order;
    copy_odds odds;
    bool is_promoted;
} pairing;

typedef struct {
    ssk_index *index;
    const ssk_query *query;
    const probe *asked;
    joint ranking;
    size_t count, wanted; /* results, and hits of the whole among the wholes */
    /* A match through a part counts if it is a copy, if it is close and beats the tenth whole, or if it beats
     * every whole that is no copy. */
    float rival, best_rival;
    bool has_more;
    pairing *pairings;
    size_t pairing_count, capacity;
} merger;

/* ---- Searching ---- */

static float handicap(const entry_item *item) {
    return item->number ? PART_HANDICAP + SMALL_PART_HANDICAP * (1 - item->share) : 0;
}

static ssk_status add_pairing(merger *m, uint32_t query_item, verdict judged) {
    hit found = judged.found;
    float bonus;
    const entry_item *own = &m->asked->items[query_item].facts;
    bool is_checked = own->outline.mesh && judged.place < CHECKED_FINDINGS && found.score >= CLOSE_SCORE;
    entry_item other = {0};
    if (m->query->without_self && m->query->entry && found.key == m->asked->key)
        return SSK_OK;
    if (is_checked || found.place.item)
        TRY(entry_read_facts(&m->index->file.db, found.key, found.place.item, &other));
    copy_odds odds = is_checked ? odds_of_copy(own, &other) : COPY_NO;
    /* Files that only share a part are not alike for that. */
    bool is_copy = !(own->number && other.number) &&
                   (odds >= COPY_LIKELY || (odds == COPY_POSSIBLE && found.score >= USUAL_COPY_SCORE));
    if (other.number) /* its vector was rounded */
        judged.score = judged.merit = found.score = MIN(found.score, 1);
    TRY(joint_weigh_text(&m->ranking, found.key, &bonus));
    found.rank += bonus - (handicap(own) + handicap(&other));
    bool is_good = found.rank >= (found.score >= CLOSE_SCORE ? m->rival : m->best_rival);
    if ((own->number || other.number) && !is_good && !is_copy)
        return SSK_OK;
    if (m->query->no_rerank)
        found.rank = judged.merit + bonus;
    TRY(RESERVE(m->pairings, m->capacity, m->pairing_count + 1));
    m->pairings[m->pairing_count] = (pairing){.found = found,
                                              .shown_score = judged.score,
                                              .query_item = query_item,
                                              .order = (uint32_t)m->pairing_count,
                                              .odds = odds,
                                              .is_promoted = is_copy && !m->query->no_rerank};
    m->pairing_count++;
    return SSK_OK;
}

/* Matches through parts have no looks. So that they compare, the wholes take the ranks that their descriptors
 * have, in their joint order. A close first stays first: it may be a copy that its fingerprint has shown. */
static ssk_status rank_as_descriptors(const merger *m, verdict_list *wholes) {
    scored_slot *ranks = NEW(scored_slot, wholes->count);
    size_t count = 0;
    if (!ranks)
        return SSK_NO_MEMORY;
    for (verdict *next = wholes->items; next < wholes->items + wholes->count; next++) {
        if (isnan(next->found.score))
            continue;
        if (m->ranking.reranks && !next->place && next->found.score >= CLOSE_SCORE)
            next->merit = INFINITY;
        ranks[count].score = next->found.rank;
        wholes->items[count++] = *next;
    }
    wholes->count = count;
    verdicts_sort(wholes);
    qsort(ranks, count, sizeof *ranks, compare_scored);
    for (size_t i = 0; i < count; i++)
        wholes->items[i].found.rank = ranks[i].score;
    free(ranks);
    return SSK_OK;
}

static ssk_status pair_wholes(merger *m, verdict_list *wholes) {
    TRY(joint_rank(&m->ranking, m->wanted, wholes));
    TRY(rank_as_descriptors(m, wholes));
    const verdict *best = wholes->items;
    m->best_rival = m->rival = wholes->count >= RIVAL_WHOLE ? best[RIVAL_WHOLE - 1].found.rank : -INFINITY;
    for (size_t i = MIN(wholes->count, RIVAL_WHOLE); i-- && best[i].found.rank < RERANK_COPY_SCORE;)
        m->best_rival = best[i].found.rank;
    m->has_more = wholes->has_more;
    for (size_t i = 0; i < wholes->count; i++)
        TRY(add_pairing(m, 0, best[i]));
    return SSK_OK;
}

static ssk_status pair_through_part(merger *m, uint32_t query_item, const space *searched) {
    const probe_item *item = &m->asked->items[query_item];
    hit_query query = {.space = searched,
                       .vector = item->vector,
                       .count = MAX(MAX(m->count, LEAST_PART_HITS), m->wanted / 16),
                       .least_score = MIN(m->rival + PART_HANDICAP, CLOSE_SCORE),
                       .around_size = m->query->same_size ? item->facts.size : 0};
    hit_list hits;
    ssk_status status = hits_find(&m->ranking.from, &query, &hits);
    for (size_t i = 0; status == SSK_OK && i < hits.count; i++) {
        float score = hits.items[i].score;
        status = add_pairing(m, query_item,
                             (verdict){.found = hits.items[i], .place = i, .score = score, .merit = score});
    }
    free(hits.items);
    return status;
}

/* ---- Merging ---- */

static int by_merit(const void *left, const void *right) {
    const pairing *a = left, *b = right;
    if (a->is_promoted != b->is_promoted)
        return a->is_promoted ? -1 : 1;
    if (a->found.rank != b->found.rank)
        return a->found.rank > b->found.rank ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Of a file's matches that may be copies, the likeliest stands for it, whole or part. */
static int by_file(const void *left, const void *right) {
    const pairing *a = left, *b = right;
    if (a->found.key != b->found.key)
        return a->found.key < b->found.key ? -1 : 1;
    if (a->is_promoted && b->is_promoted && a->odds != b->odds)
        return a->odds > b->odds ? -1 : 1;
    if (a->is_promoted && b->is_promoted && a->odds == COPY_POSSIBLE && a->found.score != b->found.score)
        return a->found.score > b->found.score ? -1 : 1;
    return by_merit(a, b);
}

static ssk_status pair_all(merger *m) {
    const space *parts = m->asked->is_descriptor ? NULL : space_named(&m->index->file, PARTS_SPACE);
    verdict_list wholes;
    m->pairing_count = 0;
    ssk_status status = pair_wholes(m, &wholes);
    free(wholes.items);
    TRY(status);
    for (uint32_t i = 0; i < m->asked->count; i++) {
        if (i)
            TRY(pair_through_part(m, i, m->index->file.spaces));
        if (parts && parts->filled)
            TRY(pair_through_part(m, i, parts));
    }
    if (!m->pairing_count)
        return SSK_OK;
    qsort(m->pairings, m->pairing_count, sizeof *m->pairings, by_file);
    size_t files = 1;
    for (size_t i = 1; i < m->pairing_count; i++)
        if (m->pairings[i].found.key != m->pairings[files - 1].found.key)
            m->pairings[files++] = m->pairings[i];
    qsort(m->pairings, m->pairing_count = files, sizeof *m->pairings, by_merit);
    return SSK_OK;
}

/* ---- Naming ---- */

void match_free(ssk_match *unused) {
    free(unused->path);
    for (size_t i = 0; i < unused->copies.count; i++)
        free(unused->copies.entries[i].path);
    free(unused->copies.entries);
    *unused = (ssk_match){0};
}

ssk_status finding_name(ssk_index *index, int32_t key, uint32_t item, finding *named) {
    ssk_match *match = &named->match;
    ssk_status status = catalogue_entry(index, key, &match->entry);
    match->path = match->entry.path;
    TRY(status);
    TRY(entry_read_facts(&index->file.db, key, 0, &named->whole));
    named->item = named->whole;
    if (item)
        TRY(entry_read_facts(&index->file.db, key, item, &named->item));
    match->part = item;
    match->size = item ? named->item.size : match->entry.size;
    memcpy(match->part_name, named->item.name, sizeof match->part_name);
    return SSK_OK;
}

/* Files that state no unit are often in metres, centimetres or inches. */
static bool have_one_real_size(const entry_item *a, const entry_item *b) {
    static const double units[] = {1, 10, 25.4, 1000};
    const entry_item *small = a->size < b->size ? a : b, *large = small == a ? b : a;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (sizes_agree(small->size * units[i], large->size, COPY_SIZE_SPREAD))
            return !small->volume || !large->volume ||
                   sizes_agree(small->volume * pow(units[i], 3), large->volume, COPY_VOLUME_SPREAD);
    return false;
}

bool findings_are_identical(const finding *a, const finding *b) {
    return (a->whole.outline.mesh && a->whole.outline.mesh == b->whole.outline.mesh) ||
           memcmp(a->match.entry.hash, b->match.entry.hash, sizeof(content_hash)) == 0;
}

bool findings_may_fold(const finding *a, const finding *b) {
    if (a->match.object != b->match.object)
        return false;
    copy_odds odds = odds_of_copy(&a->whole, &b->whole);
    return findings_are_identical(a, b) ||
           (odds != COPY_NO && fabsf(a->match.score - b->match.score) <= COPY_SCORE_SPREAD &&
            (odds == COPY_LIKELY || have_one_real_size(&a->whole, &b->whole)));
}

bool findings_end_in_repeat(const finding_list *found, bool (*holds)(const finding *a, const finding *b)) {
    const finding *last = &found->items[found->count - 1];
    for (size_t back = 1; back < MIN(found->count, FOLD_REACH); back++)
        if (holds(last - back, last))
            return true;
    return false;
}

/* `is_enough` stays false if the pairings run out. */
static ssk_status name_best(merger *m, finding_list *found, bool *is_enough) {
    size_t distinct = 0, needed = m->count + (m->query->fold ? FOLD_SPARE : 0);
    size_t least = m->asked->items->facts.outline.mesh ? CHECKED_FINDINGS : 0;
    for (const pairing *next = m->pairings; found->count < m->pairing_count; next++) {
        if ((*is_enough = distinct >= needed) && found->count >= least)
            break;
        TRY(RESERVE(found->items, found->capacity, found->count + 1));
        finding *added = &found->items[found->count++];
        *added = (finding){.match = {.score = next->found.score,
                                     .query_part = m->asked->items[next->query_item].facts.number},
                           .shown_score = next->shown_score,
                           .query_item = next->query_item,
                           .odds = next->odds};
        TRY(finding_name(m->index, next->found.key, next->found.place.item, added));
        distinct += !m->query->fold || !findings_end_in_repeat(found, findings_may_fold);
    }
    return SSK_OK;
}

static ssk_status check_vectors(const ssk_index *index, const ssk_query *query, const probe *asked,
                                bool *is_foreign) {
    const space *shapes = index->file.spaces;
    const char *path = index->file.db.path;
    if ((*is_foreign = asked->model && strcmp(model_checksum(asked->model->model), shapes->checksum) != 0))
        return query->model ? FAIL(SSK_INVALID, "%s: has another model than the descriptor", path)
                            : FAIL(SSK_IO, "%s: rebuilt with another model since it was opened", path);
    if (!isfinite(simd.dot(asked->items->vector, asked->items->vector, shapes->set.width)))
        return FAIL(SSK_INVALID, "the query's descriptor is not finite");
    if (query->same_size && !(asked->items->facts.size > 0))
        return FAIL(SSK_INVALID, "the query has no real size to match");
    return SSK_OK;
}

/* An entry that has the query's very mesh, whatever the filter. */
static ssk_status find_twin(const merger *m, int32_t *twin) {
    const probe_item *whole = m->asked->items;
    finder from = m->ranking.from;
    hit_list hits;
    from.filter = (nearest_query){.least_score = RERANK_COPY_SCORE};
    ssk_status status = hits_find(
        &from,
        &(hit_query){.space = m->index->file.spaces, .vector = whole->vector, .count = CHECKED_FINDINGS},
        &hits);
    for (size_t i = 0; status == SSK_OK && i < hits.count && *twin == NO_KEY; i++) {
        entry_item other;
        status = entry_read_facts(&m->index->file.db, hits.items[i].key, 0, &other);
        if (status == SSK_OK && odds_of_copy(&whole->facts, &other) == COPY_IDENTICAL)
            *twin = hits.items[i].key;
    }
    free(hits.items);
    return status;
}

static ssk_status start_ranking(merger *m) {
    const probe_item *whole = m->asked->items;
    joint *ranking = &m->ranking;
    int32_t twin = m->query->entry ? m->asked->key : NO_KEY;
    TRY(joint_start(ranking, m->index, m->query, m->asked->count > 2));
    ranking->own = (criterion){.space = m->index->file.spaces, .vectors = whole->vector, .vector_count = 1};
    ranking->join = looks_join;
    ranking->around_size = m->query->same_size ? whole->facts.size : 0;
    ranking->reranks = !m->query->no_rerank;
    if (!(m->index->info.with & SSK_WITH_WORDS) || !whole->facts.outline.mesh)
        return SSK_OK;
    if (twin == NO_KEY)
        TRY(find_twin(m, &twin));
    return criterion_of_looks(m->index, &whole->mesh, twin, &ranking->looks);
}

/* Copies may fill any number of places, so a search that folds reaches further until it has enough. */
static ssk_status gather(merger *m, finding_list *found) {
    TRY(start_ranking(m));
    m->wanted = MAX(m->count + 1, m->query->no_rerank && !m->query->fold ? RIVAL_WHOLE : RERANK_SHORTLIST);
    for (bool is_enough = false; m->count; m->wanted *= 4) {
        TRY(pair_all(m));
        TRY(name_best(m, found, &is_enough));
        if (is_enough || !m->has_more || !m->query->fold)
            break;
        while (found->count)
            match_free(&found->items[--found->count].match);
    }
    return SSK_OK;
}

ssk_status findings_gather(ssk_index *index, const ssk_query *query, const probe *asked, size_t count,
                           finding_list *found, bool *is_foreign) {
    TRY(check_vectors(index, query, asked, is_foreign));
    merger m = {.index = index, .query = query, .asked = asked, .count = MIN(count, index->info.entries)};
    ssk_status status = gather(&m, found);
    joint_free(&m.ranking);
    free(m.pairings);
    return status;
}
