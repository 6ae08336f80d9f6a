/* From a file to its vectors in a space that is filled afterwards. Nothing here touches an index, so any
 * thread of any rank may do it. */
#ifndef INDEX_VIEWERS_H
#define INDEX_VIEWERS_H

#include "cluster/pipeline.h"
#include "index/entries.h"
#include "index/optional.h"
#include "index/reread.h"

typedef struct viewer viewer;

struct viewer_kind {
    const char *activity; /* for progress */
    int version;          /* differs where the same shape and model give other vectors */
    bool adapts;          /* its model learns the collection first */
    ssk_status (*open)(viewer *self, const siglip_source *model);
    ssk_status (*describe)(viewer *self, int lane, const shape *whole, packet *result);
};

extern const viewer_kind LOOKS_VIEWER, PHOTOS_VIEWER;
extern const task_kind VIEWING;

/* The context of VIEWING, for options->threads lanes. With `is_shared`, it keeps the model for other ranks.
 * `*opened` needs viewer_close() even after a failure. */
ssk_status viewer_open(int place, const siglip_source *model, bool is_shared, const ssk_options *options,
                       viewer **opened);
void viewer_close(viewer *unused);

/* A task names one content, and then each path that has it. */
packet viewing_task(content_hash hash, const entry_item *whole, size_t path_count);
/* Reads it from the first path that still has that content. `*path` is that one, or NULL if there is none.
 * `whole` needs shape_free() even after a failure. */
ssk_status viewing_read(packet *task, const ssk_options *options, const char **path, shape *whole);

/* Fills the count, the places and the vectors, which point into `result`. The count is 0 where no path has
 * the content any longer. A failure is that of the file. */
ssk_status viewing_result(packet *result, int width, entry_vectors *made);

#endif
