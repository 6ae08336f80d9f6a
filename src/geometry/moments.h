/* A surface's centre, covariance and principal axes. They are exact integrals, so cutting triangles changes
 * none of them. A cloud's point counts as a triangle of no size. */
#ifndef GEOMETRY_MOMENTS_H
#define GEOMETRY_MOMENTS_H

#include "geometry/shape.h"

static inline size_t facet_count(const shape *source) {
    return source->triangle_count ? source->triangle_count : source->vertex_count;
}

/* Facets in columns, whose areas are found ahead, so that a loop over them waits for no root. */
enum { FACETS_A_BLOCK = 64 };
typedef struct {
    double x[3][FACETS_A_BLOCK], y[3][FACETS_A_BLOCK], z[3][FACETS_A_BLOCK]; /* of each corner */
    double weights[FACETS_A_BLOCK];                                          /* twice the area, or 1 */
    int count;
} facet_block;

/* Fills the block from the facet `first` on, as seen from `centre`. False past the last. */
bool facets_load(const shape *source, size_t first, vector3 centre, facet_block *block);
/* In order, since the rounding of a sum decides how a symmetric shape is posed. */
#define EACH_FACET(facet, block, source, centre)                                                             \
    for (size_t first_facet = 0; facets_load(source, first_facet, centre, block);                            \
         first_facet += FACETS_A_BLOCK)                                                                      \
        for (int(facet) = 0; (facet) < (block)->count; (facet)++)

static inline vector3 block_corner(const facet_block *block, int facet, int corner) {
    return (vector3){block->x[corner][facet], block->y[corner][facet], block->z[corner][facet]};
}

/* Gives a facet's corners, and returns its weight. */
static inline double facet_corners(const facet_block *block, int facet, vector3 corners[3]) {
#pragma GCC unroll 3
    for (int c = 0; c < 3; c++)
        corners[c] = block_corner(block, facet, c);
    return block->weights[facet];
}

typedef struct {
    vector3 centre;
    vector3 covariance[3]; /* in the shape's own axes */
    vector3 axes[3];       /* right-handed, by falling variance */
} principal_frame;

/* The sums are taken about `near`, which should lie in or near the shape. */
principal_frame principal_frame_of(const shape *source, vector3 near);

/* The covariance along two of the frame's axes. */
double frame_covariance(const principal_frame *frame, int a, int b);
/* Turns axis a towards axis b. */
void frame_turn(principal_frame *frame, int a, int b, double angle);
/* The turn of a and b that gives a the most variance. */
double frame_principal_angle(const principal_frame *frame, int a, int b);
void frame_sort_axes(principal_frame *frame);

#endif
