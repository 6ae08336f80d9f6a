#include "looks/looks.h"

#include "base/memory.h"
#include "sample/sample.h"
#include "simd.h"

#include <string.h>

static const float LOOKS_WEIGHT = 0.5F;

struct look_tables {
    int width;
};

struct look_describer {
    const look_tables *tables;
    siglip_tower *pictures;
    int lane;
    sample_settings settings;
    sampler *buffers;
    uint8_t *pixels;
};

ssk_status look_tables_load(const siglip_facts *model, look_tables **loaded) {
    *loaded = NULL;
    if (model->width > LOOK_MOST_WIDTH)
        return FAIL(SSK_UNSUPPORTED, "the model's vectors have more than %d values", LOOK_MOST_WIDTH);
    if (!(*loaded = NEW(look_tables, 1)))
        return SSK_NO_MEMORY;
    (*loaded)->width = model->width;
    return SSK_OK;
}

void look_tables_free(look_tables *unused) { free(unused); }

ssk_status look_describer_create(const look_tables *tables, siglip_tower *pictures, int lane,
                                 look_describer **created) {
    look_describer *self = *created = NEW(look_describer, 1);
    if (!self)
        return SSK_NO_MEMORY;
    *self = (look_describer){.tables = tables, .pictures = pictures, .lane = lane};
    self->settings = (sample_settings){.views = LOOK_VIEWS,
                                       .side = siglip_facts_of(pictures)->photo.side,
                                       .supersample = 2,
                                       .framing = FRAMING_TIGHT,
                                       .elevation = 20,
                                       .azimuth = 55,
                                       .pose = POSE_PRINCIPAL};
    self->pixels = memory_aligned(3 * sample_view_bytes(&self->settings));
    ssk_status status = self->pixels ? sampler_create(&self->settings, &self->buffers) : SSK_NO_MEMORY;
    if (status != SSK_OK) {
        look_describer_free(self);
        *created = NULL;
    }
    return status;
}

void look_describer_free(look_describer *unused) {
    if (!unused)
        return;
    sampler_free(unused->buffers);
    free(unused->pixels);
    free(unused);
}

ssk_status looks_of_shape(look_describer *self, const shape *whole, float *views) {
    shape posed = *whole;
    if (!(posed.vertices = memory_aligned(whole->vertex_count * sizeof *whole->vertices)))
        return SSK_NO_MEMORY;
    memcpy(posed.vertices, whole->vertices, whole->vertex_count * sizeof *whole->vertices);
    ssk_status status = sample_shape(self->buffers, &posed, SSK_UP_Z, 1, NULL, self->pixels);
    free(posed.vertices);
    for (size_t v = 0; status == SSK_OK && v < LOOK_VIEWS; v++)
        status = siglip_describe_view(self->pictures, self->lane,
                                      self->pixels + v * sample_view_bytes(&self->settings),
                                      views + v * (size_t)self->tables->width);
    return status;
}

ssk_status look_for_words(const look_tables *tables, siglip_tower *texts, const char *words,
                          look_query *query) {
    (void)tables;
    query->kind = LOOK_FOR_WORDS;
    return siglip_describe_text(texts, words, query->vector);
}

ssk_status look_for_photo(look_describer *self, const struct image *photo, look_query *query) {
    query->kind = LOOK_FOR_PHOTO;
    TRY(photo_from_image(photo, &siglip_facts_of(self->pictures)->photo, self->pixels));
    return siglip_describe_photo(self->pictures, self->lane, self->pixels, query->vector);
}

void look_for_shape(const look_tables *tables, const float *views, look_query *query) {
    int width = tables->width;
    query->kind = LOOK_FOR_SHAPE;
    for (int i = 0; i < width; i++)
        query->vector[i] = views[i] + views[width + i];
    float length = sqrtf(simd.dot(query->vector, query->vector, width));
    for (int i = 0; i < width; i++)
        query->vector[i] /= length;
}

float looks_score(const look_tables *tables, const look_query *query, const float *views) {
    if (query->kind != LOOK_FOR_SHAPE)
        return MAX(simd.dot(query->vector, views, tables->width),
                   simd.dot(query->vector, views + tables->width, tables->width));
    look_query other;
    look_for_shape(tables, views, &other);
    return simd.dot(query->vector, other.vector, tables->width);
}

float looks_join(float descriptors, float looks) {
    return (1 - LOOKS_WEIGHT) * descriptors + LOOKS_WEIGHT * looks;
}
