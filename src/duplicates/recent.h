/* The surfaces that one thread has used last, so that a group's first is not read again for every copy. */
#ifndef DUPLICATES_RECENT_H
#define DUPLICATES_RECENT_H

#include "duplicates/specimen.h"

enum { RECENT_PLACES = 32 };

/* Starts as zeros, but for `room`. */
typedef struct {
    size_t room; /* in bytes. The latest two are kept whatever they take */
    struct recent_place {
        content_hash key;
        signature *traits; /* a copy, for the surface to point to */
        surface loaded;
    } places[RECENT_PLACES]; /* the latest first */
    int count;
} recent_surfaces;

/* `loaded` is a view, which outlasts the next call and no more. */
ssk_status recent_fetch(recent_surfaces *from, const specimen *wanted, surface *loaded);
void recent_clear(recent_surfaces *unused);

#endif
