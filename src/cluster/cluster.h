/* The ranks of an MPI job. Everything here takes a NULL cluster as one rank alone. Every rank makes the same
 * calls in the same order, from the thread that joined. */
#ifndef CLUSTER_CLUSTER_H
#define CLUSTER_CLUSTER_H

#include "base/error.h"
#include "cluster/transport.h"

#include <jansson.h>

struct ssk_cluster {
    const transport *mpi;
    int rank, size;
    int world, gathering, ending; /* all ranks, for three kinds of call whose order may differ among them */
    int cpus;                     /* this rank's share of its mask */
    int first_failure;
    bool any_thread, settled;
    char *skipped; /* messages that the first rank has not seen, each with its zero byte */
    size_t skipped_size, skipped_capacity;
    const struct task_kind *const *kinds; /* that the other ranks stand ready for, within pipeline_lead() */
};

static inline int cluster_rank(const ssk_cluster *cluster) { return cluster ? cluster->rank : 0; }
static inline int cluster_size(const ssk_cluster *cluster) { return cluster ? cluster->size : 1; }
static inline bool cluster_leads(const ssk_cluster *cluster) { return cluster_rank(cluster) == 0; }

/* Whose turn piece `index` of some shared work is. */
static inline bool cluster_owns(const ssk_cluster *cluster, size_t index) {
    return index % (size_t)cluster_size(cluster) == (size_t)cluster_rank(cluster);
}

void cluster_sum(const ssk_cluster *cluster, double *values, size_t count);
/* Each rank has filled in its own pieces, and has zeros or the same bytes elsewhere. All get the whole. */
void cluster_merge(const ssk_cluster *cluster, void *bytes, size_t size);
/* The first rank's buffer, which may be empty. The others get theirs from memory_aligned. */
ssk_status cluster_broadcast(const ssk_cluster *cluster, ssk_buffer *buffer);

/* As report_skipped, for a file that only this rank has met. Safe in a parallel region. The first rank
 * hears of it at the next cluster_pass_on_skipped. */
void cluster_report_skipped(const ssk_options *options);
ssk_status cluster_pass_on_skipped(const ssk_options *options);

/* Fails, naming a key, unless the object equals the first rank's. Takes over `facts`, which may be NULL for
 * want of memory. */
ssk_status cluster_agree(const ssk_cluster *cluster, json_t *facts);

#endif
