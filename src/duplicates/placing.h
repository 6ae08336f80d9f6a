/* Finding each distinct shape's group. */
#ifndef DUPLICATES_PLACING_H
#define DUPLICATES_PLACING_H

#include "duplicates/inspector.h"

extern const task_kind COMPARING;

/* Sets `first`, `mirror` and `standing` of members that have been read. */
ssk_status place_members(inspector *files, member **distinct, size_t count);

#endif
