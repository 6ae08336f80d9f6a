/* Which images are views of one shape: those of one folder whose names differ only in the number before the
 * extension or, where there is none, in the word after the last underscore. */
#ifndef SOURCE_GROUPS_H
#define SOURCE_GROUPS_H

#include "base/paths.h"

enum { MOST_VIEWS = 80 }; /* in a published set; a larger group is more likely numbered photos */

/* The length of what `path` shares with the rest of its group. */
size_t group_stem_length(const char *path);

/* Brings each group together, with its numbers in order. */
void groups_sort(char **paths, size_t count);
/* How many of the sorted paths, from the first on, are one group. */
size_t group_size(char *const *paths, size_t count);

/* The group that `path` belongs to, in order. A file that is not named like an image is alone. */
ssk_status group_list(const char *path, path_list *group);

#endif
