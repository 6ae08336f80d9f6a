/* The members of archives, by paths such as /prints/pack.zip/boat/hull.stl. The message of a failure starts
 * with the path. */
#ifndef READER_MEMBERS_H
#define READER_MEMBERS_H

#include "base/file.h"
#include "worker/protocol.h"

ssk_status member_open(const char *path, bool seekable, int *descriptor, size_t *size);

/* Does not unpack the member. */
ssk_status member_stamp(const char *path, finding *found);

/* The parts of JOB_LIST, for an archive, a folder in it or one member. */
ssk_status members_list(const char *path, ssk_buffer *findings, ssk_buffer *names);

/* Closes the archives that are kept open from one job to the next. */
void members_forget(void);

#endif
