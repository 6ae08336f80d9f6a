/* The formats that other libraries read: FBX by Assimp, STEP and IGES by OpenCASCADE. */
#include "base/memory.h"
#include "base/module.h"
#include "formats/formats.h"
#include "formats/scene/names.h"
#include "formats/scene/scene_module.h"
#include "formats/scene/stock.h"

#include <pthread.h>

enum { MAX_SIZE = 1 << 30 };

static const struct {
    const char *module, *purpose;
} readers[] = {[SCENE_FBX] = {"assimp", "reading FBX"},
               [SCENE_STEP] = {"cad", "reading STEP"},
               [SCENE_IGES] = {"cad", "reading IGES"}};

static ssk_status on_group(void *store, size_t *group) { return stock_add_group(store, group); }
static ssk_status on_vertex(void *store, const double point[3]) { return stock_add_vertex(store, point); }
static ssk_status on_face(void *store, const uint32_t *corners, size_t count) {
    return stock_add_face(store, corners, count);
}
static ssk_status on_link(void *store, size_t parent, size_t child, const placement *where) {
    return scene_add_link(&((stock *)store)->graph, parent, child, where);
}

/* Both libraries hold a whole file anyway. The caller frees the bytes in any case. */
static ssk_status load_file(input *in, ssk_buffer *file) {
    if (in->size > MAX_SIZE)
        return FAIL(SSK_UNSUPPORTED, "larger than this format's limit of %d MiB", MAX_SIZE >> 20);
    TRY(input_begin_text(in));
    size_t most = in->wide ? 2 * in->size : in->size;
    if (!(file->bytes = memory_aligned(most)))
        return SSK_NO_MEMORY;
    file->size = input_copy(in, file->bytes, most);
    return SSK_OK;
}

static ssk_status listen_to_module(scene_format format, ssk_buffer file, scene_listener *listener) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    const void *table;
    size_t root;
    char quote[QUOTE_SIZE];
    ssk_status loaded = module_load(readers[format].module, readers[format].purpose, &table);
    if (loaded == SSK_UNSUPPORTED && format != SCENE_FBX)
        return FAIL(loaded, "%s; install shapeseek-cad", error_message());
    TRY(loaded);

    TRY(stock_add_group(listener->user, &root));
    pthread_mutex_lock(&turn);
    ssk_status status = ((const scene_module *)table)->read(format, file.bytes, file.size, listener);
    pthread_mutex_unlock(&turn);
    return *listener->cause ? FAIL(status, "%s", name_quote(quote, listener->cause)) : status;
}

static ssk_status read_scene(input *in, scene_format format, builder *build) {
    stock store = {0};
    scene_listener listener = {
        .user = &store, .group = on_group, .vertex = on_vertex, .face = on_face, .link = on_link};
    ssk_buffer file = {0};
    ssk_status status = load_file(in, &file);
    if (status == SSK_OK)
        status = listen_to_module(format, file, &listener);
    free(file.bytes);
    build->made.has_up = listener.has_up;
    build->made.up = listener.up;
    build->made.metres = isfinite(listener.metres) && listener.metres > 0 ? listener.metres : 0;
    if (status == SSK_OK)
        status = stock_build(&store, build);
    stock_free(&store);
    return status;
}

ssk_status fbx_read(input *in, builder *build) { return read_scene(in, SCENE_FBX, build); }
ssk_status step_read(input *in, builder *build) { return read_scene(in, SCENE_STEP, build); }
ssk_status iges_read(input *in, builder *build) { return read_scene(in, SCENE_IGES, build); }
