#include "encode/encoder.h"

#include "base/memory.h"
#include "base/options.h"

ssk_status encoder_create(neural_model *model, const ssk_options *options, ssk_model **encoder) {
    ssk_options resolved;
    *encoder = NULL;
    TRY(options_resolve(options, &resolved));
    if (!(*encoder = NEW(ssk_model, 1)))
        return SSK_NO_MEMORY;
    **encoder = (ssk_model){.model = model_retain(model),
                            .options = resolved,
                            .queries.lock = PTHREAD_MUTEX_INITIALIZER,
                            .batches.lock = PTHREAD_MUTEX_INITIALIZER};
    return SSK_OK;
}

/* Makes the encoder the only holder of a model that has come with this `status`. */
static ssk_status take_over(ssk_status status, neural_model *model, const ssk_options *options,
                            ssk_model **encoder) {
    *encoder = NULL;
    if (status == SSK_OK)
        status = encoder_create(model, options, encoder);
    model_release(model);
    return status;
}

ssk_status encoder_open(const char *path, const ssk_options *options, ssk_model **encoder) {
    neural_model *model;
    ssk_status status = model_load(path, &model);
    return take_over(status, model, options, encoder);
}

ssk_status encoder_from_bytes(ssk_buffer file, const ssk_options *options, ssk_model **encoder) {
    neural_model *model;
    ssk_status status = model_parse(file, &model);
    return take_over(status, model, options, encoder);
}

static void free_programs(encoder_programs *programs) {
    describer_free(programs->for_shapes);
    describer_free(programs->for_photos);
    pthread_mutex_destroy(&programs->lock);
}

void encoder_free(ssk_model *encoder) {
    if (!encoder)
        return;
    free_programs(&encoder->queries);
    free_programs(&encoder->batches);
    model_release(encoder->model);
    free(encoder);
}

ssk_status encoder_program(ssk_model *encoder, encoder_programs *programs, bool photos,
                           const ssk_options *reading, const describer **found) {
    describer **kept = photos ? &programs->for_photos : &programs->for_shapes;
    describer_request request = {.job = photos ? DESCRIBE_PHOTOS : DESCRIBE_SHAPES,
                                 .threading = programs == &encoder->queries ? NN_ONE_TEAM : NN_LANE_A_THREAD,
                                 .keep_views = photos ? 0 : reading->keep_views,
                                 .keep_points = photos ? 0 : reading->keep_points,
                                 .calibrating = encoder->calibrating};
    if (*kept && ((*kept)->request.keep_views != request.keep_views ||
                  (*kept)->request.keep_points != request.keep_points)) {
        encoder->program_bytes -= nn_memory_needed((*kept)->program);
        describer_free(*kept);
        *kept = NULL;
    }
    if (!*kept) {
        request.other_bytes = encoder->program_bytes;
        TRY(describer_create(encoder->model, &encoder->options, request, kept));
        encoder->program_bytes += nn_memory_needed((*kept)->program);
    }
    *found = *kept;
    return SSK_OK;
}
