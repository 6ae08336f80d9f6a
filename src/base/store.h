/* Prepared data on disk, under a bound. A blob's name is a hash of all that it depends on, so a stale one
 * cannot be found. The store only ever saves time: when it is full, damaged or unwritable, work is redone. */
#ifndef BASE_STORE_H
#define BASE_STORE_H

#include "base/file.h"

#include <limits.h>
#include <stdatomic.h>

/* Where the folder `name` of the user's cache is, or would be. False if the user has no cache. */
bool user_cache_folder(const char *name, char folder[PATH_MAX]);

typedef struct {
    char *folder; /* NULL: nothing is stored */
    int64_t limit;
    _Atomic int64_t room;
    atomic_size_t own; /* blobs that this run has touched or written: the newest */
} blob_store;

ssk_status store_open(blob_store *store);
void store_close(blob_store *store);

/* The key of a blob that belongs to another. */
content_hash store_subkey(content_hash key, const char *name);

/* Whether the blob is there. Marks it as just used. */
bool store_touch(blob_store *store, content_hash key);
/* Removes other runs' oldest blobs until `count` more of `size` bytes fit. Each of `writers` processes gets
 * an equal part of the room. */
void store_make_room(blob_store *store, size_t count, size_t size, int writers);

bool store_get(const blob_store *store, content_hash key, void *bytes, size_t size);
void store_put(blob_store *store, content_hash key, const void *bytes, size_t size);

#endif
