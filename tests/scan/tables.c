#include "tables.h"

#include "base/memory.h"

enum { DISTANCE = 600, APART = 190 };

static ssk_status add_mesh(shape *scene, const shape *mesh, const pose *placing) {
    uint32_t first = (uint32_t)scene->vertex_count;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        TRY(shape_add_vertex(scene, pose_apply(placing, vector3_load(mesh->vertices[v]))));
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *corners = mesh->triangles[t];
        TRY(shape_add_triangle(scene, first + corners[0], first + corners[1], first + corners[2]));
    }
    return SSK_OK;
}

/* In the table's frame, where Z is up. */
static pose lay_down(const shape *mesh, double x, random_stream *random) {
    float low[3], high[3], areas[3];
    shape_bounds(mesh, low, high);
    for (int a = 0; a < 3; a++)
        areas[a] = powf((high[(a + 1) % 3] - low[(a + 1) % 3]) * (high[(a + 2) % 3] - low[(a + 2) % 3]), 2);
    float drawn = random_unit(random) * (areas[0] + areas[1] + areas[2]);
    int axis = drawn < areas[0] ? 0 : drawn < areas[0] + areas[1] ? 1 : 2;
    vector3 up = vector3_scale(unit_axes[axis], random_below(random, 2) ? 1 : -1),
            side = unit_axes[(axis + 1) % 3];
    vector3 heading = vector3_heading(random_between(random, 0, 360));
    pose placing = pose_between((vector3[]){side, vector3_cross(up, side), up},
                                (vector3[]){heading, vector3_cross(unit_axes[2], heading), unit_axes[2]});
    placing.scale =
        random_between(random, 70, 170) / vector3_length(vector3_sub(vector3_load(high), vector3_load(low)));
    vector3 middle =
        pose_apply(&placing, vector3_scale(vector3_add(vector3_load(low), vector3_load(high)), 0.5));
    vector3 wanted = {x, random_between(random, -30, 30), placing.scale * (high[axis] - low[axis]) / 2};
    placing.shift = vector3_sub(wanted, middle);
    return placing;
}

static ssk_status furnish(const shape *meshes, int count, bool with_wall, random_stream random, shape *scene,
                          table_scan *made) {
    float corners[][3] = {{-420, -260, 0}, {420, -260, 0},   {420, 260, 0},
                          {-420, 260, 0},  {-420, 260, 400}, {420, 260, 400}};
    uint32_t faces[][3] = {{0, 1, 2}, {0, 2, 3}, {3, 2, 5}, {3, 5, 4}};
    shape room = {.vertices = corners,
                  .vertex_count = with_wall ? 6 : 4,
                  .triangles = faces,
                  .triangle_count = with_wall ? 4 : 2};
    vector3 tilt = vector3_heading(random_between(&random, 30, with_wall ? 35 : 70)),
            ahead = {0, tilt.x, -tilt.y};
    pose camera = {
        .turn = {unit_axes[0], vector3_cross(ahead, unit_axes[0]), ahead}, .scale = 1, .shift.z = DISTANCE};
    TRY(add_mesh(scene, &room, &camera));
    for (int i = 0; i < count; i++) {
        pose lying = lay_down(&meshes[i], APART * (i - (count - 1) / 2.0), &random);
        made->placings[i] = pose_then(&lying, &camera);
        TRY(add_mesh(scene, &meshes[i], &made->placings[i]));
    }
    return SSK_OK;
}

ssk_status table_scan_make(const shape *meshes, int count, bool with_wall, const sensor_flaws *flaws,
                           random_stream random, table_scan *made) {
    const sensor_camera camera = {.width = TABLE_WIDTH,
                                  .height = TABLE_HEIGHT,
                                  .fx = DISTANCE,
                                  .fy = DISTANCE,
                                  .cx = 319.5,
                                  .cy = 239.5};
    made->seen = (depth_image){.millimetres = made->millimetres,
                               .width = camera.width,
                               .height = camera.height,
                               .fx = camera.fx,
                               .fy = camera.fy,
                               .cx = camera.cx,
                               .cy = camera.cy};
    shape scene = {0};
    float *depth = NEW(float, COUNT_OF(made->millimetres));
    ssk_status status = depth ? furnish(meshes, count, with_wall, random, &scene, made) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = sensor_depth(&scene, &camera, flaws, random_branch(random, 1), depth);
    for (size_t i = 0; status == SSK_OK && i < COUNT_OF(made->millimetres); i++)
        made->millimetres[i] = (uint16_t)lrintf(depth[i]);
    free(depth);
    shape_free(&scene);
    return status;
}
