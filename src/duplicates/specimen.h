/* An index's entry, with what reading its file has shown. */
#ifndef DUPLICATES_SPECIMEN_H
#define DUPLICATES_SPECIMEN_H

#include "base/file.h"
#include "geometry/surface.h"
#include "shapeseek/index.h"

typedef struct {
    const ssk_entry *entry;
    signature traits;
    content_hash geometry; /* of the vertices and triangles as they were read */
    vector3 centre;        /* in the file's own coordinates */
    double metres;         /* in one of its units; 0 if unknown */
    ssk_up up;
} specimen;

/* Fails, naming the file, unless it is a shape and still has the content that was indexed. */
ssk_status specimen_examine(const ssk_entry *entry, size_t memory, specimen *examined);

/* Reads the file again, and fails likewise. `made` needs surface_free() in any case. */
ssk_status specimen_load(const specimen *known, surface *made);

/* The most memory that loading takes. */
size_t specimen_bytes(const specimen *known);

#endif
