/* Letters between ranks. MPI spins wherever it waits, so nothing here lets it: the caller sleeps between
 * looks. One thread at a time may use a rank's post. */
#ifndef CLUSTER_POST_H
#define CLUSTER_POST_H

#include "cluster/cluster.h"
#include "cluster/letters.h"

/* Starts as zeros but for the cluster. */
typedef struct {
    const ssk_cluster *cluster;
    letter_queue outgoing, incoming;
    double pause;
} post;

/* Takes over the letter. If that is NULL or cut short, or if there is no room for one that arrives, the ranks
 * have lost track of each other, and the job is ended as when MPI fails. */
void post_send(post *own, letter *sent);
/* The next letter that has arrived, or NULL. Those of one rank keep their order. */
letter *post_receive(post *own);

/* The seconds until the next look, which grow while nothing moves. */
double post_pause(post *own);
void post_sleep(post *own);
/* Waits until all letters have left. */
void post_flush(post *own);

#endif
