/* Work of uneven pieces, shared among the threads of one process or of all ranks.
 *
 * The leader is the thread that calls pipeline_run(), on rank 0. It goes through a list of pieces, and sends
 * out tasks for each. A lane, which is a thread of any rank, takes a task whenever it is free. The leader
 * stores the finished pieces in batches, while the lanes go on. */
#ifndef CLUSTER_PIPELINE_H
#define CLUSTER_PIPELINE_H

#include "cluster/packet.h"

/* ---- The lanes' side ---- */

typedef struct task_lane task_lane;

/* From 0, and below the number of this rank's lanes. */
int lane_number(const task_lane *lane);
/* Waits for the plan's answer(), whose reply replaces the question. */
ssk_status lane_ask(task_lane *lane, packet *question);

typedef struct task_kind {
    /* Packs what open() needs, such as a model. It is called only if there are other ranks. */
    void (*pack_setup)(const void *context, packet *setup);
    /* On another rank, makes a context like the leader's. `options` are that rank's, and last until close(),
     * which follows even a failure unless `*context` is NULL. `*lanes` comes as their threads. */
    ssk_status (*open)(packet *setup, const ssk_options *options, void **context, int *lanes);
    void (*close)(void *context);
    /* Runs on several lanes at once, and starts no threads. Its failure ends the run, so that of one file
     * belongs in the result. */
    ssk_status (*work)(void *context, task_lane *lane, packet *task, packet *result);
} task_kind;

/* ---- The leader's side ---- */

typedef struct pipeline pipeline;

/* The start of the caller's own structure, which comes as zeros. */
typedef struct work_piece {
    size_t number; /* from 0 */
    packet result; /* of its latest task */
    /* The pipeline's own: */
    struct work_piece *next;
    bool is_finished, is_preliminary;
    size_t bytes;
} work_piece;

/* All hooks run on the leader, and their failure ends the run. */
typedef struct {
    const task_kind *kind;
    void *context; /* of this rank's lanes */
    int lanes;
    ssk_cluster *cluster; /* NULL for this process alone. Else this must be within pipeline_lead() */
    const ssk_options *options;
    const char *activity; /* for progress */
    size_t count, piece_size;
    bool is_stepwise; /* progress comes before each piece, and a lone lane begins one at a time */

    void *user;
    /* Each of these two sends a task or finishes the piece, or leaves that to a later call for another one.
     * Pieces begin in order. Without receive(), a result finishes its piece. */
    ssk_status (*begin)(void *user, pipeline *self, work_piece *begun);
    ssk_status (*receive)(void *user, pipeline *self, work_piece *answered);
    /* Optional, as are the rest. */
    ssk_status (*answer)(void *user, packet *question, packet *reply);
    /* Pieces come in order, so the outcome does not depend on the lanes. There are two exceptions: one is
     * overtaken when those behind it fill the memory, and an interrupted run stores all that are finished. */
    ssk_status (*store)(void *user, work_piece *const *batch, size_t count);
    void (*release)(void *user, work_piece *unused);
} pipeline_plan;

/* A single lane in a single process is the leader itself. */
ssk_status pipeline_run(const pipeline_plan *plan);

/* The last two go before the usual ones. Progress is reported after each task that is not preliminary. */
typedef enum { TASK_USUAL, TASK_SLOW, TASK_PRELIMINARY } task_class;

/* Takes over `task`. A piece has one at a time. */
ssk_status pipeline_send(pipeline *self, work_piece *owner, packet *task, task_class class);
/* `bytes` are what it holds beside its result. */
void pipeline_finish(pipeline *self, work_piece *finished, size_t bytes);

/* ---- Ranks ---- */

/* Rank 0 calls lead(), and the others work on any of `kinds`, which end with NULL, until that returns. Then
 * all have its status, and its `outcome` of `size` bytes. `options` are resolved. */
ssk_status pipeline_lead(const ssk_options *options, const task_kind *const *kinds,
                         ssk_status (*lead)(void *user), void *user, void *outcome, size_t size);

#endif
