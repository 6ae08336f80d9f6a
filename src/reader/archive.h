/* An open archive of any kind, under the limits on expansion. Messages do not name it. */
#ifndef READER_ARCHIVE_H
#define READER_ARCHIVE_H

#include "reader/sequential.h"

typedef struct {
    bool is_open, is_zip;
    file_span bytes;
    footprint on_disk;
    uint64_t key; /* changes with its content */
    directory list;
    sequential unpacked; /* unless it is a ZIP */
} archive;

/* Both leave it closed on failure. */
ssk_status archive_open_file(const char *path, uint64_t key, archive *opened);
ssk_status archive_open_inner(const archive *holder, const member *nested, archive *opened);
/* Takes one that is closed, or all zeros, too. */
void archive_close(archive *unused);

/* Whether the directory shows a reason not to unpack it. */
ssk_status archive_check_member(const archive *holder, const member *wanted);
ssk_status archive_open_member(const archive *holder, const member *wanted, byte_stream **opened);

#endif
