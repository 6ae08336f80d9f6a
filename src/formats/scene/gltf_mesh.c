#include "formats/scene/gltf_mesh.h"

#include "base/memory.h"
#include "formats/scene/gltf_packed.h"

#include <stdio.h>

enum { POINTS = 0, TRIANGLES = 4, STRIP, FAN };
enum { BLOCK = 512, PICKED_BLOCK = 32, JOINT_SETS = 4 };

typedef struct {
    size_t mode, corner_count;
    bool indexed;
    const json_t *packing; /* its Draco extension, where it has no plain copy */
    gltf_array positions, indices;
} layout;

typedef struct {
    gltf_file *file;
    const gltf_part *part;
    const placement *where;
    layout arrays;
    size_t first, count; /* the vertices that `posed` holds */
    double posed[BLOCK][3];
} drawing;

static ssk_status find_layout(const gltf_file *file, const json_t *primitive, layout *arrays) {
    const json_t *positions = json_object_get(json_object_get(primitive, "attributes"), "POSITION");
    const json_t *indices = json_object_get(primitive, "indices");
    *arrays = (layout){.mode = TRIANGLES, .indexed = indices != NULL};
    TRY(gltf_whole(primitive, "mode", &arrays->mode));
    if (arrays->mode > FAN)
        return gltf_wrong("mode");
    if (!positions || (arrays->mode != POINTS && arrays->mode < TRIANGLES))
        return SSK_OK;
    TRY(gltf_array_find(file, positions, 3, &arrays->positions));
    if (!arrays->positions.values.stride && json_object_size(json_object_get(primitive, "extensions")) &&
        !(arrays->packing = gltf_extension(primitive, "KHR_draco_mesh_compression")))
        return FAIL(SSK_UNSUPPORTED, "a mesh is compressed in an unknown way; save it without compression");
    if (indices)
        TRY(gltf_array_find(file, indices, 1, &arrays->indices));
    arrays->corner_count = indices ? arrays->indices.count : arrays->positions.count;
    if (indices && arrays->indices.values.type.kind == SCALAR_REAL)
        return gltf_wrong("indices");
    return arrays->mode == TRIANGLES && arrays->corner_count % 3 ? gltf_wrong("count") : SSK_OK;
}

/* Draco gives triangles, whatever they were before, and has its own counts. */
static ssk_status unpack_layout(gltf_file *file, layout *arrays) {
    size_t announced = arrays->corner_count;
    TRY(gltf_unpack_mesh(file, arrays->packing));
    TRY(gltf_use_unpacked(file, "POSITION", &arrays->positions));
    arrays->indexed = arrays->mode != POINTS;
    arrays->mode = arrays->indexed ? TRIANGLES : POINTS;
    arrays->indices = (gltf_array){.values.width = 1, .unit = 1};
    TRY(gltf_use_unpacked(file, NULL, &arrays->indices));
    arrays->corner_count = arrays->indexed ? arrays->indices.count : arrays->positions.count;
    /* The scene's limits were checked against what is announced. */
    return arrays->corner_count > 3 * announced ? gltf_wrong("count") : SSK_OK;
}

ssk_status gltf_part_measure(const gltf_file *file, const gltf_part *part, scene_group *group) {
    layout arrays;
    TRY(find_layout(file, part->primitive, &arrays));
    size_t corners = arrays.corner_count;
    group->triangles = arrays.mode == TRIANGLES  ? corners / 3
                       : arrays.mode > TRIANGLES ? MAX(corners, 2) - 2
                                                 : 0;
    group->vertices = arrays.mode == POINTS ? corners
                      : group->triangles    ? MIN(corners, MAX(arrays.positions.count, 1))
                                            : 0;
    return SSK_OK;
}

static ssk_status add_morphs(const drawing *job, double (*points)[3]) {
    const json_t *targets = json_object_get(job->part->primitive, "targets");
    for (size_t t = 0; t < json_array_size(targets); t++) {
        const json_t *target = json_object_get(json_array_get(targets, t), "POSITION");
        double weight = json_number_value(json_array_get(job->part->morph_weights, t)), shifts[BLOCK][3];
        gltf_array array;
        if (!target || weight == 0)
            continue;
        TRY(gltf_array_find(job->file, target, 3, &array));
        TRY(gltf_array_read(job->file, &array, job->first, job->count, (double *)shifts));
        for (size_t v = 0; v < job->count; v++)
            for (int axis = 0; axis < 3; axis++)
                points[v][axis] += weight * shifts[v][axis];
    }
    return SSK_OK;
}

enum { KEY_SIZE = 32 };

static const json_t *find_attribute(const drawing *job, const char *name, int set, char key[KEY_SIZE]) {
    snprintf(key, KEY_SIZE, "%s_%d", name, set);
    return json_object_get(json_object_get(job->part->primitive, "attributes"), key);
}

static ssk_status read_attribute(const drawing *job, const char *name, int set, double (*values)[4]) {
    gltf_array array;
    char key[KEY_SIZE];
    TRY(gltf_array_find(job->file, find_attribute(job, name, set, key), 4, &array));
    if (job->arrays.packing)
        TRY(gltf_use_unpacked(job->file, key, &array));
    return gltf_array_read(job->file, &array, job->first, job->count, (double *)values);
}

/* Adds each point to `posed` as each of its joints moves it, and the joints' weights to `totals`. */
static ssk_status add_joints(drawing *job, double (*points)[3], double *totals) {
    char key[KEY_SIZE];
    for (int set = 0; set < JOINT_SETS && job->part->joints && find_attribute(job, "JOINTS", set, key);
         set++) {
        double joints[BLOCK][4], weights[BLOCK][4];
        TRY(read_attribute(job, "JOINTS", set, joints));
        TRY(read_attribute(job, "WEIGHTS", set, weights));
        for (size_t v = 0; v < job->count; v++)
            for (int j = 0; j < 4; j++) {
                if (!(weights[v][j] > 0))
                    continue;
                if (!(joints[v][j] >= 0 && joints[v][j] < (double)job->part->joint_count))
                    return gltf_wrong("joints");
                placement_add(job->part->joints + (size_t)joints[v][j], points[v], weights[v][j],
                              job->posed[v]);
                totals[v] += weights[v][j];
            }
    }
    return SSK_OK;
}

static ssk_status pose_block(drawing *job, size_t first, size_t most) {
    double points[BLOCK][3], totals[BLOCK];
    job->first = first;
    job->count = MIN(most, job->arrays.positions.count - first);
    memset(job->posed, 0, job->count * sizeof *job->posed);
    memset(totals, 0, job->count * sizeof *totals);
    TRY(gltf_array_read(job->file, &job->arrays.positions, first, job->count, (double *)points));
    TRY(add_morphs(job, points));
    TRY(add_joints(job, points, totals));
    /* A skinned vertex follows its joints alone, not the node that holds it. */
    for (size_t v = 0; v < job->count; v++) {
        if (totals[v] == 0)
            placement_add(job->where, points[v], 1, job->posed[v]);
        for (int axis = 0; totals[v] != 0 && axis < 3; axis++)
            job->posed[v][axis] /= totals[v];
    }
    return SSK_OK;
}

static ssk_status add_vertex(drawing *job, size_t vertex, size_t block, builder *build) {
    if (vertex - job->first >= job->count)
        TRY(pose_block(job, vertex - vertex % block, block));
    const double *point = job->posed[vertex - job->first];
    return job->arrays.mode == POINTS ? builder_point(build, point) : builder_vertex(build, point);
}

/* `earlier` holds the two corners that this one may make a triangle with. */
static ssk_status add_corner(size_t mode, size_t place, size_t vertex, size_t earlier[2], builder *build) {
    if (mode == STRIP)
        return builder_strip_corner(build, place, vertex, earlier);
    place = mode == TRIANGLES ? place % 3 : place;
    if (place >= 2)
        TRY(builder_triangle(build, earlier[0], earlier[1], vertex));
    earlier[place > 0] = vertex;
    return SSK_OK;
}

ssk_status gltf_part_draw(gltf_file *file, const gltf_part *part, const placement *where, builder *build) {
    drawing job;
    job.file = file, job.part = part, job.where = where, job.first = job.count = 0;
    const layout *arrays = &job.arrays;
    TRY(find_layout(file, part->primitive, &job.arrays));
    if (arrays->packing)
        TRY(unpack_layout(file, &job.arrays));
    /* Many primitives may share one array of positions, so one that uses few of them picks those. Triangles
     * that are picked share no vertices, and so each is a part of its own. */
    bool picks = arrays->mode == POINTS || !arrays->indexed || arrays->corner_count < arrays->positions.count;
    bool apart = picks && arrays->mode == TRIANGLES;
    for (size_t v = 0; !picks && v < arrays->positions.count; v++)
        TRY(add_vertex(&job, v, BLOCK, build));
    size_t earlier[2] = {0, 0};
    double indices[BLOCK] = {0};
    for (size_t place = 0; place < arrays->corner_count; place++) {
        if (arrays->indexed && place % BLOCK == 0)
            TRY(gltf_array_read(file, &arrays->indices, place, MIN(BLOCK, arrays->corner_count - place),
                                indices));
        size_t vertex = arrays->indexed ? (size_t)(int64_t)indices[place % BLOCK] : place;
        if (vertex >= arrays->positions.count)
            return FAIL(SSK_DAMAGED, "a mesh names a vertex that does not exist");
        if (picks)
            TRY(add_vertex(&job, vertex, arrays->indexed ? PICKED_BLOCK : BLOCK, build));
        if (arrays->mode != POINTS)
            TRY(add_corner(arrays->mode, place, apart ? place % 3 : picks ? place : vertex, earlier, build));
        if (apart && place % 3 == 2)
            TRY(builder_end_part(build));
    }
    return arrays->mode == POINTS ? SSK_OK : builder_end_part(build);
}
