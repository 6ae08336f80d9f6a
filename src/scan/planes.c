#include "scan/planes.h"

#include "base/memory.h"
#include "base/random.h"

#include <string.h>

enum { VOTERS = 1536, TRIES = 160, REFITS = 4, POINTS_A_CELL = 14, MOST_CELLS = 400, MOST_MEDIANS = 2048 };

/* In radii of the cloud: how far from a plane a point still votes for it, and the least noise. */
static const double rough = 0.008, least_noise = 2e-5;
static const double least_share = 0.04, deviations_a_median = 1.48;

typedef struct {
    float points[VOTERS][3], near[VOTERS][3], heights[VOTERS];
    size_t count, total;
    double radius;
} ballot;

float median_of(float *values, size_t count) {
    ptrdiff_t low = 0, high = (ptrdiff_t)count - 1, middle = (ptrdiff_t)count / 2;
    while (low < high) {
        float pivot = values[middle];
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (values[i] < pivot)
                i++;
            while (values[j] > pivot)
                j--;
            if (i <= j) {
                float held = values[i];
                values[i++] = values[j];
                values[j--] = held;
            }
        }
        low = j < middle ? i : low;
        high = middle < i ? j : high;
    }
    return count ? values[middle] : 0;
}

static void draw_voters(const shape *cloud, random_stream *random, ballot *votes) {
    votes->total = votes->count = MIN(cloud->vertex_count, VOTERS);
    vector3 centre = {0};
    for (size_t i = 0; i < votes->count; i++) {
        size_t first = i * cloud->vertex_count / votes->count,
               end = (i + 1) * cloud->vertex_count / votes->count;
        memcpy(votes->points[i], cloud->vertices[first + random_below(random, end - first)],
               sizeof *votes->points);
        centre = vector3_step(centre, vector3_load(votes->points[i]), 1.0 / (double)votes->count);
    }
    for (size_t i = 0; i < votes->count; i++)
        votes->heights[i] = (float)vector3_length(vector3_sub(vector3_load(votes->points[i]), centre));
    votes->radius = 1.5 * median_of(votes->heights, votes->count);
}

static scan_plane best_of_triples(const ballot *votes, random_stream *random) {
    scan_plane best = {0};
    double most = 0, tolerance = rough * votes->radius;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        vector3 corners[3];
        for (int c = 0; c < 3; c++)
            corners[c] = vector3_load(votes->points[random_below(random, votes->count)]);
        vector3 normal =
            vector3_cross(vector3_sub(corners[1], corners[0]), vector3_sub(corners[2], corners[0]));
        scan_plane plane = {.centre = corners[0], .axes[2] = vector3_unit(normal), .noise = tolerance / 2};
        double score = 0;
        for (size_t i = 0; i < votes->count; i += 2) {
            double spare = tolerance - fabs(plane_height(&plane, vector3_load(votes->points[i])));
            score += spare + fabs(spare);
        }
        if (score > most && vector3_length(normal) > 0) {
            most = score;
            best = plane;
        }
    }
    return best;
}

/* The band widens or narrows until it is three deviations. */
static void refit(ballot *votes, scan_plane *plane) {
    shape near = {.vertices = votes->near};
    for (size_t i = 0; i < votes->count; i++)
        if (fabs(plane_height(plane, vector3_load(votes->points[i]))) < 3 * plane->noise)
            memcpy(votes->near[near.vertex_count++], votes->points[i], sizeof *votes->near);
    principal_frame frame = principal_frame_of(&near, plane->centre);
    plane->centre = frame.centre;
    memcpy(plane->axes, frame.axes, sizeof plane->axes);
    for (int axis = 0; axis < 2; axis++)
        plane->spreads[axis] = sqrt(MAX(frame_covariance(&frame, axis, axis), 0));
    for (size_t i = 0; i < near.vertex_count; i++)
        votes->heights[i] = (float)fabs(plane_height(plane, vector3_load(votes->near[i])));
    plane->noise =
        MAX(deviations_a_median * median_of(votes->heights, near.vertex_count), least_noise * votes->radius);
    plane->share = (double)near.vertex_count / (double)votes->total;
}

ssk_status planes_find(const shape *cloud, scan_plane planes[MOST_PLANES], size_t *count) {
    ballot *votes = NEW(ballot, 1);
    if (!votes)
        return SSK_NO_MEMORY;
    random_stream random = random_seeded(1);
    draw_voters(cloud, &random, votes);
    for (*count = 0; *count < MOST_PLANES && (double)votes->count > least_share * (double)votes->total + 3;) {
        scan_plane plane = best_of_triples(votes, &random);
        for (int i = 0; i < REFITS && plane.noise > 0; i++)
            refit(votes, &plane);
        if (plane.share < least_share || !(plane.spreads[1] > 4 * plane.noise))
            break;
        planes[(*count)++] = plane;
        size_t kept = 0;
        for (size_t i = 0; i < votes->count; i++)
            if (fabs(plane_height(&plane, vector3_load(votes->points[i]))) >= 4 * plane.noise)
                memmove(votes->points[kept++], votes->points[i], sizeof *votes->points);
        votes->count = kept;
    }
    free(votes);
    return SSK_OK;
}

typedef struct {
    float sum;
    uint32_t count;
} height_cell;

/* The deviation of the cells' mean heights, which includes the plane's warp. */
static double noise_of_cells(const height_cell *cells, size_t count) {
    float means[MOST_MEDIANS];
    size_t kept = 0;
    for (size_t i = 0; i < count; i += divide_up(count, MOST_MEDIANS))
        if (cells[i].count >= POINTS_A_CELL / 3)
            means[kept++] = fabsf(cells[i].sum) / (float)cells[i].count;
    return kept ? deviations_a_median * median_of(means, kept) : INFINITY;
}

ssk_status plane_sort(const scan_plane *plane, const shape *cloud, int8_t *sides, double *clearance) {
    /* An even rectangle is the root of 12 deviations wide, and the grid is 6. */
    int side = (int)MIN(sqrt(3 * plane->share * (double)cloud->vertex_count / POINTS_A_CELL) + 1, MOST_CELLS);
    height_cell *cells = NEW(height_cell, (size_t)side * (size_t)side + 1);
    uint32_t *cell_of = NEW(uint32_t, cloud->vertex_count);
    if (!cells || !cell_of) {
        free(cells);
        free(cell_of);
        return SSK_NO_MEMORY;
    }
    double single = 4 * plane->noise;
    vector3 across = vector3_scale(plane->axes[0], side / (6 * plane->spreads[0])),
            down = vector3_scale(plane->axes[1], side / (6 * plane->spreads[1]));
    for (size_t i = 0; i < cloud->vertex_count; i++) {
        vector3 offset = vector3_sub(vector3_load(cloud->vertices[i]), plane->centre);
        double height = vector3_dot(offset, plane->axes[2]), x = vector3_dot(offset, across) + side / 2.0,
               y = vector3_dot(offset, down) + side / 2.0;
        sides[i] = (int8_t)((height > single) - (height < -single));
        if (fabs(height) < 1.5 * single && x >= 0 && y >= 0 && x < side && y < side) {
            cell_of[i] = (uint32_t)((int)y * side + (int)x + 1);
            cells[cell_of[i]].sum += (float)height;
            cells[cell_of[i]].count++;
        }
    }
    double averaged = MAX(4.5 * noise_of_cells(cells + 1, (size_t)side * (size_t)side), plane->noise);
    for (size_t i = 0; averaged < single && i < cloud->vertex_count; i++) {
        const height_cell *cell = &cells[cell_of[i]];
        if (!sides[i] && cell->count >= POINTS_A_CELL / 3 && fabsf(cell->sum) > averaged * cell->count) {
            int way = cell->sum > 0 ? 1 : -1;
            sides[i] =
                (int8_t)(way * plane_height(plane, vector3_load(cloud->vertices[i])) > plane->noise ? way
                                                                                                    : 0);
        }
    }
    *clearance = single;
    free(cells);
    free(cell_of);
    return SSK_OK;
}
