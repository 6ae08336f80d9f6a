#include "index/criteria.h"

#include "base/memory.h"
#include "index/optional.h"
#include "index/towers.h"
#include "nn/op.h"
#include "simd.h"

enum { SAMPLED_ENTRIES = 64 };
/* Differences among a few entries that are all alike mean nothing. */
static const float LEAST_SPREAD = 0.005F;

static space *filled_space(const ssk_index *index, int place) {
    space *found = optional_find(&index->file, place);
    return found && found->filled ? found : NULL;
}

/* ---- In the space of words ---- */

static ssk_status start_look(ssk_index *index, tower_choice needed, towers **own, criterion *made) {
    TRY(towers_of(index, needed, own));
    made->space = optional_find(&index->file, OPTIONAL_WORDS);
    made->tables = (*own)->tables;
    made->vectors = made->look.vector;
    made->vector_count = 1;
    return SSK_OK;
}

/* The tokenizer drops punctuation, which would make one word of "spool_holder". */
static bool separate_words(const char *text, char words[SSK_LONGEST_TEXT + 1]) {
    bool has_any = false;
    snprintf(words, SSK_LONGEST_TEXT + 1, "%s", text);
    for (char *c = words; *c; c++) {
        *c = strchr("_-/,+", *c) ? (char)' ' : *c;
        has_any |= *c & 0x80 || (*c >= '0' && *c <= '9') || ((*c | 0x20) >= 'a' && (*c | 0x20) <= 'z');
    }
    return has_any;
}

ssk_status criterion_of_words(ssk_index *index, const char *text, criterion *made) {
    char words[SSK_LONGEST_TEXT + 1];
    towers *own;
    if (!filled_space(index, OPTIONAL_WORDS) || !separate_words(text, words))
        return SSK_OK;
    TRY(start_look(index, TOWER_TEXTS, &own, made));
    pthread_mutex_unlock(&index->lock);
    pthread_mutex_lock(&own->text_turn);
    ssk_status status = look_for_words(own->tables, own->texts, words, &made->look);
    pthread_mutex_unlock(&own->text_turn);
    pthread_mutex_lock(&index->lock);
    return status;
}

/* Of the photo, or else of the shape. */
static ssk_status look_at(ssk_index *index, const image *photo, const shape *whole, criterion *made) {
    towers *own;
    look_describer *network;
    float views[LOOK_VIEWS * LOOK_MOST_WIDTH];
    TRY(start_look(index, TOWER_PICTURES, &own, made));
    TRY(look_describer_create(own->tables, own->pictures, 0, &network));
    pthread_mutex_unlock(&index->lock);
    pthread_mutex_lock(&own->picture_turn);
    ssk_status status =
        photo ? look_for_photo(network, photo, &made->look) : looks_of_shape(network, whole, views);
    pthread_mutex_unlock(&own->picture_turn);
    if (status == SSK_OK && !photo)
        look_for_shape(own->tables, views, &made->look);
    look_describer_free(network);
    pthread_mutex_lock(&index->lock);
    return status;
}

ssk_status criterion_of_photographed_kind(ssk_index *index, const image *photo, criterion *made) {
    return filled_space(index, OPTIONAL_WORDS) ? look_at(index, photo, NULL, made) : SSK_OK;
}

ssk_status criterion_of_looks(ssk_index *index, const shape *whole, int32_t twin, criterion *made) {
    const space *words = filled_space(index, OPTIONAL_WORDS);
    towers *own;
    entry_vectors stored = {0};
    ssk_status status =
        words && twin != NO_KEY ? entry_load_vectors(&index->file.db, words, twin, &stored) : SSK_OK;
    if (status == SSK_OK && stored.count == LOOK_VIEWS) {
        if ((status = start_look(index, TOWER_NONE, &own, made)) == SSK_OK)
            look_for_shape(own->tables, stored.vectors, &made->look);
    } else if (status == SSK_OK && words && whole->vertex_count) {
        status = look_at(index, NULL, whole, made);
    }
    entry_vectors_free(&stored);
    return status;
}

ssk_status criterion_add_example(ssk_index *index, int32_t key, float weight, criterion *looks,
                                 float *descriptor) {
    const space *shapes = index->file.spaces, *words = optional_find(&index->file, OPTIONAL_WORDS);
    entry_vectors views = {0}, items = {0};
    ssk_status status = entry_load_vectors(&index->file.db, words, key, &views);
    if (status == SSK_OK)
        status = entry_load_vectors(&index->file.db, shapes, key, &items);
    if (status == SSK_OK && views.count == LOOK_VIEWS && items.count) {
        looks->space = words;
        look_add_example(looks->tables, views.vectors, weight, &looks->look);
        nn_add_scaled(descriptor, items.vectors, (size_t)shapes->set.width, weight);
    }
    entry_vectors_free(&views);
    entry_vectors_free(&items);
    return status;
}

/* ---- In the space of photos ---- */

ssk_status criterion_of_photographed_part(ssk_index *index, const image *photo, const photo_box *box,
                                          criterion *made) {
    space *photos = filled_space(index, OPTIONAL_PHOTOS);
    ssk_model *encoder;
    photo_describer *network;
    if (!photos)
        return SSK_OK;
    TRY(index_model_of(index, photos, &encoder));
    TRY(photo_describer_create(encoder->model, query_precision(&index->options), &network));
    pthread_mutex_unlock(&index->lock);
    ssk_status status = photos_of_image(network, photo, box, &made->aspects);
    photo_describer_free(network);
    pthread_mutex_lock(&index->lock);
    made->space = photos;
    made->vectors = *made->aspects.vectors;
    made->vector_count = (size_t)made->aspects.count;
    return status;
}

/* ---- Scoring ---- */

static float best_product(const criterion *judge, const entry_vectors *stored) {
    int width = judge->space->set.width;
    float best = NAN;
    for (size_t q = 0; q < judge->vector_count; q++)
        for (size_t v = 0; v < stored->count; v++)
            best = fmaxf(best, simd.dot(judge->vectors + q * (size_t)width,
                                        stored->vectors + v * (size_t)width, width));
    return best;
}

ssk_status criterion_score(ssk_index *index, const criterion *judge, int32_t key, float *score) {
    entry_vectors stored = {0};
    ssk_status status =
        judge->space ? entry_load_vectors(&index->file.db, judge->space, key, &stored) : SSK_OK;
    *score = NAN;
    if (status == SSK_OK && stored.count && !judge->tables)
        *score = best_product(judge, &stored);
    else if (status == SSK_OK && stored.count == LOOK_VIEWS)
        *score = looks_score(judge->tables, &judge->look, stored.vectors);
    entry_vectors_free(&stored);
    return status;
}

ssk_status criterion_measure(ssk_index *index, criterion *judge) {
    database *db = &index->file.db;
    size_t slots;
    double sum = 0, squares = 0, count = 0;
    if (!judge->space || judge->spread > 0)
        return SSK_OK;
    const vector_set *set = &judge->space->set;
    TRY(vectors_count_slots(db, set, &slots));
    for (int64_t i = 0, owner, latest = NO_KEY; slots && i < SAMPLED_ENTRIES; i++, latest = owner) {
        float score = NAN;
        TRY(database_number(db, "SELECT owner FROM vectors WHERE id >= ? ORDER BY id LIMIT 1",
                            SQL_VALUES(SQL_NUMBER(set_id(set, i * (int64_t)slots / SAMPLED_ENTRIES))),
                            &owner));
        if (owner != latest)
            TRY(criterion_score(index, judge, (int32_t)owner, &score));
        if (isnan(score))
            continue;
        sum += score;
        squares += (double)score * score;
        count++;
    }
    double mean = sum / MAX(count, 1);
    judge->mean = (float)mean;
    judge->spread = fmaxf((float)sqrt(fmax(squares / MAX(count, 1) - mean * mean, 0)), LEAST_SPREAD);
    return SSK_OK;
}
