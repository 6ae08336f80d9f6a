/* A batch as groups, each with its own batch-norm statistics, so that neither its size nor the number of
 * ranks changes what is learned. The ranks form teams. Each team takes every so-manyth group, and its ranks
 * share that group's samples and statistics. Programs take turns in one block of memory. */
#ifndef TRAIN_GROUPS_H
#define TRAIN_GROUPS_H

#include "cluster/exchange.h"
#include "nn/optimizer.h"
#include "train/context.h"

/* This rank's part of a group. Its samples are a run of the group's, or with `paired`, a run and its mirror
 * image, so that the first and the last, and so on, stay together. */
typedef struct {
    int size, skipped, items;
    int communicator; /* of the ranks that have any of it, if it is `spread` over several */
    bool spread;
} group_share;

typedef struct {
    const training_context *context;
    int batch, groups, teams, team; /* `team` is -1 for a rank that has nothing to do */
    bool paired;
    group_share shares[2]; /* of a whole group, and of a batch's short last one */

    void *memory;
    size_t bytes;
    const nn_program *loaded;
    optimizer optimizer;
    gradient_exchange exchange;

    /* Running statistics: each group starts from those of the step, and their changes are applied in order.
     */
    nn_tensor **running;
    size_t running_count, running_floats;
    float *step_start;
    double *changes;
    int communicator;
    double sending, waited; /* the last step's seconds on gradients: within the backward pass, and after it */
} group_set;

/* Free it even after a failure. */
ssk_status groups_create(group_set *set, const training_context *context, int batch, bool paired);
void groups_free(group_set *set);

/* The items of the program for a whole or a short group: 0 if none is needed. */
int groups_program_items(const group_set *set, bool is_short);
ssk_status groups_graph(const group_set *set, nn_graph **graph);
/* Takes over `graph`. */
ssk_status groups_compile(group_set *set, nn_graph *graph, nn_program **program);
/* After the last compilation. `program` has every tensor of the others. */
ssk_status groups_prepare(group_set *set, const nn_program *program, stage_kind stage);

typedef struct {
    int number; /* of the group; -1 before the first */
    bool is_short;
} group_turn;

void groups_begin_step(group_set *set);
/* Moves to the next group of which this rank has a part. */
bool groups_next(const group_set *set, group_turn *turn);
/* Where an item of the program stands in the batch. */
int groups_place(const group_set *set, group_turn turn, int item);
/* Makes `program` ready to be filled. */
ssk_status groups_enter(group_set *set, nn_program *program);
/* A forward pass alone leaves no trace in the running statistics, unless the backward pass follows it. */
ssk_status groups_run(group_set *set, nn_program *program, group_turn turn, nn_pass pass);
/* Completes the gradient and the running statistics, on every rank. */
void groups_end_step(group_set *set);

#endif
