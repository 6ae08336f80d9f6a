/* Files that others hold whole: a part in a plate or an assembly, or a plate in a larger one. */
#ifndef DUPLICATES_CONTAINED_H
#define DUPLICATES_CONTAINED_H

#include "duplicates/inspector.h"

extern const task_kind FINDING_PARTS;

/* Fills the `holders` of distinct members, which have been read and grouped. */
ssk_status find_holders(inspector *files, member **distinct, size_t count);

#endif
