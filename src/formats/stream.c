#include "formats/stream.h"

#include "base/c_locale.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK = 64 << 10 };

void stream_close(byte_stream *unused) {
    for (byte_stream *inner; unused; unused = inner) {
        inner = unused->inner;
        if (unused->release)
            unused->release(unused);
        free(unused);
    }
}

ssk_status stream_settle(byte_stream **top, ssk_status status) {
    if (status != SSK_OK) {
        stream_close(*top);
        *top = NULL;
    }
    return status;
}

ssk_status stream_push(byte_stream **top, byte_stream self, size_t size) {
    byte_stream *made = memory_zeroed(1, size);
    if (!made)
        return stream_settle(top, SSK_NO_MEMORY);
    *made = self;
    if ((made->inner = *top))
        made->on_disk = made->inner->on_disk;
    *top = made;
    return SSK_OK;
}

ssk_status stream_drain(byte_stream *source) {
    char block[BLOCK];
    for (size_t got = 1; got;)
        TRY(stream_read(source, block, sizeof block, &got));
    return SSK_OK;
}

/* ---- Files ---- */

typedef struct {
    byte_stream base;
    file_span bytes;
    uint64_t done;
} span_stream;

static ssk_status fail_as_system(void) { return FAIL(SSK_IO, "%s", c_strerror(errno)); }

static ssk_status read_span(byte_stream *base, void *bytes, size_t most, size_t *got) {
    span_stream *self = (span_stream *)base;
    *got = MIN(most, self->bytes.size - self->done);
    self->done += *got;
    return span_read(self->bytes, self->done - *got, *got, bytes);
}

static void close_span(byte_stream *base) { close(((span_stream *)base)->bytes.descriptor); }

/* Takes over the descriptor. */
static ssk_status adopt_span(file_span bytes, byte_stream **opened) {
    byte_stream self = {
        .read = read_span, .release = close_span, .size = bytes.size, .on_disk = {(double)bytes.size, 1}};
    ssk_status status = stream_push(opened, self, sizeof(span_stream));
    if (status == SSK_OK)
        ((span_stream *)*opened)->bytes = bytes;
    else
        close(bytes.descriptor);
    return status;
}

ssk_status stream_of_span(file_span bytes, byte_stream **opened) {
    *opened = NULL;
    bytes.descriptor = fcntl(bytes.descriptor, F_DUPFD_CLOEXEC, 0);
    return bytes.descriptor < 0 ? fail_as_system() : adopt_span(bytes, opened);
}

/* A pipe or a device is refused, since reading it might never end. */
ssk_status stream_of_file(const char *path, byte_stream **opened) {
    struct stat facts;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    *opened = NULL;
    if (descriptor < 0)
        return fail_as_system();
    ssk_status status = fstat(descriptor, &facts) != 0 ? fail_as_system() : SSK_OK;
    if (status == SSK_OK && S_ISREG(facts.st_mode))
        return adopt_span((file_span){.descriptor = descriptor, .size = (uint64_t)facts.st_size}, opened);
    close(descriptor);
    TRY(status);
    return FAIL(SSK_IO, "%s", S_ISDIR(facts.st_mode) ? "is a folder" : "not a regular file");
}

const file_span *stream_span(const byte_stream *source) {
    return source->read == read_span ? &((const span_stream *)source)->bytes : NULL;
}

/* ---- Copies ---- */

ssk_status memory_file(int *descriptor) {
    return (*descriptor = memfd_create("unpacked", MFD_CLOEXEC)) < 0 ? fail_as_system() : SSK_OK;
}

ssk_status stream_copy(byte_stream *source, uint64_t most, int descriptor, uint64_t *at) {
    char block[BLOCK];
    for (size_t got = 1; got && most; most -= got, *at += got) {
        TRY(stream_read(source, block, MIN(most, sizeof block), &got));
        TRY(span_write(descriptor, *at, got, block));
    }
    return SSK_OK;
}

ssk_status stream_as_file(byte_stream *source, int *descriptor) {
    const file_span *place = stream_span(source);
    byte_stream *fresh = NULL;
    if (place && !place->start)
        return (*descriptor = fcntl(place->descriptor, F_DUPFD_CLOEXEC, 0)) < 0 ? fail_as_system() : SSK_OK;
    if (place)
        TRY(stream_of_span(*place, &fresh));
    ssk_status status = memory_file(descriptor);
    if (status == SSK_OK &&
        (status = stream_copy(fresh ? fresh : source, UINT64_MAX, *descriptor, &(uint64_t){0})) != SSK_OK)
        close(*descriptor);
    stream_close(fresh);
    return status;
}
