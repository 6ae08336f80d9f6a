/* Disjoint sets, as an array of parents. A set's root is its lowest member. */
#ifndef ITEMS_SETS_H
#define ITEMS_SETS_H

#include "base/memory.h"

#define NOWHERE UINT32_MAX

static inline uint32_t *sets_create(size_t count) {
    uint32_t *parents = NEW(uint32_t, count);
    for (size_t i = 0; parents && i < count; i++)
        parents[i] = (uint32_t)i;
    return parents;
}

static inline uint32_t sets_root(uint32_t *parents, uint32_t member) {
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

/* Returns the root of the union. */
static inline uint32_t sets_join(uint32_t *parents, uint32_t a, uint32_t b) {
    a = sets_root(parents, a);
    b = sets_root(parents, b);
    return parents[MAX(a, b)] = MIN(a, b);
}

/* Replaces each parent, unless it is NOWHERE, by its set's number, and returns how many sets there are. */
static inline size_t sets_number(uint32_t *parents, size_t count) {
    uint32_t sets = 0;
    for (size_t i = 0; i < count; i++)
        if (parents[i] != NOWHERE)
            parents[i] = parents[i] == i ? sets++ : parents[parents[i]];
    return sets;
}

#endif
