/* Finding the shape files among files and folders. */
#ifndef SOURCE_COLLECTION_H
#define SOURCE_COLLECTION_H

#include "source/stamp.h"

/* Absolute paths, once each: the roots in their order, a folder's files sorted bytewise. A root's own links
 * are resolved; those below it are followed but keep their names, and a loop is entered once. A file that is
 * named is always listed. In a folder, hidden entries, servers' litter and files that are not shapes are
 * passed over. A root that does not exist is a failure. With options->views, the shapes are groups of images
 * instead, each listed as its first view. This is the listing of a data set: archives are not entered, so
 * that a download left beside its unpacked files does not count twice. */
ssk_status collection_list(const char *const *roots, size_t count, const ssk_options *options,
                           path_list *list);
/* The same for images, as photos, and if `with_shapes` for shapes as well, as a survey finds them. */
ssk_status collection_list_photos(const char *const *roots, size_t count, bool with_shapes,
                                  const ssk_options *options, path_list *list);

typedef struct {
    char *path;
    content_stamp stamp; /* NO_STAMP where it cannot be had, as of a broken link */
} found_file;

/* How a walk speaks to its caller, always from the calling thread. */
typedef struct {
    /* Optional: whether the file is on record as a shape with just this stamp. Asked only where the name does
     * not tell all, as with .txt and .gltf, and saves looking inside. */
    bool (*is_known)(void *user, const char *path, content_stamp stamp);
    /* Optional: a folder or an archive could not be listed, so nothing is known of what is in it; or a file
     * is of a kind that is not read. The cause is in error_message(). It is also counted, and
     * reported through the options. */
    void (*unlisted)(void *user, const char *path, ssk_status status);
    void *user;
    /* The next files. A failure ends the walk. */
    ssk_status (*found)(void *user, const found_file *files, size_t count);
} survey_hooks;

/* Someone's files below one root, in batches, sorted bytewise throughout. As collection_list(), but archives
 * count as folders, and a folder that links also lead to is entered once, under its own name if the root
 * holds it. The stamps are those of collection_take_stamp(). `*skipped` rises for each that is unlisted. */
ssk_status collection_walk(const char *root, const ssk_options *options, const survey_hooks *hooks,
                           size_t *skipped);
/* The same for several roots, as a list. */
ssk_status collection_list_surveyed(const char *const *roots, size_t count, const ssk_options *options,
                                    path_list *list);

/* Identifies the content of a listed shape or photo, which may be several files or a part of one. A photo
 * needs options without `views`. */
ssk_status collection_hash(const char *path, const ssk_options *options, content_hash *hash);
/* A file's or a member's own bytes, which the caller frees, and the hash above of just these. */
ssk_status collection_load(const char *path, const ssk_options *options, ssk_buffer *content,
                           content_hash *hash);

#endif
