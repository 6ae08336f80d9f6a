/* One writer at a time. The lock is on a file of its own, INDEX-lock: closing a descriptor of the index would
 * drop SQLite's locks. */
#ifndef INDEX_LOCK_H
#define INDEX_LOCK_H

#include "base/error.h"

#include <limits.h>
#include <stdbool.h>

/* Starts as zeros. */
typedef struct {
    char path[PATH_MAX];
    int descriptor;
    bool is_held;
} writer_lock;

/* Waits for another writer, and reports the task "waiting". `index` has no links in it. */
ssk_status lock_take(writer_lock *lock, const char *index, const ssk_options *options);
void lock_release(writer_lock *lock);

#endif
