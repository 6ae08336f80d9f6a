#include "import/files.h"

#include "base/file.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

path_text path_format(const char *format, ...) {
    path_text path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

path_text path_inside(const char *folder, const char *name) {
    return path_format("%s%s%s", folder, *basename(folder) ? "/" : "", name);
}

ssk_status file_map(const char *path, ssk_buffer *file) {
    int descriptor;
    TRY(file_open_regular(path, &descriptor, &file->size));
    file->bytes = mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    ssk_status status = !file->size                 ? FAIL(SSK_DAMAGED, "%s: empty file", path)
                        : file->bytes == MAP_FAILED ? FAIL_ERRNO(path)
                                                    : SSK_OK;
    close(descriptor);
    return status;
}

const char *skip_byte_order_mark(const char *text) {
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

ssk_status file_read_object(const char *path, json_t **object) {
    ssk_buffer file;
    json_error_t problem;
    *object = NULL;
    TRY(file_read(path, JSON_LIMIT, &file));
    *object = json_loads(skip_byte_order_mark(file.bytes), JSON_REJECT_DUPLICATES, &problem);
    free(file.bytes);
    if (!*object)
        return FAIL(SSK_DAMAGED, "%s:%d: not valid JSON in UTF-8: %s", path, problem.line, problem.text);
    return json_is_object(*object) ? SSK_OK : FAIL(SSK_DAMAGED, "%s: not a JSON object", path);
}
