#include "geometry/simplify.h"

#include "base/memory.h"
#include "base/random.h"

#include <string.h>

enum { FINEST_GRID = 1024, NEARBY_PROBES = 8, AHEAD = 16 };

typedef struct grid_cell {
    uint64_t key;
    float weight;
} grid_cell;

static size_t first_slot(const cell_grid *grid, uint64_t key) {
    return random_bits(&(random_stream){key}) >> (64 - grid->slot_bits);
}

static size_t next_slot(const cell_grid *grid, size_t slot) {
    return (slot + 1) & (((size_t)1 << grid->slot_bits) - 1);
}

static uint64_t cell_key(const cell_grid *grid, const float point[3]) {
    uint64_t key = 0;
    for (int axis = 0; axis < 3; axis++) {
        double place = (point[axis] - grid->anchor[axis]) * grid->scale + (1 << (GRID_KEY_BITS - 1));
        key = key << GRID_KEY_BITS | (uint64_t)(int64_t)place;
    }
    return key;
}

static uint32_t join_cell(cell_grid *grid, uint64_t key, const float point[3]) {
    size_t slot = first_slot(grid, key);
    while (grid->cell_slots[slot] && grid->cells[grid->cell_slots[slot] - 1].key != key)
        slot = next_slot(grid, slot);
    if (!grid->cell_slots[slot]) {
        grid->cells[grid->mesh.vertex_count] = (grid_cell){.key = key};
        grid->cell_slots[slot] = (uint32_t)++grid->mesh.vertex_count;
    }
    uint32_t cell = grid->cell_slots[slot] - 1;
    float *mean = grid->mesh.vertices[cell], weight = ++grid->cells[cell].weight;
    for (int axis = 0; axis < 3; axis++)
        mean[axis] = weight == 1 ? point[axis] : mean[axis] + (point[axis] - mean[axis]) / weight;
    return cell;
}

/* The two sides of a thin wall wind opposite ways, and so both stay. */
static bool keep_once(cell_grid *grid, const uint32_t cells[3]) {
    shape *mesh = &grid->mesh;
    int least = cells[0] < MIN(cells[1], cells[2]) ? 0 : cells[1] < cells[2] ? 1 : 2;
    uint32_t turned[3] = {cells[least], cells[(least + 1) % 3], cells[(least + 2) % 3]};
    /* The table is larger than the caches, so a triangle first tries slots near its neighbours'. Those may be
     * full for a long way, and so each later try is anywhere. */
    random_stream tries = {((uint64_t)turned[0] << GRID_KEY_BITS | turned[1]) << GRID_KEY_BITS | turned[2]};
    size_t slot = next_slot(grid, 4 * (size_t)turned[0]);
    for (size_t probes = 1; grid->triangle_slots[slot]; probes++) {
        if (memcmp(mesh->triangles[grid->triangle_slots[slot] - 1], turned, sizeof turned) == 0)
            return false;
        slot = probes < NEARBY_PROBES ? next_slot(grid, slot) : random_bits(&tries) >> (64 - grid->slot_bits);
    }
    memcpy(mesh->triangles[mesh->triangle_count], turned, sizeof turned);
    grid->triangle_slots[slot] = (uint32_t)++mesh->triangle_count;
    return true;
}

ssk_status grid_restart(cell_grid *grid, shape *old) {
    shape *mesh = &grid->mesh;
    *old = *mesh;
    *mesh = (shape){.vertex_capacity = grid->budget + 3, .triangle_capacity = grid->budget + 1};
    mesh->vertices = memory_zeroed(mesh->vertex_capacity, sizeof *mesh->vertices);
    mesh->triangles = memory_zeroed(mesh->triangle_capacity, sizeof *mesh->triangles);
    bool is_new = !grid->slot_bits;
    while (((size_t)1 << grid->slot_bits) < 2 * mesh->vertex_capacity)
        grid->slot_bits++;
    size_t slot_bytes = sizeof(uint32_t) << grid->slot_bits;
    if (is_new) {
        grid->cells = memory_aligned(mesh->vertex_capacity * sizeof *grid->cells);
        grid->cell_slots = memory_aligned(slot_bytes);
        grid->triangle_slots = memory_aligned(slot_bytes);
    }
    if (!mesh->vertices || !mesh->triangles || !grid->cells || !grid->cell_slots || !grid->triangle_slots)
        return SSK_NO_MEMORY;
    memset(grid->cell_slots, 0, slot_bytes);
    memset(grid->triangle_slots, 0, slot_bytes);
    return SSK_OK;
}

bool grid_locate(const cell_grid *grid, const shape *source, size_t triangle, uint64_t keys[3]) {
    /* The table is larger than the caches, so a later triangle's slots are asked for. */
    const uint32_t *later = source->triangles[MIN(triangle + AHEAD, source->triangle_count - 1)];
    for (int c = 0; c < 3; c++) {
        keys[c] = cell_key(grid, source->vertices[source->triangles[triangle][c]]);
        __builtin_prefetch(grid->cell_slots + first_slot(grid, cell_key(grid, source->vertices[later[c]])));
    }
    return keys[0] != keys[1] && keys[1] != keys[2] && keys[2] != keys[0];
}

bool grid_add(cell_grid *grid, const shape *source, size_t triangle, const uint64_t keys[3]) {
    uint32_t cells[3];
    for (int c = 0; c < 3; c++)
        cells[c] = join_cell(grid, keys[c], source->vertices[source->triangles[triangle][c]]);
    return keep_once(grid, cells);
}

void grid_free(cell_grid *unused) {
    shape_free(&unused->mesh);
    free(unused->cells);
    free(unused->cell_slots);
    free(unused->triangle_slots);
}

/* Tries ever coarser grids. In one of a single cell, no triangle is left. */
static ssk_status cluster(const shape *source, cell_grid *grid) {
    float low[3], high[3];
    double side = 1e-30;
    shape_bounds(source, low, high);
    for (int axis = 0; axis < 3; axis++) {
        grid->anchor[axis] = low[axis];
        side = fmax(side, (double)high[axis] - low[axis]);
    }
    int cells = FINEST_GRID;
    do {
        shape old;
        uint64_t keys[3];
        ssk_status status = grid_restart(grid, &old);
        shape_free(&old);
        TRY(status);
        grid->scale = cells * 0.9999 / side; /* so that the far side lies in the last cell */
        for (size_t t = 0; t < source->triangle_count && !grid_is_full(grid); t++)
            if (grid_locate(grid, source, t, keys))
                grid_add(grid, source, t, keys);
        cells = cells * 3 / 4;
    } while (grid_is_full(grid));
    return SSK_OK;
}

/* One vertex at random from each run of the file, since a fixed stride would stripe a scanner's rows. */
static ssk_status choose_vertices(const shape *source, size_t count, shape *result) {
    random_stream random = random_seeded(0);
    TRY(RESERVE(result->vertices, result->vertex_capacity, count));
    for (size_t v = 0; v < count; v++) {
        size_t first = v * source->vertex_count / count, end = (v + 1) * source->vertex_count / count;
        memcpy(result->vertices[v], source->vertices[first + random_below(&random, end - first)],
               sizeof(float[3]));
    }
    result->vertex_count = count;
    return SSK_OK;
}

static ssk_status simplify(const shape *source, cell_grid *grid, shape *result) {
    bool fits = MAX(source->vertex_count, source->triangle_count) <= grid->budget;
    if (!fits && source->triangle_count)
        TRY(cluster(source, grid));
    if (grid->mesh.triangle_count) {
        *result = grid->mesh;
        grid->mesh = (shape){0};
        return SSK_OK;
    }
    TRY(choose_vertices(source, MIN(source->vertex_count, grid->budget), result));
    for (size_t t = 0; fits && t < source->triangle_count; t++)
        TRY(shape_add_triangle(result, source->triangles[t][0], source->triangles[t][1],
                               source->triangles[t][2]));
    return SSK_OK;
}

ssk_status shape_simplify(const shape *source, size_t limit, shape *result) {
    cell_grid grid = {.budget = limit};
    *result = (shape){0};
    ssk_status status = simplify(source, &grid, result);
    grid_free(&grid);
    if (status != SSK_OK)
        shape_free(result);
    return status;
}
