/* Entries as callers see them, at their present paths. All of this runs inside index_read(). */
#ifndef INDEX_CATALOGUE_H
#define INDEX_CATALOGUE_H

#include "index/handle.h"
#include "vectors/owners.h"

/* The caller frees the path, which is NULL after a failure. */
ssk_status catalogue_entry(ssk_index *index, int32_t key, ssk_entry *read);
ssk_status catalogue_key_of_path(ssk_index *index, const char *path, int32_t *key);

/* Each adds to a page that starts empty, and that needs freeing even after a failure. */
ssk_status catalogue_list(ssk_index *index, const ssk_listing *listing, size_t count, ssk_entries *page);
ssk_status catalogue_list_skipped(ssk_index *index, const ssk_listing *listing, size_t count,
                                  ssk_skips *page);

ssk_status catalogue_list_folders(ssk_index *index, const char *folder, size_t count, ssk_folders *page);

/* Fills an empty set with the keys of the entries in the folder. */
ssk_status catalogue_folder_keys(ssk_index *index, const char *folder, owner_set *keys);

#endif
