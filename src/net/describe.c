#include "net/describe.h"

#include "net/describer.h"

static ssk_status model_describer(ssk_model *model, nn_threading threading, describer **found) {
    if (!model->describers[threading])
        TRY(describer_create(model, DESCRIBE_DESCRIPTORS, threading, &model->describers[threading]));
    *found = model->describers[threading];
    return SSK_OK;
}

ssk_status describe_file(ssk_model *model, const char *path, float *descriptor) {
    describer *team;
    TRY(model_describer(model, NN_ONE_TEAM, &team));
    const sample_space *space = team->spaces;
    TRY(sample_file(space->buffers, path, model->options.up, model->options.threads, space->points,
                    space->views));
    return describer_run(team, 0, descriptor);
}

typedef struct {
    const char *const *paths;
    ssk_up up;
} file_source;

static ssk_status load_file(const void *user, size_t index, const sample_space *space) {
    const file_source *files = user;
    return sample_file(space->buffers, files->paths[index], files->up, 1, space->points, space->views);
}

ssk_status describe_files_with(const describer *lanes, const describe_batch *batch) {
    file_source files = {batch->paths, lanes->model->options.up};
    return describer_run_all(lanes, &(describer_batch){{load_file, &files},
                                                       NULL,
                                                       batch->count,
                                                       batch->descriptors,
                                                       batch->described,
                                                       "describing",
                                                       batch->before,
                                                       batch->total});
}

ssk_status describe_files(ssk_model *model, const describe_batch *batch) {
    describer *lanes;
    if (batch->count == 0)
        return SSK_OK;
    TRY(model_describer(model, NN_LANE_A_THREAD, &lanes));
    return describe_files_with(lanes, batch);
}
