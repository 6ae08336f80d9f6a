/* An open index, which many threads share and which follows its file.
 *
 * Calls that overlap share one connection and one read transaction, the snapshot. It is taken when a call
 * finds no other at work, and only then do the file, the model and the fields below them change. */
#ifndef INDEX_HANDLE_H
#define INDEX_HANDLE_H

#include "index/places.h"
#include "vectors/cache.h"

#include <pthread.h>

typedef struct waiter waiter;
typedef struct search_buffers search_buffers;
typedef struct towers towers;

/* What tells that a path has come to hold other bytes. */
typedef struct {
    int64_t device, inode, size, seconds, nanoseconds;
} file_signature;

typedef struct {
    code_cache codes;
    uint64_t revision;
} space_cache;

struct ssk_index {
    char *path;          /* absolute, with its links unresolved */
    ssk_options options; /* resolved */

    pthread_mutex_t lock; /* guards all that follows */
    waiter *first_waiter, *last_waiter;
    int active, admitted; /* calls in the snapshot: now, and so far */

    index_file file;
    file_signature signature;
    ssk_model **models; /* all that the spaces have had, since callers may hold any */
    size_t model_count, model_capacity;
    ssk_model *model, *first_model; /* of the shapes; NULL until a call needs one */
    bool has_model;                 /* whether `model` is this revision's */
    ssk_index_info info;            /* the revision is 0 until the rest is known */
    root_moves moves;

    towers *towers; /* towers.c's */

    /* hits.c's */
    bool searched;
    pthread_t first_searcher;
    space_cache *caches; /* by a space's place in the file */
    size_t cache_count;
    search_buffers *idle_buffers;
};

/* Loads no model. `index` needs index_close() even after a failure. */
ssk_status index_open(ssk_index *index, const char *path, const ssk_options *options);
void index_close(ssk_index *index);

/* Runs `work` in the snapshot, with the lock held. It may release the lock while it does without the
 * connection. At most options.threads calls are at work, and the others wait in the order that they came. */
ssk_status index_read(ssk_index *index, ssk_status (*work)(void *user), void *user);
/* The same for work that needs no model of the shapes, which is then not loaded. */
ssk_status index_read_tables(ssk_index *index, ssk_status (*work)(void *user), void *user);

ssk_status index_load_model(ssk_index *index);
/* The present model of the shapes. It takes a snapshot of its own. */
ssk_model *index_model(ssk_index *index);
/* That of any space, inside index_read(). Both live as long as the handle. */
ssk_status index_model_of(ssk_index *index, space *wanted, ssk_model **model);

#endif
