#include "formats/scene/gltf_packed.h"

#include "base/memory.h"
#include "base/module.h"

/* meshopt cannot pack tighter, so a view that claims more reserves nothing. */
enum { MAX_RATIO = 1024 };

static ssk_status outcome(ssk_status status, const char *codec) {
    return status == SSK_OK          ? SSK_OK
           : status == SSK_NO_MEMORY ? FAIL(status, "out of memory")
           : status == SSK_UNSUPPORTED
               ? FAIL(status, "its %s compression is of an unknown version; save it without compression",
                      codec)
               : FAIL(status, "its %s data is damaged", codec);
}

const json_t *gltf_packing(const gltf_file *file, const json_t *view) {
    const json_t *packing = gltf_extension(view, "EXT_meshopt_compression");
    size_t number;
    if (!packing && !(packing = gltf_extension(view, "KHR_meshopt_compression")))
        return NULL;
    if (gltf_place(file, "buffers", json_object_get(view, "buffer"), &number) != SSK_OK)
        return packing;
    /* A plain copy in another file may well have been left behind. One in this file needs no module. */
    const json_t *plain = json_array_get(json_object_get(file->root, "buffers"), number);
    const char *uri = json_string_value(json_object_get(plain, "uri"));
    return uri && strncmp(uri, "data:", strlen("data:")) == 0 ? NULL : packing;
}

static const char *text_of(const json_t *owner, const char *key, const char *otherwise) {
    const char *text = json_string_value(json_object_get(owner, key));
    return text ? text : otherwise;
}

static ssk_status decode_view(const json_t *packing, ssk_buffer packed, ssk_buffer *unpacked) {
    const void *table;
    meshopt_view view = {.mode = text_of(packing, "mode", ""), .filter = text_of(packing, "filter", "NONE")};
    TRY(module_load("meshopt", "reading glTF with meshopt compression", &table));
    TRY(gltf_whole(packing, "count", &view.count));
    TRY(gltf_whole(packing, "byteStride", &view.stride));
    if (!view.stride || view.count > MAX_RATIO * packed.size / view.stride)
        return outcome(SSK_DAMAGED, "meshopt");
    unpacked->size = view.count * view.stride;
    if (!(unpacked->bytes = memory_aligned(unpacked->size + 1)))
        return SSK_NO_MEMORY;
    return outcome(((const meshopt_module *)table)->decode(&view, packed, unpacked->bytes), "meshopt");
}

ssk_status gltf_unpack_view(gltf_file *file, const json_t *packing, ssk_buffer *unpacked) {
    ssk_buffer packed = {0};
    ssk_status status = gltf_load_view(file, packing, &packed);
    if (status == SSK_OK)
        status = decode_view(packing, packed, unpacked);
    free(packed.bytes);
    return status;
}

ssk_status gltf_unpack_mesh(gltf_file *file, const json_t *packing) {
    const void *table;
    json_t *view;
    ssk_buffer packed = {0};
    if (file->draco_packing == packing)
        return SSK_OK;
    TRY(module_load("draco", "reading glTF with Draco compression", &table));
    file->draco = table;
    file->draco->release(&file->unpacked);
    file->draco_packing = NULL;
    TRY(gltf_entry(file, "bufferViews", json_object_get(packing, "bufferView"), &view));
    ssk_status status = gltf_load_view(file, view, &packed);
    if (status == SSK_OK &&
        (status = outcome(file->draco->decode(packed, &file->unpacked), "Draco")) == SSK_OK)
        file->draco_packing = packing;
    free(packed.bytes);
    return status;
}

ssk_status gltf_use_unpacked(const gltf_file *file, const char *attribute, gltf_array *array) {
    const json_t *ids = json_object_get(file->draco_packing, "attributes");
    if (attribute && !json_object_get(ids, attribute))
        return array->values.stride ? SSK_OK : gltf_wrong("attributes");
    array->source = attribute ? FROM_DRACO_ATTRIBUTE : FROM_DRACO_CORNERS;
    array->count = attribute ? file->unpacked.points : 3 * file->unpacked.faces;
    return attribute ? gltf_whole(ids, attribute, &array->draco_id) : SSK_OK;
}

ssk_status gltf_read_unpacked(const gltf_file *file, const gltf_array *array, size_t first, size_t count,
                              double *values) {
    if (array->source == FROM_DRACO_ATTRIBUTE)
        return outcome(file->draco->read_attribute(&file->unpacked, array->draco_id, array->values.width,
                                                   first, count, values),
                       "Draco");
    file->draco->read_corners(&file->unpacked, first, count, values);
    return SSK_OK;
}
