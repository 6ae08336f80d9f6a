/* Discs laid out for pairing each of one set with the nearest of another. */
#ifndef SCAN_DISCS_H
#define SCAN_DISCS_H

#include "geometry/pose.h"
#include "scan/surfels.h"

enum { DISC_STRIDE = SURFEL_COUNT + 16 };
typedef float disc_rows[3][DISC_STRIDE];

/* Any number of them from the first on are spread evenly. */
typedef struct {
    int count;
    float radius;
    disc_rows places;
    float normals[SURFEL_COUNT][3];
    float keys[SURFEL_COUNT][8]; /* see simd.nearest_discs() */
} disc_set;

static inline vector3 disc_place(const disc_set *set, int i) {
    return (vector3){set->places[0][i], set->places[1][i], set->places[2][i]};
}

void discs_add(disc_set *set, vector3 place, vector3 normal);
void discs_copy(disc_set *set, const disc_set *from, int i);

/* The first `count` discs of a set, if it has so many, and where they are put. NULL leaves them. */
typedef struct {
    const disc_set *set;
    int count;
    const pose *placing;
} placed_discs;

/* From a disc to a point: `across` along its normal, and then `along` in its plane. */
typedef struct {
    int count;
    float radius; /* that so many discs need to cover the surface */
    disc_rows points, normals, outward;
    float across[SURFEL_COUNT], along[SURFEL_COUNT], nearest[SURFEL_COUNT];
} disc_pairs;

/* Pairs the centres of `points` with `discs`, which is not empty. All lengths are those after placing. */
void discs_pair(placed_discs points, placed_discs discs, disc_pairs *pairs);

static inline vector3 pair_point(const disc_pairs *pairs, int i) {
    return (vector3){pairs->points[0][i], pairs->points[1][i], pairs->points[2][i]};
}

/* Without a branch, so that loops vectorise. */
static inline float excess(float value, float limit) { return (value - limit + fabsf(value - limit)) / 2; }

/* The squared gap to a disc of radius `rim`. A gap past that tells an outline or a hole, and may weigh more.
 */
static inline float pair_square(const disc_pairs *pairs, int i, float rim, float weight_along) {
    float along = excess(pairs->along[i], rim);
    return pairs->across[i] * pairs->across[i] + weight_along * along * along;
}

/* 1 without a gap, and a half at the tolerance. */
static inline float closeness(float square, float tolerance) {
    return tolerance * tolerance / (tolerance * tolerance + square);
}

#endif
