/* Running the texts' tower with one layer in memory at a time. Filling fresh memory with all of it would take
 * longer than the arithmetic. */
#ifndef SIGLIP_STREAM_H
#define SIGLIP_STREAM_H

#include "siglip/file.h"

typedef struct {
    siglip_source source;
    char *window; /* which every layer's tensors point into. free() releases it */
} layer_stream;

/* Opens `part`, and reads all but its layers and its tokens' vectors. */
ssk_status stream_open(layer_stream *stream, const siglip_source *source, siglip_part *part);
/* `tokens` are the program's input. */
ssk_status stream_run(const layer_stream *stream, const siglip_part *part, nn_program *program,
                      const int32_t *tokens);

#endif
