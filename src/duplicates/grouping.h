/* Sorting an index's entries into groups of copies. */
#ifndef DUPLICATES_GROUPING_H
#define DUPLICATES_GROUPING_H

#include "duplicates/relation.h"

typedef struct member {
    specimen file;
    atomic_bool skipped;   /* then the rest means nothing */
    struct member *first;  /* of its group, which may be itself; always earlier than the rest */
    struct member *mirror; /* for a first: an earlier first that is its other hand, or NULL */
    verdict standing;      /* to `first`; or, for a first, to `mirror` */
    struct member *twin;   /* the earliest with the same content */
} member;

/* Fills one of `members`, which start as zeros, for each entry. `options` are resolved. */
ssk_status group_entries(const ssk_entries *entries, const ssk_options *options, member *members);

#endif
