#include "source/collection.h"

#include "base/memory.h"
#include "base/options.h"
#include "formats/image/image.h"
#include "formats/plain/rows.h"
#include "formats/traits.h"
#include "source/groups.h"
#include "source/walk.h"
#include "worker/worker.h"

#include <string.h>

/* What the roots have given so far. */
typedef struct {
    walk_rules rules;
    path_list *list;
    content_stamp *stamps; /* one for each path, if the rules ask for them */
    size_t stamp_capacity;
} gathered;

/* Takes over `path`. */
static ssk_status add_file(gathered *all, char *path, content_stamp stamp) {
    TRY(path_list_add(all->list, path));
    if (all->rules.stamps) {
        TRY(RESERVE(all->stamps, all->stamp_capacity, all->list->count));
        all->stamps[all->list->count - 1] = stamp;
    }
    return SSK_OK;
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
static ssk_status add_group(const char *view, gathered *all) {
    char *path;
    path_list group;
    TRY(path_resolve_folder(view, &path));
    ssk_status status = group_list(path, &group);
    free(path);
    if (status == SSK_OK)
        status = add_file(all, text_copy(group.paths[0]), NO_STAMP);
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

/* Moves what a walk has found into the list. */
static ssk_status add_walked(gathered *all, walk *done, ssk_status status) {
    size_t first = all->list->count;
    if (status == SSK_OK)
        status = walk_finish(done);
    for (size_t i = 0; status == SSK_OK && i < done->count; i++) {
        status = add_file(all, done->files[i].path, all->rules.grouped ? NO_STAMP : done->files[i].stamp);
        done->files[i].path = NULL;
    }
    all->list->skipped += done->unlisted;
    walk_free(done);
    if (all->rules.grouped && all->list->count > first) {
        keep_first_views(all->list, first);
        path_list_sort(all->list, first);
    }
    return status;
}

/* The first `length` bytes of `root` name the archive. Its links are resolved unless that loses its
 * extension. */
static ssk_status add_archive(const char *root, size_t length, gathered *all) {
    char archive[PATH_MAX], *real = realpath(path_print(archive, "%.*s", (int)length, root), NULL);
    if (!real)
        return FAIL_ERRNO(root);
    if (!path_has_extension(real, "zip")) {
        free(real);
        TRY(path_resolve_folder(archive, &real));
    }
    walk inside = {.rules = all->rules};
    ssk_status status = walk_archive(&inside, real, root + length);
    free(real);
    return add_walked(all, &inside, status);
}

static ssk_status add_root(const char *root, gathered *all) {
    struct stat facts;
    size_t archive = path_archive_length(root);
    if (archive)
        return add_archive(root, archive, all);
    TRY(find_facts(root, &facts));
    if (row_file_length(root) || (all->rules.grouped && !S_ISDIR(facts.st_mode)))
        return add_group(root, all);
    if (all->rules.archives && !S_ISDIR(facts.st_mode) && path_has_extension(root, "zip"))
        return add_archive(root, strlen(root), all);
    char *path = realpath(root, NULL);
    if (!path)
        return FAIL_ERRNO(root);
    if (!S_ISDIR(facts.st_mode))
        return add_file(all, path, NO_STAMP);
    walk below = {.rules = all->rules};
    ssk_status status = walk_folder(&below, path);
    free(path);
    return add_walked(all, &below, status);
}

static ssk_status drop_repeats(gathered *all) {
    path_list *list = all->list;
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
        if (list->paths[i]) {
            if (all->stamps)
                all->stamps[kept] = all->stamps[i];
            list->paths[kept++] = list->paths[i];
        }
    list->count = kept;
    return SSK_OK;
}

/* Those of files that were named, and of groups. */
static void fill_in_stamps(const gathered *all) {
    for (size_t i = 0; all->stamps && i < all->list->count; i++) {
        content_stamp *stamp = all->stamps + i;
        if (stamp->size < 0 &&
            collection_stamp(all->list->paths[i], all->rules.options, &stamp->size, &stamp->time) != SSK_OK)
            *stamp = NO_STAMP;
    }
}

static ssk_status list_roots(const char *const *roots, size_t count, walk_rules rules, path_list *list,
                             content_stamp **stamps) {
    gathered all = {.rules = rules, .list = list};
    all.rules.stamps = stamps != NULL;
    *list = (path_list){0};
    ssk_status status = SSK_OK;
    for (size_t i = 0; status == SSK_OK && i < count; i++)
        status = add_root(roots[i], &all);
    if (status == SSK_OK && count > 1)
        status = drop_repeats(&all);
    if (status == SSK_OK) {
        fill_in_stamps(&all);
    } else {
        path_list_free(list);
        free(all.stamps);
    }
    if (stamps)
        *stamps = status == SSK_OK ? all.stamps : NULL;
    return status;
}

static walk_rules rules_for_shapes(const ssk_options *options) {
    bool views = options && options->views;
    return (walk_rules){.shapes = !views, .images = views, .grouped = views, .options = options};
}

ssk_status collection_list(const char *const *roots, size_t count, const ssk_options *options,
                           path_list *list) {
    return list_roots(roots, count, rules_for_shapes(options), list, NULL);
}

ssk_status collection_survey(const char *const *roots, size_t count, const ssk_options *options,
                             const survey_hooks *hooks, path_list *list, content_stamp **stamps) {
    walk_rules rules = rules_for_shapes(options);
    rules.archives = rules.shapes;
    rules.once = true;
    rules.hooks = hooks ? *hooks : (survey_hooks){0};
    return list_roots(roots, count, rules, list, stamps);
}

ssk_status collection_list_photos(const char *const *roots, size_t count, bool with_shapes,
                                  const ssk_options *options, path_list *list) {
    walk_rules rules = {.shapes = with_shapes,
                        .images = true,
                        .archives = with_shapes,
                        .once = with_shapes,
                        .options = options};
    return list_roots(roots, count, rules, list, NULL);
}

ssk_status collection_hash(const char *path, const ssk_options *options, content_hash *hash) {
    const format_traits *kind = format_of(path);
    if ((kind && kind->list_companions) || path_archive_length(path))
        return worker_ask(&(worker_task){JOB_HASH, path, .limits = limits_for(options)}, hash, sizeof *hash);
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
    *time = *time * 31 + (uint64_t)stamp_time(&facts);
    return SSK_OK;
}

ssk_status collection_stamp(const char *path, const ssk_options *options, int64_t *size, int64_t *time) {
    const format_traits *kind = format_of(path);
    if ((kind && kind->stamps_companions) || path_archive_length(path)) {
        finding found = {0};
        ssk_status status =
            worker_ask(&(worker_task){JOB_STAMP, path, .limits = limits_for(options)}, &found, sizeof found);
        *size = found.size;
        *time = found.time;
        return status;
    }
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
