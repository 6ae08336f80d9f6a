/* The public functions that concern no handle. */
#include "base/file.h"
#include "base/installed.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/paths.h"
#include "formats/plain/rows.h"
#include "nn/safetensors.h"

#include <string.h>
#include <unistd.h>

enum { DATA_FILE_LIMIT = 64 << 20 };

const char *ssk_version(void) { return PACKAGE_VERSION; }
const char *ssk_last_error(void) { return error_message(); }

typedef struct {
    const char *name, *text;
} status_words;

static status_words words_for(ssk_status status) {
    switch (status) {
    case SSK_OK:
        return (status_words){"SSK_OK", "success"};
    case SSK_INVALID:
        return (status_words){"SSK_INVALID", "wrong argument or setting"};
    case SSK_IO:
        return (status_words){"SSK_IO", "the system refused a read or a write"};
    case SSK_DAMAGED:
        return (status_words){"SSK_DAMAGED", "damaged or empty data"};
    case SSK_UNSUPPORTED:
        return (status_words){"SSK_UNSUPPORTED", "unsupported format, version or size"};
    case SSK_NO_MEMORY:
        return (status_words){"SSK_NO_MEMORY", "out of memory"};
    case SSK_DIVERGED:
        return (status_words){"SSK_DIVERGED", "a loss or a descriptor is not finite"};
    case SSK_CANCELLED:
        return (status_words){"SSK_CANCELLED", "cancelled"};
    }
    return (status_words){"unknown", "unknown status"};
}

const char *ssk_status_name(ssk_status status) { return words_for(status).name; }
const char *ssk_status_text(ssk_status status) { return words_for(status).text; }

ssk_status ssk_check_output(const char *path) {
    NOT_NULL(path);
    return file_check_writable(path);
}

ssk_status ssk_claim_output(const char *path, ssk_output_kind kind) {
    NOT_NULL(path);
    if ((unsigned)kind > SSK_OUTPUT_PICTURE)
        return FAIL(SSK_INVALID, "unknown kind of output");
    return output_claim(path, kind == SSK_OUTPUT_PAGE ? &output_page : &output_picture);
}

ssk_status ssk_write_file(const char *path, const void *bytes, size_t size) {
    NOT_NULL(path, bytes);
    return file_write(path, bytes, size, true);
}

void ssk_buffer_free(ssk_buffer *buffer) {
    if (!buffer)
        return;
    free(buffer->bytes);
    *buffer = (ssk_buffer){0};
}

ssk_status ssk_read_data_file(const char *name, ssk_buffer *content) {
    NOT_NULL(name, content);
    *content = (ssk_buffer){0};
    char *path = installed_file(name);
    ssk_status status = path ? file_read(path, DATA_FILE_LIMIT, content) : SSK_NO_MEMORY;
    free(path);
    return status;
}

ssk_status ssk_identify(const char *path, ssk_file_kind *kind) {
    static const char sqlite_magic[16] = "SQLite format 3";
    int descriptor;
    size_t size;
    NOT_NULL(path, kind);
    *kind = SSK_FILE_SHAPE;
    if (row_file_length(path) || path_archive_length(path))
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
