/* A file that cannot be found may only be out of reach, on a disk that is not mounted. So its entry goes
 * only on evidence: a readable folder that holds other things, or the same content at a new path. */
#include "index/update.h"

#include "base/memory.h"
#include "base/options.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

enum { REMOVALS_PER_TRANSACTION = 512 };

typedef struct {
    index_update *update;
    char root[PATH_MAX + 1]; /* ends in a slash */
    path_list unlisted;
    size_t next;
    char witness[PATH_MAX]; /* the latest that was examined, since neighbours share theirs */
    const char *doubt;      /* why it proves nothing, or NULL */
    bool reported;
} pruning;

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}
static int compare_hashes(const void *a, const void *b) { return memcmp(a, b, sizeof(content_hash)); }

static const char *doubt_about(const char *witness) {
    DIR *folder = opendir(witness);
    if (!folder)
        return errno == ENOTDIR ? NULL : errno == ENOENT ? "is a link that leads nowhere" : "cannot be read";
    const struct dirent *item;
    while ((item = readdir(folder)) && item->d_name[0] == '.')
        ;
    closedir(folder);
    return item ? NULL : "is empty";
}

/* The witness is the nearest thing on the way to `path` that exists, other than a file at `path` itself. */
static void examine_witness(pruning *p, const char *path, bool exists) {
    char witness[PATH_MAX], *slash;
    struct stat facts;
    bool denied = false;
    snprintf(witness, sizeof witness, "%s", path);
    while (strlen(witness) >= strlen(p->root) && (slash = strrchr(witness, '/'))) {
        if (!exists && lstat(witness, &facts) == 0)
            break;
        denied |= !exists && errno != ENOENT && errno != ENOTDIR;
        exists = false;
        slash[slash == witness] = '\0';
    }
    if (strcmp(witness, p->witness) != 0) {
        memcpy(p->witness, witness, strlen(witness) + 1);
        p->doubt = doubt_about(witness);
        p->reported = false;
    }
    if (denied)
        p->doubt = "cannot be read";
}

static ssk_status prune_path(pruning *p, const char *path) {
    index_update *update = p->update;
    entry old;
    file_stamp now;
    TRY(entry_find(update->db, path, &old));
    /* A file that the walk passes over, such as a hidden one, may have been named in an earlier run. */
    bool exists = stamp_of(path, &update->model->options, &now) == SSK_OK;
    if (exists && stamp_equal(now, old.stamp))
        return SSK_OK;
    examine_witness(p, path, exists);
    if (!p->doubt || (update->arrival_count && bsearch(&old.hash, update->arrivals, update->arrival_count,
                                                       sizeof old.hash, compare_hashes)))
        return entry_remove(update->db, path, &update->changes->removed);
    /* The walk has reported what it could not read. */
    if (!p->reported && !(update->files.skipped && strcmp(p->doubt, "cannot be read") == 0)) {
        error_set("%s: %s, so its entries are kept", p->witness, p->doubt);
        update_skip(update);
    }
    p->reported = true;
    return SSK_OK;
}

static ssk_status prune_some(void *user) {
    pruning *p = user;
    for (size_t end = MIN(p->next + REMOVALS_PER_TRANSACTION, p->unlisted.count); p->next < end; p->next++)
        TRY(prune_path(p, p->unlisted.paths[p->next]));
    return SSK_OK;
}

static ssk_status find_unlisted(void *user) {
    pruning *p = user;
    const path_list *files = &p->update->files;
    TRY(entries_below(p->update->db, p->root, &p->unlisted));
    size_t kept = 0;
    for (char **path = p->unlisted.paths; path && path < p->unlisted.paths + p->unlisted.count; path++) {
        if (files->count && bsearch(path, files->paths, files->count, sizeof *path, compare_paths))
            free(*path);
        else
            p->unlisted.paths[kept++] = *path;
    }
    p->unlisted.count = kept;
    return SSK_OK;
}

static ssk_status prune_root(pruning *p, const char *root) {
    struct stat facts;
    if (!realpath(root, p->root) || stat(p->root, &facts) != 0 || !S_ISDIR(facts.st_mode))
        return SSK_OK;
    if (p->root[1])
        memcpy(strchr(p->root, '\0'), "/", sizeof "/");
    TRY(database_transact(p->update->db, DATABASE_READ, find_unlisted, p));
    while (p->next < p->unlisted.count) {
        TRY(report_progress(&p->update->model->options, "removing", p->next, p->unlisted.count));
        TRY(database_transact(p->update->db, DATABASE_WRITE, prune_some, p));
    }
    return SSK_OK;
}

ssk_status prune_entries(index_update *update) {
    if (update->files.count)
        qsort(update->files.paths, update->files.count, sizeof *update->files.paths, compare_paths);
    if (update->arrival_count)
        qsort(update->arrivals, update->arrival_count, sizeof *update->arrivals, compare_hashes);
    for (size_t i = 0; i < update->root_count; i++) {
        pruning p = {.update = update};
        ssk_status status = prune_root(&p, update->roots[i]);
        path_list_free(&p.unlisted);
        TRY(status);
    }
    return SSK_OK;
}
