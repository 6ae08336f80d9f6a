#include "index/entries.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "formats/traits.h"
#include "index/lookups.h"
#include "sample/sample.h"

/* The columns that read_record() takes. */
#define RECORD                                                                                               \
    "key, id, size, mtime, identity, disk, hash, real_size, up, views, keep_views, keep_points, modified"
enum { AFTER_RECORD = 13 };

entry_options entry_options_of(const ssk_options *options) {
    return (entry_options){.up =
                               options->up == SSK_UP_Z && options->up_is_set ? UP_Z_GIVEN : (int)options->up,
                           .views = options->views != 0,
                           .keep_views = options->keep_views,
                           .keep_points = options->keep_points};
}

/* An update asks for every file, and most have the extension of the one before. */
reading reading_now(const char *path) {
    static _Thread_local char latest[16];
    static _Thread_local unsigned version;
    const char *ending = strchr(path_name(path), '.');
    if (!ending || strcmp(ending, latest) != 0) {
        version = format_reading_version(path);
        snprintf(latest, sizeof latest, "%s", ending && strlen(ending) < sizeof latest ? ending : "");
    }
    return (reading){.reader = (int)version, .sampler = SAMPLE_VERSION};
}

bool same_reader(const char *a, const char *b) {
    return c_strcasecmp(path_extension(a), path_extension(b)) == 0 && format_of(a) == format_of(b);
}

/* ---- Finding ---- */

static ssk_status read_key(database *db, sqlite3_stmt *row, int32_t *key) {
    int64_t stored = row ? sqlite3_column_int64(row, 0) : NO_KEY;
    *key = (int32_t)stored;
    return row && (stored < 0 || stored >= INT32_MAX) ? database_damage(db) : SSK_OK;
}

static ssk_status read_record(database *db, sqlite3_stmt *row, entry_content *content) {
    *content = (entry_content){.stamp = {.size = sqlite3_column_int64(row, 2),
                                         .time = sqlite3_column_int64(row, 3),
                                         .identity = (uint64_t)sqlite3_column_int64(row, 4),
                                         .volume = (uint64_t)sqlite3_column_int64(row, 5)},
                               .modified = sqlite3_column_int64(row, 12),
                               .size = (float)sqlite3_column_double(row, 7),
                               .options = {.up = sqlite3_column_int(row, 8),
                                           .views = sqlite3_column_int(row, 9),
                                           .keep_views = sqlite3_column_int(row, 10),
                                           .keep_points = sqlite3_column_int(row, 11)}};
    return database_bytes(db, row, 6, &content->hash, sizeof content->hash);
}

ssk_status entries_count(database *db, int64_t *count) {
    TRY(database_number(db, "SELECT files FROM totals", NULL, count));
    return *count < 0 || *count > INT32_MAX ? database_damage(db) : SSK_OK;
}

#define SELECT_ENTRIES                                                                                       \
    "SELECT " RECORD                                                                                         \
    ", readings.reader, sampler, path FROM files LEFT JOIN readings ON file = key AND space = 0"

/* `row`, which may be NULL, is one of SELECT_ENTRIES. */
static ssk_status read_entry(database *db, sqlite3_stmt *row, const char *path, const entry_options *options,
                             entry_state *found) {
    entry_content record;
    *found = (entry_state){.key = NO_KEY};
    if (!row)
        return SSK_OK;
    TRY(read_record(db, row, &record));
    entry_options wanted = *options;
    wanted.up = wanted.up == UP_OF_FILE ? record.options.up : wanted.up;
    bool is_read = sqlite3_column_type(row, AFTER_RECORD) != SQLITE_NULL;
    *found = (entry_state){.id = sqlite3_column_int64(row, 1),
                           .stamp = record.stamp,
                           .hash = record.hash,
                           .reader = is_read ? sqlite3_column_int(row, AFTER_RECORD) : NOT_READ,
                           .up = record.options.up,
                           .same_options = memcmp(&record.options, &wanted, sizeof wanted) == 0};
    reading now = reading_now(path);
    found->is_current = found->same_options && found->reader == now.reader &&
                        sqlite3_column_int(row, AFTER_RECORD + 1) == now.sampler;
    return read_key(db, row, &found->key);
}

ssk_status entry_find(database *db, const char *path, const entry_options *options, entry_state *found) {
    sqlite3_stmt *row;
    TRY(database_query(db, SELECT_ENTRIES " WHERE path = ?", SQL_VALUES(SQL_STRING(path)), &row));
    return read_entry(db, row, path, options, found);
}

static bool is_at(sqlite3_stmt *row, const char *path) {
    const void *stored = row ? sqlite3_column_blob(row, AFTER_RECORD + 2) : NULL;
    size_t length = strlen(path);
    return stored && (size_t)sqlite3_column_bytes(row, AFTER_RECORD + 2) == length &&
           memcmp(stored, path, length) == 0;
}

ssk_status entry_find_next(database *db, entry_cursor *cursor, const char *path, const entry_options *options,
                           entry_state *found) {
    if (strlen(path) >= sizeof cursor->start)
        return entry_find(db, path, options, found);
    if (cursor->row)
        TRY(database_next(db, &cursor->row));
    if (!is_at(cursor->row, path))
        TRY(database_query(db, SELECT_ENTRIES " WHERE path >= ? ORDER BY path",
                           SQL_VALUES(SQL_STRING(path_print(cursor->start, "%s", path))), &cursor->row));
    return read_entry(db, is_at(cursor->row, path) ? cursor->row : NULL, path, options, found);
}

static ssk_status select_key(database *db, const char *sql, const sql_value *values, int32_t *key) {
    sqlite3_stmt *row;
    TRY(database_query(db, sql, values, &row));
    return read_key(db, row, key);
}

/* The formats without checksums have no lookups either. */
ssk_status entry_key_of_id(database *db, int64_t id, int32_t *key) {
    const page_state *pages = database_pages(db);
    return select_key(db,
                      pages->is_sealed || pages->seals ? "SELECT key FROM " SQL_LOOKED_UP
                                                         " CROSS JOIN files USING(key) WHERE id = ?2"
                                                       : "SELECT key FROM files WHERE id = ?2",
                      SQL_VALUES(SQL_NUMBER(digest_of_id(id)), SQL_NUMBER(id)), key);
}

ssk_status entry_key_of_path(database *db, const char *path, int32_t *key) {
    return select_key(db, "SELECT key FROM files WHERE path = ?", SQL_VALUES(SQL_STRING(path)), key);
}

/* Goes through rows of a key and a path. */
static ssk_status first_read_alike(database *db, sqlite3_stmt *row, const char *path, int32_t *key) {
    while (row) {
        const char *other;
        TRY(database_string(db, row, 1, &other));
        if (same_reader(path, other))
            break;
        TRY(database_next(db, &row));
    }
    return read_key(db, row, key);
}

ssk_status entry_key_of_content(database *db, const char *path, content_hash hash,
                                const entry_options *options, int32_t *key) {
    sqlite3_stmt *row;
    reading now = reading_now(path);
    TRY(database_query(db,
                       "SELECT key, path FROM " SQL_LOOKED_UP " CROSS JOIN files USING(key)"
                       " CROSS JOIN readings ON file = key AND space = 0"
                       " WHERE hash = ? AND (up, views, keep_views, keep_points) = (?, ?, ?, ?)"
                       " AND reader = ? AND sampler = ?",
                       SQL_VALUES(SQL_NUMBER(digest_of_hash(hash)), SQL_OBJECT(hash), SQL_OPTIONS(options),
                                  SQL_NUMBER(now.reader), SQL_NUMBER(now.sampler)),
                       &row));
    return first_read_alike(db, row, path, key);
}

static const char BY_KEY[] = "SELECT " RECORD ", path FROM files WHERE key = ?";

ssk_status entry_read(database *db, int32_t key, ssk_entry *read) {
    sqlite3_stmt *row;
    const char *path;
    entry_content record;
    entry_item whole;
    int64_t parts;
    *read = (ssk_entry){0};
    TRY(entry_read_facts(db, key, 0, &whole));
    TRY(database_number(db, "SELECT max(number) FROM items WHERE file = ?", SQL_VALUES(SQL_NUMBER(key)),
                        &parts));
    TRY(database_query(db, BY_KEY, SQL_VALUES(SQL_NUMBER(key)), &row));
    TRY(database_string(db, row, AFTER_RECORD, &path));
    TRY(read_record(db, row, &record));
    int up = record.options.up;
    *read = (ssk_entry){.id = (uint64_t)sqlite3_column_int64(row, 1),
                        .path = text_copy(path),
                        .size = record.size,
                        .hash = {record.hash.low, record.hash.high},
                        .up = entry_axis(up),
                        .up_is_set = up != UP_OF_FILE,
                        .views = record.options.views,
                        .bytes = (uint64_t)MAX(record.stamp.size, 0),
                        .modified = record.modified,
                        .extent = {whole.extent[0], whole.extent[1], whole.extent[2]},
                        .volume = whole.volume,
                        .part_count = (size_t)parts};
    return read->path ? SSK_OK : SSK_NO_MEMORY;
}

/* ---- Items ---- */

#define SELECT_ITEMS "SELECT number, name, count, share, span, extent, volume, geometry, outline FROM items"

static ssk_status read_item(database *db, sqlite3_stmt *row, entry_item *item) {
    const char *name;
    *item = (entry_item){.number = (uint32_t)sqlite3_column_int64(row, 0),
                         .count = (uint32_t)sqlite3_column_int64(row, 2),
                         .share = (float)sqlite3_column_double(row, 3),
                         .size = (float)sqlite3_column_double(row, 4),
                         .volume = (float)sqlite3_column_double(row, 6)};
    TRY(database_string(db, row, 1, &name));
    snprintf(item->name, sizeof item->name, "%s", name);
    TRY(database_bytes(db, row, 5, item->extent, sizeof item->extent));
    TRY(database_bytes(db, row, 7, &item->geometry, sizeof item->geometry));
    return database_bytes(db, row, 8, &item->outline, sizeof item->outline);
}

ssk_status entry_read_facts(database *db, int32_t key, uint32_t number, entry_item *item) {
    sqlite3_stmt *row;
    *item = (entry_item){.number = number};
    TRY(database_query(db, SELECT_ITEMS " WHERE file = ? AND number = ?",
                       SQL_VALUES(SQL_NUMBER(key), SQL_NUMBER(number)), &row));
    return row ? read_item(db, row, item) : SSK_OK;
}

ssk_status entry_read_items(database *db, int32_t key, entry_item **items, size_t *count) {
    sqlite3_stmt *row;
    TRY(database_query(db, SELECT_ITEMS " WHERE file = ? ORDER BY number", SQL_VALUES(SQL_NUMBER(key)),
                       &row));
    for (size_t capacity = 0; row;) {
        TRY(RESERVE(*items, capacity, *count + 1));
        TRY(read_item(db, row, &(*items)[(*count)++]));
        TRY(database_next(db, &row));
    }
    return SSK_OK;
}

static ssk_status read_packed(database *db, sqlite3_stmt *row, int column, packed_surfels *packed) {
    packed->size = (uint32_t)MIN(row ? (size_t)sqlite3_column_bytes(row, column) : 0, sizeof packed->bytes);
    return database_bytes(db, row, column, packed->bytes, packed->size);
}

ssk_status entry_read_surfels(database *db, int32_t key, uint32_t item, packed_surfels *packed) {
    sqlite3_stmt *row;
    TRY(database_query(db, "SELECT content FROM surfels WHERE id = ? << 32 | ?",
                       SQL_VALUES(SQL_NUMBER(key), SQL_NUMBER(item)), &row));
    return read_packed(db, row, 0, packed);
}

ssk_status entry_recall_part(index_file *file, content_hash geometry, float *vector, bool *is_known) {
    database *db = &file->db;
    const space *parts = space_named(file, PARTS_SPACE);
    sqlite3_stmt *row = NULL;
    int32_t slot = NO_SLOT;
    if (parts && lookups_may_have(file, digest_of_hash(geometry)))
        TRY(database_query(db,
                           "SELECT file, number FROM " SQL_LOOKED_UP
                           " CROSS JOIN items INDEXED BY items_by_geometry ON file = key"
                           " CROSS JOIN readings USING(file) WHERE geometry = ? AND number > 0 AND space = ? "
                           "AND sampler = ?",
                           SQL_VALUES(SQL_NUMBER(digest_of_hash(geometry)), SQL_OBJECT(geometry),
                                      SQL_NUMBER(parts->set.number), SQL_NUMBER(SAMPLE_VERSION)),
                           &row));
    if (row)
        TRY(vectors_find(db, &parts->set, sqlite3_column_int(row, 0), (uint32_t)sqlite3_column_int(row, 1),
                         &slot));
    *is_known = slot != NO_SLOT;
    return *is_known ? vectors_read(db, &parts->set, slot, &(vector_label){0}, vector) : SSK_OK;
}

ssk_status entry_is_in_space(database *db, int32_t key, const space *asked, bool *is) {
    *is = false;
    return asked ? database_has_row(db, "SELECT 1 FROM readings WHERE file = ? AND space = ?",
                                    SQL_VALUES(SQL_NUMBER(key), SQL_NUMBER(asked->set.number)), is)
                 : SSK_OK;
}

/* ---- Loading ---- */

void entry_vectors_free(entry_vectors *vectors) {
    free(vectors->places);
    free(vectors->vectors);
}

void entry_content_free(entry_content *content) {
    for (size_t i = 0; i < content->space_count; i++)
        entry_vectors_free(&content->spaces[i]);
    free(content->spaces);
    free(content->items);
    free(content->surfels);
    *content = (entry_content){0};
}

void entry_content_convey(entry_content *content, const index_file *source, const index_file *target) {
    size_t kept = 0;
    for (entry_vectors *next = content->spaces; next < content->spaces + content->space_count; next++) {
        const space *there = space_named(target, next->space);
        if (there && strcmp(there->checksum, space_named(source, next->space)->checksum) == 0)
            content->spaces[kept++] = *next;
        else
            entry_vectors_free(next);
    }
    content->space_count = kept;
}

static ssk_status load_surfels(database *db, int32_t key, entry_content *content) {
    sqlite3_stmt *row;
    TRY(database_query(db, "SELECT id, content FROM surfels WHERE id BETWEEN ?1 << 32 AND (?1 + 1 << 32) - 1",
                       SQL_VALUES(SQL_NUMBER(key)), &row));
    for (size_t capacity = 0; row;) {
        TRY(RESERVE(content->surfels, capacity, content->surfel_count + 1));
        item_surfels *loaded = &content->surfels[content->surfel_count++];
        loaded->item = (uint32_t)sqlite3_column_int64(row, 0);
        TRY(read_packed(db, row, 1, &loaded->packed));
        TRY(database_next(db, &row));
    }
    return SSK_OK;
}

/* Loads none if the space has nothing of the entry. */
static ssk_status load_vectors(database *db, const vector_set *set, int32_t key, code_checker *checker,
                               entry_vectors *loaded) {
    sqlite3_stmt *row;
    TRY(database_query(db, "SELECT reader, sampler FROM readings WHERE file = ? AND space = ?",
                       SQL_VALUES(SQL_NUMBER(key), SQL_NUMBER(set->number)), &row));
    if (!row)
        return SSK_OK;
    loaded->read_with =
        (reading){.reader = sqlite3_column_int(row, 0), .sampler = sqlite3_column_int(row, 1)};
    size_t width = (size_t)set->width, place_capacity = 0, capacity = 0;
    for (int32_t slot = NO_SLOT;; loaded->count++) {
        vector_label label;
        TRY(vectors_next(db, set, key, &slot));
        if (slot == NO_SLOT)
            return loaded->count ? SSK_OK : database_damage(db);
        TRY(RESERVE(loaded->places, place_capacity, loaded->count + 1));
        TRY(RESERVE(loaded->vectors, capacity, (loaded->count + 1) * width));
        float *vector = loaded->vectors + loaded->count * width;
        TRY(vectors_read(db, set, slot, &label, vector));
        loaded->places[loaded->count] = label.place;
        /* Checksums vouch for a vector, and its codes can then be made again. Without them, its codes must.
         */
        if (checker && !database_pages(db)->is_sealed)
            TRY(vectors_check_codes(db, set, checker, slot, key, vector));
    }
}

ssk_status entry_load_vectors(database *db, const space *asked, int32_t key, entry_vectors *loaded) {
    *loaded = (entry_vectors){0};
    memcpy(loaded->space, asked->name, sizeof loaded->space);
    return load_vectors(db, &asked->set, key, NULL, loaded);
}

ssk_status entry_recall_vectors(database *db, const space *asked, const char *path, content_hash hash,
                                entry_vectors *found) {
    sqlite3_stmt *row;
    int32_t key;
    *found = (entry_vectors){0};
    TRY(database_query(db,
                       "SELECT key, path FROM " SQL_LOOKED_UP " CROSS JOIN files USING(key)"
                       " CROSS JOIN readings ON file = key WHERE hash = ? AND space = ? AND reader = ?",
                       SQL_VALUES(SQL_NUMBER(digest_of_hash(hash)), SQL_OBJECT(hash),
                                  SQL_NUMBER(asked->set.number), SQL_NUMBER(reading_now(path).reader)),
                       &row));
    TRY(first_read_alike(db, row, path, &key));
    return key == NO_KEY ? SSK_OK : entry_load_vectors(db, asked, key, found);
}

static ssk_status load_spaces(index_file *file, entry_source *source, entry_content *content) {
    if (!(content->spaces = NEW(entry_vectors, file->space_count)))
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < file->space_count; i++) {
        entry_vectors loaded = {0};
        memcpy(loaded.space, file->spaces[i].name, sizeof loaded.space);
        ssk_status status = load_vectors(&file->db, &file->spaces[i].set, source->key,
                                         source->checkers ? &source->checkers[i] : NULL, &loaded);
        if (status == SSK_OK && loaded.count)
            content->spaces[content->space_count++] = loaded;
        else
            entry_vectors_free(&loaded);
        if (status == SSK_DAMAGED && source->checkers)
            source->has_lost_vectors = true;
        else
            TRY(status);
    }
    /* An entry that has lost some vectors is described again as a whole. */
    while (source->has_lost_vectors && content->space_count)
        entry_vectors_free(&content->spaces[--content->space_count]);
    return SSK_OK;
}

ssk_status entry_load(index_file *file, entry_source *source, entry_content *content) {
    database *db = &file->db;
    sqlite3_stmt *row;
    const char *path;
    *content = (entry_content){0};
    source->path = NULL;
    source->has_lost_vectors = false;
    TRY(database_query(db, BY_KEY, SQL_VALUES(SQL_NUMBER(source->key)), &row));
    if (!row)
        return SSK_OK;
    TRY(read_record(db, row, content));
    TRY(database_string(db, row, AFTER_RECORD, &path));
    source->id = sqlite3_column_int64(row, 1);
    if (!(source->path = text_copy(path)))
        return SSK_NO_MEMORY;
    ssk_status status = entry_read_items(db, source->key, &content->items, &content->item_count);
    if (status == SSK_OK)
        status = load_surfels(db, source->key, content);
    if (status != SSK_DAMAGED || !source->checkers)
        return status == SSK_OK ? load_spaces(file, source, content) : status;
    content->item_count = content->surfel_count = 0;
    source->has_lost_vectors = true;
    return SSK_OK;
}
