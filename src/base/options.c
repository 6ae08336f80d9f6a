#include "base/options.h"

#include "base/cgroup.h"
#include "base/memory.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>

/* GCC's OpenMP keeps idle threads for each thread that has led a team. A forked child has none of them, and
 * would wait for them for ever. Ended before the fork, they are made again on both sides when needed. LLVM's
 * OpenMP sees to this itself. */
static void end_idle_threads(void) {
#ifndef KMP_VERSION_MAJOR
    omp_pause_resource_all(omp_pause_soft);
#endif
}

static void prepare_for_forks(void) { pthread_atfork(end_idle_threads, NULL, NULL); }

ssk_status options_resolve(const ssk_options *given, ssk_options *options) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_for_forks);
    *options = given ? *given : (ssk_options){0};
    for (size_t i = 0; i < COUNT_OF(options->reserved); i++)
        if (options->reserved[i])
            return FAIL(SSK_INVALID,
                        "the options were not cleared, or set one that only a later release has");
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
