/* Copying an index into a new file of today's format, as far as it is sound. That is a migration, and a
 * repair.
 */
#ifndef INDEX_SALVAGE_H
#define INDEX_SALVAGE_H

#include "index/entries.h"

/* `target` is an empty index with the source's model for shapes. Entries keep their keys and ids. Each that
 * damage has taken, or has left without its vectors, is recorded as skipped and added to `lost`. The optional
 * spaces in `without` are left out. */
ssk_status salvage_index(index_file *source, index_file *target, unsigned without, const ssk_options *options,
                         size_t *lost);

#endif
