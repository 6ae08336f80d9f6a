#include "index/reread.h"

#include "source/collection.h"
#include "source/fetch.h"

ssk_status entry_verify(const ssk_entry *indexed, const ssk_options *options) {
    content_hash hash;
    TRY(collection_hash(indexed->path, &(ssk_options){.views = indexed->views, .memory = options->memory},
                        &hash));
    return hash_equal(hash, (content_hash){.low = indexed->hash[0], .high = indexed->hash[1]})
               ? SSK_OK
               : FAIL(SSK_DAMAGED, "%s: the file has changed since it was indexed", indexed->path);
}

ssk_status entry_read_item(const ssk_entry *indexed, const entry_item *item, const ssk_options *options,
                           shape *mesh) {
    *mesh = (shape){0};
    TRY(entry_verify(indexed, options));
    TRY(shape_read_indexed(indexed->path, options->memory, mesh));
    return items_take(mesh, item->number);
}
