/* What the network for sides learns from: a simulated scan, and the clean side that it should match. */
#ifndef TRAIN_SIDE_PAIRS_H
#define TRAIN_SIDE_PAIRS_H

#include "sides/picture.h"

/* Starts as zeros, and serves one thread. Free `scan` after use. */
typedef struct {
    shape scan;
    relief_scratch scratch;
    relief relief;
    seen_surface surface;
} pair_space;

/* A new member of a generated family. Those of one `kin` are stretched and mirrored alike. */
ssk_status side_pair_shape(int family, random_stream kin, random_stream random, shape *made);

ssk_status side_pair_draw(pair_space *space, const shape *mesh, random_stream random, uint8_t *scan_picture,
                          uint8_t *side_picture);

#endif
