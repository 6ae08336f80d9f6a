/* Describing into the caller's memory: shapes and photos that lie there, and batches. */
#include "api/inputs.h"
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

/* Frees `inputs`, which is NULL for want of memory. */
static ssk_status describe_batch(ssk_model *encoder, encode_input *inputs, size_t count, float *descriptors,
                                 ssk_outcome *outcomes) {
    if (!inputs)
        return SSK_NO_MEMORY;
    encoding result;
    /* One input alone gets all the threads. */
    ssk_status status =
        encode(encoder, &(encode_request){.inputs = inputs, .count = count, .query = count == 1}, &result);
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
    encode_input *inputs = NEW(encode_input, count);
    for (size_t i = 0; inputs && i < count; i++)
        inputs[i].geometry = &shapes[i];
    return describe_batch(model, inputs, count, descriptors, outcomes);
}

ssk_status ssk_describe_images(ssk_model *model, const ssk_image *photos, size_t count, float *descriptors,
                               ssk_outcome *outcomes) {
    NOT_NULL(model);
    if (count)
        NOT_NULL(photos, descriptors, outcomes);
    for (size_t i = 0; i < count; i++)
        CLEARED(photos + i);
    encode_input *inputs = NEW(encode_input, count);
    for (size_t i = 0; inputs && i < count; i++)
        inputs[i].photo = &photos[i];
    return describe_batch(model, inputs, count, descriptors, outcomes);
}

ssk_status input_from_caller(const ssk_input *given, encode_input *taken) {
    *taken = (encode_input){.path = given->path, .geometry = given->shape, .photo = given->image};
    CLEARED(given);
    CLEARED(given->shape);
    CLEARED(given->image);
    return !!given->path + !!given->shape + !!given->image == 1
               ? SSK_OK
               : FAIL(SSK_INVALID, "an input needs one of a path, a shape and an image");
}

ssk_status ssk_describe_inputs(ssk_model *model, const ssk_input *inputs, size_t count, float *descriptors,
                               ssk_outcome *outcomes) {
    NOT_NULL(model);
    if (count)
        NOT_NULL(inputs, descriptors, outcomes);
    encode_input *taken = NEW(encode_input, count);
    ssk_status status = SSK_OK;
    for (size_t i = 0; taken && status == SSK_OK && i < count; i++)
        status = input_from_caller(&inputs[i], &taken[i]);
    if (status == SSK_OK)
        return describe_batch(model, taken, count, descriptors, outcomes);
    free(taken);
    return status;
}
