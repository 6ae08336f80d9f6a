#include "scan/discs.h"

#include "base/memory.h"

#include <string.h>

/* The last bits of a squared distance carry the disc's number, so that one minimum finds both. */
enum { NUMBER_MASK = 2047 };
_Static_assert((int)SURFEL_COUNT <= NUMBER_MASK + 1 && SURFEL_COUNT % DISC_LANES == 0,
               "discs fit their numbers");

void discs_finish(disc_set *set) {
    for (int i = set->count; i % DISC_LANES; i++)
        set->x[i] = set->y[i] = set->z[i] = 1e15F;
}

int discs_nearest(const disc_set *set, vector3 point) {
    float x = (float)point.x, y = (float)point.y, z = (float)point.z, least[DISC_LANES];
    for (int lane = 0; lane < DISC_LANES; lane++)
        least[lane] = INFINITY;
    for (int first = 0; first < set->count; first += DISC_LANES)
#pragma GCC unroll 4
        for (int lane = 0; lane < DISC_LANES; lane++) {
            int i = first + lane;
            float dx = set->x[i] - x, dy = set->y[i] - y, dz = set->z[i] - z;
            union {
                float square;
                int32_t bits;
            } gap = {dx * dx + dy * dy + dz * dz + 1e-12F};
            gap.bits = (gap.bits & ~NUMBER_MASK) | i;
            least[lane] = gap.square < least[lane] ? gap.square : least[lane];
        }
    float best = least[0];
    for (int lane = 1; lane < DISC_LANES; lane++)
        best = MIN(best, least[lane]);
    int32_t bits;
    memcpy(&bits, &best, sizeof bits);
    return MIN(bits & NUMBER_MASK, set->count - 1);
}

static void choose_cells(const disc_set *set, float fineness, disc_grid *grid) {
    const float *columns[] = {set->x, set->y, set->z}, margin = 0.1F;
    float extents[3];
    for (int axis = 0; axis < 3; axis++) {
        float low = INFINITY, high = -INFINITY;
        for (int i = 0; i < set->count; i++) {
            low = MIN(low, columns[axis][i]);
            high = MAX(high, columns[axis][i]);
        }
        grid->low[axis] = low - margin;
        extents[axis] = high - low + 2 * margin;
    }
    grid->zoom = fineness;
    do {
        grid->zoom *= 0.95F;
        for (int axis = 0; axis < 3; axis++)
            grid->sizes[axis] = (int)(extents[axis] * grid->zoom) + 2;
    } while ((double)grid->sizes[0] * grid->sizes[1] * grid->sizes[2] > DISC_CELLS);
}

/* Offers each node its neighbour's disc. Since that was the nearest within the lines or planes that the
 * earlier sweeps covered, a few sweeps come close to the truth. */
static void sweep(const disc_set *set, disc_grid *grid, int axis, int way) {
    const int *sizes = grid->sizes, strides[3] = {1, sizes[0], sizes[0] * sizes[1]};
    int starts[3] = {0}, counts[3] = {sizes[0], sizes[1], sizes[2]};
    for (int a = 0; a < 3; a++)
        starts[a] = (way < 0 ? sizes[a] - 1 : 0) + (a == axis ? way : 0);
    counts[axis]--;
    float cell = 1 / grid->zoom;
    for (int k = 0, z = starts[2]; k < counts[2]; k++, z += way)
        for (int j = 0, y = starts[1]; j < counts[1]; j++, y += way) {
            float at_y = grid->low[1] + (float)y * cell, at_z = grid->low[2] + (float)z * cell;
            for (int i = 0, x = starts[0]; i < counts[0]; i++, x += way) {
                int node = z * strides[2] + y * strides[1] + x;
                uint16_t offered = grid->nearest[node - way * strides[axis]], held = grid->nearest[node];
                float dx = set->x[offered] - grid->low[0] - (float)x * cell, dy = set->y[offered] - at_y,
                      dz = set->z[offered] - at_z, square = dx * dx + dy * dy + dz * dz;
                grid->nearest[node] = (uint16_t)(held ^ ((held ^ offered) & -(square < grid->squares[node])));
                grid->squares[node] = MIN(square, grid->squares[node]);
            }
        }
}

void disc_grid_make(const disc_set *set, float fineness, disc_grid *grid) {
    choose_cells(set, fineness, grid);
    const int *sizes = grid->sizes;
    for (int node = 0; node < sizes[0] * sizes[1] * sizes[2]; node++) {
        grid->nearest[node] = 0;
        grid->squares[node] = INFINITY;
    }
    float cell = 1 / grid->zoom;
    for (int i = 0; i < set->count; i++) {
        const float at[3] = {set->x[i], set->y[i], set->z[i]};
        for (int corner = 0; corner < 8; corner++) {
            int node = 0;
            float square = 0;
            for (int axis = 2; axis >= 0; axis--) {
                float offset = at[axis] - grid->low[axis];
                int step = MIN((int)(offset * grid->zoom) + (corner >> axis & 1), sizes[axis] - 1);
                node = node * sizes[axis] + step;
                square += (offset - (float)step * cell) * (offset - (float)step * cell);
            }
            grid->nearest[node] = square < grid->squares[node] ? (uint16_t)i : grid->nearest[node];
            grid->squares[node] = MIN(square, grid->squares[node]);
        }
    }
    for (int pass = 0; pass < 6; pass++)
        sweep(set, grid, pass / 2, pass % 2 ? -1 : 1);
}
