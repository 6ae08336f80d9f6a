/* The formats that other libraries read: FBX by Assimp, STEP and IGES by OpenCASCADE. */
#include "base/memory.h"
#include "base/module.h"
#include "formats/scene/fbx_text.h"
#include "formats/scene/load.h"
#include "formats/scene/names.h"
#include "formats/scene/readers.h"
#include "formats/scene/step_mesh.h"

#include <pthread.h>

static const struct {
    const char *module, *purpose;
} readers[] = {[SCENE_FBX] = {"assimp", "reading FBX"},
               [SCENE_STEP] = {"cad", "reading STEP"},
               [SCENE_IGES] = {"cad", "reading IGES"}};

static ssk_status on_group(void *store, size_t *group) { return store_add_group(store, group); }
static ssk_status on_vertex(void *store, const double point[3]) { return store_add_vertex(store, point); }
static ssk_status on_face(void *store, const uint32_t *corners, size_t count) {
    return store_add_face(store, corners, count);
}
static ssk_status on_link(void *store, size_t parent, size_t child, const placement *where) {
    return scene_add_link(&((mesh_store *)store)->graph, parent, child, where);
}

static ssk_status on_describe(void *store, size_t group, const char *name, bool is_part) {
    scene *graph = &((mesh_store *)store)->graph;
    graph->groups[group].is_part = is_part;
    return scene_name(graph, group, name);
}

static ssk_status listen_to_module(scene_format format, ssk_buffer file, scene_listener *listener) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    const void *table;
    char quote[QUOTE_SIZE];
    ssk_status loaded = module_load(readers[format].module, readers[format].purpose, &table);
    if (loaded == SSK_UNSUPPORTED && format != SCENE_FBX)
        return FAIL(loaded, "%s; install shapeseek-cad", error_message());
    TRY(loaded);
    pthread_mutex_lock(&turn);
    ssk_status status = ((const scene_module *)table)->read(format, file.bytes, file.size, listener);
    pthread_mutex_unlock(&turn);
    return *listener->cause ? FAIL(status, "%s", name_quote(quote, listener->cause)) : status;
}

static ssk_status read_scene(input *in, scene_format format, builder *build) {
    mesh_store store = {0};
    scene_listener listener = {.user = &store,
                               .group = on_group,
                               .vertex = on_vertex,
                               .face = on_face,
                               .link = on_link,
                               .describe = on_describe,
                               .may_quote = in->recognised};
    ssk_buffer file = {0};
    ready_list ready = {0};
    size_t root;
    ssk_status status = load_whole(in, &file);
    if (status == SSK_OK)
        status = store_add_group(&store, &root);
    if (status == SSK_OK && format != SCENE_IGES)
        status = (format == SCENE_STEP ? step_take_meshes : fbx_take_meshes)(&file, &store, &ready);
    listener.ready = ready.meshes;
    listener.ready_count = ready.count;
    if (status == SSK_OK)
        status = listen_to_module(format, file, &listener);
    free(ready.meshes);
    free(file.bytes);
    build->made.deflection = isfinite(listener.deflection) ? listener.deflection : 0;
    build->made.has_up = listener.has_up;
    build->made.up = listener.up;
    build->made.metres = isfinite(listener.metres) && listener.metres > 0 ? listener.metres : 0;
    if (status == SSK_OK)
        status = store_build(&store, build);
    store_free(&store);
    return status;
}

ssk_status fbx_read(input *in, builder *build) { return read_scene(in, SCENE_FBX, build); }
ssk_status step_read(input *in, builder *build) { return read_scene(in, SCENE_STEP, build); }
ssk_status iges_read(input *in, builder *build) { return read_scene(in, SCENE_IGES, build); }
