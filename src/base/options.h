/* The caller's options with their defaults filled in, and the calls back to the caller. */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include "base/error.h"

enum { MAX_THREADS = 1024 };

/* `given` may be NULL. */
ssk_status options_resolve(const ssk_options *given, ssk_options *options);

/* Both are safe in a parallel region. */
ssk_status report_progress(const ssk_options *options, const char *task, size_t done, size_t total);
void report_skipped(const ssk_options *options); /* passes on this thread's error message */

#endif
