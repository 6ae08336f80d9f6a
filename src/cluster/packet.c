#include "cluster/packet.h"

#include "base/memory.h"

#include <string.h>

enum { ALIGNMENT = 8, LEAST_CAPACITY = 256 };

void packet_free(packet *unused) {
    free(unused->bytes);
    *unused = (packet){0};
}

ssk_status packet_status(const packet *filled) {
    return filled->is_short ? FAIL(SSK_NO_MEMORY, "out of memory") : SSK_OK;
}

/* A small block has often been another thread's, and realloc() would wait for the heap of that thread. */
static bool grow(packet *to, size_t needed) {
    size_t capacity = MAX(MAX(needed, LEAST_CAPACITY), to->capacity * 2);
    char *bytes = malloc(capacity);
    if (!bytes)
        return false;
    if (to->size)
        memcpy(bytes, to->bytes, to->size);
    free(to->bytes);
    to->bytes = bytes;
    to->capacity = capacity;
    return true;
}

void packet_put(packet *to, const void *bytes, size_t size) {
    size_t end = to->size + round_up(size, ALIGNMENT);
    if (!size || (to->is_short |= end > to->capacity && !grow(to, end)))
        return;
    memset(to->bytes + end - ALIGNMENT, 0, ALIGNMENT);
    memcpy(to->bytes + to->size, bytes, size);
    to->size = end;
}

void packet_put_text(packet *to, const char *text) { packet_put(to, text, strlen(text) + 1); }

void packet_put_buffer(packet *to, ssk_buffer buffer) {
    PACKET_PUT(to, buffer.size);
    packet_put(to, buffer.bytes, buffer.size);
}

void packet_put_status(packet *to, ssk_status status) {
    PACKET_PUT(to, status);
    if (status != SSK_OK)
        packet_put_text(to, error_message());
}

void *packet_take(packet *from, size_t size) {
    void *taken = from->bytes ? from->bytes + from->taken : NULL;
    from->taken += round_up(size, ALIGNMENT);
    return taken;
}

const char *packet_take_text(packet *from) {
    return packet_take(from, strlen(from->bytes + from->taken) + 1);
}

ssk_status packet_take_buffer(packet *from, ssk_buffer *copy) {
    *copy = (ssk_buffer){.size = PACKET_TAKE(from, size_t)};
    if (!copy->size)
        return SSK_OK;
    if (!(copy->bytes = memory_aligned(copy->size)))
        return SSK_NO_MEMORY;
    memcpy(copy->bytes, packet_take(from, copy->size), copy->size);
    return SSK_OK;
}

ssk_status packet_take_status(packet *from) {
    ssk_status status = PACKET_TAKE(from, ssk_status);
    return status == SSK_OK ? SSK_OK : FAIL(status, "%s", packet_take_text(from));
}
