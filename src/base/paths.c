#include "base/paths.h"

#include "base/c_locale.h"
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

static bool is_among(const char *word, size_t length, const char *words, const char *separator) {
    for (size_t size; *words; words += size + (words[size] != '\0'))
        if ((size = strcspn(words, separator)) == length && c_strncasecmp(word, words, length) == 0)
            return true;
    return false;
}

bool path_has_extension(const char *path, const char *extensions) {
    const char *extension = path_extension(path);
    return is_among(extension, strlen(extension), extensions, " ");
}

bool path_is_litter(const char *relative) {
    static const char litter[] =
        "@eaDir/#recycle/#snapshot/@Recycle/@Recently-Snapshot/$RECYCLE.BIN/__MACOSX/"
        "lost+found/System Volume Information/Network Trash Folder";
    for (size_t length; *relative; relative += length + (relative[length] != '\0')) {
        length = strcspn(relative, "/");
        if (*relative == '.' || is_among(relative, length, litter, "/"))
            return true;
    }
    return false;
}

bool path_tidy(char *name) {
    bool inside = true;
    char *end = name;
    for (const char *part = name, *next; *part; part = next) {
        size_t length = strcspn(part, "/\\");
        next = part + length + (part[length] != '\0');
        if (length == 2 && strncmp(part, "..", 2) == 0) {
            inside &= end > name;
            while (end > name && *--end != '/')
                ;
        } else if (length > 1 || (length == 1 && *part != '.')) {
            if (end > name)
                *end++ = '/';
            end = (char *)memmove(end, part, length) + length;
        }
    }
    *end = '\0';
    return inside;
}

static bool ends_as_archive(const char *path, size_t length) {
    static const char *const endings[] = {".zip",    ".zipx", ".7z",      ".rar",  ".tar",
                                          ".tar.gz", ".tgz",  ".tar.bz2", ".tbz2", ".tbz",
                                          ".tar.xz", ".txz",  ".tar.zst", ".tzst"};
    if (!memchr(path + length - MIN(length, 5), '.', MIN(length, 5)))
        return false;
    for (size_t i = 0, size; i < COUNT_OF(endings); i++)
        if ((size = strlen(endings[i])) < length &&
            c_strncasecmp(path + length - size, endings[i], size) == 0)
            return true;
    return false;
}

bool path_is_archive(const char *path) { return ends_as_archive(path, strlen(path)); }

size_t path_archive_length(const char *path) {
    char archive[PATH_MAX];
    for (const char *end = path; (end = strchr(end, '/')); end++)
        if (ends_as_archive(path, (size_t)(end - path)) && end[1] &&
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
