#include "serve/entries.h"

#include "serve/limits.h"
#include "serve/server.h"

#include <inttypes.h>
#include <stdio.h>

/* JavaScript's numbers have too few digits for these. */
json_t *json_identifier(uint64_t value) { return json_sprintf("%" PRIu64, value); }

static json_t *known_or_null(double measure) { return measure > 0 ? json_real(measure) : json_null(); }

json_t *entry_as_json(const request *r, const ssk_entry *entry) {
    return json_pack("{so so so}", "id", json_identifier(entry->id), "path",
                     r->server->settings->text(entry->path), "size", known_or_null(entry->size));
}

bool entry_part(request *r, const ssk_entry *entry, size_t *part) {
    (void)entry;
    return request_count(r, "part", 0, INT32_MAX, part);
}

bool entry_is_as_indexed(request *r, const ssk_entry *entry) {
    return ssk_check_entry(entry) == SSK_OK || refuse(r, MHD_HTTP_CONFLICT, "%s", ssk_last_error());
}

ssk_options entry_options(const request *r, const ssk_entry *entry) {
    ssk_options options = r->server->options;
    if (!options.up_is_set) {
        options.up = entry->up;
        options.up_is_set = entry->up_is_set;
    }
    return options;
}

bool entries_find(request *r, const char *id, ssk_entries *found) {
    char *end;
    uint64_t number = strtoull(id, &end, 10);
    *found = (ssk_entries){0};
    if (!*end && !succeeded(r, ssk_index_find(r->server->index, number, found)))
        return false;
    if (found->count)
        return true;
    ssk_entries_free(found);
    return refuse(r, MHD_HTTP_NOT_FOUND, "the index does not hold this shape, or no longer does");
}

void entries_census(request *r) {
    const server *s = r->server;
    ssk_index_info info;
    ssk_model_info model;
    if (!succeeded(r, ssk_index_inspect(s->index, &info)))
        return;
    ssk_model_inspect(ssk_index_model(s->index), &model);
    reply_json(r, json_pack("{so sI so sb sb si}", "name", s->settings->text(basename(s->settings->index)),
                            "entries", (json_int_t)info.entries, "revision", json_identifier(info.revision),
                            "photos", model.photos, "token", *s->access.token != '\0', "upload_limit",
                            UPLOAD_BYTES));
}

void entries_list(request *r) {
    char folder[PATH_MAX], name[PATH_MAX], after[PATH_MAX];
    size_t limit = 100;
    ssk_entries page;
    if (!request_folder(r, folder) || !request_path(r, "name", name) || !request_path(r, "after", after) ||
        !request_count(r, "limit", 1, MOST_RESULTS, &limit))
        return;
    ssk_listing listing = {
        .folder = *folder ? folder : NULL, .name = *name ? name : NULL, .after = *after ? after : NULL};
    if (!succeeded(r, ssk_index_list(r->server->index, &listing, limit, &page)))
        return;
    json_t *list = json_array();
    for (size_t i = 0; i < page.count; i++)
        append_json(&list, entry_as_json(r, &page.entries[i]));
    reply_json(r, json_pack("{so sb}", "entries", list, "more", page.more));
    ssk_entries_free(&page);
}

void entries_show(request *r) {
    ssk_entries found;
    if (!entries_find(r, r->id, &found))
        return;
    reply_json(r, entry_as_json(r, found.entries));
    ssk_entries_free(&found);
}
