/* Finding the files below one root, in the order of their paths. */
#ifndef SOURCE_WALK_H
#define SOURCE_WALK_H

#include "base/store.h"
#include "source/collection.h"

enum { WALK_BATCH = 1024 };

typedef struct {
    bool shapes, images, grouped; /* what is wanted */
    /* Someone's files, not a data set: archives are entered, a folder is entered once rather than by every
     * way that is no loop, and what holds a shape that cannot be read is reported. */
    bool is_survey;
    bool stamps;                /* whether they must be whole */
    const ssk_options *options; /* may be NULL */
    survey_hooks hooks;
} walk_rules;

/* Starts as zeros and its rules. */
typedef struct {
    walk_rules rules;
    found_file batch[WALK_BATCH];
    bool unsure[WALK_BATCH]; /* a worker has yet to look inside */
    size_t count, unlisted;
    blob_store listings; /* of archives that are costly to list */
    bool has_listings;
} walk;

/* `root` has no links in it. */
ssk_status walk_folder(walk *job, const char *root);
/* The members at or below `inside`, which is "" or starts with a slash. Only then does it fail if there is no
 * such place, or if the archive cannot be listed. */
ssk_status walk_archive(walk *job, const char *archive, content_stamp stamp, const char *inside);
/* Hands over the last batch, unless `status` is a failure. Releases the walk in any case. */
ssk_status walk_finish(walk *job, ssk_status status);

/* Whether a file whose name does not tell all needs looking into. */
bool walk_is_unsure(const walk *job, const char *path, content_stamp stamp);
/* Takes over `path`, which may be NULL for want of memory. */
ssk_status walk_add(walk *job, char *path, content_stamp stamp, bool unsure);
/* Reports this thread's error message, which starts with the path, and goes on. */
void walk_leave_unlisted(walk *job, const char *path, ssk_status status);

#endif
