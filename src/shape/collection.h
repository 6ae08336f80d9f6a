/* Finding the shape files among files and folders. */
#ifndef SHAPE_COLLECTION_H
#define SHAPE_COLLECTION_H

#include "base/file.h"

typedef struct {
    char **paths;
    size_t count, capacity;
    size_t skipped; /* folders that could not be read, each reported through the options */
} path_list;

/* Absolute paths, once each: the roots in their order, a folder's files sorted bytewise. A root's own links
 * are resolved; those below it are followed but keep their names, and a loop is entered once. A file that is
 * named is always listed. In a folder, hidden entries and files that are not shapes are passed over. A root
 * that does not exist is a failure. */
ssk_status collection_list(const char *const *roots, size_t count, const ssk_options *options,
                           path_list *list);
/* The same for images, as photos, and for shapes as well if `with_shapes`. */
ssk_status collection_list_photos(const char *const *roots, size_t count, bool with_shapes,
                                  const ssk_options *options, path_list *list);
/* Identifies the content of a listed shape or photo, which may be several files or a part of one. */
ssk_status collection_hash(const char *path, const ssk_options *options, content_hash *hash);
void path_list_free(path_list *list);

#endif
