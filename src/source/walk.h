/* Finding the files below one root. */
#ifndef SOURCE_WALK_H
#define SOURCE_WALK_H

#include "source/collection.h"

#define NO_STAMP ((content_stamp){-1, 0})

typedef struct {
    bool shapes, images, grouped; /* what is wanted */
    bool archives;                /* whether they are entered */
    bool once;                    /* whether a folder is entered once, or by every way that is no loop */
    bool stamps;                  /* whether a glTF's must cover its buffers */
    const ssk_options *options;   /* may be NULL */
    survey_hooks hooks;
} walk_rules;

typedef struct {
    char *path;
    content_stamp stamp;
    bool unsure; /* a worker has yet to look inside */
} found_file;

/* Starts as zeros and its rules. */
typedef struct {
    walk_rules rules;
    found_file *files;
    size_t count, capacity;
    size_t unlisted;
} walk;

/* `root` has no links in it. */
ssk_status walk_folder(walk *job, const char *root);
/* The members at or below `inside`, which is "" or starts with a slash. Only then does it fail if there is no
 * such place, or if the archive cannot be listed. */
ssk_status walk_archive(walk *job, const char *archive, const char *inside);
/* Sorts the files, and settles the unsure ones. */
ssk_status walk_finish(walk *job);
void walk_free(walk *job);

/* Takes over `path`, which may be NULL for want of memory. */
ssk_status walk_add(walk *job, char *path, content_stamp stamp, bool doubtful);
/* Reports this thread's error message, and goes on. */
void walk_leave_unlisted(walk *job, const char *path, ssk_status status);

#endif
