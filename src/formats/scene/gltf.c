/* glTF 2.0 and GLB: the nodes of the default scene. Images are never opened. */
#include "base/file.h"
#include "base/memory.h"
#include "formats/scene/gltf_mesh.h"
#include "formats/scene/names.h"
#include "formats/scene/readers.h"

enum { MAX_ANCESTORS = 1000, MAX_EXTENSIONS = 200 };

typedef struct {
    placement local;
    size_t parent; /* as a group; 0, the root, for none */
} node;

typedef struct {
    gltf_part part;
    const json_t *skin;
} group_content;

/* Node n is group n + 1. */
typedef struct {
    gltf_file file;
    scene graph;
    node *nodes;
    group_content *contents;
    const json_t *skin; /* the one that `joints` is for */
    placement *joints;
    size_t node_count, content_capacity, joint_capacity;
    builder *build;
} reading;

/* Whether an entry of one of these lists of `owner`, or a primitive of one, uses the extension. */
static bool is_used_in(const json_t *owner, const char *const *keys, const char *extension) {
    for (; *keys; keys++) {
        const json_t *list = json_object_get(owner, *keys);
        for (size_t i = 0; i < json_array_size(list); i++)
            if (gltf_extension(json_array_get(list, i), extension) ||
                is_used_in(json_array_get(list, i), (const char *[]){"primitives", NULL}, extension))
                return true;
    }
    return false;
}

/* An unknown extension is harmless if nothing that makes the geometry uses it, and either its name or its use
 * shows that it is about something else. */
static bool is_harmless(const json_t *root, const char *name) {
    static const char *const geometry[] = {"nodes",       "meshes",  "skins", "accessors",
                                           "bufferViews", "buffers", NULL};
    static const char *const others[] = {"materials", "textures",   "images", "samplers",
                                         "cameras",   "animations", "scenes", NULL};
    static const char *const topics[] = {"material", "texture",  "image",      "technique",
                                         "shad",     "light",    "camera",     "anim",
                                         "audio",    "metadata", "interactiv", "physics"};
    bool is_explained = is_used_in(root, others, name) || gltf_extension(root, name) ||
                        gltf_extension(json_object_get(root, "asset"), name);
    for (size_t i = 0; i < COUNT_OF(topics); i++)
        is_explained |= strstr(name, topics[i]) != NULL;
    return is_explained && !is_used_in(root, geometry, name);
}

static ssk_status check_extension(const json_t *root, const char *name) {
    /* Those that are read, and those that leave a shape as it is though its meshes or nodes use them. */
    static const char *const known[] = {"KHR_draco_mesh_compression",
                                        "EXT_meshopt_compression",
                                        "KHR_meshopt_compression",
                                        "KHR_mesh_quantization",
                                        "EXT_mesh_gpu_instancing",
                                        "KHR_node_",
                                        "KHR_materials_",
                                        "KHR_lights_",
                                        "EXT_lights_",
                                        "KHR_xmp",
                                        "KHR_audio",
                                        "MSFT_audio",
                                        "KHR_physics_",
                                        "OMI_",
                                        "MSFT_lod",
                                        "EXT_mesh_features",
                                        "EXT_mesh_manifold",
                                        "EXT_instance_features",
                                        "EXT_structural_metadata",
                                        "EXT_feature_metadata",
                                        "CESIUM_primitive_outline",
                                        "KHR_gaussian_splatting",
                                        "AGI_",
                                        "VRMC_",
                                        "MSFT_packing_",
                                        "CESIUM_RTC"};
    char quote[QUOTE_SIZE];
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (name_starts_with(name, known[i]))
            return SSK_OK;
    return is_harmless(root, name)
               ? SSK_OK
               : FAIL(SSK_UNSUPPORTED, "it needs the glTF extension %s, which is not supported",
                      name_quote(quote, name));
}

static ssk_status check_version(const json_t *root) {
    const json_t *asset = json_object_get(root, "asset"),
                 *required = json_object_get(root, "extensionsRequired");
    const char *version = json_string_value(json_object_get(asset, "version"));
    const char *least = json_string_value(json_object_get(asset, "minVersion"));
    if (!asset)
        return gltf_wrong("asset");
    if (!version || *version != '2' || (least && strcmp(least, "2.0") != 0))
        return FAIL(SSK_UNSUPPORTED, "this version of glTF is not supported; save it as glTF 2.0");
    if (json_array_size(required) > MAX_EXTENSIONS)
        return gltf_wrong("extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        TRY(name ? check_extension(root, name) : gltf_wrong("extensionsRequired"));
    }
    return SSK_OK;
}

/* A list that is absent is empty. */
static ssk_status find_list(const json_t *owner, const char *key, const json_t **list) {
    *list = json_object_get(owner, key);
    return !*list || json_is_array(*list) ? SSK_OK : gltf_wrong(key);
}

static const json_t *find_extension(const json_t *owner, const char *name, const char *key) {
    return json_object_get(gltf_extension(owner, name), key);
}

/* ---- Transforms ---- */

enum { TRANSLATION, ROTATION, SCALE, MOTIONS };
typedef struct {
    double parts[MOTIONS][4];
} motion;
static const motion at_rest = {{{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}};

static placement place_motion(const motion *given) {
    placement made = placement_turning(given->parts[ROTATION]);
    for (int r = 0; r < 3; r++) {
        for (int c = 0; c < 3; c++)
            made.rows[r][c] *= given->parts[SCALE][c];
        made.rows[r][3] = given->parts[TRANSLATION][r];
    }
    return made;
}

static ssk_status read_numbers(const json_t *owner, const char *key, size_t count, double *values) {
    const json_t *list = json_object_get(owner, key);
    for (size_t i = 0; list && i < count; i++) {
        if (json_array_size(list) != count || !json_is_number(json_array_get(list, i)))
            return gltf_wrong(key);
        values[i] = json_number_value(json_array_get(list, i));
    }
    return SSK_OK;
}

static ssk_status read_transform(const json_t *entry, placement *local) {
    static const char *const keys[MOTIONS] = {"translation", "rotation", "scale"};
    motion given = at_rest;
    double matrix[16] = {0};
    TRY(read_numbers(entry, "matrix", COUNT_OF(matrix), matrix));
    for (int m = 0; m < MOTIONS; m++)
        TRY(read_numbers(entry, keys[m], m == ROTATION ? 4 : 3, given.parts[m]));
    *local = json_object_get(entry, "matrix") ? placement_from_columns(matrix, 4) : place_motion(&given);
    return SSK_OK;
}

/* ---- The scene ---- */

static ssk_status add_group(reading *job, group_content content, size_t *group) {
    TRY(RESERVE(job->contents, job->content_capacity, job->graph.group_count + 1));
    TRY(scene_add_group(&job->graph, group));
    job->contents[*group] = content;
    return SSK_OK;
}

static ssk_status name_after(reading *job, size_t group, const json_t *entry) {
    const char *name = json_string_value(json_object_get(entry, "name"));
    return name ? scene_name(&job->graph, group, name) : SSK_OK;
}

/* Makes a part of a mesh. `holder` is the node that has it, or NULL. */
static ssk_status add_mesh(reading *job, const json_t *mesh, const json_t *holder, size_t *made) {
    const json_t *primitives, *weights = json_object_get(holder, "weights"),
                              *skin = json_object_get(holder, "skin");
    TRY(find_list(mesh, "primitives", &primitives));
    TRY(add_group(job, (group_content){0}, made));
    job->graph.groups[*made].is_part = true;
    if (!json_string_length(json_object_get(holder, "name")))
        TRY(name_after(job, *made, mesh));
    for (size_t p = 0, group; p < json_array_size(primitives); p++) {
        gltf_part part = {.primitive = json_array_get(primitives, p),
                          .morph_weights = weights ? weights : json_object_get(mesh, "weights")};
        const void *alike[] = {part.primitive, part.morph_weights, skin};
        TRY(add_group(job, (group_content){.part = part, .skin = skin}, &group));
        TRY(gltf_part_measure(&job->file, &part, job->graph.groups + group));
        job->graph.groups[group].likeness = hash_bytes(alike, sizeof alike).low;
        TRY(scene_add_link(&job->graph, *made, group, NULL));
    }
    return SSK_OK;
}

static ssk_status add_instances(reading *job, size_t parent, size_t child, const json_t *attributes) {
    static const char *const keys[MOTIONS] = {"TRANSLATION", "ROTATION", "SCALE"};
    gltf_array arrays[MOTIONS] = {0};
    size_t count = 1;
    for (int m = 0; m < MOTIONS; m++) {
        if (json_object_get(attributes, keys[m]))
            TRY(gltf_array_find(&job->file, json_object_get(attributes, keys[m]), m == ROTATION ? 4 : 3,
                                arrays + m));
        count = MAX(count, arrays[m].count);
    }
    for (size_t i = 0; i < count; i++) {
        motion given = at_rest;
        for (int m = 0; m < MOTIONS; m++)
            if (arrays[m].count)
                TRY(gltf_array_read(&job->file, arrays + m, i, 1, given.parts[m]));
        placement where = place_motion(&given);
        TRY(scene_add_link(&job->graph, parent, child, &where));
    }
    return SSK_OK;
}

static ssk_status add_children(reading *job, size_t parent, const json_t *owner, const char *key) {
    const json_t *children;
    TRY(find_list(owner, key, &children));
    for (size_t c = 0, child; c < json_array_size(children); c++) {
        TRY(gltf_place(&job->file, "nodes", json_array_get(children, c), &child));
        job->nodes[child].parent = parent ? parent : job->nodes[child].parent;
        TRY(scene_add_link(&job->graph, parent, child + 1, &job->nodes[child].local));
    }
    return SSK_OK;
}

static ssk_status fill_node(reading *job, size_t group, const json_t *entry) {
    const json_t *instances = find_extension(entry, "EXT_mesh_gpu_instancing", "attributes");
    if (json_object_get(entry, "mesh")) {
        json_t *mesh;
        size_t part;
        TRY(gltf_entry(&job->file, "meshes", json_object_get(entry, "mesh"), &mesh));
        TRY(add_mesh(job, mesh, entry, &part));
        TRY(instances ? add_instances(job, group, part, instances)
                      : scene_add_link(&job->graph, group, part, NULL));
    }
    TRY(name_after(job, group, entry));
    TRY(add_children(job, group, entry, "children"));
    if (json_is_false(find_extension(entry, "KHR_node_visibility", "visible")))
        job->graph.groups[group] = (scene_group){0};
    return SSK_OK;
}

/* A file without scenes shows all its nodes, and one without nodes all its meshes. */
static ssk_status fill_root(reading *job) {
    const json_t *scenes, *meshes;
    size_t chosen = 0;
    TRY(find_list(job->file.root, "scenes", &scenes));
    TRY(find_list(job->file.root, "meshes", &meshes));
    TRY(gltf_whole(job->file.root, "scene", &chosen));
    if (json_array_size(scenes))
        return chosen < json_array_size(scenes)
                   ? add_children(job, 0, json_array_get(scenes, chosen), "nodes")
                   : gltf_wrong("scene");
    for (size_t n = 0; n < job->node_count; n++)
        if (!job->nodes[n].parent)
            TRY(scene_add_link(&job->graph, 0, n + 1, &job->nodes[n].local));
    for (size_t m = 0, part; !job->node_count && m < json_array_size(meshes); m++) {
        TRY(add_mesh(job, json_array_get(meshes, m), NULL, &part));
        TRY(scene_add_link(&job->graph, 0, part, NULL));
    }
    return SSK_OK;
}

static ssk_status read_scene(reading *job) {
    const json_t *nodes;
    TRY(find_list(job->file.root, "nodes", &nodes));
    job->node_count = json_array_size(nodes);
    for (size_t g = 0, group; g <= job->node_count; g++)
        TRY(add_group(job, (group_content){0}, &group));
    if (!(job->nodes = NEW(node, job->node_count)))
        return SSK_NO_MEMORY;
    for (size_t n = 0; n < job->node_count; n++)
        TRY(read_transform(json_array_get(nodes, n), &job->nodes[n].local));
    for (size_t n = 0; n < job->node_count; n++)
        TRY(fill_node(job, n + 1, json_array_get(nodes, n)));
    return fill_root(job);
}

/* ---- Drawing ---- */

static ssk_status pose_joints(reading *job, const json_t *skin) {
    const json_t *joints = json_object_get(skin, "joints"),
                 *binds = json_object_get(skin, "inverseBindMatrices");
    gltf_array array;
    TRY(RESERVE(job->joints, job->joint_capacity, json_array_size(joints)));
    if (binds)
        TRY(gltf_array_find(&job->file, binds, 16, &array));
    for (size_t j = 0, joint; j < json_array_size(joints); j++) {
        double matrix[16] = {[0] = 1, [5] = 1, [10] = 1};
        if (binds)
            TRY(gltf_array_read(&job->file, &array, j, 1, matrix));
        TRY(gltf_place(&job->file, "nodes", json_array_get(joints, j), &joint));
        job->joints[j] = placement_from_columns(matrix, 4);
        for (size_t group = joint + 1, level = 0; group; group = job->nodes[group - 1].parent) {
            if (level++ == MAX_ANCESTORS)
                return gltf_wrong("joints");
            job->joints[j] = placement_join(&job->nodes[group - 1].local, job->joints + j);
        }
    }
    job->skin = skin;
    return SSK_OK;
}

static ssk_status draw_part(void *user, size_t group, const placement *where) {
    reading *job = user;
    gltf_part part = job->contents[group].part;
    /* Beside faces, points are only marks. */
    if (job->graph.groups->load.triangles && !job->graph.groups[group].triangles)
        return SSK_OK;
    if (job->contents[group].skin) {
        json_t *skin;
        TRY(gltf_entry(&job->file, "skins", job->contents[group].skin, &skin));
        if (skin != job->skin)
            TRY(pose_joints(job, skin));
        part.joints = job->joints;
        part.joint_count = json_array_size(json_object_get(skin, "joints"));
    }
    return gltf_part_draw(&job->file, &part, where, job->build);
}

static ssk_status read_and_draw(reading *job, input *in) {
    TRY(gltf_open(&job->file, in));
    TRY(check_version(job->file.root));
    TRY(read_scene(job));
    return scene_draw(&job->graph, draw_part, job, job->build);
}

ssk_status gltf_read(input *in, builder *build) {
    reading job = {.build = build};
    build->made.metres = 1;
    ssk_status status = read_and_draw(&job, in);
    gltf_close(&job.file);
    scene_free(&job.graph);
    free(job.nodes);
    free(job.contents);
    free(job.joints);
    return status;
}
