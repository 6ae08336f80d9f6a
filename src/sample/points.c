#include "sample/points.h"

#include "base/memory.h"
#include "base/random.h"
#include "geometry/moments.h"
#include "simd.h"

enum { SEED = 1 };

ssk_status pool_reset(point_pool *pool, int capacity) {
    /* The odd line keeps the rows out of each other's cache sets. */
    size_t stride = round_up((size_t)capacity, 32) + 16;
    pool->count = 0;
    if (stride <= pool->stride)
        return SSK_OK;
    pool_free(pool);
    pool->columns = memory_aligned(4 * stride * sizeof *pool->columns);
    pool->chosen = NEW(int32_t, stride);
    if (!pool->columns || !pool->chosen)
        return SSK_NO_MEMORY;
    pool->stride = stride;
    return SSK_OK;
}

void pool_free(point_pool *pool) {
    free(pool->columns);
    free(pool->chosen);
    free(pool->passed);
    *pool = (point_pool){0};
}

static void add(point_pool *pool, vector3 point) {
    float *x = pool->columns + pool->count++;
    x[0] = (float)point.x;
    x[pool->stride] = (float)point.y;
    x[2 * pool->stride] = (float)point.z;
}

void pool_draw_vertices(point_pool *pool, const shape *cloud, int count) {
    random_stream random = random_seeded(SEED);
    for (size_t i = 0; i < (size_t)count; i++) {
        size_t first = i * cloud->vertex_count / (size_t)count,
               end = (i + 1) * cloud->vertex_count / (size_t)count;
        add(pool, vector3_load(cloud->vertices[first + random_below(&random, end - first)]));
    }
}

static vector3 point_inside(const shape *mesh, size_t triangle, random_stream *random) {
    double u = random_unit(random), v = random_unit(random);
    double folded = u + v > 1; /* no branch, which would be a coin toss */
    u = fabs(folded - u);
    v = fabs(folded - v);
    vector3 point = vector3_scale(shape_corner(mesh, triangle, 0), 1 - u - v);
    return vector3_step(vector3_step(point, shape_corner(mesh, triangle, 1), u),
                        shape_corner(mesh, triangle, 2), v);
}

ssk_status pool_draw_surface(point_pool *pool, const shape *mesh, int count) {
    TRY(RESERVE(pool->passed, pool->passed_capacity, mesh->triangle_count));
    double total = 0;
    facet_block block;
    for (size_t first = 0; first < mesh->triangle_count; first += FACETS_A_BLOCK) {
        facets_load(mesh, first, (vector3){0}, &block);
        for (int i = 0; i < block.count; i++)
            pool->passed[first + (size_t)i] = total += block.weights[i];
    }
    random_stream random = random_seeded(SEED);
    double stratum = total / count;
    size_t triangle = 0;
    for (int i = 0; i < count; i++) {
        double target = (i + (double)random_unit(&random)) * stratum;
        while (pool->passed[triangle] <= target && triangle + 1 < mesh->triangle_count)
            triangle++;
        add(pool, point_inside(mesh, triangle, &random));
    }
    return SSK_OK;
}

void pool_filter(point_pool *pool, bool (*test)(const void *user, vector3 point), const void *user,
                 int least) {
    int kept = 0;
    for (int i = 0; i < pool->count; i++)
        if (test(user, pool_point(pool, i)))
            pool->chosen[kept++] = i;
    if (kept < least)
        return;
    for (pool->count = 0; pool->count < kept;)
        add(pool, pool_chosen(pool, pool->count));
}

int pool_choose(point_pool *pool, int count) {
    pool->chosen[0] = 0;
    simd.farthest_points(pool->columns, pool->stride, pool->count, count, pool->chosen,
                         pool->columns + 3 * pool->stride);
    /* Once every distance is 0, the tie goes to the first point. */
    int distinct = 1;
    while (distinct < count && pool->chosen[distinct] != 0)
        distinct++;
    return distinct;
}
