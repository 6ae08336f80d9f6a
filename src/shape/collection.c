#include "shape/collection.h"

#include "base/memory.h"
#include "base/options.h"
#include "shape/shape.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* A folder and those that it was reached through. */
typedef struct ancestry {
    dev_t device;
    ino_t inode;
    const struct ancestry *parent;
} ancestry;

/* Takes over `path`, which may be NULL for want of memory. */
static ssk_status append(path_list *list, char *path) {
    ssk_status status = path ? RESERVE(list->paths, list->capacity, list->count + 1) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        list->paths[list->count++] = path;
    else
        free(path);
    return status;
}

static ssk_status skip_folder(const char *path, const ssk_options *options, path_list *list) {
    error_set_from_errno(path);
    if (options)
        report_skipped(options);
    list->skipped++;
    return SSK_OK;
}

/* Closes the folder before any below it is opened, so that depth costs no descriptors. */
static ssk_status read_entries(const char *folder, const ssk_options *options, path_list *list,
                               path_list *below) {
    DIR *stream = opendir(folder);
    if (!stream)
        return skip_folder(folder, options, list);
    ssk_status status = SSK_OK;
    for (struct dirent *entry; status == SSK_OK && (errno = 0, entry = readdir(stream));) {
        if (entry->d_name[0] == '.')
            continue;
        char *path = text_format("%s/%s", folder[1] ? folder : "", entry->d_name);
        struct stat facts = {.st_mode = DTTOIF(entry->d_type)};
        /* A broken link with a shape's name is listed, and reading it says what is wrong. */
        if (path && (entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN) && stat(path, &facts) != 0)
            facts.st_mode = S_IFREG;
        if (!path || S_ISDIR(facts.st_mode))
            status = append(below, path);
        else if (S_ISREG(facts.st_mode) && shape_is_recognised(path))
            status = append(list, path);
        else
            free(path);
    }
    if (status == SSK_OK && errno)
        status = skip_folder(folder, options, list);
    closedir(stream);
    return status;
}

static ssk_status walk(const char *folder, const ancestry *parent, const ssk_options *options,
                       path_list *list) {
    struct stat facts;
    if (stat(folder, &facts) != 0)
        return skip_folder(folder, options, list);
    for (const ancestry *above = parent; above; above = above->parent)
        if (above->device == facts.st_dev && above->inode == facts.st_ino)
            return SSK_OK;
    ancestry here = {facts.st_dev, facts.st_ino, parent};
    path_list below = {0};
    ssk_status status = read_entries(folder, options, list, &below);
    for (size_t i = 0; status == SSK_OK && i < below.count; i++)
        status = walk(below.paths[i], &here, options, list);
    path_list_free(&below);
    return status;
}

static int by_text(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

static int by_text_then_place(const void *a, const void *b) {
    char **first = *(char **const *)a, **second = *(char **const *)b;
    int order = by_text(first, second);
    return order ? order : (first > second) - (first < second);
}

static ssk_status add_root(const char *root, const ssk_options *options, path_list *list) {
    struct stat facts;
    char *path = stat(root, &facts) == 0 ? realpath(root, NULL) : NULL;
    if (!path)
        return FAIL_ERRNO(root);
    if (!S_ISDIR(facts.st_mode))
        return append(list, path);
    size_t first = list->count;
    ssk_status status = walk(path, NULL, options, list);
    free(path);
    if (list->count > first)
        qsort(list->paths + first, list->count - first, sizeof *list->paths, by_text);
    return status;
}

static ssk_status drop_repeats(path_list *list) {
    char ***places = NEW(char **, list->count);
    if (!places)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < list->count; i++)
        places[i] = list->paths + i;
    qsort(places, list->count, sizeof *places, by_text_then_place);
    for (size_t i = list->count; i-- > 1;)
        if (by_text(places[i], places[i - 1]) == 0) {
            free(*places[i]);
            *places[i] = NULL;
        }
    free(places);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->paths[i])
            list->paths[kept++] = list->paths[i];
    list->count = kept;
    return SSK_OK;
}

ssk_status collection_list(const char *const *roots, size_t count, const ssk_options *options,
                           path_list *list) {
    ssk_status status = SSK_OK;
    *list = (path_list){0};
    for (size_t i = 0; status == SSK_OK && i < count; i++)
        status = add_root(roots[i], options, list);
    if (status == SSK_OK && count > 1)
        status = drop_repeats(list);
    if (status != SSK_OK)
        path_list_free(list);
    return status;
}

void path_list_free(path_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->paths[i]);
    free(list->paths);
    *list = (path_list){0};
}
