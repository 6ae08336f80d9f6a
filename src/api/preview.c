/* The public calls that the server needs: shapes for its viewer, and its own loading. */
#include "base/memory.h"
#include "base/module.h"
#include "base/options.h"
#include "formats/image/image.h"
#include "geometry/simplify.h"
#include "sample/sample.h"
#include "shapeseek/index.h"
#include "source/collection.h"
#include "source/fetch.h"

enum { LEAST_LIMIT = 1000 };

/* ---- Shapes ---- */

static ssk_status reduce(const shape *source, size_t limit, ssk_preview *preview) {
    shape simple;
    TRY(shape_simplify(source, limit, &simple));
    *preview = (ssk_preview){.vertices = memory_zeroed(simple.vertex_count, sizeof *preview->vertices),
                             .triangles = simple.triangles,
                             .vertex_count = simple.vertex_count,
                             .triangle_count = simple.triangle_count};
    for (size_t v = 0; preview->vertices && v < simple.vertex_count; v++)
        for (int axis = 0; axis < 3; axis++)
            preview->vertices[v][axis] =
                (int16_t)lrintf(fmaxf(-1, fminf(simple.vertices[v][axis], 1)) * INT16_MAX);
    free(simple.vertices);
    return preview->vertices ? SSK_OK : SSK_NO_MEMORY;
}

ssk_status ssk_preview_shape(const char *path, size_t limit, const ssk_options *options,
                             ssk_preview *preview) {
    shape loaded;
    ssk_options resolved;
    NOT_NULL(path, preview);
    *preview = (ssk_preview){0};
    if (limit < LEAST_LIMIT)
        return FAIL(SSK_INVALID, "a preview's limit must be at least %d, not %zu", LEAST_LIMIT, limit);
    if (image_is_recognised(path))
        return FAIL(SSK_UNSUPPORTED, "%s: an image cannot be turned in 3D", path);
    TRY(options_resolve(options, &resolved));
    TRY(shape_read_within(path, resolved.memory, &loaded));
    shape_normalise(&loaded, shape_up(&loaded, &resolved));
    ssk_status status = reduce(&loaded, limit, preview);
    shape_free(&loaded);
    if (status != SSK_OK)
        ssk_preview_free(preview);
    return status;
}

void ssk_preview_free(ssk_preview *preview) {
    if (!preview)
        return;
    free(preview->vertices);
    free(preview->triangles);
    *preview = (ssk_preview){0};
}

/* ---- The rest ---- */

int ssk_is_image(const char *path) { return path && image_is_recognised(path); }

ssk_status ssk_check_entry(const ssk_entry *entry) {
    content_hash hash;
    NOT_NULL(entry);
    NOT_NULL(entry->path);
    TRY(collection_hash(entry->path, &(ssk_options){.views = entry->views}, &hash));
    return hash_equal(hash, (content_hash){entry->hash[0], entry->hash[1]})
               ? SSK_OK
               : FAIL(SSK_DAMAGED, "%s: the file has changed since it was indexed", entry->path);
}

ssk_status ssk_load_module(const char *name, const char *purpose, const void **table) {
    NOT_NULL(name, purpose, table);
    return module_load(name, purpose, table);
}
