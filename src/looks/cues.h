/* What tells which way up a shape stands: how its box is filled from each side, what it rests on, and its
 * symmetries. */
#ifndef LOOKS_CUES_H
#define LOOKS_CUES_H

#include "looks/frames.h"

enum { STANCES_A_FRAME = 24, CUE_CELLS = 8, CUE_SLICES = 16, CUE_COUNT = 384 };

/* One way to stand a shape. Its cues are the same for a shape and its mirror image. */
typedef struct {
    vector3 front, side, up; /* `side` is the hollower of the two, so they may be left-handed */
    float extents[3];        /* along those, as shares of the longest */
} stance;

/* Maps along axis a are indexed by the cells of axes a + 1 and a + 2. End 1 is the positive one. */
typedef struct {
    float extent, centre, mirrored, quartered, flat, upright, lean;
    float cover[CUE_CELLS][CUE_CELLS], slices[CUE_SLICES];
    struct {
        float nearness[CUE_CELLS][CUE_CELLS], fullness;
        float touching, footprint[2];
    } ends[2];
} axis_cues;

typedef struct {
    square_frame frame;
    axis_cues axes[3];
    float bulk;
} frame_cues;

void cues_measure(const surface_survey *survey, const square_frame *frame, frame_cues *cues);

/* One of the STANCES_A_FRAME, and the scorer's input for it. */
stance cues_of_stance(const frame_cues *cues, int number, float input[CUE_COUNT]);

#endif
