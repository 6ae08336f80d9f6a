/* A cloud as a surface: a small patch on each point, lying in the plane of its neighbours. */
#ifndef SAMPLE_PATCHES_H
#define SAMPLE_PATCHES_H

#include "sample/points.h"

/* `cloud` is normalised. Replaces the content of `patches`, and of `pool`. */
ssk_status patches_build(const shape *cloud, point_pool *pool, shape *patches);

#endif
