/* The stamps and hashes that take parsing: those of members, and of a glTF with the buffers that it names. */
#ifndef WORKER_PROGRAM_IDENTITY_H
#define WORKER_PROGRAM_IDENTITY_H

#include "base/file.h"
#include "worker/protocol.h"

ssk_status identity_stamp(const char *path, finding *found);
ssk_status identity_hash(const char *path, content_hash *hash);

#endif
