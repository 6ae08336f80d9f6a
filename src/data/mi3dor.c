/* MI3DOR's lists of "relative-path label". A path is a photo, a folder of views, one view or a shape file. */
#include "base/c_locale.h"
#include "base/memory.h"
#include "data/layouts.h"
#include "data/list.h"
#include "formats/formats.h"
#include "formats/image/image.h"
#include "source/groups.h"

#include <string.h>

enum { MAX_LABEL = 999999, CLASS_DEPTHS = 4, PROBED_LINES = 10 };

/* In rising order of how surely a list is one of shapes. */
typedef enum { NO_LIST, OF_IMAGES, OF_FOLDERS, OF_SHAPES } list_kind;

typedef struct {
    gathering *set;
    list_kind kind;
    bool said_views;  /* by the caller */
    path_list listed; /* each entry's path as its list gives it */
} mi3dor;

/* Cuts the label off, and leaves the path. */
static bool split_line(char *line, int *label) {
    char *end = strchr(line, '\0');
    while (end > line && !strchr(" \t,", end[-1]))
        end--;
    if (!read_whole_number(end, MAX_LABEL, label))
        return false;
    while (end > line && strchr(" \t,/\\", end[-1]))
        end--;
    *end = '\0';
    for (char *slash = line; (slash = strchr(slash, '\\'));)
        *slash = '/';
    return end > line;
}

/* The path relative to the root, or NULL where it may lead outside. */
static const char *confine(const char *root, const char *path) {
    size_t length = strlen(root);
    if (strncmp(path, root, length) == 0 && path[length] == '/')
        path += length + 1;
    while (strncmp(path, "./", 2) == 0)
        path += 2;
    for (const char *dots = path; (dots = strstr(dots, "..")); dots++)
        if ((dots == path || dots[-1] == '/') && (dots[2] == '/' || !dots[2]))
            return NULL;
    return *path == '/' ? NULL : path;
}

/* A log may look like a list of folders, so one of those must exist. */
static list_kind kind_of_list(const gathering *set, const char *path) {
    list_file list = list_open(path);
    list_kind kind = NO_LIST;
    for (int line = 0, label;
         !kind && line < PROBED_LINES && list_next(&list) && split_line(list.line, &label); line++) {
        char folder[PATH_MAX];
        const char *relative = confine(set->root, list.line);
        if (image_has_extension(list.line))
            kind = OF_IMAGES;
        else if (shape_has_extension(list.line))
            kind = OF_SHAPES;
        else if (relative && path_is_folder(path_print(folder, "%s/%s", set->root, relative)))
            kind = OF_FOLDERS;
    }
    list_close(&list);
    return kind;
}

/* Leaves `views` empty where there are none; reading the path will then say what is wrong. */
static ssk_status find_views(const mi3dor *job, const char *path, path_list *views) {
    if (path_is_folder(path)) {
        TRY(collection_list(&path, 1, &job->set->data->options, views));
        if (views->count > 1)
            return FAIL(SSK_UNSUPPORTED, "the folder holds %zu groups of views, not one", views->count);
    } else if (path_exists(path)) {
        TRY(group_list(path, views));
        if (views->count > MOST_VIEWS && !job->said_views)
            return FAIL(SSK_UNSUPPORTED,
                        "this seems to be one of %zu photos, but they may be ready-made views", views->count);
    }
    return SSK_OK;
}

static ssk_status add_line(mi3dor *job, char *line, dataset_split split) {
    gathering *set = job->set;
    char path[PATH_MAX], number[16];
    int label;
    if (!split_line(line, &label))
        return FAIL(SSK_DAMAGED, "expected a path, and then a label from 0 to %d", MAX_LABEL);
    const char *relative = confine(set->root, line);
    if (!relative)
        return FAIL(SSK_UNSUPPORTED, "the path must stay inside the list's own folder");
    if (!*path_print(path, "%s/%s", set->root, relative))
        return FAIL(SSK_DAMAGED, "the path is too long");
    TRY(path_list_add(&job->listed, text_copy(relative)));
    path_list views = {0};
    ssk_status status = set->data->options.views ? find_views(job, path, &views) : SSK_OK;
    if (status == SSK_OK)
        status = gathering_add(set, text_copy(views.count ? views.paths[0] : path), number,
                               (size_t)snprintf(number, sizeof number, "%d", label), split);
    path_list_free(&views);
    return status;
}

static ssk_status add_list(mi3dor *job, const char *path) {
    dataset_split split = SPLIT_TRAIN;
    ssk_options *options = &job->set->data->options;
    split_from_file_name(path, &split);
    gathering_recognise(job->set, LAYOUT_MI3DOR, options->up);
    options->views = job->set->kind != DATASET_PHOTOS && job->kind != OF_SHAPES;
    list_file list = list_open(path);
    while (list_next(&list))
        list.status = add_line(job, list.line, split);
    return list_close(&list);
}

/* The folder `depth` above a path's own, counting no splits; "" where there is none. */
static char *copy_folder_name(const char *path, int depth) {
    dataset_split split;
    for (const char *end = path_name(path), *start; end-- > path; end = start) {
        for (start = end; start > path && start[-1] != '/';)
            start--;
        if (!split_from_name(start, (size_t)(end - start), &split) && depth-- == 0)
            return text_format("%.*s", (int)(end - start), start);
    }
    return text_copy("");
}

/* Whether entries have equal labels exactly where they have equal folders. */
static ssk_status compare_classes(const path_list *labels, const path_list *folders, bool *agree) {
    const path_list *both[] = {labels, folders};
    *agree = true;
    for (int side = 0; side < 2; side++) {
        char *const *keys = both[side]->paths, *const *values = both[!side]->paths;
        size_t *order;
        TRY(path_list_order(both[side], &order));
        for (size_t i = 0; i < MIN(labels->count, folders->count); i++)
            *agree &= *keys[order[i]] && (!i || strcmp(keys[order[i]], keys[order[i - 1]]) != 0 ||
                                          strcmp(values[order[i]], values[order[i - 1]]) == 0);
        free(order);
    }
    return SSK_OK;
}

static ssk_status name_classes(mi3dor *job) {
    bool agree = false;
    ssk_status status = SSK_OK;
    for (int depth = CLASS_DEPTHS - 1; status == SSK_OK && !agree && depth >= 0; depth--) {
        path_list folders = {0}, labels = job->set->class_names;
        for (size_t i = 0; status == SSK_OK && i < job->listed.count; i++)
            status = path_list_add(&folders, copy_folder_name(job->listed.paths[i], depth));
        if (status == SSK_OK)
            status = compare_classes(&labels, &folders, &agree);
        if (agree)
            job->set->class_names = folders;
        path_list_free(agree ? &labels : &folders);
    }
    return status;
}

/* One folder may hold the lists of photos and those of shapes. Nothing tells a list of single views from one
 * of photos, so that needs the caller's word. */
static bool suits(const mi3dor *job, list_kind kind) {
    if (job->set->kind == DATASET_PHOTOS)
        return kind == OF_IMAGES;
    return job->said_views ? kind == OF_IMAGES || kind == OF_FOLDERS : kind >= OF_FOLDERS;
}

static ssk_status add_lists_among(mi3dor *job, const path_list *files) {
    const char *chosen[SPLIT_TEST + 1] = {0};
    for (list_kind kind = OF_SHAPES; kind > NO_LIST && !job->kind; kind--)
        for (size_t i = 0; suits(job, kind) && i < files->count; i++) {
            const char *path = files->paths[i];
            dataset_split split;
            if (!split_from_file_name(path, &split) || kind_of_list(job->set, path) != kind)
                continue;
            if (chosen[split])
                return FAIL(SSK_UNSUPPORTED, "%s: both %s and %s list this split; name the list to use",
                            job->set->root, path_name(chosen[split]), path_name(path));
            chosen[split] = path;
            job->kind = kind;
        }
    for (size_t split = 0; split < COUNT_OF(chosen); split++)
        if (chosen[split])
            TRY(add_list(job, chosen[split]));
    return SSK_OK;
}

ssk_status mi3dor_gather(gathering *set) {
    mi3dor job = {.set = set, .said_views = set->data->options.views};
    path_list files = {0};
    ssk_status status = SSK_OK;
    if (!set->file) {
        TRY(list_files_in(set->root, "txt", &files));
        status = add_lists_among(&job, &files);
    } else if ((job.kind = kind_of_list(set, set->file)) > OF_IMAGES && set->kind == DATASET_PHOTOS) {
        status = FAIL(SSK_UNSUPPORTED, "%s: lists shapes or folders, not photos", set->file);
    } else if (job.kind ||
               (c_strcasecmp(path_extension(set->file), "txt") == 0 && !shape_is_recognised(set->file))) {
        status = add_list(&job, set->file);
    }
    if (status == SSK_OK && set->recognised)
        status = name_classes(&job);
    path_list_free(&files);
    path_list_free(&job.listed);
    return status;
}
