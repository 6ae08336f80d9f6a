#include "base/options.h"

#include "base/cgroup.h"
#include "base/memory.h"

#include <math.h>
#include <omp.h>

ssk_status options_resolve(const ssk_options *given, ssk_options *options) {
    *options = given ? *given : (ssk_options){0};
    if (options->threads < 0 || options->threads > MAX_THREADS)
        return FAIL(SSK_INVALID, "the thread count must be from 1 to %d", MAX_THREADS);
    if ((unsigned)options->precision > SSK_INT8 || (unsigned)options->up > SSK_UP_X)
        return FAIL(SSK_INVALID, "unknown precision or up axis");
    if (options->keep_views < 0 || options->keep_points < 0)
        return FAIL(SSK_INVALID, "the number of views or points to keep is negative");
    if (options->threads == 0)
        options->threads = (int)fmin(fmin(omp_get_max_threads(), MAX_THREADS), ceil(cgroup_cpu_limit()));
    options->memory = options->memory ? MIN(options->memory, memory_limit()) : memory_limit();
    return SSK_OK;
}

ssk_status report_progress(const ssk_options *options, const char *task, size_t done, size_t total) {
    int cancel = 0;
    if (options->progress) {
#pragma omp critical(report)
        cancel = options->progress(options->user, task, done, total);
    }
    return cancel ? FAIL(SSK_CANCELLED, "interrupted") : SSK_OK;
}

void report_skipped(const ssk_options *options) {
    if (options->skipped) {
#pragma omp critical(report)
        options->skipped(options->user, error_message());
    }
}
