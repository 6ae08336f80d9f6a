#include "source/walk.h"

#include "base/memory.h"
#include "formats/formats.h"
#include "formats/image/image.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <string.h>

/* A folder and those that it was reached through. */
typedef struct ancestry {
    dev_t device;
    ino_t inode;
    const struct ancestry *parent;
} ancestry;

typedef struct {
    walk *job;
    /* Where folders are entered once. They are known by their real paths, since a file server may give
     * several the same inode. */
    void *entered;
    path_list links; /* to folders, which wait until the folders with names of their own are done */
} descent;

static char *join(const char *folder, const char *name) {
    return text_format("%s/%s", folder[1] ? folder : "", name);
}

/* One that has gone since it was seen is simply not there. */
static ssk_status skip_folder(walk *job, const char *path) {
    if (errno != ENOENT)
        walk_leave_unlisted(job, path, FAIL_ERRNO(path));
    return SSK_OK;
}

typedef enum { WANTED_NOT, WANTED_FILE, WANTED_IF_SHAPE, WANTED_ARCHIVE } interest;

static interest interest_in(const walk_rules *rules, const char *name) {
    if (rules->shapes && shape_has_extension(name))
        return format_of(name)->holds_shape ? WANTED_IF_SHAPE : WANTED_FILE;
    if (rules->images && image_has_extension(name))
        return WANTED_FILE;
    return rules->archives && path_has_extension(name, "zip") ? WANTED_ARCHIVE : WANTED_NOT;
}

typedef struct {
    path_list folders;  /* names */
    path_list archives; /* paths */
} containers;

static ssk_status take_entry(descent *down, const char *folder, int descriptor, const struct dirent *entry,
                             containers *inner) {
    const char *name = entry->d_name;
    interest wanted = interest_in(&down->job->rules, name);
    struct stat facts = {.st_mode = DTTOIF(entry->d_type)};
    if ((S_ISREG(facts.st_mode) && !wanted) || path_is_litter(name))
        return SSK_OK;
    bool known = S_ISDIR(facts.st_mode) || fstatat(descriptor, name, &facts, AT_SYMLINK_NOFOLLOW) == 0;
    if (!known && errno == ENOENT)
        return SSK_OK;
    /* A broken link counts as a file, so that reading it says what is wrong. */
    bool is_link = S_ISLNK(facts.st_mode);
    known = known && (!is_link || fstatat(descriptor, name, &facts, 0) == 0);
    if (S_ISDIR(facts.st_mode))
        return is_link && down->job->rules.once ? path_list_add(&down->links, join(folder, name))
                                                : path_list_add(&inner->folders, text_copy(name));
    if (!wanted || (known && !S_ISREG(facts.st_mode)))
        return SSK_OK;
    if (wanted == WANTED_ARCHIVE)
        return path_list_add(&inner->archives, join(folder, name));
    return walk_add(down->job, join(folder, name),
                    known ? (content_stamp){facts.st_size, stamp_time(&facts)} : NO_STAMP,
                    known && wanted == WANTED_IF_SHAPE);
}

/* Closes the folder before any below it is opened, so that depth costs no descriptors. */
static ssk_status read_entries(descent *down, const char *folder, ancestry *here, containers *inner) {
    struct stat facts;
    DIR *stream = stat(folder, &facts) == 0 ? opendir(folder) : NULL;
    if (!stream)
        return skip_folder(down->job, folder);
    *here = (ancestry){facts.st_dev, facts.st_ino, here->parent};
    bool is_loop = false;
    for (const ancestry *above = here->parent; above; above = above->parent)
        is_loop |= above->device == here->device && above->inode == here->inode;
    ssk_status status = SSK_OK;
    for (struct dirent *entry; status == SSK_OK && (errno = 0, !is_loop) && (entry = readdir(stream));)
        status = take_entry(down, folder, dirfd(stream), entry, inner);
    if (status == SSK_OK && errno)
        status = skip_folder(down->job, folder);
    closedir(stream);
    return status;
}

static int by_text(const void *a, const void *b) { return strcmp(a, b); }

/* Takes over `real`, which may be NULL for want of memory. */
static ssk_status mark_entered(descent *down, char *real, bool *first_time) {
    char *const *kept = real ? tsearch(real, &down->entered, by_text) : NULL;
    if (!(*first_time = kept && *kept == real))
        free(real);
    return kept ? SSK_OK : FAIL(SSK_NO_MEMORY, "out of memory");
}

/* Takes over `real`, which is the folder's path without links where that matters. */
static ssk_status descend(descent *down, const char *folder, char *real, const ancestry *parent) {
    bool first_time = true;
    if (down->job->rules.once)
        TRY(mark_entered(down, real, &first_time));
    if (!first_time)
        return SSK_OK;
    ancestry here = {.parent = parent};
    containers inner = {0};
    ssk_status status = read_entries(down, folder, &here, &inner);
    for (size_t i = 0; status == SSK_OK && i < inner.archives.count; i++)
        status = walk_archive(down->job, inner.archives.paths[i], "");
    for (size_t i = 0; status == SSK_OK && i < inner.folders.count; i++) {
        const char *name = inner.folders.paths[i];
        char *below = join(folder, name);
        status = below ? descend(down, below, real ? join(real, name) : NULL, &here) : SSK_NO_MEMORY;
        free(below);
    }
    path_list_free(&inner.archives);
    path_list_free(&inner.folders);
    return status;
}

/* A link to a folder that holds the root is a loop as well. */
static ssk_status mark_ancestors(descent *down, const char *root) {
    bool first_time;
    for (const char *slash = root; (slash = strchr(slash, '/')) && slash[1]; slash++)
        TRY(mark_entered(down, text_format("%.*s", (int)MAX(slash - root, 1), root), &first_time));
    return SSK_OK;
}

/* In sorted rounds, so that the name which a folder gets does not depend on the file system. */
static ssk_status follow_links(descent *down) {
    for (size_t next = 0, round_end = 0; next < down->links.count; next++) {
        if (next == round_end) {
            path_list_sort(&down->links, next);
            round_end = down->links.count;
        }
        const char *link = down->links.paths[next];
        char *real = realpath(link, NULL);
        TRY(real ? descend(down, link, real, NULL) : skip_folder(down->job, link));
    }
    return SSK_OK;
}

ssk_status walk_folder(walk *job, const char *root) {
    descent down = {.job = job};
    ssk_status status = job->rules.once ? mark_ancestors(&down, root) : SSK_OK;
    if (status == SSK_OK)
        status = descend(&down, root, job->rules.once ? text_copy(root) : NULL, NULL);
    if (status == SSK_OK)
        status = follow_links(&down);
    tdestroy(down.entered, free);
    path_list_free(&down.links);
    return status;
}
