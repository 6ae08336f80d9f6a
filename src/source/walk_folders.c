/* Descends through folders, holding only the entries of those that it is in. */
#include "source/walk.h"

#include "base/memory.h"
#include "formats/image/image.h"
#include "formats/traits.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <string.h>

/* A folder and those that it was reached through. */
typedef struct ancestry {
    dev_t device;
    ino_t inode;
    known_volume lies_on; /* if stamps are wanted */
    const struct ancestry *parent;
} ancestry;

typedef struct {
    walk *job;
    const char *root;
    /* In a survey, the root and the folders that links have led to. They are known by their real paths, since
     * a file server may give several the same inode. */
    void *tops;
} descent;

typedef enum {
    ENTRY_OTHER,
    ENTRY_FILE,
    ENTRY_UNREAD,
    ENTRY_ARCHIVE,
    ENTRY_FOLDER,
    ENTRY_LINKED_FOLDER
} entry_kind;

typedef struct {
    char *path;
    content_stamp stamp;
    entry_kind kind;
    bool unsure;
} entry;

typedef struct {
    entry *entries;
    size_t count, capacity;
    known_volume lies_on;
} folder_listing;

static char *join(const char *folder, const char *name) {
    return text_format("%s/%s", folder[1] ? folder : "", name);
}

/* One that has gone since it was seen is simply not there. */
static ssk_status skip_folder(walk *job, const char *path) {
    if (errno != ENOENT)
        walk_leave_unlisted(job, path, FAIL_ERRNO(path));
    return SSK_OK;
}

/* ---- One folder's entries ---- */

/* What a file of this name would be. An archive at a data set's top is the download that it came from. */
static entry_kind kind_by_name(const walk_rules *rules, const char *name, bool at_top) {
    const format_traits *format = rules->shapes ? format_of(name) : NULL;
    if (format && (format->read || rules->is_survey))
        return format->read ? ENTRY_FILE : ENTRY_UNREAD;
    if (rules->images && image_has_extension(name))
        return ENTRY_FILE;
    return rules->shapes && (rules->is_survey || !at_top) && path_is_archive(name) ? ENTRY_ARCHIVE
                                                                                   : ENTRY_OTHER;
}

static ssk_status take_entry(const descent *down, const char *folder, int descriptor,
                             const struct dirent *met, folder_listing *list) {
    const char *name = met->d_name;
    entry taken = {.kind = kind_by_name(&down->job->rules, name, folder == down->root), .stamp = NO_STAMP};
    struct stat facts = {.st_mode = DTTOIF(met->d_type)};
    if ((S_ISREG(facts.st_mode) && !taken.kind) || path_is_litter(name))
        return SSK_OK;
    bool known = S_ISDIR(facts.st_mode) || fstatat(descriptor, name, &facts, AT_SYMLINK_NOFOLLOW) == 0;
    if (!known && errno == ENOENT)
        return SSK_OK;
    /* A broken link counts as a file, so that reading it says what is wrong. */
    bool is_link = S_ISLNK(facts.st_mode);
    known = known && (!is_link || fstatat(descriptor, name, &facts, 0) == 0);
    if (S_ISDIR(facts.st_mode))
        taken.kind = is_link ? ENTRY_LINKED_FOLDER : ENTRY_FOLDER;
    else if (!taken.kind || (known && !S_ISREG(facts.st_mode)))
        return SSK_OK;
    TRY(RESERVE(list->entries, list->capacity, list->count + 1));
    if (!(taken.path = join(folder, name)))
        return SSK_NO_MEMORY;
    if (known && S_ISREG(facts.st_mode) && (down->job->rules.stamps || taken.kind == ENTRY_ARCHIVE))
        taken.stamp = stamp_of_file(taken.path, &facts, is_link ? &(known_volume){0} : &list->lies_on);
    else if (known && S_ISREG(facts.st_mode))
        taken.stamp.size = facts.st_size;
    taken.unsure = taken.kind == ENTRY_FILE && walk_is_unsure(down->job, taken.path, taken.stamp);
    list->entries[list->count++] = taken;
    return SSK_OK;
}

/* Closes the folder before any below it is opened, so that depth costs no descriptors. */
static ssk_status read_entries(const descent *down, const char *folder, ancestry *here,
                               folder_listing *list) {
    struct stat facts;
    DIR *open_folder = stat(folder, &facts) == 0 ? opendir(folder) : NULL;
    if (!open_folder)
        return skip_folder(down->job, folder);
    *here = (ancestry){.device = facts.st_dev, .inode = facts.st_ino, .parent = here->parent};
    if (down->job->rules.stamps)
        list->lies_on = here->lies_on =
            volume_of_folder(folder, here->parent ? &here->parent->lies_on : NULL);
    bool is_loop = false;
    for (const ancestry *above = here->parent; above; above = above->parent)
        is_loop |= above->device == here->device && above->inode == here->inode;
    ssk_status status = SSK_OK;
    for (struct dirent *met; status == SSK_OK && (errno = 0, !is_loop) && (met = readdir(open_folder));)
        status = take_entry(down, folder, dirfd(open_folder), met, list);
    if (status == SSK_OK && errno)
        status = skip_folder(down->job, folder);
    closedir(open_folder);
    return status;
}

/* What holds files sorts as their paths will: as if a slash followed its name. */
static int by_path(const void *first, const void *second, void *shared) {
    const entry *a = first, *b = second;
    size_t i = *(size_t *)shared;
    while (a->path[i] && a->path[i] == b->path[i])
        i++;
    int a_next = a->path[i] || a->kind < ENTRY_ARCHIVE ? (unsigned char)a->path[i] : '/';
    int b_next = b->path[i] || b->kind < ENTRY_ARCHIVE ? (unsigned char)b->path[i] : '/';
    return a_next - b_next;
}

/* ---- Entering each folder once ---- */

static int by_text(const void *a, const void *b) { return strcmp(a, b); }

static bool is_top(const descent *down, const char *real) {
    return tfind(real, &down->tops, by_text) != NULL;
}

/* Takes over `real`, which may be NULL for want of memory. */
static ssk_status add_top(descent *down, char *real) {
    if (real && tsearch(real, &down->tops, by_text))
        return SSK_OK;
    free(real);
    return FAIL(SSK_NO_MEMORY, "out of memory");
}

/* Whether the walk comes to the folder without this link, or would come to the root again through it. */
static bool is_reached_otherwise(const descent *down, const char *real) {
    char above[PATH_MAX];
    size_t length = strlen(real);
    if (length == 1 || (strncmp(down->root, real, length) == 0 && down->root[length] == '/') ||
        is_top(down, real))
        return true;
    for (const char *slash = real; slash; slash = strchr(slash + 1, '/'))
        if (is_top(down, path_print(above, "%.*s", (int)MAX(slash - real, 1), real)) &&
            !path_is_litter(slash + 1))
            return true;
    return false;
}

static ssk_status descend(descent *down, const char *folder, const char *real, const ancestry *parent);

static ssk_status follow_link(descent *down, const char *link) {
    char *real = realpath(link, NULL);
    if (!real)
        return skip_folder(down->job, link);
    if (is_reached_otherwise(down, real)) {
        free(real);
        return SSK_OK;
    }
    TRY(add_top(down, real));
    return descend(down, link, real, NULL);
}

static ssk_status enter_folder(descent *down, const entry *folder, const char *real_parent,
                               const ancestry *parent) {
    if (!down->job->rules.is_survey)
        return descend(down, folder->path, folder->path, parent);
    if (folder->kind == ENTRY_LINKED_FOLDER)
        return follow_link(down, folder->path);
    char *real = join(real_parent, path_name(folder->path));
    ssk_status status = !real                ? SSK_NO_MEMORY
                        : is_top(down, real) ? SSK_OK
                                             : descend(down, folder->path, real, parent);
    free(real);
    return status;
}

/* ---- The descent ---- */

static ssk_status take_file(walk *job, entry *file) {
    char *path = file->path;
    if (file->kind == ENTRY_FILE) {
        file->path = NULL;
        return walk_add(job, path, file->stamp, file->unsure);
    }
    if (file->kind == ENTRY_ARCHIVE && job->rules.is_survey)
        return walk_archive(job, path, file->stamp, "");
    ssk_status status = file->kind == ENTRY_UNREAD
                            ? format_refuse(format_of(path))
                            : FAIL(SSK_UNSUPPORTED, "an archive is not read in a data set; unpack it");
    walk_leave_unlisted(job, path, error_about(path, status));
    return SSK_OK;
}

/* `real` is the folder's path without links, where that matters. */
static ssk_status descend(descent *down, const char *folder, const char *real, const ancestry *parent) {
    ancestry here = {.parent = parent};
    folder_listing list = {0};
    ssk_status status = read_entries(down, folder, &here, &list);
    if (list.count)
        qsort_r(list.entries, list.count, sizeof *list.entries, by_path, &(size_t){strlen(folder)});
    for (size_t i = 0; i < list.count; i++) {
        entry *each = list.entries + i;
        if (status == SSK_OK)
            status = each->kind >= ENTRY_FOLDER ? enter_folder(down, each, real, &here)
                                                : take_file(down->job, each);
        free(each->path);
    }
    free(list.entries);
    return status;
}

ssk_status walk_folder(walk *job, const char *root) {
    descent down = {.job = job, .root = root};
    TRY(add_top(&down, text_copy(root)));
    ssk_status status = descend(&down, root, root, NULL);
    tdestroy(down.tops, free);
    return status;
}
