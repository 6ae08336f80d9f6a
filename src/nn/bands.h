/* Skipping the background. Where a layer's receptive field sees nothing but background, its output is what
 * it is for a blank image. Each row of a feature map carries the span of columns where that may not hold;
 * a layer computes tiles over the spans, and copies the rest from its output for a blank image. */
#ifndef NN_BANDS_H
#define NN_BANDS_H

#include "nn/op.h"

typedef struct {
    int16_t begin, end; /* empty when equal */
} nn_span;

/* A horizontal run of square tiles, the first at output pixel (y, x) of `item`. */
typedef struct {
    int item, y, x, count;
    size_t first; /* the tiles in all bands before it */
} nn_band;

/* The tiles of an image tensor. */
typedef struct {
    nn_shape shape;
    int step;    /* a tile's side */
    size_t list; /* each thread makes the bands in its own scratch */
    void *blank; /* one item; NULL where nothing is skipped */
} nn_tiling;

/* `value` is the tensor that is tiled; only an output with spans is tiled sparsely. */
void nn_tiling_plan(nn_tiling *tiling, nn_plan *plan, const nn_value *value, int step);
size_t nn_dense_tiles(const nn_tiling *tiling);

/* Lists all tiles, and returns how many there are. */
size_t nn_tiling_list(const nn_tiling *tiling, const nn_worker *worker);

/* Starts a forward pass, as a team: finds the output's spans, fills in what lies outside them, and lists the
 * tiles that are left to compute. `window` relates the node's input to its output. */
size_t nn_tiling_begin(const nn_tiling *tiling, const nn_node *node, const nn_worker *worker,
                       const simd_window *window);
void nn_tiling_end(const nn_tiling *tiling, const nn_node *node, const nn_worker *worker);

/* Walks the listed tiles [begin, end) as pieces of bands. A piece's `first` counts from `begin`. */
typedef struct {
    const nn_band *band;
    size_t begin, at, end;
    int step;
} nn_walk;

nn_walk nn_walk_tiles(const nn_tiling *tiling, const nn_worker *worker, size_t begin, size_t end);
bool nn_next_piece(nn_walk *walk, nn_band *piece);

static inline size_t nn_piece_pixel(const nn_band *piece, nn_shape shape) {
    return ((size_t)piece->item * shape.height + piece->y) * shape.width + piece->x;
}

static inline simd_rows nn_item_of(const nn_worker *worker, const nn_value *value, size_t item) {
    return simd_at(nn_matrix_of(worker, value), item * nn_item_rows(value->shape), 0);
}

#endif
