/* Finding the shape files among files and folders. */
#ifndef SOURCE_COLLECTION_H
#define SOURCE_COLLECTION_H

#include "base/paths.h"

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

/* Two numbers that change when a shape's content may have: for a plain file, its size and its time in
 * nanoseconds. For a member of an archive, or a shape of several files, `time` is only good for comparing. */
typedef struct {
    int64_t size, time;
} content_stamp;

/* What a caller that keeps records may add to a survey. Both are optional, and come from the calling thread.
 */
typedef struct {
    /* Whether the file was a shape when it last had this stamp. Asked only where the name does not tell, as
     * with .txt, and saves looking inside. */
    bool (*is_known)(void *user, const char *path, content_stamp stamp);
    /* A folder or an archive could not be listed, so nothing is known of what is in it. The cause is in
     * error_message(). It is also counted in the list and reported through the options. */
    void (*unlisted)(void *user, const char *path, ssk_status status);
    void *user;
} survey_hooks;

/* The listing of someone's files. As collection_list(), but ZIP archives count as folders, and a folder that
 * links also lead to is entered once, under its own name if the root holds it. The same walk gives each
 * path's stamp, as collection_stamp() does; one that cannot be had, as of a broken link, has the size -1.
 * `hooks` and `stamps` may be NULL. The caller frees the stamps. */
ssk_status collection_survey(const char *const *roots, size_t count, const ssk_options *options,
                             const survey_hooks *hooks, path_list *list, content_stamp **stamps);

/* Identifies the content of a listed shape or photo, which may be several files or a part of one. A photo
 * needs options without `views`. */
ssk_status collection_hash(const char *path, const ssk_options *options, content_hash *hash);
/* The two numbers of its content_stamp. */
ssk_status collection_stamp(const char *path, const ssk_options *options, int64_t *size, int64_t *time);

#endif
