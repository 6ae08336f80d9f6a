/* Measures how much of a process could run side by side on more cores than this machine has. Preloaded, it
 * takes each thread's CPU time between OpenMP's barriers. The span is the sum over those phases of the
 * busiest thread's time: the run's length if every thread had a core, and memory and barriers cost no more.
 *
 * usage: cc -O2 -D_GNU_SOURCE -fopenmp -shared -fPIC bench/span.c -o span.so
 *        OMP_WAIT_POLICY=passive LD_PRELOAD=./span.so shapeseek ... --threads 64 */
#include <dlfcn.h>
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

void GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags);
void GOMP_barrier(void);
bool GOMP_loop_nonmonotonic_dynamic_next(long *begin, long *end);
bool GOMP_loop_ull_nonmonotonic_dynamic_next(unsigned long long *begin, unsigned long long *end);

enum { MAX_THREADS = 1024 };

static struct { double started, busy, longest_task; } threads[MAX_THREADS];
static double work, span, serial, left_region_at;
static void (*region_body)(void *);

static double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void end_task(bool handed_out) {
    int self = omp_get_thread_num();
    double now = thread_seconds(), length = now - threads[self].started;
    threads[self].busy += length;
    threads[self].started = now;
    if (handed_out && length > threads[self].longest_task)
        threads[self].longest_task = length;
}

/* With too few cores a dynamic loop's tasks go to whoever is running, so there the phase takes the bound for
 * a greedy schedule: an even share, and the longest task. */
static void end_phase(void) {
    end_task(false);
    REAL(GOMP_barrier)();
    if (omp_get_thread_num() == 0) {
        double total = 0, busiest = 0, longest_task = 0;
        for (int i = 0; i < omp_get_num_threads(); i++) {
            total += threads[i].busy;
            busiest = threads[i].busy > busiest ? threads[i].busy : busiest;
            longest_task = threads[i].longest_task > longest_task ? threads[i].longest_task : longest_task;
            threads[i].busy = threads[i].longest_task = 0;
        }
        work += total;
        span += longest_task > 0 ? total / omp_get_num_threads() + longest_task : busiest;
    }
    REAL(GOMP_barrier)();
    threads[omp_get_thread_num()].started = thread_seconds();
}

static void timed_body(void *data) {
    threads[omp_get_thread_num()].started = thread_seconds();
    region_body(data);
    end_phase();
}

static bool is_timed(void) { return omp_get_level() == 1 && omp_get_num_threads() > 1; }

void GOMP_parallel(void (*body)(void *), void *data, unsigned count, unsigned flags) {
    if (count == 1 || omp_get_level() > 0 || (count == 0 && omp_get_max_threads() == 1)) {
        REAL(GOMP_parallel)(body, data, count, flags);
        return;
    }
    serial += thread_seconds() - left_region_at;
    region_body = body;
    REAL(GOMP_parallel)(timed_body, data, count, flags);
    left_region_at = thread_seconds();
}

void GOMP_barrier(void) { is_timed() ? end_phase() : REAL(GOMP_barrier)(); }

bool GOMP_loop_nonmonotonic_dynamic_next(long *begin, long *end) {
    if (is_timed())
        end_task(true);
    return REAL(GOMP_loop_nonmonotonic_dynamic_next)(begin, end);
}

bool GOMP_loop_ull_nonmonotonic_dynamic_next(unsigned long long *begin, unsigned long long *end) {
    if (is_timed())
        end_task(true);
    return REAL(GOMP_loop_ull_nonmonotonic_dynamic_next)(begin, end);
}

__attribute__((destructor)) static void report(void) {
    serial += thread_seconds() - left_region_at;
    fprintf(stderr, "work %.3f s, serial %.3f s (%.2f%%), span %.3f s: at most %.1f times one core\n",
            work + serial, serial, 100 * serial / (work + serial), span + serial,
            (work + serial) / (span + serial));
}
