#include "geometry/moments.h"

#include "base/memory.h"

enum { JACOBI_SWEEPS = 6 };

static inline double twice_area(const facet_block *block, int facet) {
    vector3 first = block_corner(block, facet, 0);
    return vector3_length(vector3_cross(vector3_sub(block_corner(block, facet, 1), first),
                                        vector3_sub(block_corner(block, facet, 2), first)));
}

bool facets_load(const shape *source, size_t first, vector3 centre, facet_block *block) {
    if (first >= facet_count(source))
        return false;
    int count = block->count = (int)MIN(facet_count(source) - first, FACETS_A_BLOCK);
    for (int i = 0; i < count; i++) {
        block->weights[i] = 1;
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++) {
            const float *at =
                source->vertices[source->triangle_count ? source->triangles[first + i][c] : first + i];
            block->x[c][i] = at[0] - centre.x;
            block->y[c][i] = at[1] - centre.y;
            block->z[c][i] = at[2] - centre.z;
        }
    }
    if (!source->triangle_count)
        return true;
#pragma omp simd
    for (int i = 0; i < count; i++)
        block->weights[i] = twice_area(block, i);
    return true;
}

/* Twelve times the mean, over one facet, of the product of two coordinates. */
static inline double product_of(const double a[3][FACETS_A_BLOCK], const double b[3][FACETS_A_BLOCK], int i) {
    return a[0][i] * b[0][i] + a[1][i] * b[1][i] + a[2][i] * b[2][i] +
           (a[0][i] + a[1][i] + a[2][i]) * (b[0][i] + b[1][i] + b[2][i]);
}

static void measure_spread(const shape *source, vector3 near, principal_frame *frame) {
    double total = 0, x = 0, y = 0, z = 0, xx = 0, xy = 0, xz = 0, yy = 0, yz = 0, zz = 0;
    facet_block loaded;
    const facet_block *b = &loaded;
    EACH_FACET_BLOCK(&loaded, source, near) {
#pragma omp simd reduction(+ : total, x, y, z, xx, xy, xz, yy, yz, zz)
        for (int i = 0; i < b->count; i++) {
            double weight = b->weights[i];
            total += weight;
            x += weight * (b->x[0][i] + b->x[1][i] + b->x[2][i]);
            y += weight * (b->y[0][i] + b->y[1][i] + b->y[2][i]);
            z += weight * (b->z[0][i] + b->z[1][i] + b->z[2][i]);
            xx += weight * product_of(b->x, b->x, i);
            xy += weight * product_of(b->x, b->y, i);
            xz += weight * product_of(b->x, b->z, i);
            yy += weight * product_of(b->y, b->y, i);
            yz += weight * product_of(b->y, b->z, i);
            zz += weight * product_of(b->z, b->z, i);
        }
    }
    vector3 sum = {x / 3, y / 3, z / 3}, rows[3] = {{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}};
    if (!(total > 0))
        return;
    vector3 mean = vector3_scale(sum, 1 / total);
#pragma GCC unroll 3
    for (int row = 0; row < 3; row++)
        frame->covariance[row] = vector3_scale(rows[row], 1 / (12 * total));
    vector3_add_outer(frame->covariance, mean, -1);
    frame->centre = vector3_add(near, mean);
}

double frame_covariance(const principal_frame *frame, int a, int b) {
    return vector3_dot(frame->axes[a], vector3_transform(frame->covariance, frame->axes[b]));
}

void frame_turn(principal_frame *frame, int a, int b, double angle) {
    vector3 first = frame->axes[a], second = frame->axes[b];
    frame->axes[a] = vector3_step(vector3_scale(first, cos(angle)), second, sin(angle));
    frame->axes[b] = vector3_step(vector3_scale(second, cos(angle)), first, -sin(angle));
}

double frame_principal_angle(const principal_frame *frame, int a, int b) {
    double excess = frame_covariance(frame, a, a) - frame_covariance(frame, b, b);
    return atan2(2 * frame_covariance(frame, a, b), excess) / 2;
}

void frame_sort_axes(principal_frame *frame) {
    static const int pairs[][2] = {{0, 1}, {1, 2}, {0, 1}};
    for (int i = 0; i < 3; i++) {
        int a = pairs[i][0], b = pairs[i][1];
        if (frame_covariance(frame, a, a) < frame_covariance(frame, b, b))
            frame_turn(frame, a, b, M_PI / 2);
    }
}

principal_frame principal_frame_of(const shape *source, vector3 near) {
    static const int pairs[][2] = {{0, 1}, {0, 2}, {1, 2}};
    principal_frame frame = {.centre = near, .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    measure_spread(source, near, &frame);
    for (int i = 0; i < 3 * JACOBI_SWEEPS; i++) {
        int a = pairs[i % 3][0], b = pairs[i % 3][1];
        frame_turn(&frame, a, b, frame_principal_angle(&frame, a, b));
    }
    frame_sort_axes(&frame);
    return frame;
}
