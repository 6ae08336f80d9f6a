/* Puts rows into groups that each lie close about one direction. */
#ifndef VECTORS_COVER_H
#define VECTORS_COVER_H

#include "vectors/blocks.h"

/* Fills `groups` with a number below `most_groups` for each row, and with `most_groups` for a vacant one.
 * Groups of near numbers tend to lie near each other, and some may be empty. */
ssk_status cover_rows(const vector_set *set, const code_rows *rows, size_t count, int most_groups,
                      int threads, int32_t *groups);

#endif
