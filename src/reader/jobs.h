/* What a worker does for each kind of request. */
#ifndef READER_JOBS_H
#define READER_JOBS_H

#include "worker/protocol.h"

/* `file` is -1 unless it came with the request. The caller frees the parts, even on failure. */
ssk_status job_do(const worker_request *request, const char *text, int file, ssk_buffer parts[WORKER_PARTS]);

#endif
