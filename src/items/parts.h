/* From things to parts: each once, with its name, its count and its measures. */
#ifndef ITEMS_PARTS_H
#define ITEMS_PARTS_H

#include "items/items.h"
#include "items/things.h"

/* Fills `parts`, `part_count` and `too_many_parts`. Shares are of `total` weight. */
ssk_status parts_list(const piece_list *pieces, const uint32_t *thing_of, size_t thing_count, double total,
                      item_list *found);

#endif
