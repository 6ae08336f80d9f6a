/* What an archive holds that may be a shape. */
#ifndef READER_LISTING_H
#define READER_LISTING_H

#include "worker/protocol.h"

/* The parts of JOB_LIST, for an archive, a folder in it or one member. */
ssk_status listing_make(const char *path, ssk_buffer parts[WORKER_PARTS]);

#endif
