#include "looks/looks.h"

#include "base/memory.h"
#include "looks/meaning.h"
#include "looks/portraits.h"
#include "nn/op.h"
#include "simd.h"

#include <string.h>

_Static_assert(LOOK_VIEWS == 2, "stances and gists are for two views");

static const float LOOKS_WEIGHT = 0.7F;

struct look_tables {
    int width;
    stance_judge judge;
    meaning learnt;
    const meaning *known; /* NULL with another SigLIP, whose vectors are taken as they are */
};

struct look_describer {
    const look_tables *tables;
    siglip_tower *pictures;
    int lane;
    portraitist *artist;
    uint8_t *pixels;
};

/* The checksum would also tell apart two imports of the same weights. */
static bool is_about(const meaning *learnt, const siglip_facts *model) {
    return model->width == MEANING_WIDTH && fabsf(model->scale - learnt->model[0]) < 1e-3F &&
           fabsf(model->bias - learnt->model[1]) < 1e-4F;
}

static ssk_status load(const siglip_facts *model, look_tables *tables) {
    if ((tables->width = model->width) > LOOK_MOST_WIDTH)
        return FAIL(SSK_UNSUPPORTED, "the model's vectors have more than %d values", LOOK_MOST_WIDTH);
    TRY(stance_judge_load(&tables->judge));
    TRY(meaning_load(&tables->learnt));
    tables->known = is_about(&tables->learnt, model) ? &tables->learnt : NULL;
    return SSK_OK;
}

ssk_status look_tables_load(const siglip_facts *model, look_tables **loaded) {
    ssk_status status = (*loaded = NEW(look_tables, 1)) ? load(model, *loaded) : SSK_NO_MEMORY;
    if (status != SSK_OK) {
        look_tables_free(*loaded);
        *loaded = NULL;
    }
    return status;
}

void look_tables_free(look_tables *unused) {
    if (!unused)
        return;
    constants_free(&unused->judge.installed);
    constants_free(&unused->learnt.installed);
    free(unused);
}

ssk_status look_describer_create(const look_tables *tables, siglip_tower *pictures, int lane,
                                 look_describer **created) {
    look_describer *self = *created = NEW(look_describer, 1);
    if (!self)
        return SSK_NO_MEMORY;
    int side = siglip_facts_of(pictures)->photo.side;
    *self = (look_describer){.tables = tables, .pictures = pictures, .lane = lane};
    self->pixels = memory_aligned(3 * (size_t)side * (size_t)side);
    ssk_status status = self->pixels ? portraitist_create(side, &self->artist) : SSK_NO_MEMORY;
    if (status != SSK_OK) {
        look_describer_free(self);
        *created = NULL;
    }
    return status;
}

void look_describer_free(look_describer *unused) {
    if (!unused)
        return;
    portraitist_free(unused->artist);
    free(unused->pixels);
    free(unused);
}

ssk_status looks_of_shape(look_describer *self, const shape *whole, float *views) {
    viewpoint from[LOOK_VIEWS];
    TRY(portraitist_study(self->artist, whole));
    stances_choose_views(&self->artist->stances, &self->tables->judge, from);
    for (size_t v = 0; v < LOOK_VIEWS; v++) {
        portraitist_draw(self->artist, from + v, self->pixels);
        TRY(siglip_describe_view(self->pictures, self->lane, self->pixels,
                                 views + v * (size_t)self->tables->width));
    }
    return SSK_OK;
}

ssk_status look_for_words(const look_tables *tables, siglip_tower *texts, const char *words,
                          look_query *query) {
    query->kind = LOOK_FOR_WORDS;
    TRY(siglip_describe_text(texts, words, query->vector));
    if (tables->known)
        meaning_of_words(tables->known, query->vector);
    return SSK_OK;
}

ssk_status look_for_photo(look_describer *self, const struct image *photo, look_query *query) {
    query->kind = LOOK_FOR_PHOTO;
    TRY(photo_from_image(photo, &siglip_facts_of(self->pictures)->photo, self->pixels));
    TRY(siglip_describe_photo(self->pictures, self->lane, self->pixels, query->vector));
    if (self->tables->known)
        meaning_of_photo(self->tables->known, query->vector);
    return SSK_OK;
}

int looks_gist_width(const look_tables *tables) { return tables->known ? GIST_WIDTH : tables->width; }

static void find_gist(const look_tables *tables, const float *views, float *gist) {
    if (tables->known) {
        meaning_gist(tables->known, views, gist);
        return;
    }
    for (int i = 0; i < tables->width; i++)
        gist[i] = views[i] + views[tables->width + i];
    set_length(gist, tables->width, 1);
}

void look_for_shape(const look_tables *tables, const float *views, look_query *query) {
    query->kind = LOOK_FOR_SHAPE;
    find_gist(tables, views, query->gist);
    if (tables->known)
        meaning_of_gist(tables->known, query->gist, query->vector);
    else
        memcpy(query->vector, query->gist, (size_t)tables->width * sizeof *query->gist);
}

void look_add_example(const look_tables *tables, const float *views, float weight, look_query *query) {
    float gist[LOOK_MOST_WIDTH];
    query->kind = LOOK_FOR_SHAPE;
    find_gist(tables, views, gist);
    nn_add_scaled(query->gist, gist, (size_t)looks_gist_width(tables), weight);
}

float looks_score(const look_tables *tables, const look_query *query, const float *views) {
    if (query->kind == LOOK_FOR_SHAPE) {
        float gist[LOOK_MOST_WIDTH];
        find_gist(tables, views, gist);
        return simd.dot(query->gist, gist, looks_gist_width(tables));
    }
    /* The mean of the views' odds: nearly the better view, and more if both agree. */
    float first = simd.dot(query->vector, views, tables->width);
    float second = simd.dot(query->vector, views + tables->width, tables->width);
    return MAX(first, second) +
           logf((1 + expf(-MEANING_SHARPNESS * fabsf(first - second))) / 2) / MEANING_SHARPNESS;
}

float looks_join(float descriptors, float looks) {
    return (1 - LOOKS_WEIGHT) * descriptors + LOOKS_WEIGHT * looks;
}
