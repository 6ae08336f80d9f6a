#include "formats/scene/stock.h"

#include "base/memory.h"

#include <float.h>
#include <string.h>

#define DROPPED UINT32_MAX
enum { MAX_HELD = 100000000 };

typedef struct stock_mesh {
    size_t first_vertex, first_triangle, dropped;
    double origin[3]; /* which its vertices are relative to */
} stock_mesh;

ssk_status stock_add_group(stock *store, size_t *group) {
    TRY(RESERVE(store->meshes, store->mesh_capacity, store->graph.group_count + 1));
    TRY(scene_add_group(&store->graph, group));
    store->meshes[*group] =
        (stock_mesh){.first_vertex = store->all.vertex_count, .first_triangle = store->all.triangle_count};
    return SSK_OK;
}

static ssk_status check_room(size_t held) {
    return held < MAX_HELD
               ? SSK_OK
               : FAIL(SSK_UNSUPPORTED, "more than the limit of %d vertices or triangles", MAX_HELD);
}

ssk_status stock_add_vertex(stock *store, const double point[3]) {
    size_t latest = store->graph.group_count - 1;
    double *origin = store->meshes[latest].origin;
    TRY(check_room(store->all.vertex_count));
    if (!(fabs(point[0]) + fabs(point[1]) + fabs(point[2]) < FLT_MAX / 2))
        return FAIL(SSK_DAMAGED, "a vertex has a coordinate that is not finite");
    if (!store->graph.groups[latest].vertices++)
        memcpy(origin, point, sizeof(double[3]));
    return shape_add_vertex(&store->all,
                            (vector3){point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]});
}

ssk_status stock_add_face(stock *store, const uint32_t *corners, size_t count) {
    scene_group *group = store->graph.groups + store->graph.group_count - 1;
    if (count < 3)
        return SSK_OK;
    TRY(check_room(store->all.triangle_count));
    TRY(RESERVE(store->corners, store->corner_capacity, count));
    for (size_t c = 0; c < count; c++) {
        if (corners[c] >= group->vertices)
            return FAIL(SSK_DAMAGED, "a face names a vertex that does not exist");
        store->corners[c] = (uint32_t)(store->all.vertex_count - group->vertices + corners[c]);
    }
    group->triangles += count - 2;
    return count == 3
               ? shape_add_triangle(&store->all, store->corners[0], store->corners[1], store->corners[2])
               : polygon_split(&store->splitter, &store->all, store->corners, count);
}

ssk_status stock_drop_triangles(stock *store, size_t group, size_t first, size_t last) {
    stock_mesh *mesh = store->meshes + group;
    for (size_t t = first; t <= last; t++, mesh->dropped++) {
        if (t >= store->graph.groups[group].triangles ||
            store->all.triangles[mesh->first_triangle + t][0] == DROPPED)
            return FAIL(SSK_DAMAGED, "its slicer settings do not match its triangles");
        store->all.triangles[mesh->first_triangle + t][0] = DROPPED;
    }
    return SSK_OK;
}

typedef struct {
    const stock *store;
    builder *build;
} drawing;

static ssk_status draw_mesh(void *user, size_t number, const placement *where) {
    const drawing *job = user;
    const shape *all = &job->store->all;
    const stock_mesh *mesh = job->store->meshes + number;
    const scene_group *group = job->store->graph.groups + number;
    size_t first = mesh->first_vertex;
    for (size_t v = first; v < first + group->vertices; v++) {
        double point[3], moved[3] = {0};
        for (int axis = 0; axis < 3; axis++)
            point[axis] = mesh->origin[axis] + all->vertices[v][axis];
        placement_add(where, point, 1, moved);
        TRY(builder_vertex(job->build, moved));
    }
    for (size_t t = mesh->first_triangle; t < mesh->first_triangle + group->triangles; t++) {
        const uint32_t *corners = all->triangles[t];
        if (corners[0] != DROPPED)
            TRY(builder_triangle(job->build, corners[0] - first, corners[1] - first, corners[2] - first));
    }
    return builder_end_part(job->build);
}

ssk_status stock_build(stock *store, builder *build) {
    /* The ends of lines are no cloud. */
    for (size_t g = 0; g < store->graph.group_count; g++)
        if (store->graph.groups[g].triangles == store->meshes[g].dropped)
            store->graph.groups[g].vertices = 0;
    return scene_draw(&store->graph, draw_mesh, &(drawing){store, build});
}

void stock_free(stock *unused) {
    scene_free(&unused->graph);
    shape_free(&unused->all);
    free(unused->meshes);
    free(unused->corners);
    polygon_splitter_free(&unused->splitter);
}
