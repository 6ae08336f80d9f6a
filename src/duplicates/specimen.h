/* An index's entry, with what reading its file has shown. */
#ifndef DUPLICATES_SPECIMEN_H
#define DUPLICATES_SPECIMEN_H

#include "base/file.h"
#include "geometry/surface.h"
#include "items/items.h"
#include "shapeseek/index.h"

typedef struct {
    signature traits;
    content_hash geometry; /* of the vertices and triangles as they were read */
} mesh_facts;

typedef struct {
    mesh_facts mesh;
    size_t count; /* of its placings */
} part_facts;

typedef struct {
    mesh_facts whole;
    ssk_up up;
    bool is_all_parts; /* it has parts, and nothing besides them but strays */
    size_t part_count;
} shape_facts;

typedef struct {
    const ssk_entry *entry;
    content_hash key; /* of its record */
    shape_facts facts;
    part_facts *parts; /* its owner frees them */
} specimen;

#define WHOLE_FILE SIZE_MAX

/* Fails, naming the file, unless it is a shape and still has the content that was indexed. */
ssk_status specimen_verify(const ssk_entry *entry, size_t memory);

/* Reads the file, and fills `facts` and `parts`. */
ssk_status specimen_examine(specimen *known, size_t memory);

/* Fails if the file has changed since. `made` needs surface_free() in any case. */
ssk_status specimen_load(const specimen *known, surface *made);
/* The same for a part. `items` start as zeros, serve further calls, and then need items_free(). */
ssk_status specimen_load_part(const specimen *known, size_t part, item_list *items, surface *made);

#endif
