/* One step of iterated closest points between two surfaces, from both sides. */
#ifndef GEOMETRY_FITTING_H
#define GEOMETRY_FITTING_H

#include "geometry/nearest.h"
#include "geometry/pose.h"

/* Two surfaces, and a pose from each to the other. */
typedef struct {
    const surface *sides[2];
    pose from[2];
} crossing;

static inline crossing crossing_of(const surface *const sides[2], const pose *forth) {
    return (crossing){.sides = {sides[0], sides[1]}, .from = {*forth, pose_inverse(forth)}};
}

/* The point of the other side that is nearest to a point of `side`. */
static inline nearest_hit crossing_project(const crossing *way, int side, vector3 point, size_t hint) {
    return nearest_find(way->sides[!side], &(nearest_query){.point = pose_apply(way->from + side, point),
                                                            .enough = 2e-7,
                                                            .limit = INFINITY,
                                                            .hint = hint});
}

enum { FIT_UNKNOWNS = 7 };

/* Least squares in a small turn, a shift and a change of scale. It starts as zeros. */
typedef struct {
    double sums[FIT_UNKNOWNS][FIT_UNKNOWNS + 1]; /* the last column is the right-hand side */
} fit_equations;

/* Asks that a point of `side` should go this share of the way to its projection. */
void fit_pull(fit_equations *fit, const crossing *way, int side, vector3 point, const nearest_hit *projection,
              double share, double weight);

typedef struct {
    bool turn, scale;
} fit_locks;

/* Solves the equations, which it spoils. Returns the size of the change. */
double fit_move(fit_equations *fit, fit_locks locked, pose *moving);

#endif
