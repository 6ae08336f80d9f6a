/* The one file that knows meshoptimizer. The library asserts its rules on sizes, so they are checked first.
 */
#include "formats/scene/gltf_codecs.h"

#include <meshoptimizer.h>
#include <stdbool.h>
#include <string.h>

static bool is(const char *text, const char *wanted) { return strcmp(text, wanted) == 0; }

/* The decoders give -1 for a header that they do not know. */
static ssk_status outcome(int result) {
    return result == 0 ? SSK_OK : result == -1 ? SSK_UNSUPPORTED : SSK_DAMAGED;
}

static ssk_status undo_filter(const meshopt_view *view, void *bytes) {
    if (is(view->filter, "EXPONENTIAL"))
        meshopt_decodeFilterExp(bytes, view->count, view->stride);
    else if (is(view->filter, "QUATERNION") && view->stride == 8)
        meshopt_decodeFilterQuat(bytes, view->count, view->stride);
    else if (is(view->filter, "OCTAHEDRAL") && view->stride <= 8)
        meshopt_decodeFilterOct(bytes, view->count, view->stride);
    else if (!is(view->filter, "NONE"))
        return SSK_DAMAGED;
    return SSK_OK;
}

static ssk_status decode(const meshopt_view *view, ssk_buffer packed, void *bytes) {
    size_t count = view->count, stride = view->stride;
    bool is_index = stride == 2 || stride == 4;
    if (is(view->mode, "TRIANGLES") && is_index && count % 3 == 0)
        return outcome(meshopt_decodeIndexBuffer(bytes, count, stride, packed.bytes, packed.size));
    if (is(view->mode, "INDICES") && is_index)
        return outcome(meshopt_decodeIndexSequence(bytes, count, stride, packed.bytes, packed.size));
    if (!is(view->mode, "ATTRIBUTES") || !stride || stride % 4 || stride > 256)
        return SSK_DAMAGED;
    ssk_status status = outcome(meshopt_decodeVertexBuffer(bytes, count, stride, packed.bytes, packed.size));
    return status == SSK_OK ? undo_filter(view, bytes) : status;
}

SSK_API const meshopt_module ssk_module = {decode};
