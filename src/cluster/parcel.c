#include "cluster/parcel.h"

#include "base/memory.h"

#include <assert.h>
#include <string.h>

enum { ALIGNMENT = 8, LEAST_CAPACITY = 256 };

void parcel_free(parcel *unused) {
    free(unused->bytes);
    *unused = (parcel){0};
}

ssk_status parcel_status(const parcel *filled) {
    return filled->is_short ? FAIL(SSK_NO_MEMORY, "out of memory") : SSK_OK;
}

void parcel_put(parcel *to, const void *bytes, size_t size) {
    size_t end = to->size + round_up(size, ALIGNMENT);
    if (!size || (to->is_short |= RESERVE(to->bytes, to->capacity, MAX(end, LEAST_CAPACITY)) != SSK_OK))
        return;
    memset(to->bytes + end - ALIGNMENT, 0, ALIGNMENT);
    memcpy(to->bytes + to->size, bytes, size);
    to->size = end;
}

void parcel_put_text(parcel *to, const char *text) { parcel_put(to, text, strlen(text) + 1); }

void parcel_put_buffer(parcel *to, ssk_buffer buffer) {
    PARCEL_PUT(to, buffer.size);
    parcel_put(to, buffer.bytes, buffer.size);
}

void parcel_put_status(parcel *to, ssk_status status) {
    PARCEL_PUT(to, status);
    if (status != SSK_OK)
        parcel_put_text(to, error_message());
}

void *parcel_take(parcel *from, size_t size) {
    void *taken = from->bytes ? from->bytes + from->taken : NULL;
    from->taken += round_up(size, ALIGNMENT);
    assert(from->taken <= from->size);
    return taken;
}

const char *parcel_take_text(parcel *from) {
    return parcel_take(from, strlen(from->bytes + from->taken) + 1);
}

ssk_status parcel_take_buffer(parcel *from, ssk_buffer *copy) {
    *copy = (ssk_buffer){.size = PARCEL_TAKE(from, size_t)};
    if (!copy->size)
        return SSK_OK;
    if (!(copy->bytes = memory_aligned(copy->size)))
        return SSK_NO_MEMORY;
    memcpy(copy->bytes, parcel_take(from, copy->size), copy->size);
    return SSK_OK;
}

ssk_status parcel_take_status(parcel *from) {
    ssk_status status = PARCEL_TAKE(from, ssk_status);
    return status == SSK_OK ? SSK_OK : FAIL(status, "%s", parcel_take_text(from));
}
