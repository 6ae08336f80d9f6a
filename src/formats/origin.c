#include "formats/origin.h"

#include "base/paths.h"

#include <stdlib.h>
#include <string.h>

const file_origin plain_files = {.open = stream_of_file};

ssk_status origin_open_whole(const file_origin *from, const char *path, int *descriptor, size_t *size) {
    byte_stream *source;
    TRY(from->open(path, &source));
    *size = source->size;
    ssk_status status = stream_as_file(source, descriptor);
    stream_close(source);
    return status;
}

/* An absolute name, one with a drive, or a URL. */
static bool is_rooted(const char *name) {
    size_t first = strcspn(name, "/\\");
    return name[first] && (!first || name[first - 1] == ':');
}

static bool is_below_folder_of(const char *file, const char *real) {
    return strncmp(file, real, (size_t)(path_name(file) - file)) == 0;
}

/* Where `path` is itself a link, its companions may be links to the same place. */
static ssk_status check_links(const char *path, const char *real, bool *inside) {
    char *named, target[PATH_MAX];
    TRY(path_resolve_folder(path, &named));
    *inside = is_below_folder_of(named, real) || (realpath(path, target) && is_below_folder_of(target, real));
    free(named);
    return SSK_OK;
}

ssk_status origin_find_companion(const char *path, const char *relative, char found[PATH_MAX]) {
    char joined[PATH_MAX];
    size_t archive = path_archive_length(path), folder = (size_t)(path_name(path) - path);
    if (!*path_print(joined, "%.*s%s", (int)folder, path, relative) || !*relative)
        return FAIL(SSK_DAMAGED, "refers to a file whose name is empty or too long");
    char *free_part = joined + (archive ? archive + 1 : folder);
    bool inside = !is_rooted(relative) && path_tidy(free_part);
    if (inside && archive) {
        path_print(found, "%s", joined);
    } else if (inside && *free_part != '.' && !strstr(free_part, "/.")) {
        if (!realpath(joined, found))
            return FAIL_ERRNO(joined);
        TRY(check_links(path, found, &inside));
    } else if (inside) {
        return FAIL(SSK_UNSUPPORTED, "refers to \"%.200s\", which is hidden", relative);
    }
    if (!inside)
        return FAIL(SSK_UNSUPPORTED, "refers to \"%.200s\", which is outside its %s", relative,
                    archive ? "archive" : "folder");
    return SSK_OK;
}
