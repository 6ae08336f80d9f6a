/* Training programs that take turns in one block of memory. */
#ifndef TRAIN_GROUPS_H
#define TRAIN_GROUPS_H

#include "net/model.h"
#include "nn/program.h"

typedef struct {
    void *memory;
    size_t bytes;
    const nn_program *loaded; /* clear it when the weights change */
} group_memory;

ssk_status group_graph(ssk_model *model, nn_graph **graph);
/* Takes over `graph`. */
ssk_status group_compile(group_memory *shared, const ssk_model *model, nn_graph *graph, nn_program **program);
/* After the last compilation. */
ssk_status group_allocate(group_memory *shared, int group);
/* Makes `program` ready to be filled and run. */
ssk_status group_enter(group_memory *shared, nn_program *program);

#endif
