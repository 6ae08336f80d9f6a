/* Sorting an index's entries into groups of copies. */
#ifndef DUPLICATES_GROUPING_H
#define DUPLICATES_GROUPING_H

#include "duplicates/inspector.h"

/* For pipeline_lead(), within which group_entries() shares its work with the options' cluster. */
extern const task_kind *const GROUPING_TASKS[];

/* Fills one of `members`, which start as zeros, for each entry. `options` are resolved. */
ssk_status group_entries(const ssk_entries *entries, const ssk_options *options, member *members);
/* In any case, and with the array. */
void members_free(member *members, size_t count);

#endif
