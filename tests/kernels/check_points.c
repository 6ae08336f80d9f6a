/* Scenarios for the kernels that work on point clouds. */
#include "checker.h"

/* Points on a grid of `levels` a unit. Their distances are exact in floats, and a coarse grid gives many
 * duplicates and ties. */
static float *draw_grid_points(probe *p, int count, float levels) {
    float *points = draw_floats(p, count, EXACT);
    for (int i = 0; i < count; i++)
        points[i] = roundf(points[i] * levels) / levels;
    return points;
}

static void check_by_brute_force(probe *p, const simd_knn *cloud, int query, const int32_t *found,
                                 float *distances) {
    for (int j = 0; j < cloud->total; j++) {
        distances[j] = 0;
        for (int c = 0; c < cloud->width; c++) {
            float gap = cloud->points[query * cloud->width + c] - cloud->points[j * cloud->width + c];
            distances[j] += gap * gap;
        }
    }
    for (int n = 0; n < cloud->k; n++) {
        int j = found[n], rank = 0;
        if (j >= cloud->total || j <= (n ? found[n - 1] : -1))
            probe_fail(p, "the neighbours of point %d are not in order of index", query);
        for (int other = 0; other < cloud->total; other++)
            rank += distances[other] < distances[j] || (distances[other] == distances[j] && other < j);
        if (rank >= cloud->k)
            probe_fail(p, "point %d is not among the %d nearest of point %d", j, cloud->k, query);
    }
}

static void knn(probe *p) {
    static const float levels[] = {32, 2, 0.5F, 0.125F};
    simd_knn cloud = {.total = draw_size(p, p->seed % 3 ? 70 : 512)};
    cloud.width = draw_size(p, p->seed % 2 ? 3 : 64);
    cloud.k = p->timing ? 20 : draw_size(p, cloud.total < SIMD_KNN_MAX_K ? cloud.total : SIMD_KNN_MAX_K);
    cloud.count = draw_size(p, cloud.total < 30 ? cloud.total : 30);
    cloud.first = draw_choice(p, cloud.total - cloud.count + 1);
    cloud.points = draw_grid_points(p, cloud.total * cloud.width, levels[draw_choice(p, 4)]);
    cloud.column_stride = simd_knn_stride(cloud.total);
    float *columns = draw_scratch(p, sizeof(float) * cloud.column_stride * (cloud.width + 1));
    float *scratch = draw_scratch(p, sizeof(float) * simd_knn_scratch(cloud.total));
    int32_t *neighbours = draw_indices(p, cloud.total * cloud.k, cloud.total);
    cloud.columns = columns;
    CALL(p, knn_prepare, &cloud, columns);
    CALL(p, knn, &cloud, neighbours, scratch);
    for (int query = cloud.first; query < cloud.first + cloud.count; query++)
        check_by_brute_force(p, &cloud, query, neighbours + query * cloud.k, scratch);
}

static simd_edges draw_edges(probe *p, int points) {
    simd_edges edges = {.width = draw_size(p, 64)};
    edges.k = draw_size(p, 10);
    edges.count = draw_size(p, points);
    edges.first = points - edges.count;
    edges.halves = draw_floats(p, 2 * points * edges.width, EXACT);
    edges.neighbours = draw_indices(p, points * edges.k, points);
    return edges;
}

static void edge_extreme(probe *p) {
    int points = draw_size(p, 80);
    simd_edges edges = draw_edges(p, points);
    int width = edges.width;
    float *sign = draw_signs(p, width), *extreme = draw_floats(p, points * width, EXACT);
    CALL(p, edge_extreme, &edges, sign, extreme, NULL, NULL);
    uint8_t *chosen = draw_packed(p, points, width, SIMD_U8, EXACT).data;
    double *totals = draw_totals(p, 2 * width);
    extreme = draw_floats(p, points * width, EXACT);
    CALL(p, edge_extreme, &edges, sign, extreme, chosen, totals);
    float *vectors = draw_floats(p, 2 * width, EXACT),
          *d_halves = draw_floats(p, 2 * points * width, ROUNDING);
    simd_norm_slopes slopes = {sign, vectors, vectors + width};
    CALL(p, edge_extreme_backward, &edges, extreme, chosen, &slopes, d_halves);
}

static void edge_sum(probe *p) {
    int points = draw_size(p, 32);
    simd_edges edges = draw_edges(p, points);
    simd_epilogue epilogue = {.activation = draw_choice(p, 2) ? SIMD_IDENTITY : SIMD_RELU};
    epilogue.scale = draw_floats_or_null(p, edges.width);
    epilogue.shift = draw_floats_or_null(p, edges.width);
    simd_rows y = draw_rows(p, points * edges.k, edges.width, draw_type(p, SIMD_BF16), ROUNDING);
    CALL(p, edge_sum, &edges, y, &epilogue);
    simd_rows dy = draw_rows(p, points * edges.k, edges.width, y.type, EXACT);
    float *d_halves = draw_floats(p, 2 * points * edges.width, EXACT);
    CALL(p, edge_sum_backward, &edges, dy, d_halves);
}

static void sparse_backward(probe *p) {
    int rows = draw_size(p, 20), columns = draw_size(p, 64), depth = draw_size(p, 64);
    simd_rows x = draw_rows(p, rows, depth, draw_type(p, SIMD_BF16), EXACT);
    float *weight = draw_floats(p, columns * depth, EXACT), *gradient = draw_grid_points(p, columns, 0.7F);
    float *dx = draw_floats(p, rows * depth, ROUNDING), *d_weight = draw_floats(p, columns * depth, ROUNDING);
    float *where = draw_floats(p, columns, EXACT);
    for (int c = 0; c < columns; c++)
        where[c] = (float)random_below(&p->random, rows);
    CALL(p, sparse_backward, dx, d_weight, x, weight, gradient, where, columns, depth);
}

static void farthest_points(probe *p) {
    int total = draw_size(p, 256), count = draw_size(p, total), stride = total + draw_choice(p, 3);
    float *columns = draw_grid_points(p, 3 * stride, draw_choice(p, 2) ? 1 : 1e6F);
    float *scratch = draw_scratch(p, sizeof(float) * total);
    int32_t *chosen = draw_indices(p, count, total);
    CALL(p, farthest_points, columns, stride, total, count, chosen, scratch);
}

static void nearest_discs(probe *p) {
    int count = draw_size(p, 96), total = draw_size(p, 128), stride = count + draw_choice(p, 3);
    float *points = draw_grid_points(p, 3 * stride, 4), *discs = draw_grid_points(p, 8 * total, 4);
    float *nearest = draw_floats(p, count, EXACT);
    CALL(p, nearest_discs, points, stride, count, discs, total, nearest);
}

const scenario point_scenarios[] = {
    knn, nearest_discs, edge_extreme, edge_sum, sparse_backward, farthest_points, NULL};
