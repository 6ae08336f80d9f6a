/* A model's discs in few bytes, as an index stores them. */
#ifndef SCAN_PACKING_H
#define SCAN_PACKING_H

#include "scan/surfels.h"

/* Plain bytes, of which about 9,000 are used. */
typedef struct {
    uint32_t size;
    uint8_t bytes[14 * SURFEL_COUNT + 1024];
} packed_surfels;

/* Rounds places to 1/254 of the model's box, and normals by a few degrees. */
ssk_status surfels_pack(const surfel_model *model, packed_surfels *packed);
/* SSK_DAMAGED, without a message, unless the bytes are those of a model. */
ssk_status surfels_unpack(const packed_surfels *packed, surfel_model *model);

#endif
