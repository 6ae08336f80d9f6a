/* The public calls on indexes. */
#include "base/memory.h"
#include "base/paths.h"

#include "index/catalogue.h"
#include "index/check.h"
#include "index/hits.h"
#include "index/optional.h"
#include "index/towers.h"
#include "index/writer.h"

const char *ssk_space_name(unsigned bit) {
    for (int i = 0; i < SSK_SPACE_COUNT; i++)
        if (bit == 1U << i)
            return OPTIONAL_SPACES[i].name;
    return NULL;
}

/* ---- Writing ---- */

ssk_status ssk_index_update(const char *index, const char *const *paths, size_t count, const char *model,
                            int rebuild, const ssk_options *options, ssk_changes *changes) {
    NOT_NULL(index, changes);
    NONE_NULL(paths, count);
    return index_write(&(write_request){.job = rebuild ? WRITE_REBUILD : WRITE_UPDATE,
                                        .index = index,
                                        .paths = paths,
                                        .count = count,
                                        .model = model},
                       options, changes);
}

ssk_status ssk_index_repair(const char *index, const char *const *paths, size_t count, const char *model,
                            const ssk_options *options, ssk_changes *changes) {
    NOT_NULL(index, changes);
    NONE_NULL(paths, count);
    return index_write(
        &(write_request){.job = WRITE_REPAIR, .index = index, .paths = paths, .count = count, .model = model},
        options, changes);
}

ssk_status ssk_index_update_with(const char *index, const char *const *paths, size_t count,
                                 const ssk_update_settings *settings, const ssk_options *options,
                                 ssk_changes *changes) {
    NOT_NULL(index, changes);
    NONE_NULL(paths, count);
    CLEARED(settings);
    ssk_update_settings chosen = settings ? *settings : (ssk_update_settings){0};
    if (chosen.rebuild && chosen.repair)
        return FAIL(SSK_INVALID, "an update cannot be both a rebuild and a repair");
    if ((chosen.with | chosen.without) >> SSK_SPACE_COUNT)
        return FAIL(SSK_INVALID, "only scans, words and photos can be added to an index or dropped from it");
    if (chosen.with & chosen.without)
        return FAIL(SSK_INVALID, "a space cannot be both added and dropped");
    return index_write(&(write_request){.job = chosen.rebuild  ? WRITE_REBUILD
                                               : chosen.repair ? WRITE_REPAIR
                                                               : WRITE_UPDATE,
                                        .index = index,
                                        .paths = paths,
                                        .count = count,
                                        .model = chosen.model,
                                        .with = chosen.with,
                                        .without = chosen.without,
                                        .steps = chosen.steps},
                       options, changes);
}

ssk_status ssk_index_forget(const char *index, const char *const *paths, size_t count,
                            const ssk_options *options, ssk_changes *changes) {
    NOT_NULL(index, changes);
    NONE_NULL(paths, count);
    return index_write(&(write_request){.job = WRITE_FORGET, .index = index, .paths = paths, .count = count},
                       options, changes);
}

/* ---- The handle ---- */

static ssk_status open_handle(const char *path, const ssk_options *options, bool is_lazy, ssk_index **index) {
    ssk_index *opened = NEW(ssk_index, 1);
    ssk_status status = opened ? index_open(opened, path, options) : SSK_NO_MEMORY;
    if (status == SSK_OK && !is_lazy)
        status = index_load_model(opened);
    *index = status == SSK_OK ? opened : NULL;
    if (status != SSK_OK)
        ssk_index_close(opened);
    return status;
}

ssk_status ssk_index_open(const char *path, const ssk_options *options, ssk_index **index) {
    NOT_NULL(path, index);
    return open_handle(path, options, false, index);
}

ssk_status ssk_index_open_lazily(const char *path, const ssk_options *options, ssk_index **index) {
    NOT_NULL(path, index);
    return open_handle(path, options, true, index);
}

void ssk_index_close(ssk_index *index) {
    if (!index)
        return;
    hits_release(index);
    towers_release(index);
    index_close(index);
    free(index);
}

/* The arguments of whichever call is passed to index_read(). */
typedef struct {
    ssk_index *index;
    const ssk_listing *listing;
    size_t count;
    const char *path;
    uint64_t id;
    void *result;
} call;

static ssk_status copy_info(void *user) {
    const call *c = user;
    *(ssk_index_info *)c->result = c->index->info;
    return SSK_OK;
}

ssk_status ssk_index_inspect(ssk_index *index, ssk_index_info *info) {
    NOT_NULL(index, info);
    *info = (ssk_index_info){0};
    return index_read_tables(index, copy_info, &(call){.index = index, .result = info});
}

static ssk_status check_file(void *user) {
    ssk_index *index = user;
    return index_check(&index->file, &index->options);
}

ssk_status ssk_index_check(ssk_index *index) {
    NOT_NULL(index);
    return index_read(index, check_file, index);
}

ssk_model *ssk_index_model(ssk_index *index) { return index ? index_model(index) : NULL; }

/* ---- Entries ---- */

static const ssk_listing EVERYTHING = {0};

void ssk_entries_free(ssk_entries *entries) {
    if (!entries)
        return;
    for (size_t i = 0; i < entries->count; i++)
        free(entries->entries[i].path);
    free(entries->entries);
    *entries = (ssk_entries){0};
}

static ssk_status read_entries(ssk_status (*work)(void *user), call c) {
    *(ssk_entries *)c.result = (ssk_entries){0};
    ssk_status status = index_read_tables(c.index, work, &c);
    if (status != SSK_OK)
        ssk_entries_free(c.result);
    return status;
}

static ssk_status list_entries(void *user) {
    const call *c = user;
    return catalogue_list(c->index, c->listing ? c->listing : &EVERYTHING, c->count, c->result);
}

ssk_status ssk_index_list(ssk_index *index, const ssk_listing *listing, size_t count, ssk_entries *page) {
    NOT_NULL(index, page);
    *page = (ssk_entries){0};
    CLEARED(listing);
    return read_entries(list_entries,
                        (call){.index = index, .listing = listing, .count = count, .result = page});
}

static ssk_status find_entry(void *user) {
    const call *c = user;
    ssk_entries *found = c->result;
    int32_t key;
    TRY(c->path ? catalogue_key_of_path(c->index, c->path, &key)
                : entry_key_of_id(&c->index->file.db, (int64_t)c->id, &key));
    if (key == NO_KEY)
        return SSK_OK;
    if (!(found->entries = NEW(ssk_entry, 1)))
        return SSK_NO_MEMORY;
    found->count = 1;
    return catalogue_entry(c->index, key, found->entries);
}

ssk_status ssk_index_find(ssk_index *index, uint64_t id, ssk_entries *found) {
    NOT_NULL(index, found);
    return read_entries(find_entry, (call){.index = index, .id = id, .result = found});
}

ssk_status ssk_index_find_path(ssk_index *index, const char *path, ssk_entries *found) {
    NOT_NULL(index, path, found);
    return read_entries(find_entry, (call){.index = index, .path = path, .result = found});
}

static ssk_status list_parts(void *user) {
    const call *c = user;
    database *db = &c->index->file.db;
    ssk_parts *parts = c->result;
    entry_item *items = NULL;
    size_t count = 0;
    int32_t key;
    TRY(entry_key_of_id(db, (int64_t)c->id, &key));
    if (key == NO_KEY)
        return FAIL(SSK_INVALID, "%s: has no such entry", db->path);
    ssk_status status = entry_read_items(db, key, &items, &count);
    if (status == SSK_OK && count && !(parts->parts = NEW(ssk_part, count - 1)))
        status = SSK_NO_MEMORY;
    for (size_t i = 1; status == SSK_OK && i < count; i++) {
        ssk_part *part = &parts->parts[parts->count++];
        *part = (ssk_part){.count = items[i].count,
                           .extent = {items[i].extent[0], items[i].extent[1], items[i].extent[2]},
                           .volume = items[i].volume};
        memcpy(part->name, items[i].name, sizeof part->name);
    }
    parts->volume = status == SSK_OK && count ? items->volume : 0;
    free(items);
    return status;
}

ssk_status ssk_index_parts(ssk_index *index, uint64_t id, ssk_parts *parts) {
    NOT_NULL(index, parts);
    *parts = (ssk_parts){0};
    return index_read(index, list_parts, &(call){.index = index, .id = id, .result = parts});
}

void ssk_folders_free(ssk_folders *folders) {
    if (!folders)
        return;
    for (size_t i = 0; i < folders->count; i++)
        free(folders->folders[i].path);
    free(folders->folders);
    *folders = (ssk_folders){0};
}

static ssk_status list_folders(void *user) {
    const call *c = user;
    return catalogue_list_folders(c->index, c->path, c->count, c->result);
}

ssk_status ssk_index_list_folders(ssk_index *index, const char *folder, size_t count, ssk_folders *page) {
    NOT_NULL(index, page);
    *page = (ssk_folders){0};
    ssk_status status = index_read(index, list_folders,
                                   &(call){.index = index, .path = folder, .count = count, .result = page});
    if (status != SSK_OK)
        ssk_folders_free(page);
    return status;
}

ssk_status ssk_index_check_folder(ssk_index *index, const char *folder, int *is_empty) {
    NOT_NULL(index, folder);
    ssk_entries none;
    TRY(ssk_index_list(index, &(ssk_listing){.folder = folder}, 0, &none));
    if (is_empty)
        *is_empty = !none.more;
    return none.more || path_exists(folder)
               ? SSK_OK
               : FAIL(SSK_IO, "%s: no such folder, on the disk or in the index", folder);
}

void ssk_skips_free(ssk_skips *skips) {
    if (!skips)
        return;
    for (size_t i = 0; i < skips->count; i++) {
        free(skips->skips[i].path);
        free(skips->skips[i].cause);
    }
    free(skips->skips);
    *skips = (ssk_skips){0};
}

static ssk_status list_skipped(void *user) {
    const call *c = user;
    return catalogue_list_skipped(c->index, c->listing ? c->listing : &EVERYTHING, c->count, c->result);
}

ssk_status ssk_index_list_skipped(ssk_index *index, const ssk_listing *listing, size_t count,
                                  ssk_skips *page) {
    NOT_NULL(index, page);
    *page = (ssk_skips){0};
    CLEARED(listing);
    ssk_status status = index_read(
        index, list_skipped, &(call){.index = index, .listing = listing, .count = count, .result = page});
    if (status != SSK_OK)
        ssk_skips_free(page);
    return status;
}
