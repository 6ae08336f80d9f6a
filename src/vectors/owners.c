#include "vectors/owners.h"

#include "base/memory.h"

ssk_status owner_set_add(owner_set *set, int32_t owner) {
    if (set->count && set->runs[set->count - 1].last == (int64_t)owner - 1) {
        set->runs[set->count - 1].last = owner;
        return SSK_OK;
    }
    TRY(RESERVE(set->runs, set->capacity, set->count + 1));
    set->runs[set->count++] = (owner_run){.first = owner, .last = owner};
    return SSK_OK;
}

static int by_first(const void *left, const void *right) {
    const owner_run *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

void owner_set_sort(owner_set *set) {
    if (set->count)
        qsort(set->runs, set->count, sizeof *set->runs, by_first);
}

static int by_overlap(const void *left, const void *right) {
    const owner_run *a = left, *b = right;
    return (a->first > b->last) - (a->last < b->first);
}

bool owner_set_meets(const owner_set *set, int32_t first, int32_t last) {
    return set->count && bsearch(&(owner_run){.first = first, .last = last}, set->runs, set->count,
                                 sizeof *set->runs, by_overlap);
}
