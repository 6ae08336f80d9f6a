/* Vertex clustering: the corners in one cell of a grid become their mean, and a triangle stays if its corners
 * lie in three cells. That needs no shared vertices, leaves no cracks, and keeps the area of any stretch of
 * surface. When too much stays, the cells are doubled, so that each old one lies in one new one. */
#include "base/memory.h"
#include "formats/reduce.h"

#include <string.h>

enum { BUDGET = 1500000, SLOT_BITS = 22, SLOTS = 1 << SLOT_BITS, KEY_BITS = 21 };
/* Cells along the longest side. A coarser grid would show, so what is still too much is thinned instead. */
enum { MOST_CELLS = 1 << (KEY_BITS - 3), FIRST_CELLS = 1024, FEWEST_CELLS = 80 };
#define SPARED_SHARE 1e-4 /* thinning spares a triangle with this much of the whole area */

typedef struct grid_cell {
    uint64_t key;
    float weight;
} grid_cell;

static size_t first_slot(uint64_t key) { return random_bits(&(random_stream){key}) >> (64 - SLOT_BITS); }

static uint64_t cell_key(const mesh_reducer *reducer, const float point[3]) {
    uint64_t key = 0;
    for (int axis = 0; axis < 3; axis++) {
        double place = (point[axis] - reducer->anchor[axis]) * reducer->scale + (1 << (KEY_BITS - 1));
        key = key << KEY_BITS | (uint64_t)(int64_t)place;
    }
    return key;
}

static uint32_t join_cell(mesh_reducer *reducer, uint64_t key, const float point[3]) {
    size_t slot = first_slot(key);
    while (reducer->cell_slots[slot] && reducer->cells[reducer->cell_slots[slot] - 1].key != key)
        slot = (slot + 1) % SLOTS;
    if (!reducer->cell_slots[slot]) {
        reducer->cells[reducer->mesh.vertex_count] = (grid_cell){key, 0};
        reducer->cell_slots[slot] = (uint32_t)++reducer->mesh.vertex_count;
    }
    uint32_t cell = reducer->cell_slots[slot] - 1;
    float *mean = reducer->mesh.vertices[cell], weight = ++reducer->cells[cell].weight;
    for (int axis = 0; axis < 3; axis++)
        mean[axis] = weight == 1 ? point[axis] : mean[axis] + (point[axis] - mean[axis]) / weight;
    return cell;
}

/* The two sides of a thin wall wind opposite ways, and so both stay. */
static void keep_once(mesh_reducer *reducer, const uint32_t cells[3]) {
    shape *mesh = &reducer->mesh;
    int least = cells[0] < MIN(cells[1], cells[2]) ? 0 : cells[1] < cells[2] ? 1 : 2;
    uint32_t turned[3] = {cells[least], cells[(least + 1) % 3], cells[(least + 2) % 3]};
    size_t slot = first_slot(((uint64_t)turned[0] << KEY_BITS | turned[1]) << KEY_BITS | turned[2]);
    for (; reducer->triangle_slots[slot]; slot = (slot + 1) % SLOTS)
        if (memcmp(mesh->triangles[reducer->triangle_slots[slot] - 1], turned, sizeof turned) == 0)
            return;
    memcpy(mesh->triangles[mesh->triangle_count], turned, sizeof turned);
    reducer->triangle_slots[slot] = (uint32_t)++mesh->triangle_count;
}

static void add_triangle(mesh_reducer *reducer, const shape *source, size_t triangle, int halvings) {
    const uint32_t *corners = source->triangles[triangle];
    uint64_t keys[3];
    uint32_t cells[3];
    for (int c = 0; c < 3; c++)
        keys[c] = cell_key(reducer, source->vertices[corners[c]]);
    if (keys[0] == keys[1] || keys[1] == keys[2] || keys[2] == keys[0])
        return;
    if (!survives_halvings(&reducer->random, halvings) &&
        vector3_length(shape_normal(source, triangle)) / 2 < SPARED_SHARE * reducer->area)
        return;
    for (int c = 0; c < 3; c++)
        cells[c] = join_cell(reducer, keys[c], source->vertices[corners[c]]);
    keep_once(reducer, cells);
}

/* Passes what is kept through the grid as it is now. That never gives more than there was. */
static ssk_status regrid(mesh_reducer *reducer, int halvings) {
    shape old = reducer->mesh, *mesh = &reducer->mesh;
    *mesh = (shape){.vertex_capacity = BUDGET + 3, .triangle_capacity = BUDGET + 1};
    mesh->vertices = memory_zeroed(mesh->vertex_capacity, sizeof *mesh->vertices);
    mesh->triangles = memory_zeroed(mesh->triangle_capacity, sizeof *mesh->triangles);
    bool ready = mesh->vertices && mesh->triangles;
    memset(reducer->cell_slots, 0, SLOTS * sizeof *reducer->cell_slots);
    memset(reducer->triangle_slots, 0, SLOTS * sizeof *reducer->triangle_slots);
    for (size_t t = 0; ready && t < old.triangle_count; t++)
        add_triangle(reducer, &old, t, halvings);
    shape_free(&old);
    return ready ? SSK_OK : SSK_NO_MEMORY;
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
    reducer->scale = fmin(fmax(scale, FIRST_CELLS / side), MOST_CELLS / side);
    /* An odd offset keeps the cells' walls off the faces of a box. */
    for (int axis = 0; axis < 3; axis++)
        reducer->anchor[axis] = reducer->low[axis] - side * M_1_PI;
    reducer->cells = memory_aligned((BUDGET + 3) * sizeof *reducer->cells);
    reducer->cell_slots = memory_aligned(SLOTS * sizeof *reducer->cell_slots);
    reducer->triangle_slots = memory_aligned(SLOTS * sizeof *reducer->triangle_slots);
    return reducer->cells && reducer->cell_slots && reducer->triangle_slots ? regrid(reducer, 0)
                                                                            : SSK_NO_MEMORY;
}

static ssk_status shrink(mesh_reducer *reducer) {
    bool coarsest = longest_side(reducer) * reducer->scale < 2 * FEWEST_CELLS;
    reducer->halvings += coarsest;
    reducer->scale /= coarsest ? 1 : 2;
    return regrid(reducer, coarsest);
}

ssk_status mesh_reduce(mesh_reducer *reducer, const shape *batch) {
    measure(reducer, batch);
    if (!reducer->cells)
        TRY(lay_grid(reducer));
    double scale = reducer->scale;
    while (longest_side(reducer) * reducer->scale > 2 * MOST_CELLS)
        reducer->scale /= 2;
    if (reducer->scale != scale)
        TRY(regrid(reducer, 0));
    for (size_t t = 0; t < batch->triangle_count; t++) {
        add_triangle(reducer, batch, t, reducer->halvings);
        while (reducer->mesh.triangle_count > BUDGET || reducer->mesh.vertex_count > BUDGET)
            TRY(shrink(reducer));
    }
    return SSK_OK;
}

void mesh_reduce_finish(mesh_reducer *reducer, shape *result) {
    shape coarse = reducer->mesh;
    memcpy(coarse.origin, result->origin, sizeof coarse.origin);
    coarse.has_up = result->has_up;
    coarse.up = result->up;
    coarse.metres = result->metres;
    coarse.original =
        (shape_measures){.triangles = reducer->triangle_total,
                         .area = reducer->area,
                         .extent = {extent(reducer, 0), extent(reducer, 1), extent(reducer, 2)}};
    shape_free(result);
    *result = coarse;
    reducer->mesh = (shape){0};
}

void mesh_reducer_free(mesh_reducer *unused) {
    shape_free(&unused->mesh);
    free(unused->cells);
    free(unused->cell_slots);
    free(unused->triangle_slots);
}
