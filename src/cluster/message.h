/* What the leader and the lanes of a pipeline send each other, within a process and between ranks. */
#ifndef CLUSTER_MESSAGE_H
#define CLUSTER_MESSAGE_H

#include "base/memory.h"
#include "cluster/packet.h"

typedef enum {
    MESSAGE_TASK, /* also one that a rank gives back */
    MESSAGE_RESULT,
    MESSAGE_QUESTION,
    MESSAGE_REPLY,
    MESSAGE_FAILURE, /* a status in place of a task's result or, without a piece, of a whole rank */
    /* Only between ranks: */
    MESSAGE_BEGIN, /* a setup follows */
    MESSAGE_READY,
    MESSAGE_END, /* of a run, and its receipt */
    MESSAGE_OUTCOME
} message_kind;

typedef struct {
    message_kind kind;
    struct work_piece *piece; /* an address on rank 0 */
    int number;               /* the lane that asks, or the kind of task that begins */
    int lanes, room;          /* of the rank that writes: the tasks that it runs at once, and will hold */
} message_header;

typedef struct message {
    message_header is;
    packet content;
    int rank;     /* the other end */
    int request;  /* while MPI moves it */
    double since; /* when a task arrived */
    struct message *next;
} message;

typedef struct {
    message *first, *last;
    size_t count;
} message_queue;

/* NULL for want of memory. */
static inline message *message_new(message_kind kind, int rank) {
    message *made = NEW(message, 1);
    if (made)
        *made = (message){.is.kind = kind, .rank = rank};
    return made;
}

static inline void message_free(message *unused) {
    if (unused)
        packet_free(&unused->content);
    free(unused);
}

/* The content becomes the status and this thread's message. */
static inline void message_fail(message *failed, ssk_status status) {
    packet_free(&failed->content);
    packet_put_status(&failed->content, status);
    failed->is.kind = MESSAGE_FAILURE;
}

static inline ssk_status message_failure(message *failed) {
    TRY(packet_status(&failed->content));
    return packet_take_status(&failed->content);
}

static inline void queue_add(message_queue *queue, message *added) {
    added->next = NULL;
    *(queue->count++ ? &queue->last->next : &queue->first) = added;
    queue->last = added;
}

/* NULL if it is empty. */
static inline message *queue_take(message_queue *queue) {
    message *taken = queue->first;
    if (taken) {
        queue->first = taken->next;
        queue->count--;
    }
    return taken;
}

#endif
