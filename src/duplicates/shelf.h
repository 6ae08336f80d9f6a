/* The surfaces that one thread has used last, so that a group's first is not read again for every copy. */
#ifndef DUPLICATES_SHELF_H
#define DUPLICATES_SHELF_H

#include "duplicates/specimen.h"

enum { SHELF_PLACES = 32 };

/* Starts as zeros, but for `room`. */
typedef struct {
    size_t room; /* in bytes. The latest two are kept whatever they take */
    struct shelved {
        const specimen *owner;
        surface loaded;
    } places[SHELF_PLACES]; /* the latest first */
    int count;
} shelf;

/* `loaded` is a view, which outlasts the next call and no more. */
ssk_status shelf_fetch(shelf *from, const specimen *wanted, surface *loaded);
void shelf_clear(shelf *unused);

#endif
