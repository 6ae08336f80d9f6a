/* SigLIP's file: safetensors, with the settings and a checksum as metadata. The tensors of the pictures'
 * tower come first, then those of the texts', and last the tokenizer's bytes. */
#ifndef SIGLIP_FILE_H
#define SIGLIP_FILE_H

#include "net/siglip.h"
#include "siglip/siglip.h"

#include <jansson.h>

#define SIGLIP_TOKENIZER SIGLIP_TEXTS ".tokenizer.codes"

/* Whether the networks can be built with these sizes. */
ssk_status siglip_config_check(const siglip_config *config);

typedef struct {
    size_t begin, end;
} siglip_range;

/* One tower of a file. */
typedef struct {
    siglip_config config;
    siglip_facts facts;
    nn_weights weights;   /* they point into `memory` */
    siglip_range *places; /* of each in the file */
    siglip_range whole;   /* what `memory` has room for */
    char *memory;
} siglip_part;

/* Lists the tensors whose names start with `prefix`, and reads none. With `sparse`, memory that is never
 * filled costs nothing. `part` needs siglip_part_free() even after a failure. */
ssk_status siglip_part_open(const siglip_source *source, const char *prefix, bool sparse, siglip_part *part);
void siglip_part_free(siglip_part *part);

/* Where the tensors whose names start with `prefix` lie. */
siglip_range siglip_part_range(const siglip_part *part, const char *prefix);
/* Reads some of the part into its place. */
ssk_status siglip_part_fill(const siglip_part *part, const siglip_source *source, siglip_range range);
/* Makes those tensors point into other memory, as they lie in their range. */
void siglip_part_move(const siglip_part *part, const char *prefix, char *memory);

/* A file in the making. It starts as zeros, and needs siglip_draft_free(). */
typedef struct {
    json_t *header;
    char *bytes;
    size_t size, capacity;
} siglip_draft;

/* Appends a tensor: of bytes if its last name is NN_CODES_NAME, and else of floats. The caller fills `data`,
 * which lasts until the next call. */
ssk_status siglip_draft_add(siglip_draft *draft, nn_name name, nn_dims dims, void **data);
/* `parameters` are those of the original. free() releases `file`. */
ssk_status siglip_draft_finish(siglip_draft *draft, const siglip_config *config, size_t parameters,
                               ssk_buffer *file);
void siglip_draft_free(siglip_draft *draft);

#endif
