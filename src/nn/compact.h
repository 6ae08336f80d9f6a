/* How a compact matrix NAME of [outputs][depth] is stored. Its rows are mixed (see simd/coding.c) and divided
 * by SIMD_MIXED_PIECES, of which the depth is a multiple. They then become the columns of panels:
 *
 *   NAME.codes    U8 [panels, depth, NN_PANEL]   weight = (code - 128) * scale
 *   NAME.scales   F32 [panels * NN_PANEL]
 *
 * A matrix that keeps all its digits has the panels as the F32 tensor NAME.panels, and no scales. */
#ifndef NN_COMPACT_H
#define NN_COMPACT_H

#include "nn/op.h"

enum { NN_PANEL = 64, NN_ZERO_CODE = 128 };

/* The `data` of a tensor with this last name holds bytes. */
#define NN_CODES_NAME "codes"

static inline nn_dims nn_compact_dims(int outputs, int depth) {
    return (nn_dims){{(int)divide_up(outputs, NN_PANEL), depth, NN_PANEL}};
}

/* Fills the panels, with codes unless `scales` is NULL. Spoils `weights`. */
ssk_status nn_compact_store(float *weights, int outputs, int depth, void *panels, float *scales);

typedef struct {
    simd_rows panels; /* [panels * depth][NN_PANEL] */
    const float *scales;
    int outputs, depth;
} nn_compact;

/* All zeros once the graph has failed. */
nn_compact nn_compact_find(nn_graph *graph, nn_name name, int outputs, int depth);

/* `count` rows of one panel from `first` on, as floats. */
void nn_compact_expand(const nn_compact *matrix, int panel, int first, int count, simd_rows to);

#endif
