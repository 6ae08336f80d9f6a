/* An open hash table whose slots hold a number plus 1. Its user compares the keys. */
#ifndef GEOMETRY_NUMBER_TABLE_H
#define GEOMETRY_NUMBER_TABLE_H

#include "base/random.h"

typedef struct {
    uint32_t *slots;
    size_t size;
} number_table;

static inline size_t first_slot(const number_table *t, uint64_t key) {
    return (size_t)((random_bits(&(random_stream){key}) >> 32) * t->size >> 32);
}

static inline size_t next_slot(const number_table *t, size_t slot) {
    return slot + 1 < t->size ? slot + 1 : 0;
}

#endif
