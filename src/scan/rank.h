/* Ordering candidates by how well they fit. */
#ifndef SCAN_RANK_H
#define SCAN_RANK_H

#include "scan/align.h"

typedef struct {
    const surfel_model
        *model;  /* NULL if it could not be had: the candidate then has no pose, and goes last */
    float score; /* of its descriptor */
    size_t tag;  /* the caller's */

    scan_alignment found;
    double merit;
    double matrix[4][4]; /* see scan_matrix() */
} scan_candidate;

typedef struct {
    bool same_size; /* a model that states no unit is in millimetres; for a scan, see scan_metres() */
    bool keeps_order;
    size_t refined; /* with `keeps_order`: so many get their poses refined. Else the best few do */
    size_t share;   /* how many targets share the budget for refining; 0 counts as 1 */
    int threads;
} rank_options;

/* The metres in one of a scan's units. Without a stated unit, a camera's cloud is in metres or in
 * millimetres: it is taken as metres if its radius is below 2. */
double scan_metres(const scan_target *target);

/* Aligns each candidate, and sorts them, the best first. */
ssk_status scan_rank(const scan_target *target, const rank_options *options, scan_candidate *candidates,
                     size_t count);

#endif
