/* Sums a block of gradients over all ranks, bucket by bucket, while the backward pass still runs. Each rank
 * sums one piece of a bucket, in f32 and in the order of the ranks, and sends it to the others. That takes
 * two rounds on any number of ranks, and gives all the same bits. */
#ifndef CLUSTER_EXCHANGE_H
#define CLUSTER_EXCHANGE_H

#include "cluster/cluster.h"
#include "simd.h"

#include <pthread.h>

typedef struct {
    const ssk_cluster *cluster;
    float *gradients;
    simd_rows outbox, inbox; /* on the wire; in f32, the outbox is the gradients themselves */
    size_t count, bucket_size;
    int buckets, *requests;
    int sent, summed, finished; /* buckets, from the last, that have reached each state */
    const float *_Atomic final;
    pthread_t sender;
    _Atomic bool has_sender;
} gradient_exchange;

/* The block needs room for this many floats. */
size_t exchange_padded(const ssk_cluster *cluster, size_t count);

ssk_status exchange_create(gradient_exchange *self, const ssk_cluster *cluster, float *gradients,
                           size_t count, simd_type wire);
/* Whether the gradients may be freed too. After a failure, MPI may still be using them until the job ends. */
bool exchange_free(gradient_exchange *self);

/* Every gradient from `final` on is complete on this rank. Does not wait. MPI moves data only within its
 * calls, so with `alone`, which promises that the caller makes none before exchange_finish, a thread keeps
 * making them. */
void exchange_offer(gradient_exchange *self, const float *final, bool alone);
/* Waits for the whole sum. */
void exchange_finish(gradient_exchange *self);

#endif
