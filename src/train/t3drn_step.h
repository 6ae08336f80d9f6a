/* The gradient of T3DRN's loss over a batch of photos and as many views. A batch runs as groups, each with
 * its own batch-norm statistics and its own pairs of partners. */
#ifndef TRAIN_T3DRN_STEP_H
#define TRAIN_T3DRN_STEP_H

#include "net/t3drn.h"
#include "train/groups.h"

typedef struct {
    nn_program *program;

    int items;
    t3drn_step values;
} t3drn_group;

typedef struct {
    const training_context *context;
    int batch, blocks;
    t3drn_group groups[VIT_MAX_BLOCKS][2]; /* [perturbed block][a batch's short last group] */
    group_set set;
    double *sums; /* over the batch: see t3drn_step.c */
} t3drn_trainer;

/* Free it even after a failure. */
ssk_status t3drn_trainer_create(t3drn_trainer *self, const training_context *context, int batch);
void t3drn_trainer_free(t3drn_trainer *self);

typedef struct {
    /* Writes image `place` of the batch's photos or views, as pixels or as frozen tokens, and its label or
     * its camera. Called from several threads at once. */
    ssk_status (*load)(const void *user, int domain, int place, void *image, int32_t *tag);
    const void *user;
    random_stream random; /* dropout's */
    int block;            /* whose input is perturbed */
    bool clean_leads;
    float alpha, beta, reversal;
} t3drn_batch;

typedef struct {
    double loss, terms[TERM_COUNT]; /* the terms come without their weights */
    double accuracy;                /* on the photos */
    int diversity, own_photos;
} t3drn_totals;

ssk_status t3drn_gradient(t3drn_trainer *self, const t3drn_batch *batch, t3drn_totals *totals);

#endif
