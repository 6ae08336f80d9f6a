/* Stands between the library's own code and the C library's allocating functions, by the linker's --wrap. */
#ifndef TESTS_LIBRARY_ALLOCATOR_H
#define TESTS_LIBRARY_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>

/* Of the allocations from now on, those numbered `first` to `last` fail. They count from 1. */
void allocator_refuse(size_t first, size_t last);
/* Ends that, and tells whether any has failed. */
bool allocator_relent(void);

/* The blocks and mappings that were handed out and not yet given back. */
size_t allocator_outstanding(void);

#endif
