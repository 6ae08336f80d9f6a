/* The stamps and hashes that take parsing: those of members, and of a glTF with the buffers that it names. */
#ifndef READER_IDENTITY_H
#define READER_IDENTITY_H

#include "base/file.h"
#include "worker/protocol.h"

ssk_status identity_stamp(const char *path, finding *found);
ssk_status identity_hash(const char *path, content_hash *hash);

#endif
