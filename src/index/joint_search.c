#include "index/joint_search.h"

#include "base/memory.h"
#include "encode/arrays.h"
#include "index/findings.h"
#include "index/joint.h"
#include "index/optional.h"
#include "index/search.h"

/* In microseconds. The first compares a pair or two of small meshes; identical ones fold for nothing. */
enum { WORDS_FOLD_BUDGET = 15000, PHOTO_FOLD_BUDGET = 200000 };

/* What is cut out reaches this much of the box's longer side beyond it. */
static const double BOX_MARGIN = 0.08;

/* The photo's kind leads until a part scores the first, and then gives way to it. */
static const float LEAST_PART_SCORE = 0.65F, DOUBTFUL_PART_WEIGHT = 0.05F, LOOKS_WEIGHT = 0.7F;

enum { LEAST_SCAN_RESULTS = 24 };
/* The evidence that words need to halve a result's place among those of a scan. */
static const float EVIDENCE_A_HALVING = 2;

typedef struct {
    ssk_index *index;
    const ssk_query *query;
    size_t count;
    ssk_results *results;
    size_t fold_budget;

    image photo, boxed; /* empty for words; the second without a box too */
    photo_box box;
    bool is_for_shapes; /* the photo is left to their model */

    joint ranking;
    finding_list found;
} joint_search;

/* ---- From a ranking to results ---- */

static ssk_status name_verdicts(joint_search *s, verdict_list *ranked, size_t needed, bool *is_enough) {
    finding_list *found = &s->found;
    size_t distinct = 0;
    for (verdict *next = ranked->items; next < ranked->items + ranked->count; next++) {
        float bonus;
        TRY(joint_weigh_text(&s->ranking, next->found.key, &bonus));
        next->merit += bonus;
    }
    verdicts_sort(ranked);
    while (found->count < ranked->count && distinct < needed) {
        const verdict *next = &ranked->items[found->count];
        TRY(RESERVE(found->items, found->capacity, found->count + 1));
        finding *added = &found->items[found->count++];
        *added = (finding){.shown_score = next->score};
        TRY(finding_name(s->index, next->found.key, next->found.place.item, added));
        distinct += !s->query->fold || !findings_end_in_repeat(found, findings_are_identical);
    }
    *is_enough = distinct == needed || !ranked->has_more;
    return SSK_OK;
}

/* Identical files may fill any number of places, so a search that folds reaches further until it has enough.
 * Of the others, each comparison that the budget pays for can take one more away. */
static ssk_status gather(joint_search *s) {
    size_t needed = MIN(s->count, s->index->info.entries) +
                    (s->query->fold ? FOLD_SPARE + s->fold_budget / COST_TO_COMPARE : 0);
    bool is_enough = !needed;
    for (size_t wanted = needed; !is_enough; wanted = 4 * MAX(wanted, s->found.count)) {
        verdict_list ranked;
        while (s->found.count)
            match_free(&s->found.items[--s->found.count].match);
        ssk_status status = joint_rank(&s->ranking, wanted, &ranked);
        if (status == SSK_OK)
            status = name_verdicts(s, &ranked, needed, &is_enough);
        free(ranked.items);
        TRY(status);
    }
    return SSK_OK;
}

static ssk_status answer(joint_search *s, ssk_status (*find)(void *user), size_t fold_budget) {
    const ssk_query *query = s->query;
    s->fold_budget = query->no_relations ? 0 : fold_budget;
    ssk_status status = query->same_size ? FAIL(SSK_INVALID, "the query has no real size to match")
                                         : index_read_tables(s->index, find, s);
    joint_free(&s->ranking);
    if (status == SSK_OK && query->fold)
        status = findings_fold(&s->found, s->count, (double)s->fold_budget, &s->index->options);
    return findings_hand_over(&s->found, status, s->count, s->results);
}

/* ---- Words ---- */

static ssk_status find_by_words(void *user) {
    joint_search *s = user;
    s->results->lacks = SSK_WITH_WORDS & ~s->index->info.with;
    s->results->incomplete = spaces_incomplete(s->index, SSK_WITH_WORDS);
    TRY(joint_start(&s->ranking, s->index, s->query, false));
    s->ranking.reranks = !s->query->no_rerank;
    return gather(s);
}

ssk_status search_words(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results) {
    return answer(&(joint_search){.index = index, .query = query, .count = count, .results = results},
                  find_by_words, WORDS_FOLD_BUDGET);
}

/* ---- Photos ---- */

/* A square round the box, as far as the photo allows: a network would stretch or crop anything else. */
static ssk_status cut_box(const image *photo, const photo_box *box, image *cut) {
    double width = (box->right - box->left) * photo->width, height = (box->bottom - box->top) * photo->height;
    double side = ceil(fmax(width, height) * (1 + 2 * BOX_MARGIN));
    *cut = (image){.width = (int)fmin(side, photo->width), .height = (int)fmin(side, photo->height)};
    int left = (int)((box->left + box->right) * photo->width - cut->width) / 2;
    int top = (int)((box->top + box->bottom) * photo->height - cut->height) / 2;
    left = MIN(MAX(left, 0), photo->width - cut->width);
    top = MIN(MAX(top, 0), photo->height - cut->height);
    size_t row = 3 * (size_t)cut->width;
    if (!(cut->pixels = memory_aligned(row * (size_t)cut->height)))
        return SSK_NO_MEMORY;
    for (size_t y = 0; y < (size_t)cut->height; y++)
        memcpy(cut->pixels + y * row,
               photo->pixels + 3 * (((size_t)top + y) * (size_t)photo->width + (size_t)left), row);
    return SSK_OK;
}

/* A box may be a small part of the photo, so that is then decoded in full. */
static ssk_status read_photo(joint_search *s) {
    const ssk_query *query = s->query;
    double shares[4];
    TRY(query->path ? image_read(query->path, query_has_box(query) ? UINT16_MAX : PHOTO_LEAST_SIDE, &s->photo)
                    : image_from_pixels(query->image, &s->photo));
    if (!query_has_box(query))
        return SSK_OK;
    photo_box_shares(&s->photo, query->box, shares);
    s->box = (photo_box){.left = shares[0], .top = shares[1], .right = shares[2], .bottom = shares[3]};
    if (!(s->box.left < s->box.right && s->box.top < s->box.bottom))
        return FAIL(SSK_INVALID, "the box holds nothing of the photo, which has %.0f x %.0f pixels",
                    s->photo.full_width, s->photo.full_height);
    return cut_box(&s->photo, &s->box, &s->boxed);
}

static float join_part_and_kind(float part, float kind) {
    float sure = MAX(part - LEAST_PART_SCORE, 0);
    return LOOKS_WEIGHT * kind + DOUBTFUL_PART_WEIGHT * (part - sure) +
           sure * (1 - LOOKS_WEIGHT - DOUBTFUL_PART_WEIGHT * LEAST_PART_SCORE) / (1 - LEAST_PART_SCORE);
}

static ssk_status find_by_photo(void *user) {
    joint_search *s = user;
    joint *ranking = &s->ranking;
    bool has_box = s->boxed.pixels;
    s->results->lacks = (SSK_WITH_WORDS | SSK_WITH_PHOTOS) & ~s->index->info.with;
    s->results->incomplete = spaces_incomplete(s->index, SSK_WITH_WORDS | SSK_WITH_PHOTOS);
    TRY(joint_start(ranking, s->index, s->query, false));
    TRY(criterion_of_photographed_part(s->index, &s->photo, has_box ? &s->box : NULL, &ranking->own));
    TRY(criterion_of_photographed_kind(s->index, has_box ? &s->boxed : &s->photo, &ranking->looks));
    ranking->join = join_part_and_kind;
    return gather(s);
}

/* The model of shapes is loaded only if no other space can answer. */
static ssk_status choose_route(void *user) {
    joint_search *s = user;
    ssk_index *index = s->index;
    const space *words = optional_find(&index->file, OPTIONAL_WORDS);
    const space *photos = optional_find(&index->file, OPTIONAL_PHOTOS);
    ssk_model *shapes;
    if ((words && words->filled) || (photos && photos->filled))
        return SSK_OK;
    TRY(index_model_of(index, index->file.spaces, &shapes));
    if ((s->is_for_shapes = model_describes_photos(shapes->model)) || words || photos)
        return SSK_OK;
    return FAIL(SSK_UNSUPPORTED,
                "%s: is a photo, and this index describes only shapes; `shapeseek index --with words,photos "
                "-o %s` adds photos",
                s->query->path ? s->query->path : "the query", index->file.db.path);
}

static ssk_status answer_photo(joint_search *s) {
    const ssk_query *query = s->query;
    TRY(index_read_tables(s->index, choose_route, s));
    if (s->is_for_shapes && !query_has_box(query))
        return search_input(s->index, query, (encode_input){.path = query->path, .photo = query->image},
                            s->count, s->results);
    TRY(read_photo(s));
    if (!s->is_for_shapes)
        return answer(s, find_by_photo, PHOTO_FOLD_BUDGET);
    ssk_image boxed = {
        .pixels = s->boxed.pixels, .width = s->boxed.width, .height = s->boxed.height, .channels = 3};
    return search_input(s->index, query, (encode_input){.photo = &boxed}, s->count, s->results);
}

ssk_status search_photo(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results) {
    joint_search s = {.index = index, .query = query, .count = count, .results = results};
    ssk_status status = answer_photo(&s);
    free(s.photo.pixels);
    free(s.boxed.pixels);
    return status;
}

/* ---- Scans, which are ranked by their fit and not by a score ---- */

size_t scan_results_wanted(const ssk_query *query, size_t count) {
    return query->text ? MAX(count, LEAST_SCAN_RESULTS) : count;
}

static ssk_status order_object(joint_search *s, size_t first, size_t end, scored_slot *order) {
    for (size_t i = first; i < end; i++) {
        int32_t key;
        float evidence;
        TRY(entry_key_of_id(&s->index->file.db, (int64_t)s->results->matches[i].entry.id, &key));
        TRY(joint_text_evidence(&s->ranking, key, &evidence));
        order[i] = (scored_slot){.score = evidence - EVIDENCE_A_HALVING * log2f((float)(i - first + 1)),
                                 .slot = (int32_t)i};
    }
    qsort(order + first, end - first, sizeof *order, compare_scored);
    return SSK_OK;
}

static ssk_status reorder_scan(joint_search *s, scored_slot *order, ssk_match *before) {
    ssk_results *results = s->results;
    size_t count = results->count;
    TRY(joint_start(&s->ranking, s->index, s->query, false));
    memcpy(before, results->matches, count * sizeof *before);
    for (size_t first = 0, end = 1; end <= count; end++)
        if (end == count || before[end].object != before[first].object) {
            TRY(order_object(s, first, end, order));
            first = end;
        }
    results->count = 0;
    for (size_t i = 0, place = 0, object = 0; i < count; i++, place++) {
        ssk_match *next = &before[order[i].slot];
        place = next->object == object ? place : 0;
        object = next->object;
        if (place < s->count)
            results->matches[results->count++] = *next;
        else
            match_free(next);
    }
    return SSK_OK;
}

static ssk_status finish_scan(void *user) {
    joint_search *s = user;
    size_t count = s->results->count;
    s->results->incomplete =
        spaces_incomplete(s->index, SSK_WITH_SCANS | (s->query->text ? SSK_WITH_WORDS : 0));
    if (!s->query->text || !count)
        return SSK_OK;
    scored_slot *order = NEW(scored_slot, count);
    ssk_match *before = NEW(ssk_match, count);
    ssk_status status = order && before ? reorder_scan(s, order, before) : SSK_NO_MEMORY;
    joint_free(&s->ranking);
    free(order);
    free(before);
    return status;
}

ssk_status scan_results_finish(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results) {
    return index_read_tables(
        index, finish_scan,
        &(joint_search){.index = index, .query = query, .count = count, .results = results});
}
