/* Work of uneven pieces, shared among the threads of one process or of all ranks.
 *
 * The leader is the thread that calls crew_run(), on rank 0. It goes through a list of errands, and sends out
 * tasks for each. A lane, which is a thread of any rank, takes a task whenever it is free. The leader stores
 * the finished errands in batches, while the lanes go on. */
#ifndef CLUSTER_CREW_H
#define CLUSTER_CREW_H

#include "cluster/parcel.h"

/* ---- The lanes' side ---- */

typedef struct crew_lane crew_lane;

/* From 0, and below the number of this rank's lanes. */
int crew_lane_number(const crew_lane *lane);
/* Waits for the plan's answer(), whose reply replaces the question. */
ssk_status crew_ask(crew_lane *lane, parcel *question);

typedef struct crew_job {
    /* Packs what open() needs, such as a model. It is called only if there are other ranks. */
    void (*brief)(const void *context, parcel *briefing);
    /* On another rank, makes a context like the leader's. `options` are that rank's, and last until close(),
     * which follows even a failure unless `*context` is NULL. `*lanes` comes as their threads. */
    ssk_status (*open)(parcel *briefing, const ssk_options *options, void **context, int *lanes);
    void (*close)(void *context);
    /* Runs on several lanes at once, and starts no threads. Its failure ends the run, so that of one file
     * belongs in the result. */
    ssk_status (*work)(void *context, crew_lane *lane, parcel *task, parcel *result);
} crew_job;

/* ---- The leader's side ---- */

typedef struct crew crew;

/* The start of the caller's own structure, which comes as zeros. */
typedef struct errand {
    size_t number; /* from 0 */
    parcel result; /* of its latest task */
    /* The crew's own: */
    struct errand *next;
    bool is_finished;
    size_t bytes;
} errand;

/* All hooks run on the leader, and their failure ends the run. */
typedef struct {
    const crew_job *job;
    void *context; /* of this rank's lanes */
    int lanes;
    ssk_cluster *cluster; /* NULL for this process alone. Else this must be within crew_lead() */
    const ssk_options *options;
    const char *activity; /* for progress */
    size_t count, errand_size;

    void *user;
    /* Each of these two sends a task or finishes the errand, or leaves that to a later call for another one.
     * Errands begin in order. Without receive(), a result finishes its errand. */
    ssk_status (*begin)(void *user, crew *team, errand *begun);
    ssk_status (*receive)(void *user, crew *team, errand *answered);
    /* Optional, as are the rest. */
    ssk_status (*answer)(void *user, parcel *question, parcel *reply);
    /* Errands come in order, so the outcome does not depend on the lanes. There are two exceptions: one is
     * overtaken when those behind it fill the memory, and an interrupted run stores all that are finished. */
    ssk_status (*store)(void *user, errand *const *batch, size_t count);
    void (*release)(void *user, errand *unused);
} crew_plan;

/* A single lane in a single process is the leader itself. */
ssk_status crew_run(const crew_plan *plan);

/* Takes over `task`. An errand has one at a time. Urgent ones go before the others. */
ssk_status crew_send(crew *team, errand *owner, parcel *task, bool is_urgent);
/* `bytes` are what it holds beside its result. */
void crew_finish(crew *team, errand *finished, size_t bytes);

/* ---- Ranks ---- */

/* Rank 0 calls lead(), and the others work on any of `jobs`, which end with NULL, until that returns. Then
 * all have its status, and its `outcome` of `size` bytes. `options` are resolved. */
ssk_status crew_lead(const ssk_options *options, const crew_job *const *jobs, ssk_status (*lead)(void *user),
                     void *user, void *outcome, size_t size);

#endif
