/* The progress bar, and the signals that cancel work through it. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

void progress_start(bool quiet);
/* The library's callback. Not 0 once SIGINT or SIGTERM has come. */
int progress_update(void *user, const char *task, size_t done, size_t total);
/* Takes the bar off the terminal, before anything else is printed. */
void progress_clear(void);

#endif
