/* Finding entries by the words in their paths and in their parts' names. It runs inside index_read_tables().
 */
#ifndef INDEX_NAMES_H
#define INDEX_NAMES_H

#include "index/hits.h"

/* A file matches if its path and one of its parts have all the words between them. The strength is 1 for a
 * file whose name is just those words, from 0.75 for one whose name holds them, from 0.56 to 0.75 for a
 * part's name, and 0.375 for the folders alone. */
typedef struct {
    int32_t key;
    uint32_t item; /* the part whose name has matched, or 0 */
    float strength;
} name_match;

typedef struct {
    name_match *items; /* by key. The caller frees them, even after a failure */
    size_t count, capacity;
} name_matches;

/* SSK_INVALID for a text that is too long. It needs no index. */
ssk_status names_check_text(const char *text);

ssk_status names_match(ssk_index *index, const char *text, name_matches *all);
/* NULL for a file that does not match. */
const name_match *name_match_of(const name_matches *all, int32_t key);

/* The strongest `count` of the matches that pass the filter. A hit's score and rank are its strength. */
ssk_status names_choose(const finder *from, const name_matches *all, size_t count, hit_list *found);
/* Both steps in one. */
ssk_status names_find(const finder *from, const char *text, size_t count, hit_list *found);

#endif
