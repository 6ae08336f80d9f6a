/* How two shapes are related, and how far they differ. */
#ifndef GEOMETRY_COMPARE_H
#define GEOMETRY_COMPARE_H

#include "geometry/overlay.h"
#include "shapeseek/compare.h"

typedef struct {
    ssk_relation relation;
    pose forth;        /* from the first surface to the second */
    pose placement;    /* from the second file's own coordinates to the first's */
    double scale;      /* the second's real size over the first's; exactly 1 unless it was scaled */
    double most, mean; /* distances over both surfaces, in the first's millimetres */
    double fit;        /* the share of both surfaces that lies within 2% of the radius of the other */
} comparison;

/* Without a `tolerance`, in millimetres, shapes are the same if align_surfaces() says so. A quick comparison
 * tells copies and mirror images as surely as a full one, but may take a variant for a different shape, and
 * its distances are those of 256 points. Either gives the same answer on every run, with any threads. */
ssk_status surfaces_compare(const surface *first, const surface *second, effort spent, double tolerance,
                            int threads, comparison *result);

#endif
