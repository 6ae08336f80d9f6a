/* From an input, which is a file or lies in the caller's memory, to what a network is fed. */
#ifndef ENCODE_INPUT_H
#define ENCODE_INPUT_H

#include "encode/space.h"
#include "shapeseek/shapes.h"

/* One of the three is set. A file that is an image is a photo, unless the options say `views`. */
typedef struct {
    const char *path;
    const ssk_shape *geometry;
    const ssk_image *photo;
} encode_input;

typedef enum { INPUT_SHAPE, INPUT_PHOTO, INPUT_VIEWS } input_kind;

input_kind input_kind_of(encode_input input, const ssk_options *reading);

/* An input that has been read. Ready-made views are read only when they are sampled. */
typedef struct {
    input_kind kind;
    const char *path;
    shape surface;
    uint8_t *rgb; /* a photo as the network sees it */
} input_content;

/* Needs no program, and so no lock. `content` needs input_free() even after a failure. */
ssk_status input_read(encode_input input, input_kind kind, const model_config *config,
                      const ssk_options *reading, input_content *content);
/* The diameter in millimetres; 0 for images. Ask before sampling, which poses the shape in place. */
float input_size(const input_content *content);
/* `reading` gives the up axis and `turn`. */
ssk_status input_sample(input_content *content, const model_config *config, const ssk_options *reading,
                        int threads, const sample_space *space);
void input_free(input_content *content);

/* The cause of this thread's failure to read or sample the input, without the file's name. */
const char *input_cause(encode_input input);

#endif
