#include "formats/builder.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

#define FACE_END UINT32_MAX
#define MAX_COORDINATE 1e30
#define MIN_EXTENT 1e-30
enum { MAX_VERTICES = 1000000000 };

ssk_status builder_vertex(builder *build, const double point[3]) {
    size_t number = ++build->vertex_total;
    for (int axis = 0; axis < 3; axis++)
        if (!(fabs(point[axis]) <= MAX_COORDINATE))
            return isfinite(point[axis])
                       ? FAIL(SSK_UNSUPPORTED, "point %zu lies beyond the limit of %g", number,
                              MAX_COORDINATE)
                       : FAIL(SSK_DAMAGED, "point %zu has a coordinate that is not finite", number);
    if (number > MAX_VERTICES)
        return FAIL(SSK_UNSUPPORTED, "more than the limit of %d vertices", MAX_VERTICES);
    if (number == 1)
        memcpy(build->made.origin, point, sizeof build->made.origin);
    const double *origin = build->made.origin;
    shape *made = &build->made;
    TRY(RESERVE(made->vertices, made->vertex_capacity, made->vertex_count + 1));
    vector3_store(made->vertices[made->vertex_count++],
                  (vector3){point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]});
    return SSK_OK;
}

ssk_status builder_point(builder *build, const double point[3]) {
    if (isnan(point[0]) && isnan(point[1]) && isnan(point[2]))
        return SSK_OK;
    TRY(builder_vertex(build, point));
    if (build->made.vertex_count > MAX_WHOLE_POINTS)
        cloud_reduce(&build->thin, &build->made);
    return SSK_OK;
}

static ssk_status push(builder *build, uint32_t corner) {
    TRY(RESERVE(build->corners, build->corner_capacity, build->corner_count + 1));
    build->corners[build->corner_count++] = corner;
    return SSK_OK;
}

static ssk_status no_such_vertex(const builder *build) {
    return FAIL(SSK_DAMAGED, "face %zu names a vertex that does not exist", build->face_count + 1);
}

ssk_status builder_corner(builder *build, size_t vertex) {
    return vertex < MAX_VERTICES ? push(build, (uint32_t)vertex) : no_such_vertex(build);
}

static ssk_status split_polygons(builder *build) {
    for (size_t start = 0, i = 0; i < build->corner_count; i++)
        if (build->corners[i] == FACE_END) {
            TRY(polygon_split(&build->splitter, &build->made, build->corners + start, i - start));
            start = i + 1;
        }
    build->corner_count = build->face_start = build->waiting_triangles = 0;
    return SSK_OK;
}

/* Hands the faces so far to the reducer, and forgets them and the vertices of earlier parts. */
static ssk_status reduce_faces(builder *build) {
    shape *made = &build->made;
    TRY(split_polygons(build));
    if (*build->doubt)
        closure_add(&build->seams, made);
    TRY(mesh_reduce(&build->coarse, made));
    made->triangle_count = 0;
    made->vertex_count -= build->part_start;
    memmove(made->vertices, made->vertices + build->part_start, made->vertex_count * sizeof *made->vertices);
    build->part_start = 0;
    return SSK_OK;
}

static size_t part_size(const builder *build) { return build->made.vertex_count - build->part_start; }

static ssk_status count_face(builder *build, size_t highest_corner) {
    build->face_count++;
    build->part_needs = MAX(build->part_needs, highest_corner + 1);
    bool large = build->made.triangle_count + build->waiting_triangles > MAX_WHOLE_TRIANGLES;
    return large && build->part_needs <= part_size(build) ? reduce_faces(build) : SSK_OK;
}

ssk_status builder_triangle(builder *build, size_t a, size_t b, size_t c) {
    size_t highest = MAX(a, MAX(b, c)), start = build->part_start;
    if (highest >= MAX_VERTICES)
        return no_such_vertex(build);
    TRY(shape_add_triangle(&build->made, (uint32_t)(start + a), (uint32_t)(start + b),
                           (uint32_t)(start + c)));
    return count_face(build, highest);
}

ssk_status builder_strip_corner(builder *build, size_t place, size_t vertex, size_t earlier[2]) {
    /* Replacing each in turn keeps all the triangles wound one way. */
    if (place >= 2)
        TRY(builder_triangle(build, earlier[0], earlier[1], vertex));
    earlier[place % 2] = vertex;
    return SSK_OK;
}

ssk_status builder_end_face(builder *build) {
    size_t count = build->corner_count - build->face_start, highest = 0;
    if (count <= 3) {
        size_t start = build->corner_count = build->face_start;
        if (count == 3)
            return builder_triangle(build, build->corners[start], build->corners[start + 1],
                                    build->corners[start + 2]);
        build->face_count++; /* a point or an edge has no surface */
        return SSK_OK;
    }
    for (size_t i = build->face_start; i < build->corner_count; i++) {
        highest = MAX(highest, build->corners[i]);
        build->corners[i] += (uint32_t)build->part_start;
    }
    TRY(push(build, FACE_END));
    build->face_start = build->corner_count;
    build->waiting_triangles += count - 2;
    return count_face(build, highest);
}

ssk_status builder_end_part(builder *build) {
    if (build->part_needs > part_size(build))
        return FAIL(SSK_DAMAGED, "a face needs %zu vertices, but the file has %zu", build->part_needs,
                    part_size(build));
    build->part_start = build->made.vertex_count;
    build->part_needs = 0;
    return SSK_OK;
}

void builder_doubt(builder *build, ssk_status failure) {
    if (failure != SSK_OK && !*build->doubt)
        snprintf(build->doubt, sizeof build->doubt, "%s", error_message());
}

static ssk_status drop_unused_vertices(shape *mesh) {
    uint32_t *places = NEW(uint32_t, mesh->vertex_count), kept = 0;
    if (!places)
        return SSK_NO_MEMORY;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        for (int c = 0; c < 3; c++)
            places[mesh->triangles[t][c]] = 1;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (places[v]) {
            memmove(mesh->vertices[kept], mesh->vertices[v], sizeof *mesh->vertices);
            places[v] = kept++;
        }
    for (size_t t = 0; kept < mesh->vertex_count && t < mesh->triangle_count; t++)
        for (int c = 0; c < 3; c++)
            mesh->triangles[t][c] = places[mesh->triangles[t][c]];
    mesh->vertex_count = kept;
    free(places);
    return SSK_OK;
}

static ssk_status finish_mesh(builder *build) {
    shape *made = &build->made;
    TRY(builder_end_part(build));
    TRY(split_polygons(build));
    bool reduced = build->coarse.triangle_total || made->triangle_count > MAX_WHOLE_TRIANGLES;
    if (reduced) {
        TRY(reduce_faces(build));
        mesh_reduce_finish(&build->coarse, made);
        made->original.points = build->vertex_total;
    } else if (*build->doubt) {
        closure_add(&build->seams, made);
    }
    TRY(drop_unused_vertices(made));
    if (*build->doubt &&
        !(closure_is_solid(&build->seams) && (reduced || made->vertex_count == build->vertex_total)))
        return FAIL(SSK_DAMAGED, "%s", build->doubt);
    for (size_t t = 0; t < made->triangle_count; t++)
        if (vector3_length(shape_normal(made, t)) > 0)
            return SSK_OK;
    return made->original.area > 0 ? FAIL(SSK_UNSUPPORTED, "its faces are too small and too many to reduce")
                                   : FAIL(SSK_DAMAGED, "its faces have no area");
}

ssk_status builder_finish(builder *build) {
    shape *made = &build->made;
    if (*build->doubt && (!build->face_count || build->thin.point_total))
        return FAIL(SSK_DAMAGED, "%s", build->doubt);
    if (!build->vertex_total)
        return FAIL(SSK_DAMAGED, "it holds no vertices or points");
    if (build->face_count)
        TRY(finish_mesh(build));
    else if (build->vertex_total > MAX_WHOLE_POINTS)
        cloud_reduce_finish(&build->thin, made);
    for (size_t v = 1; v < made->vertex_count; v++)
        for (int axis = 0; axis < 3; axis++)
            if (fabsf(made->vertices[v][axis] - made->vertices[0][axis]) >= MIN_EXTENT)
                return SSK_OK;
    return FAIL(SSK_DAMAGED, "all its points are in one place");
}

void builder_free(builder *build) {
    free(build->corners);
    polygon_splitter_free(&build->splitter);
    mesh_reducer_free(&build->coarse);
}
