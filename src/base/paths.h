/* Paths, and lists of them. */
#ifndef BASE_PATHS_H
#define BASE_PATHS_H

#include "base/file.h"

#include <dirent.h>
#include <limits.h>
#include <sys/stat.h>

typedef struct {
    char **paths;
    size_t count, capacity;
    size_t skipped; /* what could not be listed or is of a kind that is not read, each reported through the
                       options */
} path_list;

/* Takes over `path`, which may be NULL for want of memory. */
ssk_status path_list_add(path_list *list, char *path);
void path_list_free(path_list *list);
/* Sorts the paths from `first` on, bytewise. */
void path_list_sort(path_list *list, size_t first);
/* The places of the paths as sorted, equal ones in their own order. The caller frees them. */
ssk_status path_list_order(const path_list *list, size_t **order);

/* Returns `path`, which is left empty, and so names nothing, where the text is too long. */
const char *path_print(char path[PATH_MAX], const char *format, ...) __attribute__((format(printf, 2, 3)));
bool path_exists(const char *path);
bool path_is_folder(const char *path);

/* The last component, and a copy of what comes before it: "." for a bare name, NULL for want of memory. */
const char *path_name(const char *path);
char *path_folder(const char *path);

/* `extensions` are lower case, with spaces between them, and match any case. */
bool path_has_extension(const char *path, const char *extensions);
/* Whether a component is hidden, or is one that file servers and desktops keep for themselves. */
bool path_is_litter(const char *relative);

/* Rewrites a name from a file or an archive as a plain relative path: backslashes become slashes, and empty
 * components, "." and ".." go. Returns false if a ".." had nothing to take away. */
bool path_tidy(char *name);

/* Whether the name is that of a ZIP, 7z, RAR or tar archive. */
bool path_is_archive(const char *path);
/* A member of an archive is named as if the archive were a folder: /prints/pack.zip/boat/hull.stl. This is
 * the length of the archive's own path, the outermost if they are nested, or 0 where `path` names no member.
 * A folder that is named like an archive is none; an archive that is missing still is one. */
size_t path_archive_length(const char *path);

/* An absolute path whose last component stays as it is, even if that is a link. */
ssk_status path_resolve_folder(const char *path, char **absolute);

static inline int64_t nanoseconds(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec);
}

/* The time of the content's last change, in nanoseconds. */
static inline int64_t stamp_time(const struct stat *facts) { return nanoseconds(facts->st_mtim); }
/* The same for a change of any kind, of its name too, which no program can set back. */
static inline int64_t stamp_change(const struct stat *facts) { return nanoseconds(facts->st_ctim); }

/* Mixes some unsigned numbers into one. */
#define HASH_OF_NUMBERS(...)                                                                                 \
    hash_bytes((const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__})).low

/* Follows links. A broken one counts as a file, so that reading it says what is wrong. */
mode_t folder_entry_type(DIR *folder, const struct dirent *entry);

#endif
