#include "formats/archive/decompress.h"

#include "base/memory.h"
#include "base/module.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

compression compression_of(const void *start, size_t size) {
    const char *bytes = start;
    if (size < 10)
        return COMPRESSED_NOT;
    if (memcmp(bytes, "\x1f\x8b\x08", 3) == 0)
        return COMPRESSED_GZIP;
    return memcmp(bytes, "\3757zXZ", 6) == 0 || memcmp(bytes, "\x28\xb5\x2f\xfd", 4) == 0 ||
                   (memcmp(bytes, "BZh", 3) == 0 && memcmp(bytes + 4, "1AY&SY", 6) == 0)
               ? COMPRESSED_OTHER
               : COMPRESSED_NOT;
}

/* libarchive's gzip does not verify the checksum. */
ssk_status decompress_push(byte_stream **top, compression kind) {
    return kind == COMPRESSED_GZIP    ? inflate_push(top, true)
           : kind == COMPRESSED_OTHER ? unpacker_push_first(top, UNPACK_COMPRESSED)
                                      : SSK_OK;
}

/* ---- zlib ---- */

typedef struct {
    byte_stream base;
    z_stream state;
    bool gzip, has_ended;
    uint8_t block[32 << 10];
} inflating;

static ssk_status read_inflated(byte_stream *base, void *bytes, size_t most, size_t *got) {
    inflating *self = (inflating *)base;
    z_stream *state = &self->state;
    state->next_out = bytes;
    state->avail_out = (unsigned)MIN(most, UINT_MAX);
    while (state->next_out == bytes && (self->gzip || !self->has_ended)) {
        if (!state->avail_in) {
            TRY(stream_read(base->inner, self->block, sizeof self->block, got));
            state->next_in = self->block;
            state->avail_in = (unsigned)*got;
        }
        /* A gzip file may be several in a row, and may be padded. */
        if (self->has_ended && (!state->avail_in || *state->next_in != 0x1f))
            break;
        if (self->has_ended)
            inflateReset(state);
        int result = inflate(state, Z_NO_FLUSH);
        self->has_ended = result == Z_STREAM_END;
        if (result == Z_MEM_ERROR)
            return FAIL(SSK_NO_MEMORY, "out of memory");
        if (result != Z_OK && !self->has_ended)
            return fail_to_unpack(state->msg ? state->msg : "it is cut short");
    }
    *got = (size_t)(state->next_out - (uint8_t *)bytes);
    return SSK_OK;
}

static void end_inflating(byte_stream *base) { inflateEnd(&((inflating *)base)->state); }

ssk_status inflate_push(byte_stream **top, bool gzip) {
    TRY(stream_push(top, (byte_stream){.read = read_inflated, .release = end_inflating}, sizeof(inflating)));
    inflating *self = (inflating *)*top;
    self->gzip = gzip;
    bool ready = inflateInit2(&self->state, gzip ? 16 + MAX_WBITS : -MAX_WBITS) == Z_OK;
    return stream_settle(top, ready ? SSK_OK : FAIL(SSK_NO_MEMORY, "out of memory"));
}

/* ---- Modules ---- */

typedef struct {
    byte_stream base;
    const unpack_module *module;
    unpacking job;
    uint64_t at;
    ssk_status below; /* a failure of the inner stream, whose message stands */
    uint8_t block[64 << 10];
} unpacker;

static int64_t give_block(void *user, const void **block) {
    unpacker *self = user;
    const file_span *place = stream_span(self->base.inner);
    size_t got = place ? MIN(sizeof self->block, place->size - self->at) : 0;
    self->below = place ? span_read(*place, self->at, got, self->block)
                        : stream_read(self->base.inner, self->block, sizeof self->block, &got);
    self->at += got;
    *block = self->block;
    return self->below == SSK_OK ? (int64_t)got : -1;
}

static int64_t seek(void *user, int64_t offset, int from) {
    unpacker *self = user;
    uint64_t size = self->base.inner->size;
    uint64_t wanted = (uint64_t)offset + (from == SEEK_SET ? 0 : from == SEEK_CUR ? self->at : size);
    return (int64_t)(self->at = MIN(wanted, size));
}

static ssk_status outcome(const unpacker *self, ssk_status status) {
    const char *cause = self->job.cause;
    if (status == SSK_OK || self->below != SSK_OK)
        return self->below;
    if (status == SSK_DAMAGED)
        return fail_to_unpack(cause);
    return FAIL(status, "%s%s", status == SSK_UNSUPPORTED ? "unpack the archive first: " : "", cause);
}

static ssk_status read_unpacked(byte_stream *base, void *bytes, size_t most, size_t *got) {
    unpacker *self = (unpacker *)base;
    return outcome(self, self->module->read(&self->job, bytes, most, got));
}

static void end_unpacking(byte_stream *base) {
    unpacker *self = (unpacker *)base;
    if (self->module)
        self->module->close(&self->job);
}

ssk_status unpacker_push(byte_stream **top, unpack_kind kind) {
    const void *table;
    TRY(stream_settle(top, module_load(kind == UNPACK_RAR4 ? "rar" : "zip", "unpacking it", &table)));
    TRY(stream_push(top, (byte_stream){.read = read_unpacked, .release = end_unpacking}, sizeof(unpacker)));
    unpacker *self = (unpacker *)*top;
    self->module = table;
    self->job = (unpacking){.user = self,
                            .place = stream_span(self->base.inner),
                            .give = give_block,
                            .seek = stream_span(self->base.inner) ? seek : NULL};
    return stream_settle(top, outcome(self, self->module->open(&self->job, kind)));
}

ssk_status unpacker_next(byte_stream *archive, unpack_entry *entry) {
    unpacker *self = (unpacker *)archive;
    return outcome(self, self->module->next(&self->job, entry));
}

ssk_status unpacker_push_first(byte_stream **top, unpack_kind kind) {
    TRY(unpacker_push(top, kind));
    return stream_settle(top, unpacker_next(*top, &(unpack_entry){0}));
}
