/* An index's entry, with what reading its file has shown. */
#ifndef DUPLICATES_SPECIMEN_H
#define DUPLICATES_SPECIMEN_H

#include "base/store.h"
#include "geometry/surface.h"
#include "shapeseek/index.h"

typedef struct {
    signature traits;
    content_hash geometry; /* of the vertices and triangles as they were read */
    ssk_up up;
} shape_facts;

typedef struct {
    const ssk_entry *entry;
    content_hash key; /* of its record */
    shape_facts facts;
} specimen;

/* Fails, naming the file, unless it is a shape and still has the content that was indexed. */
ssk_status specimen_verify(const ssk_entry *entry, size_t memory);

/* Reads the file and fills `facts`. A mesh that was slow to make is kept in the store. */
ssk_status specimen_examine(specimen *known, size_t memory, blob_store *store);

/* Fails if the file has changed since. `made` needs surface_free() in any case. */
ssk_status specimen_load(const specimen *known, blob_store *store, surface *made);

#endif
