/* Files that others hold whole: a part in a plate or an assembly, or a plate in a larger one. */
#ifndef DUPLICATES_CONTAINED_H
#define DUPLICATES_CONTAINED_H

#include "duplicates/member.h"

/* Fills the `holders` of distinct members, which have been read and grouped. */
ssk_status find_holders(member **distinct, size_t count, const ssk_options *options, blob_store *store);

#endif
