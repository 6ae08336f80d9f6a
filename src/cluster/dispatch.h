/* Rank 0's thread that hands a pool's tasks to the other ranks, and adds what they send to its news. So they
 * are served while the leader stores a batch, and while rank 0's own lanes are in long tasks. */
#ifndef CLUSTER_DISPATCH_H
#define CLUSTER_DISPATCH_H

#include "cluster/lanes.h"

typedef struct dispatcher dispatcher;

/* Sets the other ranks up for the pool's kind of task. The caller makes no call of MPI until dispatch_stop().
 */
ssk_status dispatch_start(const ssk_cluster *cluster, lane_pool *pool, dispatcher **started);
/* No task may be out. Takes NULL. */
void dispatch_stop(dispatcher *unused);

/* Of the other ranks that are ready. */
int dispatch_lanes(const dispatcher *self);
void dispatch_reply(dispatcher *self, message *reply);

#endif
