/* Vertex clustering: the corners in one cell of a grid become their mean, and a triangle stays if its corners
 * lie in three cells. That needs no shared vertices, leaves no cracks, and keeps the area of any stretch of
 * surface. */
#ifndef GEOMETRY_SIMPLIFY_H
#define GEOMETRY_SIMPLIFY_H

#include "geometry/shape.h"

/* Gives at most `limit` vertices and `limit` triangles, in memory that grows with the limit alone. A cloud,
 * or a mesh of specks and slivers, becomes evenly chosen points. Only vertices and triangles are set. */
ssk_status shape_simplify(const shape *source, size_t limit, shape *result);

/* ---- For a mesh that comes a piece at a time ---- */

enum { GRID_KEY_BITS = 21 }; /* a point lies less than 2^20 cells from the anchor along each axis */

typedef struct {
    shape mesh; /* a vertex for each cell that a kept triangle touches; triangles stay in order */
    double anchor[3], scale; /* the caller's to set. A cell's side is 1 / scale */
    size_t budget;           /* of vertices, and of triangles */
    struct grid_cell *cells;
    uint32_t *cell_slots, *triangle_slots; /* hash tables of places, counted from 1 */
    int slot_bits;
} cell_grid;

/* Of a grid that is all zeros but for its budget and its place, or of one in use, whose mesh is then moved to
 * `old` for the caller to free. */
ssk_status grid_restart(cell_grid *grid, shape *old);
/* Finds the cells of a triangle's corners, and returns whether they are three. */
bool grid_locate(const cell_grid *grid, const shape *source, size_t triangle, uint64_t keys[3]);
/* Adds such a triangle to a grid that is not full. Returns false if the grid had it already. */
bool grid_add(cell_grid *grid, const shape *source, size_t triangle, const uint64_t keys[3]);
void grid_free(cell_grid *unused);

static inline bool grid_is_full(const cell_grid *grid) {
    return grid->mesh.triangle_count > grid->budget || grid->mesh.vertex_count > grid->budget;
}

#endif
