/* Laying a model on a scan. The work is bounded, and the result depends on the two
 * alone.
 */
#ifndef SCAN_ALIGN_H
#define SCAN_ALIGN_H

#include "scan/target.h"

typedef struct {
    pose placing;   /* from the model's discs to the target's */
    vector3 toward; /* the camera's direction, in the model's axes */
    double fit;     /* from 0 to 1 */
    double merit;   /* orders placings, and models: about the logarithm of their odds */
} scan_alignment;

/* Of a share that is 1 at best. Halving what it lacks is worth as much near 1 as far from it, until what is
 * left is noise. */
static inline double share_merit(double share) { return -log(1.03 - fmin(share, 1)); }

/* Buffers for one thread. free() releases them. */
typedef struct scan_aligner scan_aligner;
ssk_status scan_aligner_create(scan_aligner **made);

typedef struct {
    const scan_target *target;
    const surfel_model *model;
    double scale; /* the target's units in one of the model's file; 0 to estimate it */
} scan_pair;

/* Tries all directions, in haste. */
void scan_align(scan_aligner *self, const scan_pair *pair, scan_alignment *found);
/* Searches again with more care, and settles the best placing exactly. */
void scan_refine(scan_aligner *self, const scan_pair *pair, scan_alignment *found);
/* Lets the model reach past the scan, for a truer scale. `fit` and `merit` stay. */
void scan_relax(scan_aligner *self, const scan_pair *pair, scan_alignment *found);

/* Takes the coordinates of the model's file to those of the target's. */
void scan_matrix(const scan_pair *pair, const scan_alignment *found, double matrix[4][4]);

#endif
