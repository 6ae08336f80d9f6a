/* A set of owners, as runs of numbers. Owners that were added together make one run, however many. */
#ifndef VECTORS_OWNERS_H
#define VECTORS_OWNERS_H

#include "base/error.h"

#include <stdbool.h>

typedef struct {
    int32_t first, last;
} owner_run;

/* Starts as zeros. free() releases `runs`. */
typedef struct {
    owner_run *runs;
    size_t count, capacity;
} owner_set;

/* Each owner once, in any order. */
ssk_status owner_set_add(owner_set *set, int32_t owner);
/* Comes between adding and asking. */
void owner_set_sort(owner_set *set);
/* Whether any owner from `first` to `last` is in the set. */
bool owner_set_meets(const owner_set *set, int32_t first, int32_t last);

#endif
