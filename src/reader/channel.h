/* The worker's end of the socket. The process ends when the library's end has closed. */
#ifndef READER_CHANNEL_H
#define READER_CHANNEL_H

#include "worker/protocol.h"

#include <stdbool.h>

/* Whether a request comes within so long. */
bool channel_wait(int milliseconds);
/* `enclosed` is -1 without a descriptor. */
void channel_receive(worker_request *request, char text[WORKER_MAX_TEXT], int *enclosed);
/* What a large part held is lost. */
void channel_answer(int status, uint64_t opened, const ssk_buffer parts[WORKER_PARTS]);
/* The file that all workers know by `key`, or -1. See worker/scratch.h. */
int channel_ask_for_scratch(uint64_t key, uint64_t opened);

#endif
