/* The descriptor that an index holds for an entry. */
#include "base/memory.h"
#include "index/probe.h"
#include "shapeseek/descriptors.h"

#include <string.h>

typedef struct {
    ssk_index *index;
    uint64_t id;
    ssk_buffer *descriptor;
} call;

static ssk_status copy_descriptor(void *user) {
    const call *c = user;
    size_t size = (size_t)c->index->file.spaces->set.width * sizeof(float);
    probe stored = {0};
    ssk_status status = probe_of_entry(c->index, c->id, &stored);
    void *bytes = status == SSK_OK ? memory_zeroed(size, 1) : NULL;
    if (bytes)
        *c->descriptor = (ssk_buffer){memcpy(bytes, stored.items->vector, size), size};
    probe_free(&stored);
    return status == SSK_OK && !bytes ? SSK_NO_MEMORY : status;
}

ssk_status ssk_index_descriptor(ssk_index *index, uint64_t id, ssk_buffer *descriptor) {
    NOT_NULL(index, descriptor);
    *descriptor = (ssk_buffer){0};
    return index_read(index, copy_descriptor, &(call){index, id, descriptor});
}
