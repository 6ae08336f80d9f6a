/* A few moments that tell a shape from its near relatives, whatever its pose, size or triangles: its spreads
 * along the principal axes, and how its surface is spread over distances from its centre. */
#ifndef SAMPLE_FINGERPRINT_H
#define SAMPLE_FINGERPRINT_H

#include "sample/points.h"

/* The last value is how far sampling alone could move the others. */
enum { FINGERPRINT_SIZE = 36 };

/* A fingerprint is scaled by this, so that it can ride at the end of a descriptor without changing a score.
 */
#define FINGERPRINT_SCALE 0x1p-9F

/* `source` is in its principal pose. Replaces the content of `pool`. */
ssk_status fingerprint_take(const shape *source, point_pool *pool, float fingerprint[FINGERPRINT_SIZE]);

/* Unscaled. Infinite if the two differ by more than sampling explains. */
float fingerprint_distance(const float *a, const float *b);

#endif
