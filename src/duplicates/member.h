/* An entry, and how it stands to the others. */
#ifndef DUPLICATES_MEMBER_H
#define DUPLICATES_MEMBER_H

#include "base/memory.h"
#include "base/options.h"
#include "duplicates/relation.h"

typedef struct member {
    specimen file;
    bool skipped;          /* then the rest means nothing */
    char *cause;           /* of that, in a lane's copy */
    struct member *first;  /* of its group, which may be itself; always earlier than the rest */
    struct member *mirror; /* for a first: an earlier first that is its other hand, or NULL */
    verdict standing;      /* to `first`; or, for a first, to `mirror` */
    struct member *twin;   /* the earliest with the same content */
    struct member *next_twin;
    struct member **holders; /* for an earliest twin: the others that contain it */
    size_t holder_count, holder_capacity;
} member;

/* Reports this thread's error message, once for each member. */
static inline void member_skip(member *m, const ssk_options *options) {
    if (!m->skipped)
        report_skipped(options);
    m->skipped = true;
}

#endif
