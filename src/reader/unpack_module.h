/* What the optional module around libarchive offers. Any thread may call it. */
#ifndef READER_UNPACK_MODULE_H
#define READER_UNPACK_MODULE_H

#include "reader/zip.h"

enum { UNPACK_CAUSE_SIZE = 256 };

typedef struct {
    /* Writes the member's content to `output`, and checks its size and its checksum. */
    ssk_status (*unpack)(const zip_member *member, span packed, int output, char cause[UNPACK_CAUSE_SIZE]);
} unpack_module;

#endif
