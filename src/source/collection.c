#include "source/collection.h"

#include "base/memory.h"
#include "formats/plain/rows.h"
#include "source/groups.h"
#include "source/walk.h"

#include <string.h>

/* A file that was named, or a group. Takes over `path`. */
static ssk_status add_alone(walk *job, char *path) {
    content_stamp stamp = NO_STAMP;
    if (path && job->rules.stamps)
        collection_take_stamp(path, job->rules.options, &stamp);
    return walk_add(job, path, stamp, false);
}

/* A view or a row is known by its own name, so only the links above it are resolved. */
static ssk_status add_group(walk *job, const char *view) {
    char *path;
    path_list group;
    TRY(path_resolve_folder(view, &path));
    ssk_status status = group_list(path, &group);
    free(path);
    if (status == SSK_OK)
        status = add_alone(job, text_copy(group.paths[0]));
    path_list_free(&group);
    return status;
}

/* The first `length` bytes of `root` name the archive. Its links are resolved unless that loses its
 * extension. */
static ssk_status add_archive(walk *job, const char *root, size_t length) {
    char archive[PATH_MAX], *real = realpath(path_print(archive, "%.*s", (int)length, root), NULL);
    content_stamp stamp;
    if (!real)
        return FAIL_ERRNO(root);
    if (!path_is_archive(real)) {
        free(real);
        TRY(path_resolve_folder(archive, &real));
    }
    collection_take_stamp(real, NULL, &stamp);
    ssk_status status = walk_archive(job, real, stamp, root + length);
    free(real);
    return status;
}

static ssk_status add_to_list(void *list, const found_file *files, size_t count) {
    for (size_t i = 0; i < count; i++)
        TRY(path_list_add(list, text_copy(files[i].path)));
    return SSK_OK;
}

/* The images below a folder, for a walk that has hooks of its own. */
typedef struct {
    path_list views;
    walk *outer;
} view_listing;

static ssk_status add_views(void *listing, const found_file *files, size_t count) {
    return add_to_list(&((view_listing *)listing)->views, files, count);
}

static void pass_on_unlisted(void *listing, const char *path, ssk_status status) {
    walk_leave_unlisted(((view_listing *)listing)->outer, path, status);
}

/* Keeps the first image of each group. */
static void keep_first_views(path_list *list) {
    groups_sort(list->paths, list->count);
    size_t kept = 0;
    for (size_t first = 0, size; first < list->count; first += size) {
        size = group_size(list->paths + first, list->count - first);
        for (size_t i = 1; i < size; i++)
            free(list->paths[first + i]);
        list->paths[kept++] = list->paths[first];
    }
    list->count = kept;
    path_list_sort(list, 0);
}

/* Views sort otherwise than their paths, so all of them are listed first. */
static ssk_status add_groups(walk *job, const char *folder) {
    view_listing found = {.outer = job};
    walk *images = NEW(walk, 1);
    if (!images)
        return SSK_NO_MEMORY;
    images->rules = (walk_rules){.images = true,
                                 .is_survey = job->rules.is_survey,
                                 .hooks = {.unlisted = pass_on_unlisted, .found = add_views, .user = &found}};
    ssk_status status = walk_finish(images, walk_folder(images, folder));
    free(images);
    keep_first_views(&found.views);
    for (size_t i = 0; status == SSK_OK && i < found.views.count; i++)
        status = add_alone(job, text_copy(found.views.paths[i]));
    path_list_free(&found.views);
    return status;
}

static ssk_status add_root(walk *job, const char *root) {
    const walk_rules *rules = &job->rules;
    struct stat facts;
    size_t archive = path_archive_length(root);
    if (archive)
        return add_archive(job, root, archive);
    TRY(path_facts(root, &facts));
    if (row_file_length(root) || (rules->grouped && !S_ISDIR(facts.st_mode)))
        return add_group(job, root);
    if (rules->is_survey && rules->shapes && !S_ISDIR(facts.st_mode) && path_is_archive(root))
        return add_archive(job, root, strlen(root));
    char *path = realpath(root, NULL);
    if (!path)
        return FAIL_ERRNO(root);
    if (!S_ISDIR(facts.st_mode))
        return add_alone(job, path);
    ssk_status status = (rules->grouped ? add_groups : walk_folder)(job, path);
    free(path);
    return status;
}

static ssk_status walk_root(const char *root, walk_rules rules, size_t *skipped) {
    walk *job = NEW(walk, 1);
    if (!job)
        return SSK_NO_MEMORY;
    job->rules = rules;
    ssk_status status = walk_finish(job, add_root(job, root));
    *skipped += job->unlisted;
    free(job);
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

static ssk_status list_roots(const char *const *roots, size_t count, walk_rules rules, path_list *list) {
    rules.hooks = (survey_hooks){.found = add_to_list, .user = list};
    *list = (path_list){0};
    ssk_status status = SSK_OK;
    for (size_t i = 0; status == SSK_OK && i < count; i++)
        status = walk_root(roots[i], rules, &list->skipped);
    if (status == SSK_OK && count > 1)
        status = drop_repeats(list);
    if (status != SSK_OK)
        path_list_free(list);
    return status;
}

static walk_rules rules_for_shapes(const ssk_options *options, bool is_survey) {
    bool views = options && options->views;
    return (walk_rules){
        .shapes = !views, .images = views, .grouped = views, .is_survey = is_survey, .options = options};
}

ssk_status collection_walk(const char *root, const ssk_options *options, const survey_hooks *hooks,
                           size_t *skipped) {
    walk_rules rules = rules_for_shapes(options, true);
    rules.stamps = true;
    rules.hooks = *hooks;
    return walk_root(root, rules, skipped);
}

ssk_status collection_list(const char *const *roots, size_t count, const ssk_options *options,
                           path_list *list) {
    return list_roots(roots, count, rules_for_shapes(options, false), list);
}

ssk_status collection_list_surveyed(const char *const *roots, size_t count, const ssk_options *options,
                                    path_list *list) {
    return list_roots(roots, count, rules_for_shapes(options, true), list);
}

ssk_status collection_list_photos(const char *const *roots, size_t count, bool with_shapes,
                                  const ssk_options *options, path_list *list) {
    walk_rules rules = {.shapes = with_shapes, .images = true, .is_survey = with_shapes, .options = options};
    return list_roots(roots, count, rules, list);
}
