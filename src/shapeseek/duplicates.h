/* The entries of an index that are copies of one another. */
#ifndef SHAPESEEK_DUPLICATES_H
#define SHAPESEEK_DUPLICATES_H

#include "index.h"

/* How a file differs from the first of its group. Several may hold; an identical file has no other. */
typedef enum {
    SSK_COPY_IDENTICAL = 1, /* the same bytes */
    SSK_COPY_CONVERTED = 2, /* another format, unit or up axis, or other bytes with nothing else changed */
    SSK_COPY_TURNED = 4,
    SSK_COPY_MOVED = 8,
    SSK_COPY_SCALED = 16,
    SSK_COPY_RETRIANGULATED = 32
} ssk_copy_relation;

enum { SSK_COPY_RELATIONS = 6 };

/* The word for one relation, such as "turned" or "re-triangulated"; NULL for any other value. */
SSK_API const char *ssk_copy_relation_name(unsigned relation);

typedef struct {
    char *path;
    unsigned relations; /* ssk_copy_relation bits; 0 for the first of a group */
    double scale;       /* its size over the first's; 1 unless SSK_COPY_SCALED */
    uint64_t reserved[4];
} ssk_copy;

typedef struct {
    ssk_copy *copies; /* two or more, each of which has been compared with the first */
    size_t count;
    uint64_t reserved[4];
} ssk_copy_group;

/* A left and a right hand. Each path stands for its group, if it has one, and is that group's first. */
typedef struct {
    char *paths[2];
    double scale; /* the second's size over the first's */
    uint64_t reserved[2];
} ssk_mirror_pair;

/* A file that others hold whole, at its size: as one of their parts, or all its parts among theirs. */
typedef struct {
    char *path;
    char **in; /* the others, bytewise. None is in its group */
    size_t count;
    uint64_t reserved[4];
} ssk_contained;

typedef struct {
    ssk_copy_group *groups; /* by their first paths, bytewise */
    size_t group_count;
    ssk_mirror_pair *mirrors; /* likewise */
    size_t mirror_count;
    size_t entries;           /* of the index */
    size_t skipped;           /* entries whose files are gone, changed or unreadable */
    ssk_contained *contained; /* by path */
    size_t contained_count;
    uint64_t reserved[6];
} ssk_duplicates;

/* Groups the entries that are the same shape, however it was saved. It reads the indexed files, and writes
 * only to the user's cache. `options` gives the threads, the memory and the callbacks: `progress` may cancel,
 * and `skipped` names each entry that is left out. NULL stands for the options that the index was opened
 * with. After a failure, `found` is empty. */
SSK_API ssk_status ssk_find_duplicates(ssk_index *index, const ssk_options *options, ssk_duplicates *found);
SSK_API void ssk_duplicates_free(ssk_duplicates *found);

#endif
