/* 7z, RAR and tar: archives that can only be read from their start. The first worker to need one's directory
 * or its content writes that to a scratch file, where all find it. Messages do not name the archive. */
#ifndef READER_SEQUENTIAL_H
#define READER_SEQUENTIAL_H

#include "formats/archive/directory.h"
#include "formats/stream.h"

typedef struct {
    file_span bytes; /* borrowed */
    footprint on_disk;
    int scratch;
    bool in_place; /* a plain tar, whose members need no unpacking */
} sequential;

/* By its first bytes. */
bool is_sequential(file_span bytes);

/* `key` changes with the archive's content. Close it and free the directory in any case. */
ssk_status sequential_open(file_span bytes, footprint on_disk, uint64_t key, sequential *archive,
                           directory *list);
void sequential_close(sequential *archive);

/* Where a member's content lies, for as long as the archive is open. */
ssk_status sequential_content(const sequential *archive, const member *wanted, file_span *content);

#endif
