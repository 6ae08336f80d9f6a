/* Has a worker process do a job on a file, so that a crash, a hang or a blow-up costs only that file. */
#ifndef WORKER_WORKER_H
#define WORKER_WORKER_H

#include "worker/protocol.h"

#include <stdbool.h>

typedef struct {
    worker_job job;
    const char *path;
    size_t text_size;     /* where more paths follow the first; else 0 */
    const int *file;      /* the file itself, if it is open already */
    int least_side;       /* of an image */
    worker_limits limits; /* those left at 0 get their defaults */
} worker_task;

/* The defaults, within the caller's memory. `options` may be NULL. */
static inline worker_limits limits_for(const ssk_options *options) {
    return (worker_limits){.memory = options ? options->memory : 0};
}

/* Their sizes are within the job's memory limit, and a zero byte follows each. The rest is to be checked. */
typedef struct {
    ssk_buffer parts[WORKER_PARTS];
} worker_result;

/* The message of a failure is its cause, as one line, and there are then no parts. */
ssk_status worker_run(const worker_task *task, worker_result *result);
void worker_result_free(worker_result *result);
/* Makes a part the caller's. An empty one has no bytes. */
ssk_buffer worker_result_take(worker_result *result, int part);

static inline bool is_failure_of_job(int64_t status) { return status >= SSK_IO && status <= SSK_NO_MEMORY; }
/* Fails with a worker's cause, as one line. */
ssk_status worker_pass_on(ssk_status status, char *cause);

/* For parts that fail their checks: frees them, and fails. */
ssk_status worker_reject(worker_result *result);

/* For a job that answers with one structure of plain numbers. The message of a failure starts with the path.
 */
ssk_status worker_ask(const worker_task *task, void *answer, size_t size);

#endif
