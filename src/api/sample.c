/* What a model is fed, for a caller that runs the network itself. */
#include "api/inputs.h"
#include "base/memory.h"
#include "encode/encoder.h"

#include <string.h>

static void *copy_of(const void *bytes, size_t size) {
    void *copy = memory_zeroed(size, 1);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

static ssk_status hand_over(const sample_space *space, const model_config *config, bool is_photo,
                            ssk_sample *sample) {
    const sample_settings *settings = &config->sample;
    *sample = (ssk_sample){.point_count = is_photo ? 0 : (size_t)settings->points,
                           .view_count = is_photo ? 1 : settings->views,
                           .side = settings->side,
                           .channels = is_photo ? 3 : 1,
                           .fingerprint_size = config->fingerprint && !is_photo ? FINGERPRINT_SIZE : 0};
    size_t planes = (size_t)sample->view_count * (size_t)sample->channels;
    sample->points = copy_of(space->points, sample->point_count * sizeof *sample->points);
    sample->views = copy_of(space->views, planes * sample_view_bytes(settings));
    sample->fingerprint = copy_of(space->fingerprint, sample->fingerprint_size * sizeof(float));
    return sample->points && sample->views && sample->fingerprint ? SSK_OK : SSK_NO_MEMORY;
}

ssk_status ssk_sample_input(const ssk_model *model, const ssk_input *input, ssk_sample *sample) {
    NOT_NULL(model, input, sample);
    *sample = (ssk_sample){0};
    encode_input taken;
    TRY(input_from_caller(input, &taken));
    const model_config *config = &model->model->config;
    const ssk_options *options = &model->options;
    input_kind kind = input_kind_of(taken, options);
    input_content content;
    sample_space *space = NULL;
    ssk_status status = input_read(taken, kind, config, options, &content);
    if (status == SSK_OK)
        status = sample_spaces_create(&config->sample, 1, &space);
    if (status == SSK_OK)
        status = input_sample(&content, config, options, options->threads, space);
    if (status == SSK_OK)
        status = hand_over(space, config, kind == INPUT_PHOTO, sample);
    sample_spaces_free(space, 1);
    input_free(&content);
    if (status == SSK_OK)
        return SSK_OK;
    ssk_sample_free(sample);
    return taken.path ? FAIL(status, "%s: %s", taken.path, input_cause(taken)) : status;
}

void ssk_sample_free(ssk_sample *sample) {
    if (!sample)
        return;
    free(sample->points);
    free(sample->views);
    free(sample->fingerprint);
    *sample = (ssk_sample){0};
}
