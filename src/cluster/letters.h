/* What the leader and the lanes of a crew send each other, within a process and between ranks. */
#ifndef CLUSTER_LETTERS_H
#define CLUSTER_LETTERS_H

#include "base/memory.h"
#include "cluster/parcel.h"

typedef enum {
    LETTER_TASK, /* also one that a rank gives back */
    LETTER_RESULT,
    LETTER_QUESTION,
    LETTER_REPLY,
    LETTER_FAILURE, /* a status in place of a task's result or, without an errand, of a whole rank */
    /* Only between ranks: */
    LETTER_BEGIN, /* a briefing follows */
    LETTER_READY,
    LETTER_END, /* of a job, and its receipt */
    LETTER_DISMISSAL
} letter_kind;

typedef struct {
    letter_kind kind;
    struct errand *errand; /* an address on rank 0 */
    int number;            /* the lane that asks, or the job that begins */
    int lanes, room;       /* of the rank that writes: the tasks that it runs at once, and will hold */
} envelope;

typedef struct letter {
    envelope is;
    parcel content;
    int rank;     /* the other end */
    int request;  /* while MPI moves it */
    double since; /* when a task arrived */
    struct letter *next;
} letter;

typedef struct {
    letter *first, *last;
    size_t count;
} letter_queue;

/* NULL for want of memory. */
static inline letter *letter_new(letter_kind kind, int rank) {
    letter *made = NEW(letter, 1);
    if (made)
        *made = (letter){.is.kind = kind, .rank = rank};
    return made;
}

static inline void letter_free(letter *unused) {
    if (unused)
        parcel_free(&unused->content);
    free(unused);
}

/* The content becomes the status and this thread's message. */
static inline void letter_fail(letter *failed, ssk_status status) {
    parcel_free(&failed->content);
    parcel_put_status(&failed->content, status);
    failed->is.kind = LETTER_FAILURE;
}

static inline ssk_status letter_failure(letter *failed) {
    TRY(parcel_status(&failed->content));
    return parcel_take_status(&failed->content);
}

static inline void queue_add(letter_queue *queue, letter *added) {
    added->next = NULL;
    *(queue->count++ ? &queue->last->next : &queue->first) = added;
    queue->last = added;
}

/* NULL if it is empty. */
static inline letter *queue_take(letter_queue *queue) {
    letter *taken = queue->first;
    if (taken) {
        queue->first = taken->next;
        queue->count--;
    }
    return taken;
}

#endif
