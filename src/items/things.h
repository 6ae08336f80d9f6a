/* Which pieces make one thing, and which are strays. */
#ifndef ITEMS_THINGS_H
#define ITEMS_THINGS_H

#include "items/pieces.h"

/* A piece that is too slight to be a thing, and too near or too large to be a stray. */
#define PIECE_LOOSE (NOWHERE - 1)
#define PIECE_STRAY NOWHERE

/* Sets `thing_of` for each piece: one of the two above, or a number below `count`. Things are numbered in the
 * order of their first pieces. */
ssk_status things_find(const piece_list *pieces, uint32_t *thing_of, size_t *count);

/* Whether a solid has the holes of a made part, so that touching does not make it one with another such. */
static inline bool piece_is_machined(const piece *one) { return one->holes >= 2; }

#endif
