/* Reading a whole index. */
#ifndef INDEX_VISIT_H
#define INDEX_VISIT_H

#include "model/model.h"
#include "shapeseek/index.h"

/* Entries [first, first + count) of `total`, in no order of paths. Only `model` outlives the visit. */
typedef struct {
    const ssk_model *model;
    size_t total, first, count;
    const ssk_entry *entries;
    const float *descriptors; /* [count][model_width] */
} index_piece;

/* Shows `visit` every entry of one snapshot, a few hundred at a time; an empty index has no pieces. Writers
 * wait meanwhile, so `visit` should only copy what it needs. It must not use the handle. */
ssk_status index_visit(ssk_index *index, ssk_status (*visit)(void *user, const index_piece *piece),
                       void *user);

#endif
