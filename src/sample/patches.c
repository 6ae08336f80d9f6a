#include "sample/patches.h"

#include "base/memory.h"
#include "simd.h"

enum { MAX_PATCHES = 3072, CANDIDATES = 4 * MAX_PATCHES, NEIGHBOURS = 14, CORNERS = 6, POWER_STEPS = 12 };

/* Neighbours are sought on a grid so coarse that every product is exact, which makes all tiers agree. */
#define GRID 1024
/* A patch's half-axes: in deviations of its neighbours, at least, and at most in those of a usual patch. */
#define REACH 1.35
#define MIN_RADIUS 0.006
#define MAX_GROWTH 2.0

typedef struct {
    vector3 centre, axes[2];
    double radii[2];
} patch;

typedef struct {
    float grid[MAX_PATCHES][3];
    int32_t neighbours[MAX_PATCHES * NEIGHBOURS];
    patch patches[MAX_PATCHES];
    float columns[]; /* and the search's scratch */
} workspace;

static void find_neighbours(const point_pool *pool, int count, int k, workspace *work) {
    for (int i = 0; i < count; i++) {
        vector3 p = vector3_scale(pool_chosen(pool, i), GRID);
        vector3_store(work->grid[i], (vector3){(int)p.x, (int)p.y, (int)p.z});
    }
    size_t stride = simd_knn_stride(count);
    simd_knn search = {.points = (const float *)work->grid,
                       .columns = work->columns,
                       .column_stride = stride,
                       .total = count,
                       .width = 3,
                       .k = k,
                       .count = count};
    simd.knn_prepare(&search, work->columns);
    simd.knn(&search, work->neighbours, work->columns + 4 * stride);
}

/* The direction of a covariance's largest variance, by power iteration from its longest row. */
static vector3 main_axis(const vector3 rows[3], vector3 otherwise) {
    vector3 axis = rows[0];
    for (int r = 1; r < 3; r++)
        if (vector3_dot(rows[r], rows[r]) > vector3_dot(axis, axis))
            axis = rows[r];
    if (vector3_length(axis) < 1e-9)
        return otherwise;
    for (int step = 0; step < POWER_STEPS; step++)
        axis = vector3_transform(rows, axis);
    return vector3_unit(axis);
}

static patch fit(const point_pool *pool, int rank, const int32_t *neighbours, int k) {
    vector3 mean = {0}, covariance[3] = {0};
    for (int n = 0; n < k; n++)
        mean = vector3_step(mean, pool_chosen(pool, neighbours[n]), 1.0 / k);
    for (int n = 0; n < k; n++)
        vector3_add_outer(covariance, vector3_sub(pool_chosen(pool, neighbours[n]), mean), 1.0 / k);
    patch fitted = {.centre = pool_chosen(pool, rank)};
    vector3 inward = vector3_sub(mean, fitted.centre);
    for (int a = 0; a < 2; a++) {
        vector3 axis = main_axis(covariance, a ? vector3_across(fitted.axes[0]) : (vector3){1, 0, 0});
        double variance = vector3_dot(axis, vector3_transform(covariance, axis));
        vector3_add_outer(covariance, axis, -variance);
        fitted.axes[a] = axis;
        fitted.radii[a] = REACH * sqrt(MAX(variance, 0));
    }
    /* Sliding toward the neighbours keeps a patch from overhanging an edge. */
    for (int a = 0; a < 2; a++) {
        double slide = vector3_dot(inward, fitted.axes[a]) / 2, limit = fitted.radii[a] / 2;
        fitted.centre = vector3_step(fitted.centre, fitted.axes[a], MAX(-limit, MIN(slide, limit)));
    }
    return fitted;
}

static ssk_status add_hexagon(shape *mesh, const patch *fitted, double max_radius) {
    static const double outline[CORNERS][2] = {{1, 0},  {0.5, 0.866},   {-0.5, 0.866},
                                               {-1, 0}, {-0.5, -0.866}, {0.5, -0.866}};
    uint32_t first = (uint32_t)mesh->vertex_count;
    for (uint32_t c = 0; c < CORNERS; c++) {
        vector3 corner = fitted->centre;
        for (int a = 0; a < 2; a++)
            corner = vector3_step(corner, fitted->axes[a],
                                  outline[c][a] * MAX(MIN_RADIUS, MIN(fitted->radii[a], max_radius)));
        TRY(shape_add_vertex(mesh, corner));
        if (c >= 2)
            TRY(shape_add_triangle(mesh, first, first + c - 1, first + c));
    }
    return SSK_OK;
}

ssk_status patches_build(const shape *cloud, point_pool *pool, shape *patches) {
    int drawn = (int)MIN(cloud->vertex_count, CANDIDATES);
    TRY(pool_reset(pool, drawn));
    pool_draw_vertices(pool, cloud, drawn);
    int count = pool_choose(pool, MIN(drawn, MAX_PATCHES)), k = MIN(count, NEIGHBOURS);
    workspace *work =
        memory_aligned(sizeof *work + (4 * simd_knn_stride(count) + simd_knn_scratch(count)) * sizeof(float));
    if (!work)
        return SSK_NO_MEMORY;
    find_neighbours(pool, count, k, work);
    double usual = 0;
    for (int i = 0; i < count; i++) {
        work->patches[i] = fit(pool, i, work->neighbours + (size_t)i * (size_t)k, k);
        usual += work->patches[i].radii[0] / count;
    }
    ssk_status status = SSK_OK;
    patches->vertex_count = patches->triangle_count = 0;
    for (int i = 0; status == SSK_OK && i < count; i++)
        status = add_hexagon(patches, work->patches + i, MAX_GROWTH * usual);
    free(work);
    return status;
}
