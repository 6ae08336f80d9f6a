#include "scan/planes.h"

#include "base/memory.h"
#include "base/random.h"
#include "scan/median.h"

#include <string.h>

enum {
    VOTERS = 1536,
    TRIES = 160,
    REFITS = 4,
    POINTS_A_CELL = 14,
    POINTS_A_GAP = 8,
    MOST_CELLS = 400,
    GROWTH = 4,
    MOST_MEDIANS = 2048
};

/* In radii of the cloud: how far from a plane a point still votes for it, and the least noise. */
static const double rough = 0.008, least_noise = 2e-5;
static const double least_share = 0.04, deviations_a_median = 1.48;

typedef struct {
    float points[VOTERS][3], near[VOTERS][3], heights[VOTERS];
    size_t count, total;
    double radius;
} ballot;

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
    int8_t side; /* on which it stands out, or 0 */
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

typedef struct {
    int side;
    vector3 across, down;
    height_cell *cells; /* counted from 1; the first gathers what lies outside */
} plane_grid;

static ssk_status grid_create(const scan_plane *plane, const shape *cloud, double points_a_cell,
                              plane_grid *grid) {
    /* An even rectangle is the root of 12 deviations wide, and the grid is 6. */
    int side = grid->side =
        (int)MIN(sqrt(3 * plane->share * (double)cloud->vertex_count / points_a_cell) + 1, MOST_CELLS);
    grid->across = vector3_scale(plane->axes[0], side / (6 * plane->spreads[0]));
    grid->down = vector3_scale(plane->axes[1], side / (6 * plane->spreads[1]));
    return (grid->cells = NEW(height_cell, (size_t)side * (size_t)side + 1)) ? SSK_OK : SSK_NO_MEMORY;
}

/* The cell of a point that is no farther than `reach` from the plane. */
static inline height_cell *cell_of(const plane_grid *grid, const scan_plane *plane, const float point[3],
                                   double reach, double *height) {
    vector3 offset = vector3_sub(vector3_load(point), plane->centre);
    double x = vector3_dot(offset, grid->across) + grid->side / 2.0,
           y = vector3_dot(offset, grid->down) + grid->side / 2.0;
    *height = vector3_dot(offset, plane->axes[2]);
    bool is_in = fabs(*height) < reach && x >= 0 && y >= 0 && x < grid->side && y < grid->side;
    return grid->cells + (is_in ? (int)y * grid->side + (int)x + 1 : 0);
}

static void grid_fill(const plane_grid *grid, const scan_plane *plane, const shape *cloud, double reach) {
    for (size_t i = 0; i < cloud->vertex_count; i++) {
        double height;
        height_cell *cell = cell_of(grid, plane, cloud->vertices[i], reach, &height);
        cell->sum += (float)height;
        cell->count++;
    }
    *grid->cells = (height_cell){0};
}

static int8_t side_of_cell(const height_cell *cell, double least) {
    double limit = cell->count >= POINTS_A_CELL / 3 ? least * cell->count : INFINITY;
    return (int8_t)((cell->sum > limit) - (cell->sum < -limit));
}

/* A cell stands out if its mean height surely does, or less surely among others that do. Depths in whole
 * millimetres leave terraces of up to 1.4 deviations, which no mean levels. */
static void mark_cells(const plane_grid *grid, double noise) {
    int side = grid->side;
    height_cell *cells = grid->cells + 1;
    double deviation = noise_of_cells(cells, (size_t)side * (size_t)side);
    for (int i = 0; i < side * side; i++)
        cells[i].side = side_of_cell(&cells[i], MAX(4.5 * deviation, 1.5 * noise));
    for (int pass = 0; pass < GROWTH; pass++)
        for (int n = side + 1; n < side * (side - 1) - 1; n++) {
            height_cell *cell = &cells[pass % 2 ? side * side - 1 - n : n];
            int8_t own = side_of_cell(cell, MAX(2.2 * deviation, 1.5 * noise));
            if (!own || cell->side)
                continue;
            int around = 0;
            for (int i = 0; i < 9; i++)
                around += cell[(i / 3 - 1) * side + i % 3 - 1].side == own;
            cell->side = (int8_t)(around >= 2 ? own : 0);
        }
}

ssk_status plane_sort(const scan_plane *plane, const shape *cloud, int8_t *sides, double *clearance) {
    plane_grid grid;
    TRY(grid_create(plane, cloud, POINTS_A_CELL, &grid));
    double single = *clearance = 4 * plane->noise;
    grid_fill(&grid, plane, cloud, 1.5 * single);
    mark_cells(&grid, plane->noise);
    for (size_t i = 0; i < cloud->vertex_count; i++) {
        double height;
        const height_cell *cell = cell_of(&grid, plane, cloud->vertices[i], 1.5 * single, &height);
        double least = cell->side * height > 0 ? plane->noise : single;
        sides[i] = (int8_t)((height > least) - (height < -least));
    }
    free(grid.cells);
    return SSK_OK;
}

ssk_status plane_gaps(const scan_plane *plane, const shape *cloud, double *points) {
    plane_grid grid;
    TRY(grid_create(plane, cloud, POINTS_A_GAP, &grid));
    grid_fill(&grid, plane, cloud, 2 * plane->noise);
    *points = 0;
    for (int line = 0; line < 2 * grid.side; line++) {
        int first = line < grid.side ? line * grid.side : line - grid.side,
            step = line < grid.side ? 1 : grid.side;
        for (int i = 0, last = -1; i < grid.side; i++)
            if (grid.cells[1 + first + i * step].count > 1) {
                *points += last >= 0 && i - last > 2 ? (i - last - 1) * (POINTS_A_GAP / 2.0) : 0;
                last = i;
            }
    }
    free(grid.cells);
    return SSK_OK;
}
