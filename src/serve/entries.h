/* The index and its entries as JSON. */
#ifndef SERVE_ENTRIES_H
#define SERVE_ENTRIES_H

#include "serve/request.h"

handler entries_census, entries_list, entries_show, entries_parts, entries_descriptor, entries_folders;

/* The names of SSK_WITH_ bits. */
json_t *json_space_names(unsigned bits);
bool entries_take_photos(const request *r, const ssk_index_info *info);

/* Finds the one entry of this id, or refuses the request and leaves `found` empty. */
bool entries_find(request *r, const char *id, ssk_entries *found);

/* False means that these two have refused the request. The first reads the argument "part". */
bool entry_part(request *r, const ssk_entry *entry, size_t *part);
/* Whatever has taken the file's place, such as a link to a private file, was never indexed. */
bool entry_is_as_indexed(request *r, const ssk_entry *entry);
/* The server's --up holds over the one that the entry was read with. */
ssk_options entry_options(const request *r, const ssk_entry *entry);

json_t *json_identifier(uint64_t value);
/* NULL when out of memory. */
json_t *entry_as_json(const request *r, const ssk_entry *entry);

#endif
