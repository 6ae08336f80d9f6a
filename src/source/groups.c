#include "source/groups.h"

#include "base/memory.h"
#include "formats/image/image.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

typedef struct {
    size_t stem;
    const char *number; /* without leading zeros; NULL where the name ends in none */
    size_t digits;
} view_name;

static view_name split_name(const char *path) {
    const char *name = path_name(path), *dot = strrchr(name, '.'), *end = dot ? dot : strchr(name, '\0');
    const char *start = end;
    while (start > name && isdigit((unsigned char)start[-1]))
        start--;
    if (start < end) {
        const char *number = start + strspn(start, "0");
        return (view_name){(size_t)(start - path), number, (size_t)(end - number)};
    }
    while (start > name && start[-1] != '_')
        start--;
    return (view_name){(size_t)(start - path), NULL, 0};
}

size_t group_stem_length(const char *path) { return split_name(path).stem; }

static int compare_groups(const char *a, const char *b) {
    view_name first = split_name(a), second = split_name(b);
    int order = memcmp(a, b, MIN(first.stem, second.stem));
    return order                       ? order
           : first.stem != second.stem ? (first.stem < second.stem ? -1 : 1)
                                       : !first.number - !second.number;
}

static int compare_views(const void *a_pointer, const void *b_pointer) {
    const char *a = *(char *const *)a_pointer, *b = *(char *const *)b_pointer;
    int order = compare_groups(a, b);
    if (order)
        return order;
    view_name first = split_name(a), second = split_name(b);
    if (first.digits != second.digits)
        return first.digits < second.digits ? -1 : 1;
    order = first.number && second.number ? memcmp(first.number, second.number, first.digits) : 0;
    return order ? order : strcmp(a, b);
}

void groups_sort(char **paths, size_t count) {
    if (count)
        qsort(paths, count, sizeof *paths, compare_views);
}

size_t group_size(char *const *paths, size_t count) {
    size_t size = 0;
    while (size < count && compare_groups(paths[0], paths[size]) == 0)
        size++;
    return size;
}

/* Listing a folder once for each of its shapes would take quadratic time, so large listings are kept. */
enum { KEPT_LISTINGS = 1024, KEPT_NAMES = 1 << 22, LEAST_KEPT_NAMES = 64 };

typedef struct {
    struct stat folder;
    path_list names; /* of the images, sorted */
    bool settled;    /* whether any later change will show in the folder's time */
} listing;

static listing kept[KEPT_LISTINGS];
static size_t kept_count, kept_names;

static void forget_listing(size_t place) {
    kept_names -= kept[place].names.count;
    path_list_free(&kept[place].names);
    memmove(kept + place, kept + place + 1, (--kept_count - place) * sizeof *kept);
}

static double seconds_between(struct timespec a, struct timespec b) {
    return fabs(difftime(a.tv_sec, b.tv_sec) + 1e-9 * (double)(a.tv_nsec - b.tv_nsec));
}

static ssk_status read_listing(const char *folder, listing *made) {
    struct timespec now, changed = made->folder.st_ctim;
    clock_gettime(CLOCK_REALTIME, &now);
    made->settled = seconds_between(now, changed) > (changed.tv_nsec ? 0.02 : 2); /* the clock's tick */
    DIR *stream = opendir(folder);
    if (!stream)
        return FAIL_ERRNO(folder);
    ssk_status status = SSK_OK;
    for (struct dirent *entry; status == SSK_OK && (errno = 0, entry = readdir(stream));)
        if (entry->d_name[0] != '.' && image_has_extension(entry->d_name) &&
            S_ISREG(folder_entry_type(stream, entry)))
            status = path_list_add(&made->names, text_copy(entry->d_name));
    if (status == SSK_OK && errno)
        status = FAIL_ERRNO(folder);
    closedir(stream);
    groups_sort(made->names.paths, made->names.count);
    return status;
}

static ssk_status copy_group(const path_list *names, const char *path, path_list *group) {
    const char *name = path_name(path);
    size_t first = 0;
    for (size_t end = names->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (compare_groups(names->paths[middle], name) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t i = first; i < names->count && compare_groups(names->paths[i], name) == 0; i++)
        TRY(path_list_add(group, text_format("%.*s%s", (int)(name - path), path, names->paths[i])));
    return SSK_OK;
}

static ssk_status list_from_folder(const char *folder, const char *path, path_list *group) {
    listing fresh = {0};
    if (stat(folder, &fresh.folder) != 0)
        return FAIL_ERRNO(path);
    for (size_t i = kept_count; i-- > 0;)
        if (kept[i].folder.st_ino == fresh.folder.st_ino && kept[i].folder.st_dev == fresh.folder.st_dev) {
            if (seconds_between(kept[i].folder.st_ctim, fresh.folder.st_ctim) == 0)
                return copy_group(&kept[i].names, path, group);
            forget_listing(i);
        }
    ssk_status status = read_listing(folder, &fresh);
    if (status == SSK_OK)
        status = copy_group(&fresh.names, path, group);
    if (status != SSK_OK || !fresh.settled || fresh.names.count < LEAST_KEPT_NAMES) {
        path_list_free(&fresh.names);
        return status;
    }
    while (kept_count == KEPT_LISTINGS || (kept_count && kept_names + fresh.names.count > KEPT_NAMES))
        forget_listing(0);
    kept[kept_count++] = fresh;
    kept_names += fresh.names.count;
    return SSK_OK;
}

ssk_status group_list(const char *path, path_list *group) {
    ssk_status status = SSK_OK;
    *group = (path_list){0};
    if (image_has_extension(path)) {
        char *folder = path_folder(path);
        if (!folder)
            return SSK_NO_MEMORY;
#pragma omp critical(groups)
        status = list_from_folder(folder, path, group);
        free(folder);
    }
    if (status == SSK_OK && !group->count)
        status = path_list_add(group, text_copy(path));
    if (status != SSK_OK)
        path_list_free(group);
    return status;
}
