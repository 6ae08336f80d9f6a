#include "formats/archive/span.h"

#include "base/memory.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

ssk_status span_of_file(int descriptor, file_span *whole) {
    struct stat facts;
    if (fstat(descriptor, &facts) != 0)
        return FAIL_ERRNO("cannot be read");
    *whole = (file_span){descriptor, 0, (uint64_t)facts.st_size};
    return SSK_OK;
}

ssk_status span_within(file_span outer, uint64_t at, uint64_t size, file_span *inner) {
    if (at > outer.size || size > outer.size - at)
        return FAIL(SSK_DAMAGED, "the archive is cut short or damaged");
    *inner = (file_span){outer.descriptor, outer.start + at, size};
    return SSK_OK;
}

ssk_status span_read(file_span source, uint64_t at, size_t size, void *bytes) {
    TRY(span_within(source, at, size, &source));
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(source.descriptor, (char *)bytes + done, size - done, (off_t)(source.start + done));
        if (got <= 0)
            return got ? FAIL_ERRNO("cannot be read") : FAIL(SSK_IO, "changed while it was being read");
        done += (size_t)got;
    }
    return SSK_OK;
}

ssk_status span_load(file_span source, uint64_t at, size_t size, uint8_t **bytes) {
    TRY(span_within(source, at, size, &source));
    if (!(*bytes = memory_aligned(size)))
        return SSK_NO_MEMORY;
    ssk_status status = span_read(source, 0, size, *bytes);
    if (status != SSK_OK)
        free(*bytes);
    return status;
}

/* A worker's limit on files' sizes is that on its memory. */
ssk_status span_write(int descriptor, uint64_t at, size_t size, const void *bytes) {
    for (size_t done = 0; done < size;) {
        ssize_t put = pwrite(descriptor, (const char *)bytes + done, size - done, (off_t)(at + done));
        if (put < 0 && (errno == EFBIG || errno == ENOMEM))
            return FAIL(SSK_NO_MEMORY, "too large to unpack in memory");
        if (put < 0)
            return FAIL_ERRNO("cannot be unpacked to the folder for temporary files (TMPDIR)");
        done += (size_t)put;
    }
    return SSK_OK;
}
