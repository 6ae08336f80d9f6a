/* Finding the shape files among files and folders. */
#ifndef SHAPE_COLLECTION_H
#define SHAPE_COLLECTION_H

#include "shape/paths.h"

/* Absolute paths, once each: the roots in their order, a folder's files sorted bytewise. A root's own links
 * are resolved; those below it are followed but keep their names, and a loop is entered once. A file that is
 * named is always listed. In a folder, hidden entries and files that are not shapes are passed over. A root
 * that does not exist is a failure. With options->views, the shapes are groups of images instead, each
 * listed as its first view. */
ssk_status collection_list(const char *const *roots, size_t count, const ssk_options *options,
                           path_list *list);
/* The same for images, as photos, and for shapes as well if `with_shapes`. */
ssk_status collection_list_photos(const char *const *roots, size_t count, bool with_shapes,
                                  const ssk_options *options, path_list *list);
/* Identifies the content of a listed shape or photo, which may be several files or a part of one. A photo
 * needs options without `views`. */
ssk_status collection_hash(const char *path, const ssk_options *options, content_hash *hash);
/* Two numbers that change when that content may have: for one file, its size and its time in nanoseconds. */
ssk_status collection_stamp(const char *path, const ssk_options *options, int64_t *size, int64_t *time);

#endif
