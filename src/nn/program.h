/* A compiled graph: a list of steps over one planned block of memory. A run allocates nothing. */
#ifndef NN_PROGRAM_H
#define NN_PROGRAM_H

#include "nn/graph.h"

typedef struct nn_program nn_program;

typedef enum {
    NN_ONE_TEAM,     /* all threads work on one run: training, and the latency of one shape */
    NN_LANE_A_THREAD /* each thread makes runs of its own, in a lane with its own values */
} nn_threading;

/* What `wanted` means on this CPU. The caller refuses int8 for weights that are not `quantized`. */
ssk_status nn_choose_precision(ssk_precision wanted, bool quantized, nn_precision *precision);

/* Fuses, adds the backward pass to a training graph, and plans. Takes over `graph`, even on failure. */
ssk_status nn_compile(nn_graph *graph, int threads, nn_threading threading, nn_program **program);
void nn_program_free(nn_program *program);

const nn_graph *nn_graph_of(const nn_program *program);

/* A program runs in memory that the caller owns. Programs that take turns may share it: bind and load
 * again after another has run. */
size_t nn_memory_needed(const nn_program *program);
void nn_bind(nn_program *program, void *memory);

/* Packs the weights. Needed before the first run and after they change. */
ssk_status nn_load(nn_program *program);

/* An input's or an output's memory. */
void *nn_data(const nn_program *program, int lane, const nn_value *value);

/* Runs every step. With NN_ONE_TEAM it opens a parallel region and `lane` is 0; with NN_LANE_A_THREAD, each
 * thread of the caller's region runs its own lane. */
ssk_status nn_run(nn_program *program, int lane);

typedef enum { NN_FORWARD, NN_BACKWARD, NN_BOTH } nn_pass;
/* For one team. */
ssk_status nn_run_pass(nn_program *program, nn_pass pass, const nn_partners *partners);

/* For one team: runs from `*step`, which starts at 0, and stops before the node `name` or at the end. */
ssk_status nn_run_until(nn_program *program, int *step, const char *name);

/* The time that lane 0 has spent on a node since compiling. False past the last. */
typedef struct {
    const char *name, *op; /* both NULL for a node that was fused away */
    double work;
    double load_seconds, forward_seconds, backward_seconds;
} nn_node_time;

bool nn_profile(const nn_program *program, int place, nn_node_time *time);
void nn_profile_reset(nn_program *program);

#endif
