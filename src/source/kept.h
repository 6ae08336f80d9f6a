/* A worker's answer for a file that is slow to mesh, kept in the user's cache under the file's content. */
#ifndef SOURCE_KEPT_H
#define SOURCE_KEPT_H

#include "base/store.h"
#include "worker/worker.h"

typedef struct {
    const char *path;
    size_t memory; /* as for a worker */
    blob_store store;
    content_hash content;
} kept_mesh;

/* `place` has its first two set, and then needs kept_close(). What `answer` gets is still to be checked. */
bool kept_find(kept_mesh *place, worker_result *answer);
/* After that has found nothing. Keeps nothing if the file has changed since. */
void kept_put(kept_mesh *place, const worker_result *answer);
void kept_close(kept_mesh *place);

#endif
