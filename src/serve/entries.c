#include "serve/entries.h"

#include "serve/limits.h"
#include "serve/server.h"

#include <inttypes.h>
#include <stdio.h>

/* JavaScript's numbers have too few digits for these. */
json_t *json_identifier(uint64_t value) { return json_sprintf("%" PRIu64, value); }

static json_t *known_or_null(double measure) { return measure > 0 ? json_rounded(measure) : json_null(); }

static json_t *extent_as_json(const double extent[3]) {
    return extent[0] + extent[1] + extent[2] > 0 ? json_triple(extent) : json_null();
}

json_t *entry_as_json(const request *r, const ssk_entry *entry) {
    return json_pack("{so so so so so sI sI sI}", "id", json_identifier(entry->id), "path",
                     r->server->settings->text(entry->path), "size", known_or_null(entry->size), "extent",
                     extent_as_json(entry->extent), "volume", known_or_null(entry->volume), "bytes",
                     (json_int_t)entry->bytes, "modified", (json_int_t)entry->modified, "part_count",
                     (json_int_t)entry->part_count);
}

bool entry_part(request *r, const ssk_entry *entry, size_t *part) {
    return request_count(r, "part", 0, entry->part_count, part);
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

json_t *json_space_names(unsigned bits) {
    json_t *list = json_array();
    for (unsigned bit = 1; ssk_space_name(bit); bit <<= 1)
        if (bits & bit)
            append_json(&list, json_string(ssk_space_name(bit)));
    return list;
}

bool entries_take_photos(const request *r, const ssk_index_info *info) {
    ssk_model_info model;
    ssk_model_inspect(ssk_index_model(r->server->index), &model);
    return model.photos || info->with & (SSK_WITH_WORDS | SSK_WITH_PHOTOS);
}

static json_t *missing_as_json(const ssk_index_info *info) {
    json_t *counts = json_object();
    for (int place = 0; place < SSK_SPACE_COUNT; place++)
        if (info->with >> place & 1)
            set_json(&counts, ssk_space_name(1U << place), json_integer((json_int_t)info->missing[place]));
    return counts;
}

void entries_census(request *r) {
    const server *s = r->server;
    ssk_index_info info;
    if (!succeeded(r, ssk_index_inspect(s->index, &info)))
        return;
    reply_json(r,
               json_pack("{so sI so so so sb sb si}", "name", s->settings->text(basename(s->settings->index)),
                         "entries", (json_int_t)info.entries, "revision", json_identifier(info.revision),
                         "with", json_space_names(info.with), "missing", missing_as_json(&info), "photos",
                         entries_take_photos(r, &info), "token", *s->access.token != '\0', "upload_limit",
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

void entries_parts(request *r) {
    ssk_entries found;
    ssk_parts all;
    if (entries_find(r, r->id, &found) &&
        succeeded(r, ssk_index_parts(r->server->index, found.entries->id, &all))) {
        json_t *list = json_array();
        for (const ssk_part *part = all.parts; part < all.parts + all.count; part++)
            append_json(&list,
                        json_pack("{sI so sI so}", "number", (json_int_t)(part - all.parts) + 1, "name",
                                  *part->name ? r->server->settings->text(part->name) : json_null(), "count",
                                  (json_int_t)part->count, "extent", json_triple(part->extent)));
        reply_json(r, json_pack("{so}", "parts", list));
        ssk_parts_free(&all);
    }
    ssk_entries_free(&found);
}

void entries_descriptor(request *r) {
    ssk_entries found;
    ssk_buffer stored;
    if (entries_find(r, r->id, &found) &&
        succeeded(r, ssk_index_descriptor(r->server->index, found.entries->id, &stored))) {
        json_t *list = json_array();
        const float *values = stored.bytes;
        for (size_t i = 0; i < stored.size / sizeof *values; i++)
            append_json(&list, json_real(values[i]));
        reply_json(r, json_pack("{so}", "descriptor", list));
        ssk_buffer_free(&stored);
    }
    ssk_entries_free(&found);
}

void entries_folders(request *r) {
    char folder[PATH_MAX];
    ssk_folders page;
    if (!request_folder(r, folder) ||
        !succeeded(r, ssk_index_list_folders(r->server->index, *folder ? folder : NULL, MOST_RESULTS, &page)))
        return;
    json_t *list = json_array();
    for (size_t i = 0; i < page.count; i++)
        append_json(&list, json_pack("{so sI}", "path", r->server->settings->text(page.folders[i].path),
                                     "entries", (json_int_t)page.folders[i].entries));
    reply_json(r, json_pack("{so sb}", "folders", list, "more", page.more));
    ssk_folders_free(&page);
}
