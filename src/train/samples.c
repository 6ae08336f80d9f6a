#include "train/samples.h"

#include "base/options.h"
#include "cluster/cluster.h"
#include "train/lost.h"

#include <omp.h>
#include <stdatomic.h>
#include <string.h>

static ssk_status describe_one(const describer *lanes, const sample_batch *batch, size_t i) {
    int lane = omp_get_thread_num();
    ssk_status status =
        batch->source.load(batch->source.user, batch->indices ? batch->indices[i] : i, &lanes->spaces[lane]);
    if (status == SSK_OK)
        return describer_run(lanes, lane, batch->results + i * lanes->width);
    if (!batch->missing || !is_fault_of_file(status))
        return status;
    batch->missing[i] = true;
    return SSK_OK;
}

ssk_status describe_samples(const describer *lanes, const ssk_options *options, const sample_batch *batch) {
    size_t bytes = batch->count * lanes->width * sizeof(float);
    error_slot failure = {0};
    atomic_size_t finished = 0;
    memset(batch->results, 0, bytes);
#pragma omp parallel for schedule(dynamic) num_threads(lanes->lanes) if (lanes->lanes > 1)
    for (size_t i = 0; i < batch->count; i++) {
        if (failure.status == SSK_OK && cluster_owns(options->cluster, i))
            error_keep(&failure, describe_one(lanes, batch, i));
        if (failure.status == SSK_OK && batch->task)
            error_keep(&failure, report_progress(options, batch->task, ++finished, batch->count));
    }
    TRY(error_raise(&failure));
    cluster_merge(options->cluster, batch->results, bytes);
    if (batch->missing)
        cluster_merge(options->cluster, batch->missing, batch->count * sizeof *batch->missing);
    return SSK_OK;
}
