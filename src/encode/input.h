/* From an input, which is a file or lies in the caller's memory, to what a network is fed. */
#ifndef ENCODE_INPUT_H
#define ENCODE_INPUT_H

#include "base/file.h"
#include "encode/space.h"
#include "items/items.h"
#include "shapeseek/shapes.h"

/* One of the first four is set. A file that is an image is a photo, unless the options say `views`. */
typedef struct {
    const char *path;
    const ssk_shape *geometry;
    const ssk_image *photo;
    const shape *loaded; /* as it was read; it is copied */
    bool is_indexed;     /* as for shape_fetch() */
} encode_input;

typedef enum { INPUT_SHAPE, INPUT_PHOTO, INPUT_VIEWS } input_kind;

input_kind input_kind_of(encode_input input, const ssk_options *reading);

/* An input that has been read. Ready-made views are read only when they are sampled. */
typedef struct {
    input_kind kind;
    const char *path;
    shape surface; /* without its strays */
    item_list items;
    uint8_t *rgb; /* a photo as the network sees it */
} input_content;

/* Lengths are in millimetres. Without `with_sizes` or for an image, the whole's are 0. */
typedef struct {
    uint32_t number; /* 0 for the whole; parts count from 1, as in items_take() */
    uint32_t count;  /* of placings */
    float size;      /* the diameter */
    float extent[3], volume;
    float share; /* of the whole's surface, in one placing */
    /* Of a part. */
    char name[SHAPE_NAME_SIZE];
    content_hash geometry; /* the same in any file that holds it so that this model sees it alike */
    /* Of the whole. */
    unsigned removed; /* as in item_list */
    bool too_many_parts;
} encoded_item;

/* Needs no program, and so no lock. `content` needs input_free() even after a failure. */
ssk_status input_read(encode_input input, input_kind kind, const model_config *config,
                      const ssk_options *reading, input_content *content);
/* The same, and finds a shape's parts and volume. */
ssk_status input_read_items(encode_input input, input_kind kind, const model_config *config,
                            const ssk_options *reading, input_content *content);
/* Ask before sampling, which poses the item in place. */
encoded_item input_item(const input_content *content, uint32_t number, const model_config *config,
                        const ssk_options *reading, bool with_sizes);
/* `reading` gives the up axis and `turn`. */
ssk_status input_sample(input_content *content, const model_config *config, const ssk_options *reading,
                        int threads, const sample_space *space);
ssk_status input_sample_part(input_content *content, uint32_t number, const model_config *config,
                             const ssk_options *reading, int threads, const sample_space *space);
void input_free(input_content *content);

/* The cause of this thread's failure to read or sample the input, without the file's name. */
const char *input_cause(encode_input input);

#endif
