#include "formats/scene/mesh_store.h"

#include "base/memory.h"

#include <float.h>
#include <string.h>

#define DROPPED UINT32_MAX
enum { MAX_HELD = 100000000 };

typedef struct stored_mesh {
    size_t first_vertex, first_triangle, dropped;
    double origin[3]; /* which its vertices are relative to */
    bool has_origin;
} stored_mesh;

ssk_status store_add_group(mesh_store *store, size_t *group) {
    TRY(RESERVE(store->meshes, store->mesh_capacity, store->graph.group_count + 1));
    TRY(scene_add_group(&store->graph, group));
    store->meshes[*group] =
        (stored_mesh){.first_vertex = store->all.vertex_count, .first_triangle = store->all.triangle_count};
    return SSK_OK;
}

static ssk_status check_room(size_t held) {
    return held < MAX_HELD
               ? SSK_OK
               : FAIL(SSK_UNSUPPORTED, "more than the limit of %d vertices or triangles", MAX_HELD);
}

ssk_status store_add_vertex(mesh_store *store, const double point[3]) {
    size_t latest = store->graph.group_count - 1;
    double *origin = store->meshes[latest].origin;
    TRY(check_room(store->all.vertex_count));
    bool is_finite = isfinite(point[0] + point[1] + point[2]);
    if (is_finite && !(fabs(point[0]) + fabs(point[1]) + fabs(point[2]) < FLT_MAX / 2))
        return FAIL(SSK_DAMAGED, "a vertex has a coordinate that is no number, or too large");
    store->graph.groups[latest].vertices++;
    if (is_finite && !store->meshes[latest].has_origin) {
        memcpy(origin, point, sizeof(double[3]));
        store->meshes[latest].has_origin = true;
    }
    return shape_add_vertex(&store->all,
                            (vector3){point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]});
}

ssk_status store_add_face_with_holes(mesh_store *store, const uint32_t *corners, const size_t *sizes,
                                     size_t ring_count) {
    scene_group *group = store->graph.groups + store->graph.group_count - 1;
    size_t count = 0, before = store->all.triangle_count;
    if (*sizes < 3)
        return SSK_OK;
    for (size_t r = 0; r < ring_count; r++)
        count += sizes[r];
    TRY(check_room(before));
    TRY(RESERVE(store->corners, store->corner_capacity, count));
    for (size_t c = 0; c < count; c++) {
        if (corners[c] >= group->vertices)
            return FAIL(SSK_DAMAGED, "a face names a vertex that does not exist");
        store->corners[c] = (uint32_t)(store->all.vertex_count - group->vertices + corners[c]);
    }
    TRY(count == 3 ? shape_add_triangle(&store->all, store->corners[0], store->corners[1], store->corners[2])
        : ring_count == 1
            ? polygon_split(&store->splitter, &store->all, store->corners, count)
            : polygon_split_with_holes(&store->splitter, &store->all, store->corners, sizes, ring_count));
    group->triangles += store->all.triangle_count - before;
    return SSK_OK;
}

ssk_status store_add_face(mesh_store *store, const uint32_t *corners, size_t count) {
    return store_add_face_with_holes(store, corners, &count, 1);
}

ssk_status store_drop_triangles(mesh_store *store, size_t group, size_t first, size_t end) {
    stored_mesh *mesh = store->meshes + group;
    for (size_t t = first; t < end; t++, mesh->dropped++) {
        if (t >= store->graph.groups[group].triangles ||
            store->all.triangles[mesh->first_triangle + t][0] == DROPPED)
            return FAIL(SSK_DAMAGED, "its slicer settings do not match its triangles");
        store->all.triangles[mesh->first_triangle + t][0] = DROPPED;
    }
    return SSK_OK;
}

static void place_vertex(const mesh_store *store, size_t group, size_t vertex, const placement *where,
                         double moved[3]) {
    double point[3];
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = store->meshes[group].origin[axis] + store->all.vertices[vertex][axis];
        moved[axis] = 0;
    }
    placement_add(where, point, 1, moved);
}

bool store_triangle(const mesh_store *store, size_t group, size_t triangle, const placement *where,
                    double corners[3][3]) {
    if (triangle >= store->graph.groups[group].triangles)
        return false;
    const uint32_t *vertices = store->all.triangles[store->meshes[group].first_triangle + triangle];
    for (int c = 0; c < 3 && *vertices != DROPPED; c++)
        place_vertex(store, group, vertices[c], where, corners[c]);
    return *vertices != DROPPED;
}

typedef struct {
    const mesh_store *store;
    builder *build;
} drawing;

static ssk_status draw_mesh(void *user, size_t number, const placement *where) {
    const drawing *job = user;
    const shape *all = &job->store->all;
    const stored_mesh *mesh = job->store->meshes + number;
    const scene_group *group = job->store->graph.groups + number;
    size_t first = mesh->first_vertex;
    for (size_t v = first; v < first + group->vertices; v++) {
        double moved[3];
        place_vertex(job->store, number, v, where, moved);
        TRY(builder_vertex(job->build, moved));
    }
    for (size_t t = mesh->first_triangle; t < mesh->first_triangle + group->triangles; t++) {
        const uint32_t *corners = all->triangles[t];
        if (corners[0] != DROPPED)
            TRY(builder_triangle(job->build, corners[0] - first, corners[1] - first, corners[2] - first));
    }
    return builder_end_part(job->build);
}

ssk_status store_build(mesh_store *store, builder *build) {
    /* The ends of lines are no cloud. */
    for (size_t g = 0; g < store->graph.group_count; g++)
        if (store->graph.groups[g].triangles <= store->meshes[g].dropped)
            store->graph.groups[g].vertices = 0;
    return scene_draw(&store->graph, draw_mesh, &(drawing){store, build}, build);
}

void store_free(mesh_store *unused) {
    scene_free(&unused->graph);
    shape_free(&unused->all);
    free(unused->meshes);
    free(unused->corners);
    polygon_splitter_free(&unused->splitter);
}
