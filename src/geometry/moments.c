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

static void measure_spread(const shape *source, vector3 near, principal_frame *frame) {
    vector3 sum = {0}, rows[3] = {{0}};
    double total = 0;
    facet_block block;
    EACH_FACET(i, &block, source, near) {
        vector3 corners[4];
        double weight = facet_corners(&block, i, corners);
        corners[3] = vector3_add(vector3_add(corners[0], corners[1]), corners[2]);
        total += weight;
        sum = vector3_step(sum, corners[3], weight / 3);
#pragma GCC unroll 4
        for (int c = 0; c < 4; c++)
            vector3_add_outer(rows, corners[c], weight / 12);
    }
    if (!(total > 0))
        return;
    vector3 mean = vector3_scale(sum, 1 / total);
#pragma GCC unroll 3
    for (int row = 0; row < 3; row++)
        frame->covariance[row] = vector3_scale(rows[row], 1 / total);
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
