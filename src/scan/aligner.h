/* The state of laying one model on one scan, and what its steps share. Lengths are the target's, and all
 * figures were chosen on simulated scans. */
#ifndef SCAN_ALIGNER_H
#define SCAN_ALIGNER_H

#include "geometry/fitting.h"
#include "scan/align.h"

struct scan_aligner {
    const scan_target *target;
    const surfel_model *model;
    double scale; /* that a placing must keep, or 0 */
    disc_set discs;

    /* What the camera may have seen of `discs`, and for each how surely it would have got a reading. */
    disc_set shown;
    float duties[SURFEL_COUNT];

    disc_pairs pairs;
    float weights[SURFEL_COUNT];
    float equations[FIT_UNKNOWNS + 1][4 * SURFEL_COUNT + 16]; /* one a column */
    int equation_count;
};

/* Both fill `pairs`: with so many of the scan's points and of the model's discs, or the other way round. */
static inline void pair_scan(scan_aligner *self, int points, placed_discs model) {
    discs_pair((placed_discs){.set = &self->target->discs, .count = points}, model, &self->pairs);
}

static inline void pair_model(scan_aligner *self, placed_discs model, int discs) {
    discs_pair(model, (placed_discs){.set = &self->target->discs, .count = discs}, &self->pairs);
}

/* ---- sight.c ---- */

/* Fills `shown`, with at most `count` discs. Without a depth image, `voters` of the scan's points first
 * correct the camera's direction. */
void sight_show(scan_aligner *self, int count, int voters, scan_alignment *found);
/* False for a point of the model that went with the table. */
bool sight_clears_table(const scan_target *target, vector3 point);
/* Finds the lowest of the model's first `count` discs, and returns its height above the table. */
double sight_lowest(const scan_aligner *self, const pose *placing, int count, vector3 *point);

/* ---- settle.c ---- */

typedef struct {
    int steps, points, discs; /* so many points of each side are paired with so many discs of the other */
    double from, to; /* the gap at which a pair starts to lose its pull: in the first step, and the last */
    double rim;      /* how much of a disc's radius counts as surface */
    double pull;     /* of the model's points, against the scan's */
    bool is_rough;   /* the camera's direction is not yet worth correcting, or trusting */
} settling;

/* Iterated closest points from both sides. `merit` becomes a guess that compares within one plan. */
void settle(scan_aligner *self, const settling *plan, scan_alignment *found);

/* ---- judge.c ---- */

/* Sets `fit` and `merit`, from up to `count` points of the scan. */
void judge_placing(scan_aligner *self, int count, scan_alignment *found);

#endif
