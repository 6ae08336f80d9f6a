#include "formats/builder.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

#define FACE_END UINT32_MAX
#define MAX_COORDINATE 1e30
#define MIN_EXTENT 1e-30
enum { MAX_VERTICES = 1000000000, FEWEST_CLEAR_POINTS = 16 };

/* The largest float and the largest double, printed to any precision, stand for infinity. */
static bool is_measured(double coordinate) {
    double size = fabs(coordinate);
    return size < 3.4e38 || (size > 3.41e38 && size < 1.79e308);
}

static bool is_finite(const double point[3]) {
    return is_measured(point[0]) && is_measured(point[1]) && is_measured(point[2]);
}

static inline ssk_status add_finite(builder *build, shape *target, const double point[3]) {
    for (int axis = 0; axis < 3; axis++)
        if (fabs(point[axis]) > MAX_COORDINATE)
            return FAIL(SSK_UNSUPPORTED, "point %zu lies beyond the limit of %g", build->vertex_total,
                        MAX_COORDINATE);
    if (!build->has_origin)
        memcpy(build->made.origin, point, sizeof build->made.origin);
    build->has_origin = true;
    const double *origin = build->made.origin;
    TRY(RESERVE(target->vertices, target->vertex_capacity, target->vertex_count + 1));
    vector3_store(target->vertices[target->vertex_count++],
                  (vector3){point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]});
    return SSK_OK;
}

ssk_status builder_vertex(builder *build, const double point[3]) {
    if (++build->vertex_total > MAX_VERTICES)
        return FAIL(SSK_UNSUPPORTED, "more than the limit of %d vertices", MAX_VERTICES);
    if (is_finite(point))
        return add_finite(build, &build->made, point);
    build->lost_vertices++;
    return shape_add_vertex(&build->made, (vector3){NAN, NAN, NAN});
}

ssk_status builder_point(builder *build, const double point[3]) {
    TRY(builder_vertex(build, point));
    if (isnan(build->made.vertices[build->made.vertex_count - 1][0]))
        build->made.vertex_count--;
    else if (build->made.vertex_count > MAX_WHOLE_POINTS)
        cloud_reduce(&build->thin, &build->made);
    return SSK_OK;
}

ssk_status builder_faint_point(builder *build, const double point[3]) {
    if (!is_finite(point))
        return builder_point(build, point);
    TRY(add_finite(build, &build->faint, point));
    if (build->faint.vertex_count > MAX_WHOLE_POINTS)
        cloud_reduce(&build->thin_faint, &build->faint);
    return SSK_OK;
}

/* Corners that have not come yet are not. */
static bool touches_lost_vertex(const shape *mesh, const uint32_t corners[3]) {
    for (int c = 0; c < 3; c++)
        if (corners[c] < mesh->vertex_count && isnan(mesh->vertices[corners[c]][0]))
            return true;
    return false;
}

/* For the faces that came before their vertices. */
static void drop_lost_triangles(builder *build) {
    shape *made = &build->made;
    size_t kept = 0;
    if (!build->lost_vertices)
        return;
    for (size_t t = 0; t < made->triangle_count; t++)
        if (!touches_lost_vertex(made, made->triangles[t]))
            memmove(made->triangles[kept++], made->triangles[t], sizeof *made->triangles);
    made->triangle_count = kept;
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
    drop_lost_triangles(build);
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
    uint32_t corners[3] = {(uint32_t)(start + a), (uint32_t)(start + b), (uint32_t)(start + c)};
    if (!build->lost_vertices || !touches_lost_vertex(&build->made, corners))
        TRY(shape_add_triangle(&build->made, corners[0], corners[1], corners[2]));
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

static size_t triangles_so_far(const builder *build) {
    return build->coarse.triangle_total + build->made.triangle_count;
}

static size_t points_so_far(const builder *build) { return build->vertex_total - build->lost_vertices; }

static void forget_placed_points(builder *build) {
    if (build->places_points) {
        build->made.part_count = build->made.placing_count = 0;
        build->places_points = build->made.too_many_parts = false;
    }
}

/* Polygons have no place among the triangles until they are split. */
static ssk_status settle_faces(builder *build) {
    return build->part_needs <= part_size(build) ? split_polygons(build) : builder_end_part(build);
}

ssk_status builder_begin_placing(builder *build) {
    TRY(settle_faces(build));
    build->placing.triangles = triangles_so_far(build);
    build->placing.points = points_so_far(build);
    return SSK_OK;
}

ssk_status builder_end_placing(builder *build, uint32_t *part, const char *name) {
    TRY(settle_faces(build));
    size_t first = build->face_count ? build->placing.triangles : build->placing.points;
    size_t end = build->face_count ? triangles_so_far(build) : points_so_far(build);
    if (end <= first)
        return SSK_OK;
    if (build->face_count)
        forget_placed_points(build);
    build->places_points = !build->face_count;
    return shape_add_placing(&build->made, part, name, first, end - first);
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
    drop_lost_triangles(build);
    forget_placed_points(build);
    if (build->lost_vertices && !triangles_so_far(build))
        return FAIL(SSK_DAMAGED, "each of its faces has a corner that is not finite");
    bool reduced = build->coarse.triangle_total || made->triangle_count > MAX_WHOLE_TRIANGLES;
    if (reduced) {
        TRY(reduce_faces(build));
        mesh_reduce_finish(&build->coarse, made);
        made->original.points = points_so_far(build);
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

static void finish_points(cloud_reducer *thin, shape *cloud) {
    if (thin->point_total || cloud->vertex_count > MAX_WHOLE_POINTS) {
        cloud_reduce_finish(thin, cloud);
        cloud->part_count = cloud->placing_count = 0;
    }
}

static ssk_status finish_faint_points(builder *build) {
    shape *made = &build->made, *faint = &build->faint;
    float low[2][3], high[2][3];
    finish_points(&build->thin_faint, faint);
    shape_bounds(made, low[0], high[0]);
    shape_bounds(faint, low[1], high[1]);
    made->original.points = points_so_far(build) + MAX(faint->original.points, faint->vertex_count);
    for (int axis = 0; axis < 3; axis++)
        made->original.extent[axis] =
            (double)MAX(high[0][axis], high[1][axis]) - MIN(low[0][axis], low[1][axis]);
    for (size_t v = 0; points_so_far(build) < FEWEST_CLEAR_POINTS && v < faint->vertex_count; v++)
        TRY(shape_add_vertex(made, vector3_load(faint->vertices[v])));
    return SSK_OK;
}

static ssk_status finish_cloud(builder *build) {
    shape *made = &build->made;
    if (build->lost_vertices) {
        size_t kept = 0;
        for (size_t v = 0; v < made->vertex_count; v++)
            if (!isnan(made->vertices[v][0]))
                memmove(made->vertices[kept++], made->vertices[v], sizeof *made->vertices);
        made->vertex_count = kept;
    }
    finish_points(&build->thin, made);
    if (build->faint.vertex_count)
        TRY(finish_faint_points(build));
    if (made->vertex_count < 2 && build->lost_vertices)
        return FAIL(SSK_DAMAGED, "%zu of its %zu points are not finite", build->lost_vertices,
                    build->vertex_total);
    return degrees_to_metres(made, build->axes);
}

ssk_status builder_finish(builder *build) {
    shape *made = &build->made;
    if (*build->doubt && (!build->face_count || build->thin.point_total))
        return FAIL(SSK_DAMAGED, "%s", build->doubt);
    if (!build->vertex_total && !build->faint.vertex_count)
        return FAIL(SSK_DAMAGED, "it holds no vertices or points");
    TRY(build->face_count ? finish_mesh(build) : finish_cloud(build));
    for (size_t v = 1; v < made->vertex_count; v++)
        for (int axis = 0; axis < 3; axis++)
            if (fabsf(made->vertices[v][axis] - made->vertices[0][axis]) >= MIN_EXTENT)
                return SSK_OK;
    return FAIL(SSK_DAMAGED, "all its points are in one place");
}

void builder_free(builder *build) {
    free(build->corners);
    shape_free(&build->faint);
    polygon_splitter_free(&build->splitter);
    mesh_reducer_free(&build->coarse);
}
