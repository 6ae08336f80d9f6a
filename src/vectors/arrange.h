/* Moves the rows of a large set into cells. No slot changes, and no search's result. */
#ifndef VECTORS_ARRANGE_H
#define VECTORS_ARRANGE_H

#include "vectors/blocks.h"

/* A segment is arranged again once it has this many rows outside its cells, or this many newcomers in them.
 */
enum { ARRANGE_AT_ROWS = 8192, ARRANGE_AT_NEWCOMERS = 128 };

/* Takes a transaction of its own for each segment that is due. `options` are resolved. */
ssk_status vectors_arrange(database *db, const vector_set *set, const ssk_options *options);

#endif
