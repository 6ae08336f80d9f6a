/* The limits that a worker puts on itself. */
#ifndef READER_CONFINE_H
#define READER_CONFINE_H

#include "worker/protocol.h"

#include <stdbool.h>

/* Once, before any file is read. */
void confine_process(void);

/* Starts a job's allowances. */
void confine_job(worker_limits limits);
/* Raises them for `size` more bytes to read, and tells the library. */
void confine_allow(uint64_t size);
/* Lifts the limit on files' sizes, for a scratch file on a disk, or restores it. */
void confine_files(bool limited);

/* Whether an allocation has just failed at the limit. A library may have taken that for damage, or gone on
 * without a part of the shape. */
bool confine_ran_out(void);

uint64_t confine_opened(void);
uint64_t confine_memory(void);

#endif
