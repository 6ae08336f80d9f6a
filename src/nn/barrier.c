/* OpenMP's barrier spins for milliseconds, and when another process shares the cores, that keeps the very
 * thread that it waits for from running. This one gives way. */
#include "nn/op.h"

#include <sched.h>
#include <stdatomic.h>

enum { SPINS = 2000 }; /* a microsecond or two */

void nn_barrier(const nn_worker *worker) {
    nn_meeting *meeting = worker->meeting;
    if (worker->threads == 1)
        return;
    if (!meeting) {
#pragma omp barrier
        return;
    }
    unsigned round = meeting->round;
    if (atomic_fetch_add(&meeting->arrived, 1) == worker->threads - 1) {
        meeting->arrived = 0;
        meeting->round = round + 1;
    }
    for (int spins = 0; meeting->round == round; spins += spins < SPINS)
        if (spins == SPINS)
            sched_yield();
}
