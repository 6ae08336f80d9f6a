/* The stamps and hashes that take parsing: those of members, and of a file with the companions that it names.
 */
#ifndef READER_IDENTITY_H
#define READER_IDENTITY_H

#include "base/file.h"
#include "worker/protocol.h"

ssk_status identity_stamp(const char *path, finding *found);
/* The stamp, and whether the file is a shape. */
finding identity_examine(const char *path);

/* `content`, unless NULL, gets the file's own bytes, which the caller frees in any case. */
ssk_status identity_hash(const char *path, content_hash *hash, ssk_buffer *content);

#endif
