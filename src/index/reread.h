/* Reading an entry's shape from its file again. */
#ifndef INDEX_REREAD_H
#define INDEX_REREAD_H

#include "index/facts.h"
#include "shapeseek/index.h"

/* Fails unless the entry's file still has the content that was indexed. */
ssk_status entry_verify(const ssk_entry *indexed, const ssk_options *options);

/* After that, reads one of its items. `mesh` needs shape_free() even after a failure. */
ssk_status entry_read_item(const ssk_entry *indexed, const entry_item *item, const ssk_options *options,
                           shape *mesh);

#endif
