/* The runs that change an index. One at a time has the file; the others wait. */
#ifndef INDEX_WRITER_H
#define INDEX_WRITER_H

#include "base/error.h"
#include "shapeseek/index.h"

typedef struct {
    enum { WRITE_UPDATE, WRITE_REPAIR, WRITE_REBUILD, WRITE_FORGET } job;
    const char *index;
    const char *const *paths;
    size_t count;
    const char *model; /* NULL for the index's own, or else the starter */
    unsigned with, without;
    int steps; /* as in ssk_update_settings */
} write_request;

ssk_status index_write(const write_request *request, const ssk_options *options, ssk_changes *changes);

#endif
