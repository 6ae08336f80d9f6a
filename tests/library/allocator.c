#include "allocator.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MOST_BLOCKS = 1 << 14 };

static atomic_size_t calls, first_refused = 1, last_refused;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t blocks[MOST_BLOCKS], block_count; /* inverted, or a leak checker would see them as in use */

void allocator_refuse(size_t first, size_t last) {
    calls = 0;
    first_refused = first;
    last_refused = last;
}

bool allocator_relent(void) {
    last_refused = 0;
    return calls >= first_refused;
}

size_t allocator_outstanding(void) { return block_count; }

static bool is_refused(void) {
    size_t number = ++calls;
    if (number < first_refused || number > last_refused)
        return false;
    errno = ENOMEM;
    return true;
}

static void *note(void *block) {
    pthread_mutex_lock(&lock);
    if (block_count == MOST_BLOCKS)
        abort();
    if (block && block != MAP_FAILED)
        blocks[block_count++] = ~(size_t)block;
    pthread_mutex_unlock(&lock);
    return block;
}

/* Other libraries' blocks pass through here too, and are not in the list. */
static void forget(const void *block) {
    pthread_mutex_lock(&lock);
    for (size_t i = block_count; block && i--;)
        if (blocks[i] == ~(size_t)block) {
            blocks[i] = blocks[--block_count];
            break;
        }
    pthread_mutex_unlock(&lock);
}

/* Each name is also in `wrapped` in local.mk. Those that end in _chk replace others in a hardened build. */
#define WRAP(type, name, ...)                                                                                \
    type __real_##name(__VA_ARGS__);                                                                         \
    type __wrap_##name(__VA_ARGS__);                                                                         \
    type __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size) { return is_refused() ? NULL : note(__real_malloc(size)); }

WRAP(void *, calloc, size_t count, size_t size) {
    return is_refused() ? NULL : note(__real_calloc(count, size));
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size) {
    return is_refused() ? NULL : note(__real_aligned_alloc(alignment, size));
}

WRAP(void *, reallocarray, void *block, size_t count, size_t size) {
    if (is_refused())
        return NULL;
    forget(block);
    return note(__real_reallocarray(block, count, size));
}

WRAP(void *, realloc, void *block, size_t size) { return __wrap_reallocarray(block, size, 1); }

WRAP(char *, strdup, const char *text) { return is_refused() ? NULL : note(__real_strdup(text)); }

WRAP(char *, strndup, const char *text, size_t most) {
    return is_refused() ? NULL : note(__real_strndup(text, most));
}

WRAP(char *, realpath, const char *path, char *result) {
    return result ? __real_realpath(path, result) : is_refused() ? NULL : note(__real_realpath(path, NULL));
}

WRAP(int, vasprintf, char **text, const char *format, va_list arguments) {
    int length = is_refused() ? -1 : __real_vasprintf(text, format, arguments);
    note(length < 0 ? NULL : *text);
    return length;
}

WRAP(int, __vasprintf_chk, char **text, int level, const char *format, va_list arguments) {
    (void)level;
    return __wrap_vasprintf(text, format, arguments);
}

WRAP(void *, mmap, void *place, size_t size, int access, int flags, int descriptor, off_t offset) {
    return is_refused() ? MAP_FAILED : note(__real_mmap(place, size, access, flags, descriptor, offset));
}

WRAP(void, free, void *block) {
    forget(block);
    __real_free(block);
}

WRAP(int, munmap, void *block, size_t size) {
    forget(block);
    return __real_munmap(block, size);
}
