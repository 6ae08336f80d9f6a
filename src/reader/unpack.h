/* A member's content as a descriptor, with nothing written to a disk. Messages do not name the member. */
#ifndef READER_UNPACK_H
#define READER_UNPACK_H

#include "reader/zip.h"

/* A file in memory; or for a large member that need not be `seekable`, a stream that a thread fills. */
ssk_status unpack_open(const zip *archive, const zip_member *member, bool seekable, int *descriptor);

/* A checksum comes at a member's end. This reads every stream to there, and returns the first failure. */
ssk_status unpack_verify(void);
/* Ends every stream now. Returns a failure that has already cut one short. */
ssk_status unpack_abandon(void);

#endif
