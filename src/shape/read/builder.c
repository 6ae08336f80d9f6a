#include "shape/read/builder.h"

#include "base/memory.h"
#include "shape/read/polygon.h"

#include <string.h>

#define FACE_END UINT32_MAX
#define MAX_COORDINATE 1e30
#define MIN_EXTENT 1e-30
enum { MAX_VERTICES = 1000000000 };

ssk_status builder_vertex(builder *build, const double point[3]) {
    size_t number = build->made.vertex_count + 1;
    for (int axis = 0; axis < 3; axis++)
        if (!(fabs(point[axis]) <= MAX_COORDINATE))
            return isfinite(point[axis])
                       ? FAIL(SSK_UNSUPPORTED, "point %zu lies beyond the limit of %g", number,
                              MAX_COORDINATE)
                       : FAIL(SSK_DAMAGED, "point %zu has a coordinate that is not finite", number);
    if (number > MAX_VERTICES)
        return FAIL(SSK_UNSUPPORTED, "more than the limit of %d vertices", MAX_VERTICES);
    if (number == 1)
        memcpy(build->origin, point, sizeof build->origin);
    const double *origin = build->origin;
    return shape_add_vertex(&build->made,
                            (vector3){point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]});
}

static ssk_status push(builder *build, uint32_t corner) {
    TRY(RESERVE(build->corners, build->corner_capacity, build->corner_count + 1));
    build->corners[build->corner_count++] = corner;
    return SSK_OK;
}

ssk_status builder_corner(builder *build, size_t vertex) {
    if (vertex >= MAX_VERTICES)
        return FAIL(SSK_DAMAGED, "face %zu names a vertex that does not exist", build->face_count + 1);
    return push(build, (uint32_t)vertex);
}

ssk_status builder_end_face(builder *build) {
    size_t count = build->corner_count - build->face_start;
    build->face_count++;
    if (count > 3) {
        TRY(push(build, FACE_END));
        build->face_start = build->corner_count;
        return SSK_OK;
    }
    build->corner_count = build->face_start;
    if (count < 3) /* a point or an edge has no surface */
        return SSK_OK;
    const uint32_t *corners = build->corners + build->face_start;
    return shape_add_triangle(&build->made, corners[0], corners[1], corners[2]);
}

static ssk_status check_corner(const shape *made, uint32_t corner) {
    if (corner < made->vertex_count)
        return SSK_OK;
    return FAIL(SSK_DAMAGED, "a face needs %u vertices, but the file has %zu", corner + 1,
                made->vertex_count);
}

static ssk_status split_polygons(builder *build) {
    polygon_splitter splitter = {0};
    ssk_status status = SSK_OK;
    for (size_t start = 0, i = 0; status == SSK_OK && i < build->corner_count; i++) {
        if (build->corners[i] != FACE_END) {
            status = check_corner(&build->made, build->corners[i]);
        } else {
            status = polygon_split(&splitter, &build->made, build->corners + start, i - start);
            start = i + 1;
        }
    }
    polygon_splitter_free(&splitter);
    return status;
}

/* `places` starts as zeros. */
static ssk_status drop_unused_vertices(shape *mesh, uint32_t *places) {
    for (size_t t = 0; t < mesh->triangle_count; t++)
        for (int c = 0; c < 3; c++) {
            TRY(check_corner(mesh, mesh->triangles[t][c]));
            places[mesh->triangles[t][c]] = 1;
        }
    uint32_t kept = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (places[v]) {
            memmove(mesh->vertices[kept], mesh->vertices[v], sizeof *mesh->vertices);
            places[v] = kept++;
        }
    for (size_t t = 0; kept < mesh->vertex_count && t < mesh->triangle_count; t++)
        for (int c = 0; c < 3; c++)
            mesh->triangles[t][c] = places[mesh->triangles[t][c]];
    mesh->vertex_count = kept;
    return SSK_OK;
}

static ssk_status finish_mesh(builder *build) {
    TRY(split_polygons(build));
    uint32_t *places = NEW(uint32_t, build->made.vertex_count);
    ssk_status status = places ? drop_unused_vertices(&build->made, places) : SSK_NO_MEMORY;
    free(places);
    TRY(status);
    for (size_t t = 0; t < build->made.triangle_count; t++)
        if (vector3_length(shape_normal(&build->made, t)) > 0)
            return SSK_OK;
    return FAIL(SSK_DAMAGED, "its faces have no area");
}

ssk_status builder_finish(builder *build) {
    if (!build->made.vertex_count)
        return FAIL(SSK_DAMAGED, "it holds no vertices or points");
    if (build->face_count)
        TRY(finish_mesh(build));
    for (size_t v = 1; v < build->made.vertex_count; v++)
        for (int axis = 0; axis < 3; axis++)
            if (fabsf(build->made.vertices[v][axis] - build->made.vertices[0][axis]) >= MIN_EXTENT)
                return SSK_OK;
    return FAIL(SSK_DAMAGED, "all its points are in one place");
}
