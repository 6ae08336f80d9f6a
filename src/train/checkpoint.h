/* What a training run writes and reads: checkpoints and the finished model. */
#ifndef TRAIN_CHECKPOINT_H
#define TRAIN_CHECKPOINT_H

#include "base/file.h"
#include "train/context.h"

/* Tensors under this name belong to the run, not to the model. */
#define TRAINING_PREFIX "training"
/* And those under this one hold bytes, not numbers. */
#define FILE_LIST_PREFIX TRAINING_PREFIX ".files"

/* Where a run stands. Data order and random numbers follow from `step`. */
typedef struct {
    json_int_t step, samples;
    json_int_t epoch_samples;
    double epoch_loss, epoch_correct; /* sums */
    double best_map;                  /* on the validation part; -1 before the first */
    json_t *history, *notes;          /* objects: the loss curves, and whatever else a recipe must remember */
} run_position;

#define IDENTITY_SEED "its seed"
#define IDENTITY_SOURCE "the model that it started from"
#define IDENTITY_UP "its up axis"

/* `identity` is an object of everything, besides the settings, that must match for a run to resume. */
ssk_status checkpoint_write(const training_context *context, json_t *identity, const run_position *position,
                            const char *path);
/* `saved` is NULL if there is no such file. Only the first rank need see it. */
ssk_status checkpoint_open(const ssk_cluster *cluster, const char *path, neural_model **saved);
/* These refuse the checkpoint of another run: the first by all that is known before the data is read. */
ssk_status checkpoint_check_settings(const training_preset *preset, json_t *identity,
                                     const neural_model *saved);
ssk_status checkpoint_restore_position(json_t *identity, run_position *position, const neural_model *saved);
ssk_status checkpoint_restore_weights(neural_model *model, const neural_model *saved);

/* Remembers the model's tensors as the best so far. */
ssk_status weights_keep_as_best(neural_model *model);

/* Drops the optimiser's state, and the branches' heads once no stage uses them. */
void weights_begin_stage(const training_context *context, stage_kind kind);

/* Writes the model without what only training needs, with the best weights where some were kept. `history`
 * may be NULL. */
ssk_status write_finished_model(const training_context *context, json_t *history, const char *path);

#endif
