#include "train/groups.h"

#include "base/memory.h"
#include "net/describer.h"

ssk_status group_graph(ssk_model *model, nn_graph **graph) {
    nn_precision precision;
    TRY(model_precision(model, false, &precision));
    return (*graph = nn_graph_create(&model->weights, NN_TRAINING, precision)) ? SSK_OK : SSK_NO_MEMORY;
}

ssk_status group_compile(group_memory *shared, const ssk_model *model, nn_graph *graph,
                         nn_program **program) {
    TRY(nn_compile(graph, model->options.threads, NN_ONE_TEAM, program));
    shared->bytes = MAX(shared->bytes, nn_memory_needed(*program));
    return SSK_OK;
}

ssk_status group_allocate(group_memory *shared, int group) {
    if (shared->bytes > memory_limit())
        return FAIL(SSK_NO_MEMORY, "a group of %d needs %.1f GB, and %.1f GB can be had; lower train.group",
                    group, (double)shared->bytes / 1e9, (double)memory_limit() / 1e9);
    return (shared->memory = memory_aligned(shared->bytes)) ? SSK_OK : SSK_NO_MEMORY;
}

ssk_status group_enter(group_memory *shared, nn_program *program) {
    if (shared->loaded == program)
        return SSK_OK;
    shared->loaded = program;
    nn_bind(program, shared->memory);
    return nn_load(program);
}
