/* All that Python may call. write_binding.py has the compiler derive the binding from it. */
#ifndef PYTHON_BINDING_H
#define PYTHON_BINDING_H

#include "shapeseek.h"

/* The `user` of a call's options. Progress is noted here and polled, so that the library's threads never wait
 * for Python's lock. */
typedef struct {
    char task[64]; /* "" until there is one */
    size_t done, total;
    int cancelled;
    void *events; /* Python's, for the rarer callbacks */
} watch;

int watch_progress(void *user, const char *task, size_t done, size_t total);
watch watch_read(const watch *shared);
void watch_cancel(watch *shared);
void watch_clear(watch *shared);

#endif
