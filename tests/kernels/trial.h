/* One small graph with seeded weights and inputs, compiled and ready to run. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "base/memory.h"
#include "nn/program.h"

enum { TRIAL_BACKGROUND = 255, TRIAL_MAX_INPUTS = 8 };

typedef struct trial trial;

typedef struct {
    const char *name;
    nn_value *(*build)(trial *t);
    nn_shape shape; /* of the main input */
    nn_linear_spec linear;
    nn_conv_spec conv;
    float margin, smoothing;
    bool gives_scores;   /* else a linear layer turns its result into scores */
    bool has_chances;    /* in place of labels */
    bool has_many_kinks; /* so finite differences are less precise */
} graph_case;

extern const graph_case graph_cases[];
extern const size_t graph_case_count;

typedef struct {
    nn_mode mode;
    nn_precision precision;
    int threads;
    nn_threading threading;
    bool unfused;            /* pins every value, which stops fusion and the reuse of memory */
    bool dense;              /* names a background that the images do not have */
    const nn_weights *start; /* tensors to copy, such as calibrated ranges */
} trial_settings;

struct trial {
    const graph_case *spec;
    trial_settings settings;
    nn_weights weights;
    nn_graph *graph;
    nn_program *program;
    void *memory;
    random_stream random;
    int layers, input_count;
    struct {
        nn_value *value;
        void *content;
    } inputs[TRIAL_MAX_INPUTS];
    nn_value *result, *losses;
};

/* For builders. */
nn_name trial_layer(trial *t);
nn_value *trial_floats(trial *t, nn_shape shape);
nn_value *trial_indices(trial *t, nn_shape shape, int limit);
/* Grey images: a blank one, a full one, and then small blots. */
nn_value *trial_images(trial *t, nn_shape shape);

trial *trial_open(const graph_case *spec, trial_settings settings);
void trial_close(trial *t);

/* Loads the weights, runs from cleared gradients, and returns the summed loss. */
double trial_run(trial *t);

/* The case's result as floats, which the caller frees. */
float *trial_result(const trial *t, size_t *count);

#endif
