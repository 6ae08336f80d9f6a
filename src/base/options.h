/* The caller's options with their defaults filled in, and the calls back to the caller. */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include "base/error.h"

#include <omp.h>
#include <sched.h>
#include <stdbool.h>

enum { MAX_THREADS = 1024 };

/* `given` may be NULL. */
ssk_status options_resolve(const ssk_options *given, ssk_options *options);

/* Both are safe in a parallel region. */
ssk_status report_progress(const ssk_options *options, const char *task, size_t done, size_t total);
void report_skipped(const ssk_options *options); /* passes on this thread's error message */

/* With OMP_PROC_BIND or OMP_PLACES set, OpenMP binds each thread that it meets to one place, the main thread
 * before main() runs. New threads and processes inherit that. These are inline for the modules' sake. */

/* The CPUs of all places together. False if OpenMP binds nothing. */
static inline bool cpus_of_places(cpu_set_t *cpus) {
    CPU_ZERO(cpus);
    for (int place = 0; place < omp_get_num_places(); place++) {
        int numbers[CPU_SETSIZE], count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE)
            return false;
        omp_get_place_proc_ids(place, numbers);
        for (int i = 0; i < count; i++)
            CPU_SET(numbers[i], cpus);
    }
    return CPU_COUNT(cpus) > 0;
}

/* Lets a process that we have just started run on all of them. */
static inline void cpus_unbind_process(pid_t process) {
    cpu_set_t cpus;
    if (cpus_of_places(&cpus))
        sched_setaffinity(process, sizeof cpus, &cpus);
}

/* The same for this thread and the others of its teams of `threads`. OpenMP binds a thread in its first
 * parallel region, so this must be inside one to last. */
static inline void cpus_unbind_threads(int threads) {
    if (omp_get_num_places() > 0) {
#pragma omp parallel num_threads(threads)
        cpus_unbind_process(0);
    }
}

#endif
