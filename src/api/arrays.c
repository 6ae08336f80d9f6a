/* Describing shapes and photos that lie in the caller's memory. */
#include "base/memory.h"
#include "encode/encode.h"

#include <stdio.h>
#include <string.h>

ssk_status ssk_describe_shape(ssk_model *model, const ssk_shape *geometry, float *descriptor) {
    NOT_NULL(model, geometry, descriptor);
    CLEARED(geometry);
    return encode_query(model, (encode_input){.geometry = geometry}, descriptor);
}

ssk_status ssk_describe_image(ssk_model *model, const ssk_image *photo, float *descriptor) {
    NOT_NULL(model, photo, descriptor);
    NOT_NULL(photo->pixels);
    CLEARED(photo);
    return encode_query(model, (encode_input){.photo = photo}, descriptor);
}

static void hand_over(const encoding *result, float *descriptors, ssk_outcome *outcomes) {
    for (size_t i = 0; i < result->count; i++) {
        const encode_outcome *outcome = &result->outcomes[i];
        outcomes[i] = (ssk_outcome){.status = outcome->status};
        snprintf(outcomes[i].cause, sizeof outcomes[i].cause, "%s", encode_cause(outcome));
        if (outcome->status == SSK_OK)
            memcpy(descriptors + i * result->width, encoded_vector(result, outcome->first_item),
                   result->width * sizeof(float));
        else
            memset(descriptors + i * result->width, 0, result->width * sizeof(float));
    }
}

/* Either array is NULL. */
static ssk_status describe_batch_of(ssk_model *encoder, const ssk_shape *shapes, const ssk_image *photos,
                                    size_t count, float *descriptors, ssk_outcome *outcomes) {
    encode_input *inputs = NEW(encode_input, count);
    if (!inputs)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        inputs[i] = shapes ? (encode_input){.geometry = &shapes[i]} : (encode_input){.photo = &photos[i]};
    encoding result;
    ssk_status status = encode(encoder, &(encode_request){.inputs = inputs, .count = count}, &result);
    hand_over(&result, descriptors, outcomes);
    encoding_free(&result);
    free(inputs);
    return status;
}

ssk_status ssk_describe_shapes(ssk_model *model, const ssk_shape *shapes, size_t count, float *descriptors,
                               ssk_outcome *outcomes) {
    NOT_NULL(model);
    if (count)
        NOT_NULL(shapes, descriptors, outcomes);
    for (size_t i = 0; i < count; i++)
        CLEARED(shapes + i);
    return describe_batch_of(model, shapes, NULL, count, descriptors, outcomes);
}

ssk_status ssk_describe_images(ssk_model *model, const ssk_image *photos, size_t count, float *descriptors,
                               ssk_outcome *outcomes) {
    NOT_NULL(model);
    if (count)
        NOT_NULL(photos, descriptors, outcomes);
    for (size_t i = 0; i < count; i++)
        CLEARED(photos + i);
    return describe_batch_of(model, NULL, photos, count, descriptors, outcomes);
}
