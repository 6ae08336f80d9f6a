#include "shape/origin.h"

#include "base/file.h"
#include "shape/paths.h"
#include "shape/shape.h"

#include <string.h>

ssk_status origin_open(const char *path, int *descriptor, size_t *size) {
    return file_open_regular(path, descriptor, size);
}

ssk_status origin_open_seekable(const char *path, int *descriptor, size_t *size) {
    return file_open_regular(path, descriptor, size);
}

ssk_status origin_open_companion(const char *path, const char *relative, int *descriptor, size_t *size) {
    char joined[PATH_MAX];
    if (*relative == '/' || strstr(relative, ".."))
        return FAIL(SSK_UNSUPPORTED, "refers to a file outside its folder");
    return file_open_regular(path_print(joined, "%.*s%s", (int)(path_name(path) - path), path, relative),
                             descriptor, size);
}

ssk_status shape_read(const char *path, shape *result) { return shape_parse(path, result); }
