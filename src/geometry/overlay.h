/* Laying one surface on another that may differ from it, so that what they share coincides. */
#ifndef GEOMETRY_OVERLAY_H
#define GEOMETRY_OVERLAY_H

#include "geometry/fitting.h"

/* Both do a fixed number of searches for nearest points: about 5,000 and 250,000. */
typedef enum { EFFORT_QUICK, EFFORT_FULL } effort;

/* Finds a pose from the first to the second. It keeps their real sizes and their hands, unless scaling or
 * mirroring fits clearly better. */
ssk_status overlay_surfaces(const surface *const sides[2], effort spent, int threads, pose *found);

/* The last round alone, for a pose that is nearly right. */
ssk_status overlay_refine(const surface *const sides[2], bool may_resize, pose *moving);

#endif
