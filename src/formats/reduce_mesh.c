/* Clusters vertices as they come. When too much stays, the cells are doubled, so that each old one lies in
 * one new one. */
#include "base/memory.h"
#include "formats/reduce.h"

#include <string.h>

enum { BUDGET = 1500000 };
/* Cells along the longest side. A coarser grid would show, so what is still too much is thinned instead. */
enum { MOST_CELLS = 1 << (GRID_KEY_BITS - 3), FIRST_CELLS = 1024, FEWEST_CELLS = 80 };
#define SPARED_SHARE 1e-4 /* thinning spares a triangle with this much of the whole area */

static void add_triangle(mesh_reducer *reducer, const shape *source, size_t triangle, size_t number,
                         int halvings) {
    uint64_t keys[3];
    if (!grid_locate(&reducer->grid, source, triangle, keys))
        return;
    if (!survives_halvings(&reducer->random, halvings) &&
        vector3_length(shape_normal(source, triangle)) / 2 < SPARED_SHARE * reducer->area)
        return;
    if (grid_add(&reducer->grid, source, triangle, keys))
        reducer->numbers[reducer->grid.mesh.triangle_count - 1] = (uint32_t)number;
}

/* Passes what is kept through the grid as it is now. That never gives more than there was. */
static ssk_status regrid(mesh_reducer *reducer, int halvings) {
    shape old;
    ssk_status status = grid_restart(&reducer->grid, &old);
    for (size_t t = 0; status == SSK_OK && t < old.triangle_count; t++)
        add_triangle(reducer, &old, t, reducer->numbers[t], halvings);
    shape_free(&old);
    return status;
}

static void measure(mesh_reducer *reducer, const shape *batch) {
    float low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = reducer->triangle_total ? reducer->low[axis] : INFINITY;
        high[axis] = reducer->triangle_total ? reducer->high[axis] : -INFINITY;
    }
    for (size_t t = 0; t < batch->triangle_count; t++)
        for (int c = 0; c < 3; c++)
            for (int axis = 0; axis < 3; axis++) {
                float value = batch->vertices[batch->triangles[t][c]][axis];
                low[axis] = MIN(low[axis], value);
                high[axis] = MAX(high[axis], value);
            }
    memcpy(reducer->low, low, sizeof low);
    memcpy(reducer->high, high, sizeof high);
    reducer->area += shape_area(batch);
    reducer->triangle_total += batch->triangle_count;
}

static double extent(const mesh_reducer *reducer, int axis) {
    return (double)reducer->high[axis] - reducer->low[axis];
}

static double longest_side(const mesh_reducer *reducer) {
    return fmax(fmax(extent(reducer, 0), extent(reducer, 1)), fmax(extent(reducer, 2), 1e-30));
}

static ssk_status lay_grid(mesh_reducer *reducer) {
    /* Where the triangles are uneven, a grid this fine may be enough. Else it is soon doubled. */
    double side = longest_side(reducer), scale = reducer->area > 0 ? 2 * sqrt(BUDGET / reducer->area) : 0;
    reducer->grid.scale = fmin(fmax(scale, FIRST_CELLS / side), MOST_CELLS / side);
    /* An odd offset keeps the cells' walls off the faces of a box. */
    for (int axis = 0; axis < 3; axis++)
        reducer->grid.anchor[axis] = reducer->low[axis] - side * M_1_PI;
    reducer->grid.budget = BUDGET;
    reducer->numbers = NEW(uint32_t, BUDGET + 1);
    return reducer->numbers ? regrid(reducer, 0) : SSK_NO_MEMORY;
}

static ssk_status shrink(mesh_reducer *reducer) {
    bool coarsest = longest_side(reducer) * reducer->grid.scale < 2 * FEWEST_CELLS;
    reducer->halvings += coarsest;
    reducer->grid.scale /= coarsest ? 1 : 2;
    return regrid(reducer, coarsest);
}

ssk_status mesh_reduce(mesh_reducer *reducer, const shape *batch) {
    size_t first = reducer->triangle_total;
    measure(reducer, batch);
    if (!reducer->numbers)
        TRY(lay_grid(reducer));
    double scale = reducer->grid.scale;
    while (longest_side(reducer) * reducer->grid.scale > 2 * MOST_CELLS)
        reducer->grid.scale /= 2;
    if (reducer->grid.scale != scale)
        TRY(regrid(reducer, 0));
    for (size_t t = 0; t < batch->triangle_count; t++) {
        add_triangle(reducer, batch, t, first + t, reducer->halvings);
        while (grid_is_full(&reducer->grid))
            TRY(shrink(reducer));
    }
    return SSK_OK;
}

static void fit_placings(const mesh_reducer *reducer, shape *result) {
    size_t t = 0;
    for (size_t p = 0; p < result->placing_count; p++) {
        shape_placing *placing = result->placings + p;
        size_t end = (size_t)placing->first + placing->count;
        while (t < result->triangle_count && reducer->numbers[t] < placing->first)
            t++;
        placing->first = (uint32_t)t;
        while (t < result->triangle_count && reducer->numbers[t] < end)
            t++;
        placing->count = (uint32_t)t - placing->first;
    }
}

void mesh_reduce_finish(mesh_reducer *reducer, shape *result) {
    shape *coarse = &reducer->grid.mesh;
    free(result->vertices);
    free(result->triangles);
    result->vertices = coarse->vertices;
    result->vertex_count = coarse->vertex_count;
    result->vertex_capacity = coarse->vertex_capacity;
    result->triangles = coarse->triangles;
    result->triangle_count = coarse->triangle_count;
    result->triangle_capacity = coarse->triangle_capacity;
    *coarse = (shape){0};
    result->original =
        (shape_measures){.triangles = reducer->triangle_total,
                         .area = reducer->area,
                         .extent = {extent(reducer, 0), extent(reducer, 1), extent(reducer, 2)}};
    fit_placings(reducer, result);
}

void mesh_reducer_free(mesh_reducer *unused) {
    grid_free(&unused->grid);
    free(unused->numbers);
}
