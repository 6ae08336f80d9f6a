/* Messages between ranks. MPI spins wherever it waits, so nothing here lets it: the caller sleeps between
 * looks. One thread at a time may use a rank's mailbox. */
#ifndef CLUSTER_MAILBOX_H
#define CLUSTER_MAILBOX_H

#include "cluster/cluster.h"
#include "cluster/message.h"

/* Starts as zeros but for the cluster. */
typedef struct {
    const ssk_cluster *cluster;
    message_queue outgoing, incoming;
    double pause;
} mailbox;

/* Takes over the message. If that is NULL or cut short, or if there is no room for one that arrives, the
 * ranks have lost track of each other, and the job is ended as when MPI fails. */
void mailbox_send(mailbox *own, message *sent);
/* The next message that has arrived, or NULL. Those of one rank keep their order. */
message *mailbox_receive(mailbox *own);

/* The seconds until the next look, which grow while nothing moves. */
double mailbox_pause(mailbox *own);
void mailbox_sleep(mailbox *own);
/* Waits until all messages have left. */
void mailbox_flush(mailbox *own);

#endif
