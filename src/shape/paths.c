#include "shape/paths.h"

#include "base/memory.h"

#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

ssk_status path_list_add(path_list *list, char *path) {
    ssk_status status = path ? RESERVE(list->paths, list->capacity, list->count + 1) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        list->paths[list->count++] = path;
    else
        free(path);
    return status;
}

void path_list_free(path_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->paths[i]);
    free(list->paths);
    *list = (path_list){0};
}

static int by_text(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

void path_list_sort(path_list *list, size_t first) {
    if (list->count > first)
        qsort(list->paths + first, list->count - first, sizeof *list->paths, by_text);
}

static int by_text_then_place(const void *a, const void *b, void *paths) {
    size_t i = *(const size_t *)a, j = *(const size_t *)b;
    int order = strcmp(((char **)paths)[i], ((char **)paths)[j]);
    return order ? order : (i > j) - (i < j);
}

ssk_status path_list_order(const path_list *list, size_t **order) {
    if (!(*order = NEW(size_t, list->count)))
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < list->count; i++)
        (*order)[i] = i;
    qsort_r(*order, list->count, sizeof **order, by_text_then_place, list->paths);
    return SSK_OK;
}

const char *path_print(char path[PATH_MAX], const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if ((size_t)vsnprintf(path, PATH_MAX, format, arguments) >= PATH_MAX)
        *path = '\0';
    va_end(arguments);
    return path;
}

bool path_exists(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0;
}

bool path_is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_folder(const char *path) {
    int length = (int)(path_name(path) - path);
    return length ? text_format("%.*s", MAX(length - 1, 1), path) : text_copy(".");
}

size_t path_archive_length(const char *path) {
    char archive[PATH_MAX];
    for (const char *end = path; (end = strchr(end, '/')); end++)
        if (end - path > 4 && strncasecmp(end - 4, ".zip", 4) == 0 && end[1] &&
            !path_is_folder(path_print(archive, "%.*s", (int)(end - path), path)))
            return (size_t)(end - path);
    return 0;
}

ssk_status path_resolve_folder(const char *path, char **absolute) {
    char *folder = path_folder(path), *real = folder ? realpath(folder, NULL) : NULL;
    ssk_status status = real ? SSK_OK : FAIL_ERRNO(path);
    *absolute = real ? text_format("%s/%s", real[1] ? real : "", path_name(path)) : NULL;
    free(folder);
    free(real);
    return status == SSK_OK && !*absolute ? SSK_NO_MEMORY : status;
}

mode_t folder_entry_type(DIR *folder, const struct dirent *entry) {
    struct stat facts;
    if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN)
        return DTTOIF(entry->d_type);
    return fstatat(dirfd(folder), entry->d_name, &facts, 0) == 0 ? facts.st_mode : S_IFREG;
}
