/* Reading a shape in a worker. shape_read() is the same with the machine's memory. */
#ifndef SOURCE_FETCH_H
#define SOURCE_FETCH_H

#include "geometry/shape.h"

/* The reader may use `memory` bytes at most; 0 sets no limit of the caller's own. */
ssk_status shape_read_within(const char *path, size_t memory, shape *result);

#endif
