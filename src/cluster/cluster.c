#include "cluster/cluster.h"

#include "base/memory.h"
#include "base/options.h"
#include "base/settings.h"

#include <string.h>

void cluster_sum(const ssk_cluster *cluster, double *values, size_t count) {
    if (cluster_size(cluster) > 1)
        cluster->mpi->sum(cluster->world, values, count);
}

void cluster_merge(const ssk_cluster *cluster, void *bytes, size_t size) {
    if (cluster_size(cluster) > 1)
        cluster->mpi->merge(cluster->world, bytes, size);
}

ssk_status cluster_broadcast(const ssk_cluster *cluster, ssk_buffer *buffer) {
    if (cluster_size(cluster) == 1)
        return SSK_OK;
    cluster->mpi->broadcast(cluster->world, &buffer->size, sizeof buffer->size);
    if (!cluster_leads(cluster) && buffer->size && !(buffer->bytes = memory_aligned(buffer->size)))
        return SSK_NO_MEMORY;
    cluster->mpi->broadcast(cluster->world, buffer->bytes, buffer->size);
    return SSK_OK;
}

void cluster_report_skipped(const ssk_options *options) {
    ssk_cluster *cluster = options->cluster;
    if (cluster_leads(cluster)) {
        report_skipped(options);
        return;
    }
    size_t size = strlen(error_message()) + 1;
#pragma omp critical(report)
    if (RESERVE(cluster->skipped, cluster->skipped_capacity, cluster->skipped_size + size) == SSK_OK) {
        memcpy(cluster->skipped + cluster->skipped_size, error_message(), size);
        cluster->skipped_size += size;
    }
}

ssk_status cluster_pass_on_skipped(const ssk_options *options) {
    ssk_cluster *cluster = options->cluster;
    if (cluster_size(cluster) == 1)
        return SSK_OK;
    size_t *sizes = NEW(size_t, cluster->size), before = 0, total = 0;
    if (!sizes)
        return SSK_NO_MEMORY;
    sizes[cluster->rank] = cluster->skipped_size;
    cluster_merge(cluster, sizes, sizeof *sizes * cluster->size);
    for (int rank = 0; rank < cluster->size; total += sizes[rank++])
        before = rank == cluster->rank ? total : before;
    free(sizes);
    char *all = NEW(char, total);
    if (!all)
        return SSK_NO_MEMORY;
    if (cluster->skipped_size)
        memcpy(all + before, cluster->skipped, cluster->skipped_size);
    cluster->skipped_size = 0;
    cluster_merge(cluster, all, total);
    for (const char *message = all; cluster_leads(cluster) && message < all + total;
         message += strlen(message) + 1) {
        error_set("%s", message);
        report_skipped(options);
    }
    free(all);
    return SSK_OK;
}

ssk_status cluster_agree(const ssk_cluster *cluster, json_t *facts) {
    char *text = facts && cluster_leads(cluster) ? json_dumps(facts, JSON_COMPACT) : NULL;
    ssk_buffer first = {text, text ? strlen(text) : 0};
    ssk_status status = facts && (text || !cluster_leads(cluster)) ? cluster_broadcast(cluster, &first)
                                                                   : FAIL(SSK_NO_MEMORY, "out of memory");
    json_t *theirs = status == SSK_OK ? json_loadb(first.bytes, first.size, 0, NULL) : NULL;
    const char *key = status == SSK_OK ? settings_first_difference(facts, theirs) : NULL;
    if (key)
        status = FAIL(SSK_UNSUPPORTED, "differs from rank 0 in %s", key);
    json_decref(theirs);
    json_decref(facts);
    free(first.bytes);
    return status;
}
