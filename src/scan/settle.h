/* Iterated closest points from both sides, and the fit that results. */
#ifndef SCAN_SETTLE_H
#define SCAN_SETTLE_H

#include "scan/align.h"

struct scan_aligner {
    const scan_target *target;
    const surfel_model *model;
    double scale; /* that a placing must keep, or 0 */
    disc_set discs;
    disc_grid grid;

    /* What the camera may have seen of `discs`, and for each how surely it would have got a reading. */
    disc_set shown;
    float duties[SURFEL_COUNT];
};

typedef struct {
    int steps, points; /* from each side */
    double from, to;   /* the gap at which a pair starts to lose its pull: in the first step, and the last */
    bool is_exact;     /* pairs come from `shown`, not from the grids */
} settling;

/* A guess at the fit, from `count` points of each side and the grids. */
double settle_glance(const scan_aligner *self, const pose *placing, int view, int count);
void settle(scan_aligner *self, const settling *plan, scan_alignment *found);
/* Sets `fit`, from up to `count` points of each side. */
void settle_judge(scan_aligner *self, int count, scan_alignment *found);

#endif
