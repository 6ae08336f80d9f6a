/* Nameless temporary files that the workers share, so that a solid archive is unpacked once for all of them.
 */
#ifndef WORKER_SCRATCH_H
#define WORKER_SCRATCH_H

#include "base/error.h"

/* A descriptor, which the caller closes, of the file that goes by `key`: an empty one the first time, or once
 * others have taken its room. -1 where none can be made. */
int scratch_open(uint64_t key);

#endif
