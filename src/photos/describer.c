#include "photos/describer.h"

#include "base/memory.h"
#include "encode/describer.h"

#include <string.h>

static ssk_status compile(photo_describer *self, ssk_precision wanted) {
    const model_config *config = &self->model->config;
    if (!net_kind(config)->takes_crops || config->descriptor != PHOTO_WIDTH)
        return FAIL(SSK_UNSUPPORTED, "the model does not describe photos of parts by %d values", PHOTO_WIDTH);
    nn_precision precision;
    TRY(describer_precision(self->model, wanted == SSK_INT8 ? SSK_PRECISION_AUTO : wanted, false,
                            &precision));
    nn_graph *graph = nn_graph_create(&self->model->weights, NN_INFERENCE, precision);
    if (!graph)
        return SSK_NO_MEMORY;
    self->pictures = net_make_studio_input(graph, PHOTO_BATCH);
    net_outputs made = net_studio(graph, config, self->pictures, PHOTO_BATCH);
    self->vectors = nn_output(nn_unit_rows(graph, made.embedding));
    self->framings = nn_output(made.scores);
    TRY(nn_compile(graph, 1, NN_LANE_A_THREAD, &self->program));
    if (!(self->memory = memory_aligned(nn_memory_needed(self->program))) || !(self->film = film_create()))
        return SSK_NO_MEMORY;
    nn_bind(self->program, self->memory);
    return nn_load(self->program);
}

ssk_status photo_describer_create(neural_model *model, ssk_precision precision, photo_describer **created) {
    photo_describer *self = NEW(photo_describer, 1);
    *created = NULL;
    if (!self)
        return SSK_NO_MEMORY;
    self->model = model_retain(model);
    ssk_status status = compile(self, precision);
    if (status == SSK_OK)
        *created = self;
    else
        photo_describer_free(self);
    return status;
}

void photo_describer_free(photo_describer *unused) {
    if (!unused)
        return;
    nn_program_free(unused->program);
    free(unused->memory);
    free(unused->film);
    model_release(unused->model);
    free(unused);
}

ssk_status describe_pictures(photo_describer *self, picture_maker make, const void *user, int count,
                             picture_view *views) {
    uint8_t(*pictures)[SHOT_BYTES] = nn_data(self->program, 0, self->pictures);
    const float *vectors = nn_data(self->program, 0, self->vectors),
                *framings = nn_data(self->program, 0, self->framings);
    for (int first = 0; first < count; first += PHOTO_BATCH) {
        int filled = MIN(count - first, PHOTO_BATCH);
        for (int i = 0; i < filled; i++)
            make(user, first + i, self->film, pictures[i]);
        memset(pictures + filled, 0, (size_t)(PHOTO_BATCH - filled) * SHOT_BYTES);
        TRY(nn_run(self->program, 0));
        if (!isfinite(simd.dot(vectors, vectors, filled * PHOTO_WIDTH)))
            return FAIL(SSK_DIVERGED, "the model gives numbers that are not finite");
        for (int i = 0; i < filled; i++) {
            memcpy(views[first + i].vector, vectors + (size_t)i * PHOTO_WIDTH, sizeof views->vector);
            views[first + i].framing = framings[i];
        }
    }
    return SSK_OK;
}

static void shoot_clearly(const void *part, int number, simd_film *film, uint8_t *rgb) {
    scene_shoot(part, SHOT_CLEAR, random_seeded((uint64_t)number), film, rgb);
}

ssk_status describe_subject(photo_describer *self, const subject *part, int count, picture_view *views) {
    return describe_pictures(self, shoot_clearly, part, count, views);
}

int views_mean(const picture_view *views, int count, const int *groups, int group, float mean[PHOTO_WIDTH]) {
    float sum[PHOTO_WIDTH] = {0};
    int members = 0;
    for (int i = 0; i < count; i++)
        if (!groups || groups[i] == group) {
            members++;
            for (int c = 0; c < PHOTO_WIDTH; c++)
                sum[c] += views[i].vector[c];
        }
    float length = sqrtf(simd.dot(sum, sum, PHOTO_WIDTH));
    for (int c = 0; length > 0 && c < PHOTO_WIDTH; c++)
        mean[c] = sum[c] / length;
    return members;
}
