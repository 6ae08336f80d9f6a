#include "base/memory.h"

#include "base/c_locale.h"
#include "base/cgroup.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

static void *checked(void *memory, size_t count, size_t size) {
    if (!memory)
        error_set("out of memory (%.0f MB were asked for)", (double)count * (double)size / 1e6);
    return memory;
}

void *memory_zeroed(size_t count, size_t size) { return checked(calloc(MAX(count, 1), size), count, size); }

void *memory_aligned(size_t bytes) {
    size_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    size_t size = round_up(MAX(bytes, 1), alignment);
    void *memory = checked(aligned_alloc(alignment, size), size, 1);
    if (memory && alignment == HUGE_PAGE)
        madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

ssk_status memory_reserve(void *array_pointer, size_t *capacity, size_t needed, size_t size) {
    size_t grown = MAX(needed, *capacity + *capacity / 2 + 16);
    void *array;
    memcpy(&array, array_pointer, sizeof array);
    array = checked(reallocarray(array, grown, size), grown, size);
    if (!array)
        return SSK_NO_MEMORY;
    memcpy(array_pointer, &array, sizeof array);
    *capacity = grown;
    return SSK_OK;
}

char *text_format(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    locale_t hosts = uselocale(c_locale());
    int length = vasprintf(&text, format, arguments);
    uselocale(hosts);
    va_end(arguments);
    return checked(length < 0 ? NULL : text, strlen(format), 1);
}

size_t memory_limit(void) {
    double machine = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double container = cgroup_memory_limit();
    return (size_t)MIN(machine, container);
}
