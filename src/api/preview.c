/* The public calls that the server needs: shapes for its viewer, and its own loading. */
#include "api/display.h"
#include "base/c_locale.h"
#include "base/memory.h"
#include "base/module.h"
#include "base/options.h"
#include "formats/image/image.h"
#include "geometry/simplify.h"
#include "index/reread.h"
#include "shapeseek/index.h"
#include "source/collection.h"

#include <string.h>

enum { LEAST_LIMIT = 1000 };

/* ---- Shapes ---- */

/* After a failure there is nothing to free. */
static ssk_status load_simplified(const ssk_subject *subject, size_t limit, const ssk_options *options,
                                  display *made) {
    ssk_options resolved;
    if (limit < LEAST_LIMIT)
        return FAIL(SSK_INVALID, "a preview's limit must be at least %d, not %zu", LEAST_LIMIT, limit);
    if (subject_is_image(subject))
        return FAIL(SSK_UNSUPPORTED, "%s: an image cannot be turned in 3D", subject->path);
    TRY(options_resolve(options, &resolved));
    TRY(display_load(subject, &resolved, made));
    ssk_status status = SSK_OK;
    for (int i = 0; i < 2 && status == SSK_OK && made->layers[i].vertex_count; i++) {
        shape detailed = made->layers[i];
        status = shape_simplify(&detailed, limit, made->layers + i);
        shape_free(&detailed);
    }
    if (status != SSK_OK)
        display_free(made);
    return status;
}

static void quantise(const float vertex[3], int16_t result[3]) {
    for (int axis = 0; axis < 3; axis++)
        result[axis] = (int16_t)lrintf(fmaxf(-1, fminf(vertex[axis], 1)) * INT16_MAX);
}

ssk_status ssk_preview_shape(const char *path, size_t limit, const ssk_options *options,
                             ssk_preview *preview) {
    display shown;
    NOT_NULL(path, preview);
    *preview = (ssk_preview){0};
    TRY(load_simplified(&(ssk_subject){.path = path}, limit, options, &shown));
    shape *simple = shown.layers;
    if ((preview->vertices = memory_zeroed(simple->vertex_count, sizeof *preview->vertices))) {
        for (size_t v = 0; v < simple->vertex_count; v++)
            quantise(simple->vertices[v], preview->vertices[v]);
        preview->vertex_count = simple->vertex_count;
        preview->triangle_count = simple->triangle_count;
        preview->triangles = simple->triangles;
        simple->triangles = NULL;
    }
    display_free(&shown);
    return preview->vertices ? SSK_OK : SSK_NO_MEMORY;
}

void ssk_preview_free(ssk_preview *preview) {
    if (!preview)
        return;
    free(preview->vertices);
    free(preview->triangles);
    *preview = (ssk_preview){0};
}

/* ---- As PLY ---- */

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the numbers of a PLY file are copied as they are");

/* `figures` are further lines. */
static char *ply_header(const display *shown, bool with_distances, const char *figures) {
    const shape *first = shown->layers, *second = first + 1;
    char split[64] = "";
    if (second->vertex_count)
        snprintf(split, sizeof split, "comment second %zu %zu\n", first->vertex_count, first->triangle_count);
    return text_format("ply\nformat binary_little_endian 1.0\ncomment view %d %d\n%s%selement vertex %zu\n"
                       "property short x\nproperty short y\nproperty short z\n%selement face %zu\n"
                       "property list uchar uint vertex_indices\nend_header\n",
                       (int)shown->azimuth, (int)shown->elevation, split, figures,
                       first->vertex_count + second->vertex_count,
                       with_distances ? "property float distance\n" : "",
                       first->triangle_count + second->triangle_count);
}

/* `compared`, unless NULL, has the distances of both layers. */
static ssk_status write_ply(const display *shown, const ssk_compared_mesh compared[2], const char *figures,
                            ssk_buffer *ply) {
    shape joined;
    char *header = display_join(shown, &joined) == SSK_OK ? ply_header(shown, compared, figures) : NULL;
    size_t vertex_size = sizeof(int16_t[3]) + (compared ? sizeof(float) : 0);
    size_t size = joined.vertex_count * vertex_size + joined.triangle_count * (1 + sizeof *joined.triangles);
    char *next = header ? NEW(char, size += strlen(header)) : NULL;
    if (next) {
        *ply = (ssk_buffer){.bytes = next, .size = size};
        next = mempcpy(next, header, strlen(header));
        for (int i = 0; i < 2; i++)
            for (size_t v = 0; v < shown->layers[i].vertex_count; v++) {
                int16_t vertex[3];
                quantise(shown->layers[i].vertices[v], vertex);
                next = mempcpy(next, vertex, sizeof vertex);
                if (compared)
                    next = mempcpy(next, compared[i].distances + v, sizeof(float));
            }
        for (size_t t = 0; t < joined.triangle_count; t++) {
            *next++ = 3;
            next = mempcpy(next, joined.triangles[t], sizeof *joined.triangles);
        }
    }
    free(header);
    shape_free(&joined);
    return next ? SSK_OK : SSK_NO_MEMORY;
}

ssk_status ssk_subject_ply(const ssk_subject *subject, size_t limit, const ssk_options *options,
                           ssk_buffer *ply) {
    display shown;
    NOT_NULL(subject, ply);
    *ply = (ssk_buffer){0};
    NOT_NULL(subject->path);
    CLEARED(subject);
    TRY(load_simplified(subject, limit, options, &shown));
    ssk_status status = write_ply(&shown, NULL, "", ply);
    display_free(&shown);
    return status;
}

static ssk_status write_comparison(const ssk_comparison *found, display *shown, ssk_buffer *ply) {
    for (int i = 0; i < 2; i++) {
        const ssk_compared_mesh *mesh = found->meshes + i;
        const shape borrowed = {.vertices = mesh->vertices,
                                .triangles = mesh->triangles,
                                .vertex_count = mesh->vertex_count,
                                .triangle_count = mesh->triangle_count};
        TRY(display_join(&(display){.layers = {borrowed}}, shown->layers + i));
    }
    TRY(display_arrange(shown, SSK_UP_Z));
    char figures[256];
    locale_t hosts = uselocale(c_locale());
    snprintf(figures, sizeof figures, "comment relation %s %d %.7g\ncomment millimetres %.7g %.7g %.7g\n",
             ssk_relation_name(found->relation), found->mirrored, found->scale, shown->radius,
             found->max_deviation, found->mean_deviation);
    uselocale(hosts);
    return write_ply(shown, found->meshes, figures, ply);
}

ssk_status ssk_comparison_ply(const ssk_comparison *comparison, ssk_buffer *ply) {
    NOT_NULL(comparison, ply);
    *ply = (ssk_buffer){0};
    if (!comparison->meshes[0].vertex_count || !comparison->meshes[1].vertex_count ||
        !ssk_relation_name(comparison->relation))
        return FAIL(SSK_INVALID, "the comparison has no meshes; make it with a mesh_limit");
    display shown = {0};
    ssk_status status = write_comparison(comparison, &shown, ply);
    display_free(&shown);
    return status;
}

/* ---- The rest ---- */

int ssk_is_image(const char *path) { return path && image_is_recognised(path); }

static ssk_status check_hash(const ssk_entry *entry, content_hash hash) {
    return hash_equal(hash, (content_hash){entry->hash[0], entry->hash[1]})
               ? SSK_OK
               : FAIL(SSK_DAMAGED, "%s: the file has changed since it was indexed", entry->path);
}

ssk_status ssk_check_entry(const ssk_entry *entry) {
    NOT_NULL(entry);
    NOT_NULL(entry->path);
    return entry_verify(entry, &(ssk_options){0});
}

ssk_status ssk_read_entry(const ssk_entry *entry, const ssk_options *options, ssk_buffer *content) {
    content_hash hash;
    ssk_options resolved;
    NOT_NULL(entry, content);
    *content = (ssk_buffer){0};
    NOT_NULL(entry->path);
    if (entry->views)
        return FAIL(SSK_UNSUPPORTED, "%s: the entry is a set of views, not one file", entry->path);
    TRY(options_resolve(options, &resolved));
    TRY(collection_load(entry->path, &resolved, content, &hash));
    ssk_status status = check_hash(entry, hash);
    if (status != SSK_OK)
        ssk_buffer_free(content);
    return status;
}

ssk_status ssk_load_module(const char *name, const char *purpose, const void **table) {
    NOT_NULL(name, purpose, table);
    return module_load(name, purpose, table);
}
