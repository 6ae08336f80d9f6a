/* Filling the spaces that are too slow to be described along with the shapes. Each batch is a commit, and
 * what is left to do follows from what is stored, so an interrupted run resumes. */
#ifndef INDEX_FILL_H
#define INDEX_FILL_H

#include "index/update.h"

/* Works on all of `file`, whose paths are settled. Of `update`, it takes the options, the cluster and the
 * changes. `steps` is as in ssk_update_settings. It takes transactions of its own. */
ssk_status fill_spaces(const index_update *update, index_file *file, int steps);

/* For a rebuild: gives the entries of update->file what update->old has for their contents, in the spaces
 * that outlast it. */
ssk_status fill_from_old(index_update *update);

#endif
