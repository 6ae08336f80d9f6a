/* The large planes of a cloud, and what stands out from each. */
#ifndef SCAN_PLANES_H
#define SCAN_PLANES_H

#include "geometry/moments.h"

enum { MOST_PLANES = 5 };

typedef struct {
    vector3 centre, axes[3]; /* the last is the normal */
    double spreads[2];       /* of its points along the first two */
    double share;            /* of the cloud's points */
    double noise;            /* the deviation of their heights */
} scan_plane;

static inline double plane_height(const scan_plane *plane, vector3 point) {
    return vector3_dot(plane->axes[2], vector3_sub(point, plane->centre));
}

/* The fullest first. */
ssk_status planes_find(const shape *cloud, scan_plane planes[MOST_PLANES], size_t *count);

/* Sets each point's side: 1 above the plane, -1 below, 0 in it. Heights are averaged where they are too small
 * to tell singly, so that a sheet which is no thicker than the noise stands out. `clearance` becomes the
 * height from which a single point does. */
ssk_status plane_sort(const scan_plane *plane, const shape *cloud, int8_t *sides, double *clearance);

/* About how many points the holes and notches of the plane would hold. */
ssk_status plane_gaps(const scan_plane *plane, const shape *cloud, double *points);

#endif
