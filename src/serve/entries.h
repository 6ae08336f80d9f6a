/* The index and its entries as JSON. */
#ifndef SERVE_ENTRIES_H
#define SERVE_ENTRIES_H

#include "serve/request.h"

handler entries_census, entries_list, entries_show;

/* Finds the one entry that the request's path names, or refuses the request and leaves nothing to free. */
bool entries_find(request *r, ssk_entries *found);
/* NULL when out of memory. */
json_t *entry_as_json(const request *r, const ssk_entry *entry);

#endif
