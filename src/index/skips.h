/* The files and folders that one update leaves out, and their record in the index. */
#ifndef INDEX_SKIPS_H
#define INDEX_SKIPS_H

#include "index/update.h"

/* Counts `path` as skipped, once, for the cause in this thread's error message. With a `lasting` stamp, the
 * failure holds for as long as the stamp, the options, the reader and the release stay the same. */
ssk_status skip_count(index_update *update, const char *path, ssk_status status,
                      const content_stamp *lasting);
/* The same, and reports it. */
ssk_status skip_report(index_update *update, const char *path, ssk_status status,
                       const content_stamp *lasting);

/* Whether such a failure is on record. If so, it sets the error message. */
ssk_status skip_recall(index_update *update, const char *path, content_stamp stamp, bool *holds);

/* Records those that were counted since the last call. */
ssk_status skips_store(index_update *update);
/* Records the rest, and drops any other records within the places. */
ssk_status skips_conclude(index_update *update);
ssk_status skip_drop(database *db, const char *path);

/* Records that damage has taken the entry of `path`, or its vectors. */
ssk_status skip_note_loss(database *db, const char *path);
/* Puts those whose entries say how they were read on the agenda, wherever they are. */
ssk_status skips_plan_mending(index_update *update);

#endif
