/* Inputs in; their items' vectors, and an outcome for each input, out. */
#ifndef ENCODE_ENCODE_H
#define ENCODE_ENCODE_H

#include "encode/encoder.h"
#include "encode/input.h"

/* Copies the vectors of those of an input's parts that the caller has from other files, and marks them as
 * known. It is called from several threads at once. Its failure is the call's. */
typedef ssk_status encode_recall(void *user, const encoded_item *parts, size_t count, float *vectors,
                                 bool *is_known);

typedef struct {
    const encode_input *inputs;
    size_t count;
    const ssk_options
        *reading; /* how inputs are read, and how much is kept; NULL for the encoder's options */
    bool with_sizes;
    /* A shape's parts are items too, each once however often it is placed. See items/items.h. */
    bool with_parts;
    size_t most_parts;     /* of one input, the largest; 0 for all */
    encode_recall *recall; /* may be NULL */
    /* May be NULL. Sees each shape and its parts before they are posed, on several threads at once. Its
     * failure is that input's. */
    ssk_status (*visit)(void *user, size_t input, const input_content *content);
    void *user;
    /* A query is answered soonest: all threads work on each input in turn, and no progress is reported. Else
     * each thread takes whole inputs. The vectors are the same. */
    bool query;
    /* Unless NULL, the calling thread does all in one of these, and reports nothing. See lanes.h. */
    struct encoder_lanes *lanes;
    bool shared; /* the inputs are files, which the cluster's ranks share out; all get the whole result */
    size_t before, total; /* progress is `before` + i of `total`, for a caller that works in batches */
} encode_request;

/* What became of one input. SSK_CANCELLED says that the run ended before its turn. */
typedef struct {
    ssk_status status;
    char *cause;                   /* of a failure, without the input's name: see encode_failure() */
    size_t first_item, item_count; /* none after a failure. The whole input, then its parts in order */
} encode_outcome;

typedef struct {
    encode_outcome *outcomes; /* one an input */
    size_t count;
    encoded_item *items;
    size_t item_count;
    float *vectors; /* [items][width], each of unit length */
    size_t width;
} encoding;

/* An input that fails does not fail the call, and is not reported. After SSK_CANCELLED the inputs that were
 * finished are whole. `result` always needs encoding_free(). Several threads may call it: queries are read
 * at once, and take turns at the network. */
ssk_status encode(ssk_model *encoder, const encode_request *request, encoding *result);
void encoding_free(encoding *result);

static inline const float *encoded_vector(const encoding *result, size_t item) {
    return result->vectors + item * result->width;
}

/* One line, or "" for an input that has not failed. */
const char *encode_cause(const encode_outcome *outcome);
/* Returns the outcome's status. For a failure, sets this thread's message to "NAME: CAUSE". */
ssk_status encode_failure(const char *name, const encode_outcome *outcome);

/* The vector of one whole query, whose failure is the call's. */
ssk_status encode_query(ssk_model *encoder, encode_input input, float *vector);
/* encode() with `paths` as the request's inputs, for a run that reports what fails as skipped. */
ssk_status encode_files(ssk_model *encoder, const char *const *paths, encode_request request,
                        encoding *result);

#endif
