/* Reading a shape in a worker. shape_read() is the same with the machine's memory. */
#ifndef SOURCE_FETCH_H
#define SOURCE_FETCH_H

#include "geometry/shape.h"

/* The reader may use `memory` bytes at most; 0 sets no limit of the caller's own. */
ssk_status shape_read_within(const char *path, size_t memory, shape *result);
/* The same for a file of an index. If that is slow to mesh, the user's cache keeps the mesh for every later
 * reading. Other files, such as queries and uploads, leave nothing there. */
ssk_status shape_read_indexed(const char *path, size_t memory, shape *result);
/* Either, but the message of a failure is only its cause, except for a row of an HDF5 file. */
ssk_status shape_fetch(const char *path, size_t memory, bool is_indexed, shape *result);

#endif
