/* Training a model, and timing one. */
#ifndef SHAPESEEK_TRAINING_H
#define SHAPESEEK_TRAINING_H

#include "base.h"

typedef struct {
    const char *stage;
    int epoch, epochs; /* from 1, over all stages */
    int64_t step, steps;
    uint64_t samples; /* seen since the first step */
    double loss;      /* mean over the epoch; NaN when no step was run */
    double accuracy;
    double validation_map;  /* NaN when not measured */
    double seconds;         /* that the epoch's steps took in this process */
    uint64_t timed_samples; /* seen in those seconds */
    /* Of `seconds`: passing gradients to other ranks during backward passes, and waiting for theirs
     * afterwards. */
    double sending_seconds, waiting_seconds;
    int ranks;
    uint64_t *samples_by_rank; /* for `last`, the caller sets this to NULL or to room for a count a rank */
    int restores;              /* how often T3DRN's safe training has gone back to its snapshot */
    uint64_t reserved[8];
} ssk_epoch;

typedef struct {
    const char *preset;           /* an installed preset's name, or an INI file */
    const char *const *overrides; /* each "section.key=value" */
    size_t override_count;
    const char *data;   /* NULL for generated shapes, where the preset has data.families */
    const char *output; /* its checkpoint is this name with ".checkpoint" added */
    const char *from;   /* a model whose weights start the run, or NULL */
    int64_t epochs;     /* over all stages; negative: the preset's */
    int64_t steps;      /* likewise, and wins over `epochs` */
    uint64_t seed;
    int restart;        /* ignore a checkpoint */
    const char *photos; /* labelled photos, for T3DRN; else NULL */
    void (*resumed)(void *user, int64_t step, int64_t steps);
    void (*epoch)(void *user, const ssk_epoch *epoch);
    uint64_t reserved[8];
} ssk_training;

/* Resumes from the checkpoint if there is one, and writes one when cancelled. */
SSK_API ssk_status ssk_train(const ssk_training *training, const ssk_options *options, ssk_epoch *last);

/* ---- Timing ---- */

typedef struct {
    const char *job; /* "prepare", "describe", "photo" or "train" */
    char name[64];
    double ms;   /* of wall time a shape, with all threads at work */
    double work; /* multiply-adds a shape, as the network's definition counts them; 0 where it has none */
    uint64_t reserved[2];
} ssk_stage_time;

typedef struct {
    const char *kernels, *precision;
    int threads;
    double describe_ms;         /* a shape, in bulk, with preparing */
    double describe_latency_ms; /* one shape alone, with preparing */
    double photo_ms;            /* a photo, in bulk, without decoding; NaN for a model that takes none */
    double train_ms; /* a shape, or an image for T3DRN: forward, backward and update of the whole network */
    size_t stage_count;
    ssk_stage_time stages[96];
    uint64_t reserved[8];
} ssk_timings;

/* Times a preset, or a model file, on generated shapes or on the shapes of `data`. */
SSK_API ssk_status ssk_bench(const char *preset, const char *const *overrides, size_t override_count,
                             const char *data, const ssk_options *options, ssk_timings *timings);

#endif
