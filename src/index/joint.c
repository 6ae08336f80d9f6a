#include "index/joint.h"

#include "base/memory.h"
#include "index/optional.h"
#include "vectors/rerank.h"

/* So many of each criterion's best are scored by the others, whatever the number of results. */
enum { LEAST_CANDIDATES = 128 };
/* The best results for words, whose likeness re-ranks the others. */
enum { EXAMPLES = 5 };

/* In standard deviations. Looks count up to the second, so a file whose own name has the words comes before
 * all that only look the part, unless it looks less so than most. */
static const float NAME_EVIDENCE = 6, MOST_LOOKS_EVIDENCE = 4;
/* The words' share beside a subject. */
static const float TEXT_WEIGHT = 0.5F;
/* How far one criterion foretells the other, for an entry that a space has yet to describe. */
static const float CORRELATION = 0.6F;

unsigned spaces_incomplete(const ssk_index *index, unsigned bits) {
    for (int place = 0; place < SSK_SPACE_COUNT; place++)
        bits &= index->info.missing[place] ? ~0U : ~optional_bit(place);
    return bits;
}

ssk_status joint_start(joint *started, ssk_index *index, const ssk_query *query, bool is_repeated) {
    TRY(finder_start(&started->from, index, &query->filter, is_repeated));
    if (!(started->has_text = query->text))
        return SSK_OK;
    TRY(names_match(index, query->text, &started->names));
    TRY(criterion_of_words(index, query->text, &started->words));
    return criterion_measure(index, &started->words);
}

void joint_free(joint *unused) {
    finder_free(&unused->from);
    free(unused->names.items);
    free(unused->named.runs);
}

static bool has_subject(const joint *self) { return self->own.space || self->looks.space; }
static bool reranks_words(const joint *self) {
    return self->reranks && self->words.space && !has_subject(self);
}

/* ---- Words ---- */

/* The looks are those of the whole, so they do not count against a part's name. */
static float weigh_evidence(const name_match *name, float deviations) {
    float looks = isnan(deviations) ? 0 : tanhf(deviations / MOST_LOOKS_EVIDENCE);
    return NAME_EVIDENCE * (name ? name->strength : 0) +
           MOST_LOOKS_EVIDENCE * (name && name->item ? MAX(looks, 0) : looks);
}

ssk_status joint_text_evidence(joint *self, int32_t key, float *evidence) {
    const criterion *words = &self->words;
    float score;
    TRY(criterion_score(self->from.index, words, key, &score));
    *evidence = weigh_evidence(name_match_of(&self->names, key), (score - words->mean) / words->spread);
    return SSK_OK;
}

ssk_status joint_weigh_text(joint *self, int32_t key, float *bonus) {
    criterion *scale = self->own.space ? &self->own : &self->looks;
    *bonus = 0;
    if (!self->has_text || !has_subject(self))
        return SSK_OK;
    TRY(criterion_measure(self->from.index, scale));
    TRY(joint_text_evidence(self, key, bonus));
    *bonus *= TEXT_WEIGHT * scale->spread;
    return SSK_OK;
}

/* ---- Candidates ---- */

static ssk_status add_hits(verdict_list *list, const hit_list *hits, size_t wanted, bool is_scored) {
    list->has_more |= hits->count == wanted;
    TRY(RESERVE(list->items, list->capacity, list->count + hits->count));
    for (const hit *next = hits->items; next < hits->items + hits->count; next++, list->count++) {
        verdict *added = &list->items[list->count];
        *added = (verdict){.found = *next, .place = list->count};
        if (!is_scored)
            added->found.score = added->found.rank = NAN;
    }
    return SSK_OK;
}

static ssk_status add_best(const joint *self, const finder *from, const criterion *judge, size_t wanted,
                           verdict_list *list) {
    ssk_status status = SSK_OK;
    for (size_t i = 0; judge->space && i < judge->vector_count && status == SSK_OK; i++) {
        hit_list hits;
        status = hits_find(from,
                           &(hit_query){.space = judge->space,
                                        .vector = judge->vectors + i * (size_t)judge->space->set.width,
                                        .count = wanted,
                                        .least_score = -INFINITY,
                                        .around_size = self->around_size,
                                        .reranks = self->reranks && judge == &self->own && !list->count},
                           &hits);
        if (status == SSK_OK)
            status = add_hits(list, &hits, wanted, judge == &self->own && judge->vector_count == 1);
        free(hits.items);
    }
    return status;
}

static ssk_status add_best_named(joint *self, finder from, const criterion *judge, size_t wanted,
                                 verdict_list *list) {
    if (!self->named.count) {
        for (const name_match *name = self->names.items; name < self->names.items + self->names.count; name++)
            if (!from.filter.owners || owner_set_meets(from.filter.owners, name->key, name->key))
                TRY(owner_set_add(&self->named, name->key));
        owner_set_sort(&self->named);
    }
    from.filter.owners = &self->named;
    return self->named.count ? add_best(self, &from, judge, wanted, list) : SSK_OK;
}

static ssk_status add_names(const joint *self, const finder *from, size_t wanted, verdict_list *list) {
    hit_list hits;
    ssk_status status = names_choose(from, &self->names, wanted, &hits);
    if (status == SSK_OK)
        status = add_hits(list, &hits, wanted, false);
    free(hits.items);
    return status;
}

/* A scan can go by the filter's score only where its own is what is shown. */
static ssk_status add_candidates(joint *self, size_t wanted, verdict_list *list) {
    finder from = self->from;
    if (self->looks.space || self->words.space)
        from.filter.least_score = -INFINITY;
    if (self->looks.space || self->words.space || (self->has_text && has_subject(self)))
        wanted = MAX(wanted, reranks_words(self) ? RERANK_SHORTLIST : LEAST_CANDIDATES);
    if (!has_subject(self))
        TRY(add_names(self, &from, wanted, list));
    bool has_more_names = has_subject(self) ? self->names.count : list->has_more;
    TRY(add_best(self, &from, &self->own, wanted, list));
    TRY(add_best(self, &from, &self->looks, wanted, list));
    TRY(add_best(self, &from, &self->words, wanted, list));
    const criterion *first = self->own.space ? &self->own : self->looks.space ? &self->looks : &self->words;
    return has_more_names && first->space ? add_best_named(self, from, first, wanted, list) : SSK_OK;
}

/* ---- Judging them ---- */

static ssk_status foretell(const joint *self, criterion *known, float score, criterion *unknown,
                           float *guess) {
    TRY(criterion_measure(self->from.index, known));
    TRY(criterion_measure(self->from.index, unknown));
    *guess = unknown->mean + CORRELATION * unknown->spread * (score - known->mean) / known->spread;
    return SSK_OK;
}

/* A copy may be stood up in another way for its views, so they do not count against it. */
static ssk_status join_scores(joint *self, float looks, verdict *judged) {
    float own = judged->found.score, rank = judged->found.rank;
    bool has_both = !isnan(own) && !isnan(looks);
    judged->score = has_both ? self->join(own, looks) : fmaxf(own, looks);
    if (isnan(looks))
        TRY(foretell(self, &self->own, own, &self->looks, &looks));
    if (isnan(own))
        TRY(foretell(self, &self->looks, looks, &self->own, &rank));
    judged->merit = self->join(rank, looks);
    if (own >= RERANK_COPY_SCORE) {
        judged->score = MAX(judged->score, own);
        judged->merit = MAX(judged->merit, rank);
    }
    return SSK_OK;
}

static ssk_status judge_subject(joint *self, verdict *judged) {
    ssk_index *index = self->from.index;
    hit *found = &judged->found;
    float looks;
    if (isnan(found->score)) {
        TRY(criterion_score(index, &self->own, found->key, &found->score));
        found->rank = found->score;
    }
    TRY(criterion_score(index, &self->looks, found->key, &looks));
    if (self->own.space && self->looks.space)
        return join_scores(self, looks, judged);
    judged->score = self->own.space ? found->score : looks;
    judged->merit = self->own.space ? found->rank : looks;
    return SSK_OK;
}

/* A file that the scan has found passed the filter by its whole's size, which its part may not have. */
static ssk_status judge_text(joint *self, verdict *judged) {
    const name_match *name = name_match_of(&self->names, judged->found.key);
    if (name && !self->from.filter.by_size)
        judged->found.place.item = name->item;
    TRY(joint_text_evidence(self, judged->found.key, &judged->merit));
    judged->score = judged->merit / (NAME_EVIDENCE + (self->words.space ? MOST_LOOKS_EVIDENCE : 0));
    return SSK_OK;
}

static int by_place(const verdict *a, const verdict *b) {
    return (a->place > b->place) - (a->place < b->place);
}

static int by_key(const void *left, const void *right) {
    const verdict *a = left, *b = right;
    return a->found.key != b->found.key ? a->found.key - b->found.key : by_place(a, b);
}

static int by_merit(const void *left, const void *right) {
    const verdict *a = left, *b = right;
    return a->merit != b->merit ? (a->merit > b->merit ? -1 : 1) : by_place(a, b);
}

void verdicts_sort(verdict_list *list) {
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, by_merit);
}

/* Things of one kind are more like each other than like its name, so half of a merit becomes the likeness to
 * the best few. `descriptor` is zeros. */
static ssk_status rerank_by_examples(joint *self, verdict_list *ranked, float *descriptor) {
    ssk_index *index = self->from.index;
    verdict *best = ranked->items;
    criterion own = {.space = index->file.spaces, .vectors = descriptor, .vector_count = 1};
    criterion looks = {.tables = self->words.tables};
    for (verdict *next = best; next < best + MIN(ranked->count, EXAMPLES); next++)
        if (!next->found.place.item)
            TRY(criterion_add_example(index, next->found.key, expf(next->merit - best->merit), &looks,
                                      descriptor));
    if (!looks.space)
        return SSK_OK;
    TRY(criterion_measure(index, &own));
    TRY(criterion_measure(index, &looks));
    for (verdict *next = best; next < best + MIN(ranked->count, RERANK_SHORTLIST); next++) {
        float by_shape, by_looks;
        TRY(criterion_score(index, &own, next->found.key, &by_shape));
        TRY(criterion_score(index, &looks, next->found.key, &by_looks));
        float deviations =
            looks_join((by_shape - own.mean) / own.spread, (by_looks - looks.mean) / looks.spread);
        next->merit =
            (next->merit + weigh_evidence(name_match_of(&self->names, next->found.key), deviations)) / 2;
        next->merit += NAME_EVIDENCE + 2 * MOST_LOOKS_EVIDENCE; /* the rest stay behind */
    }
    verdicts_sort(ranked);
    return SSK_OK;
}

static ssk_status rerank_words(joint *self, verdict_list *ranked) {
    float *descriptor = NEW(float, (size_t)self->from.index->file.spaces->set.width);
    ssk_status status = descriptor ? rerank_by_examples(self, ranked, descriptor) : SSK_NO_MEMORY;
    free(descriptor);
    return status;
}

/* In the order of their keys, neighbours' vectors share pages. */
ssk_status joint_rank(joint *self, size_t wanted, verdict_list *ranked) {
    *ranked = (verdict_list){0};
    TRY(add_candidates(self, wanted, ranked));
    size_t candidates = ranked->count;
    int32_t latest = NO_KEY;
    if (candidates)
        qsort(ranked->items, candidates, sizeof *ranked->items, by_key);
    ranked->count = 0;
    for (size_t i = 0; i < candidates; i++) {
        verdict judged = ranked->items[i];
        if (judged.found.key == latest)
            continue;
        latest = judged.found.key;
        TRY(has_subject(self) ? judge_subject(self, &judged) : judge_text(self, &judged));
        if (judged.score >= self->from.filter.least_score)
            ranked->items[ranked->count++] = judged;
    }
    ranked->has_more &= ranked->count >= wanted;
    verdicts_sort(ranked);
    return reranks_words(self) && ranked->count ? rerank_words(self, ranked) : SSK_OK;
}
