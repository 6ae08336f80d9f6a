#include "encode/encode.h"

#include <string.h>

neural_model *old_model(const void *encoder) { return ((const ssk_model *)encoder)->model; }

void old_refresh(ssk_model *encoder) {
    encoder->config = encoder->model->config;
    encoder->weights = encoder->model->weights;
    encoder->metadata = encoder->model->metadata;
    encoder->file = encoder->model->file;
}

ssk_status old_declare(ssk_model *encoder) {
    TRY(model_declare(encoder->model));
    old_refresh(encoder);
    return SSK_OK;
}

ssk_status model_create(const model_config *config, const char *const *classes, int class_count,
                        uint64_t seed, const ssk_options *options, ssk_model **model) {
    neural_model *made;
    *model = NULL;
    TRY(model_new(config, classes, class_count, seed, &made));
    ssk_status status = encoder_create(made, options, model);
    model_release(made);
    return status;
}

ssk_status describe_file(ssk_model *model, const char *path, float *descriptor) {
    return encode_query(model, (encode_input){.path = path}, descriptor);
}

ssk_status describe_files(ssk_model *model, const describe_batch *batch) {
    encoding result;
    encode_request request = {
        .count = batch->count, .with_sizes = true, .before = batch->before, .total = batch->total};
    ssk_status status = encode_files(model, batch->paths, request, &result);
    for (size_t i = 0; i < result.count; i++) {
        const encode_outcome *outcome = &result.outcomes[i];
        memcpy(batch->descriptors + i * result.width, encoded_vector(&result, i),
               result.width * sizeof(float));
        batch->described[i] = outcome->status == SSK_OK;
        batch->outcomes[i] = (file_outcome){outcome->status, NULL, result.items[i].size};
        if (outcome->status != SSK_CANCELLED && encode_failure(batch->paths[i], outcome) != SSK_OK)
            batch->outcomes[i].cause = strdup(error_message());
    }
    encoding_free(&result);
    return status;
}
