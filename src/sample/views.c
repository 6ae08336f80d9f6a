#include "sample/views.h"

#include "base/memory.h"
#include "sample/photo.h"
#include "source/groups.h"

#include <string.h>

ssk_status views_read(const char *path, int count, int side, uint8_t *views) {
    path_list group;
    TRY(group_list(path, &group));
    ssk_status status = SSK_OK;
    for (size_t i = 0; status == SSK_OK && i < (size_t)count; i++)
        status = view_read(group.paths[i * group.count / (size_t)count], side,
                           views + i * (size_t)side * (size_t)side);
    path_list_free(&group);
    return status;
}

/* "chair_0001" of "chair_0001_003.jpg" and of "chair_0001.obj.shaded_v003.png". */
static int shape_name_length(const char *name) {
    const char *end = name + group_stem_length(name), *mesh = strstr(name, ".obj.");
    if (mesh && mesh < end)
        return (int)(mesh - name);
    if (end - name > 2 && end[-1] == 'v' && strchr("_.- ", end[-2]))
        end--;
    return (int)(end - name) - (end > name && strchr("_.- ", end[-1]));
}

/* The slash that is `steps` components before `at`, or the path's start. */
static const char *go_up(const char *path, const char *at, int steps) {
    while (at > path && steps)
        steps -= *--at == '/';
    return at;
}

/* `path` is absolute. */
static ssk_status list_places(const char *path, path_list *places) {
    static const char *const extensions[] = {"npy", "pts", "xyz", "ply", "txt", "csv"};
    const char *name = path_name(path), *slash = name - 1, *parent = go_up(path, slash, 1);
    const char *class = go_up(path, slash, 2), *above = go_up(path, slash, 3);
    int length = shape_name_length(name), folder = (int)(slash - path);
    /* PVRNet keeps pc/ beside the views' top folder; it may also lie in it. */
    for (int i = 0; length && i < 2; i++)
        TRY(path_list_add(places, text_format("%.*s/pc%.*s/%.*s.npy", (int)((i ? class : above) - path), path,
                                              (int)(slash - class), class, length, name)));
    TRY(path_list_add(places, text_format("%.*s/pointcloud/pt_1024.pts", (int)(parent - path), path)));
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (length)
            TRY(path_list_add(places,
                              text_format("%.*s/%.*s.%s", folder, path, length, name, extensions[i])));
        /* Views that are only numbered take their folder's name. */
        else
            TRY(path_list_add(places, text_format("%.*s%.*s.%s", folder, path, (int)(slash - parent), parent,
                                                  extensions[i])));
    }
    return SSK_OK;
}

ssk_status views_find_cloud(const char *path, char **cloud) {
    path_list places = {0};
    char *absolute;
    *cloud = NULL;
    TRY(path_resolve_folder(path, &absolute));
    ssk_status status = list_places(absolute, &places);
    size_t found = 0;
    while (found < places.count && !path_exists(places.paths[found]))
        found++;
    if (status == SSK_OK && found == places.count)
        status =
            FAIL(SSK_IO,
                 "%s: the model needs points too, but there is no cloud of the same name beside the views, "
                 "no pc/CLASS/SPLIT/NAME.npy beside their top folder, and no ../pointcloud/pt_1024.pts",
                 path);
    if (status == SSK_OK && !(*cloud = text_copy(places.paths[found])))
        status = SSK_NO_MEMORY;
    path_list_free(&places);
    free(absolute);
    return status;
}
