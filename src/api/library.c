/* The public functions that concern no handle. */
#include "base/file.h"
#include "base/memory.h"
#include "nn/safetensors.h"
#include "shape/read/rows.h"

#include <string.h>
#include <unistd.h>

enum { DATA_FILE_LIMIT = 64 << 20 };

const char *ssk_version(void) { return PACKAGE_VERSION; }
const char *ssk_last_error(void) { return error_message(); }
ssk_status ssk_check_output(const char *path) { return file_check_writable(path); }
ssk_status ssk_write_file(const char *path, const void *bytes, size_t size) {
    return file_write(path, bytes, size, true);
}

void ssk_buffer_free(ssk_buffer *buffer) {
    free(buffer->bytes);
    *buffer = (ssk_buffer){0};
}

ssk_status ssk_read_data_file(const char *name, ssk_buffer *content) {
    char *path = installed_file(name);
    ssk_status status = path ? file_read(path, DATA_FILE_LIMIT, content) : SSK_NO_MEMORY;
    free(path);
    return status;
}

ssk_status ssk_identify(const char *path, ssk_file_kind *kind) {
    static const char sqlite_magic[16] = "SQLite format 3";
    int descriptor;
    size_t size;
    *kind = SSK_FILE_SHAPE;
    if (row_file_length(path))
        return SSK_OK;
    TRY(file_open_regular(path, &descriptor, &size));
    char start[sizeof sqlite_magic] = {0};
    ssk_status status = read(descriptor, start, sizeof start) < 0 ? FAIL_ERRNO(path) : SSK_OK;
    close(descriptor);
    *kind = memcmp(start, sqlite_magic, sizeof start) == 0 ? SSK_FILE_INDEX
            : safetensors_recognise(start, size)           ? SSK_FILE_MODEL
                                                           : SSK_FILE_SHAPE;
    return status;
}
