#include "sides/canvas.h"

#include "base/memory.h"

enum { BLOCK = 256 };

void canvas_draw(const shape *mesh, const simd_camera *cameras, int count, float *canvases) {
    static const float unlit[BLOCK];
    size_t floats = canvas_floats(cameras->side);
#pragma omp simd
    for (size_t i = 0; i < floats * (size_t)count; i++)
        canvases[i] = -1;
    _Alignas(CACHE_LINE) float columns[3][3][BLOCK];
    simd_triangles block = {.normal = {unlit, unlit, unlit}};
    for (int i = 0; i < 9; i++)
        block.corner[i / 3][i % 3] = columns[i / 3][i % 3];
    for (size_t first = 0; first < mesh->triangle_count; first += BLOCK) {
        block.count = (int)MIN(mesh->triangle_count - first, BLOCK);
        for (int t = 0; t < block.count; t++)
            for (int c = 0; c < 3; c++) {
                const float *corner = mesh->vertices[mesh->triangles[first + (size_t)t][c]];
                columns[c][0][t] = corner[0];
                columns[c][1][t] = corner[1];
                columns[c][2][t] = corner[2];
            }
        for (int i = 0; i < count; i++)
            simd.rasterise(&block, cameras + i, canvases + (size_t)i * floats);
    }
}

bounding_ball ball_around(const shape *source) {
    float low[3], high[3];
    shape_bounds(source, low, high);
    vector3 centre = vector3_scale(vector3_add(vector3_load(low), vector3_load(high)), 0.5);
    double square = 0;
    for (size_t v = 0; v < source->vertex_count; v++) {
        vector3 offset = vector3_sub(vector3_load(source->vertices[v]), centre);
        square = MAX(square, vector3_dot(offset, offset));
    }
    return (bounding_ball){centre, square > 0 ? sqrt(square) : 1};
}
