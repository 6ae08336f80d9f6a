/* Allocation. A NULL result has already set the error message; free() releases everything. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include "base/error.h"

#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum { CACHE_LINE = 64 };

static inline size_t divide_up(size_t n, size_t step) { return (n + step - 1) / step; }
static inline size_t round_up(size_t n, size_t step) { return divide_up(n, step) * step; }

void *memory_zeroed(size_t count, size_t size);
#define NEW(type, count) ((type *)memory_zeroed(count, sizeof(type)))

/* Not cleared. Starts on a cache line, and lies on huge pages when large. */
void *memory_aligned(size_t bytes);

/* Makes room for `needed` elements in the array that `array_pointer` points to, growing geometrically. */
ssk_status memory_reserve(void *array_pointer, size_t *capacity, size_t needed, size_t size);
#define RESERVE(array, capacity, needed)                                                                     \
    ((needed) <= (capacity) ? SSK_OK : memory_reserve(&(array), &(capacity), needed, sizeof *(array)))

char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
static inline char *text_copy(const char *text) { return text_format("%s", text); }

/* Bytes of memory that the machine, or the container, allows. */
size_t memory_limit(void);

#endif
