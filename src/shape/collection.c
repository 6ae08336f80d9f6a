#include "shape/collection.h"

#include "base/memory.h"
#include "base/options.h"
#include "image/image.h"
#include "shape/groups.h"
#include "shape/read/rows.h"
#include "shape/shape.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* A folder and those that it was reached through. */
typedef struct ancestry {
    dev_t device;
    ino_t inode;
    const struct ancestry *parent;
} ancestry;

typedef struct {
    bool shapes, images, grouped; /* what is wanted of a folder */
    const ssk_options *options;   /* may be NULL */
    path_list *list;
} search;

static ssk_status skip_folder(const char *path, const search *job) {
    error_set_from_errno(path);
    if (job->options)
        report_skipped(job->options);
    job->list->skipped++;
    return SSK_OK;
}

/* Closes the folder before any below it is opened, so that depth costs no descriptors. */
static ssk_status read_entries(const char *folder, const search *job, path_list *below) {
    DIR *stream = opendir(folder);
    if (!stream)
        return skip_folder(folder, job);
    ssk_status status = SSK_OK;
    for (struct dirent *entry; status == SSK_OK && (errno = 0, entry = readdir(stream));) {
        if (entry->d_name[0] == '.')
            continue;
        char *path = text_format("%s/%s", folder[1] ? folder : "", entry->d_name);
        mode_t type = folder_entry_type(stream, entry);
        if (!path || S_ISDIR(type))
            status = path_list_add(below, path);
        else if (S_ISREG(type) &&
                 ((job->images && image_has_extension(path)) || (job->shapes && shape_is_recognised(path))))
            status = path_list_add(job->list, path);
        else
            free(path);
    }
    if (status == SSK_OK && errno)
        status = skip_folder(folder, job);
    closedir(stream);
    return status;
}

static ssk_status walk(const char *folder, const ancestry *parent, const search *job) {
    struct stat facts;
    if (stat(folder, &facts) != 0)
        return skip_folder(folder, job);
    for (const ancestry *above = parent; above; above = above->parent)
        if (above->device == facts.st_dev && above->inode == facts.st_ino)
            return SSK_OK;
    ancestry here = {facts.st_dev, facts.st_ino, parent};
    path_list below = {0};
    ssk_status status = read_entries(folder, job, &below);
    for (size_t i = 0; status == SSK_OK && i < below.count; i++)
        status = walk(below.paths[i], &here, job);
    path_list_free(&below);
    return status;
}

/* Of the images from `first` on, keeps each group's first. */
static void keep_first_views(path_list *list, size_t first) {
    groups_sort(list->paths + first, list->count - first);
    size_t kept = first;
    for (size_t size; first < list->count; first += size) {
        size = group_size(list->paths + first, list->count - first);
        for (size_t i = 1; i < size; i++)
            free(list->paths[first + i]);
        list->paths[kept++] = list->paths[first];
    }
    list->count = kept;
}

/* A view or a row is known by its own name, so only the links above it are resolved. */
static ssk_status add_group(const char *view, path_list *list) {
    char *path;
    path_list group;
    TRY(path_resolve_folder(view, &path));
    ssk_status status = group_list(path, &group);
    free(path);
    if (status == SSK_OK)
        status = path_list_add(list, text_copy(group.paths[0]));
    path_list_free(&group);
    return status;
}

/* For a row of an HDF5 file, the facts are the file's. */
static ssk_status find_facts(const char *path, struct stat *facts) {
    char file[PATH_MAX];
    size_t length = row_file_length(path);
    return stat(length ? path_print(file, "%.*s", (int)length, path) : path, facts) == 0 ? SSK_OK
                                                                                         : FAIL_ERRNO(path);
}

static ssk_status add_root(const char *root, const search *job) {
    struct stat facts;
    path_list *list = job->list;
    TRY(find_facts(root, &facts));
    if (row_file_length(root) || (job->grouped && !S_ISDIR(facts.st_mode)))
        return add_group(root, list);
    char *path = realpath(root, NULL);
    if (!path)
        return FAIL_ERRNO(root);
    if (!S_ISDIR(facts.st_mode))
        return path_list_add(list, path);
    size_t first = list->count;
    ssk_status status = walk(path, NULL, job);
    free(path);
    if (list->count > first && job->grouped)
        keep_first_views(list, first);
    path_list_sort(list, first);
    return status;
}

static ssk_status drop_repeats(path_list *list) {
    size_t *order;
    TRY(path_list_order(list, &order));
    for (size_t i = list->count; i-- > 1;)
        if (strcmp(list->paths[order[i]], list->paths[order[i - 1]]) == 0) {
            free(list->paths[order[i]]);
            list->paths[order[i]] = NULL;
        }
    free(order);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->paths[i])
            list->paths[kept++] = list->paths[i];
    list->count = kept;
    return SSK_OK;
}

static ssk_status list_roots(const char *const *roots, size_t count, const search *job) {
    ssk_status status = SSK_OK;
    *job->list = (path_list){0};
    for (size_t i = 0; status == SSK_OK && i < count; i++)
        status = add_root(roots[i], job);
    if (status == SSK_OK && count > 1)
        status = drop_repeats(job->list);
    if (status != SSK_OK)
        path_list_free(job->list);
    return status;
}

ssk_status collection_list(const char *const *roots, size_t count, const ssk_options *options,
                           path_list *list) {
    bool views = options && options->views;
    return list_roots(roots, count, &(search){!views, views, views, options, list});
}

ssk_status collection_list_photos(const char *const *roots, size_t count, bool with_shapes,
                                  const ssk_options *options, path_list *list) {
    return list_roots(roots, count, &(search){with_shapes, true, false, options, list});
}

ssk_status collection_survey(const char *const *roots, size_t count, const ssk_options *options,
                             const survey_hooks *hooks, path_list *list, content_stamp **stamps) {
    (void)hooks;
    *stamps = NULL;
    TRY(collection_list(roots, count, options, list));
    content_stamp *stamp = *stamps = NEW(content_stamp, list->count);
    for (size_t i = 0; stamp && i < list->count; i++)
        if (collection_stamp(list->paths[i], options, &stamp[i].size, &stamp[i].time) != SSK_OK)
            stamp[i].size = -1;
    if (!stamp)
        path_list_free(list);
    return stamp ? SSK_OK : SSK_NO_MEMORY;
}

ssk_status collection_hash(const char *path, const ssk_options *options, content_hash *hash) {
    if (row_file_length(path))
        return row_hash(path, hash);
    if (!options || !options->views || !image_has_extension(path))
        return file_hash(path, hash);
    path_list group;
    TRY(group_list(path, &group));
    ssk_status status = SSK_OK;
    content_hash pair[2] = {{0, 0}, {0, 0}};
    for (size_t i = 0; status == SSK_OK && i < group.count; i++) {
        status = file_hash(group.paths[i], pair + 1);
        pair[0] = hash_bytes(pair, sizeof pair);
    }
    *hash = pair[0];
    path_list_free(&group);
    return status;
}

static ssk_status add_stamp(const char *path, uint64_t *size, uint64_t *time) {
    struct stat facts;
    TRY(find_facts(path, &facts));
    *size += (uint64_t)facts.st_size;
    *time = *time * 31 + (uint64_t)facts.st_mtim.tv_sec * 1000000000U + (uint64_t)facts.st_mtim.tv_nsec;
    return SSK_OK;
}

ssk_status collection_stamp(const char *path, const ssk_options *options, int64_t *size, int64_t *time) {
    uint64_t sizes = 0, times = 0;
    path_list group = {0};
    ssk_status status = add_stamp(path, &sizes, &times);
    if (status == SSK_OK && options && options->views)
        status = group_list(path, &group);
    for (size_t i = 0; status == SSK_OK && i < group.count; i++)
        if (strcmp(group.paths[i], path) != 0)
            status = add_stamp(group.paths[i], &sizes, &times);
    path_list_free(&group);
    *size = (int64_t)sizes;
    *time = (int64_t)times;
    return status;
}
