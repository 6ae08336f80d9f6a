/* Storing and removing entries. */
#include "index/entries.h"

#include "base/memory.h"
#include "index/lookups.h"
#include "index/name_table.h"
#include "index/optional.h"

#define SQL_STAMP(stamp)                                                                                     \
    SQL_NUMBER((stamp).size), SQL_NUMBER((stamp).time), SQL_NUMBER((stamp).identity),                        \
        SQL_NUMBER((stamp).volume)

static ssk_status count_filled(database *db, const space *target, int change, bool has_group) {
    return database_run(
        db, "UPDATE spaces SET filled = filled + ?, has_groups = has_groups OR ? WHERE number = ?",
        SQL_VALUES(SQL_NUMBER(change), SQL_NUMBER(has_group), SQL_NUMBER(target->set.number)));
}

/* An update that might change several rows would first copy its page, to be able to undo that. */
static ssk_status count_files(database *db, int change) {
    return database_run(db, "UPDATE totals SET files = files + ? WHERE rowid = 1",
                        SQL_VALUES(SQL_NUMBER(change)));
}

static ssk_status clear_space(database *db, const space *target, int32_t key) {
    TRY(database_run(db, "DELETE FROM readings WHERE file = ? AND space = ?",
                     SQL_VALUES(SQL_NUMBER(key), SQL_NUMBER(target->set.number))));
    if (!sqlite3_changes(db->connection))
        return SSK_OK;
    TRY(vectors_remove(db, &target->set, key));
    return count_filled(db, target, -1, false);
}

static ssk_status clear_content(index_file *file, int32_t key) {
    for (size_t i = 0; i < file->space_count; i++)
        TRY(clear_space(&file->db, &file->spaces[i], key));
    TRY(database_run(&file->db, "DELETE FROM surfels WHERE id BETWEEN ?1 << 32 AND (?1 + 1 << 32) - 1",
                     SQL_VALUES(SQL_NUMBER(key))));
    return database_run(&file->db, "DELETE FROM items WHERE file = ?", SQL_VALUES(SQL_NUMBER(key)));
}

/* A size filter judges what has matched. */
static float size_of_item(const entry_content *content, uint32_t number) {
    return number && number < content->item_count ? content->items[number].size : content->size;
}

static ssk_status fill_space(index_file *file, int32_t key, const entry_content *content,
                             const entry_vectors *vectors) {
    database *db = &file->db;
    const space *target = space_named(file, vectors->space);
    if (!target)
        return SSK_OK;
    for (size_t i = 0; i < vectors->count; i++)
        TRY(vectors_add(db, &target->set, (vector_label){.owner = key, .place = vectors->places[i]},
                        size_of_item(content, vectors->places[i].item),
                        vectors->vectors + i * (size_t)target->set.width));
    TRY(database_run(db, "INSERT INTO readings VALUES(?, ?, ?, ?)",
                     SQL_VALUES(SQL_NUMBER(key), SQL_NUMBER(target->set.number),
                                SQL_NUMBER(vectors->read_with.reader),
                                SQL_NUMBER(vectors->read_with.sampler))));
    return count_filled(db, target, 1, vectors->count > 1);
}

ssk_status entry_add_vectors(index_file *file, int32_t key, float size, const entry_vectors *vectors) {
    return fill_space(file, key, &(entry_content){.size = size}, vectors);
}

static ssk_status write_entry(index_file *file, int32_t key, int64_t id, const char *path,
                              const entry_content *content) {
    database *db = &file->db;
    TRY(database_run(db, "INSERT INTO files VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                     SQL_VALUES(SQL_NUMBER(key), SQL_NUMBER(id), SQL_STRING(path), SQL_STAMP(content->stamp),
                                SQL_OBJECT(content->hash), SQL_REAL(content->size),
                                SQL_OPTIONS(&content->options), SQL_NUMBER(content->modified))));
    TRY(lookups_add(file, digest_of_id(id), key));
    TRY(lookups_add(file, digest_of_hash(content->hash), key));
    for (size_t i = 0; i < content->item_count; i++) {
        const entry_item *item = &content->items[i];
        if (item->number)
            TRY(lookups_add(file, digest_of_hash(item->geometry), key));
        TRY(database_run(db, "INSERT INTO items VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                         SQL_VALUES(SQL_NUMBER(key), SQL_NUMBER(item->number), SQL_STRING(item->name),
                                    SQL_NUMBER(item->count), SQL_REAL(item->share), SQL_REAL(item->size),
                                    SQL_OBJECT(item->extent), SQL_REAL(item->volume),
                                    SQL_OBJECT(item->geometry), SQL_OBJECT(item->outline))));
    }
    for (size_t i = 0; i < content->space_count; i++)
        TRY(fill_space(file, key, content, &content->spaces[i]));
    for (size_t i = 0; i < content->surfel_count && space_named(file, SCANS_SPACE); i++)
        TRY(database_run(
            db, "INSERT INTO surfels VALUES(? << 32 | ?, ?)",
            SQL_VALUES(SQL_NUMBER(key), SQL_NUMBER(content->surfels[i].item),
                       SQL_BLOB(content->surfels[i].packed.bytes, content->surfels[i].packed.size))));
    TRY(names_unfile(db, key));
    return count_files(db, 1);
}

static ssk_status delete_entry(index_file *file, int32_t key) {
    TRY(lookups_remove(&file->db, key));
    TRY(clear_content(file, key));
    TRY(database_run(&file->db, "DELETE FROM files WHERE key = ?", SQL_VALUES(SQL_NUMBER(key))));
    TRY(names_unfile(&file->db, key));
    return count_files(&file->db, -1);
}

/* An id follows from the path, so it outlasts a rebuild. An entry that has moved away may still hold it. */
static ssk_status free_id(index_file *file, int64_t *id) {
    for (; lookups_may_have(file, digest_of_id(*id)); ++*id) {
        int32_t holder;
        TRY(entry_key_of_id(&file->db, *id, &holder));
        if (holder == NO_KEY)
            break;
    }
    return SSK_OK;
}

static ssk_status free_key(database *db, int32_t *key) {
    int64_t next;
    TRY(database_number(db, "SELECT max(key) + 1 FROM files", NULL, &next));
    *key = (int32_t)next;
    return next < INT32_MAX ? SSK_OK : FAIL(SSK_UNSUPPORTED, "%s: has no room for more entries", db->path);
}

static ssk_status replace_entry(index_file *file, const char *path, const entry_content *content,
                                int32_t *key) {
    database *db = &file->db;
    int64_t id = id_for_path(path, strlen(path));
    TRY(entry_key_of_path(db, path, key));
    if (*key == NO_KEY) {
        TRY(free_key(db, key));
        TRY(free_id(file, &id));
    } else {
        TRY(database_number(db, "SELECT id FROM files WHERE key = ?", SQL_VALUES(SQL_NUMBER(*key)), &id));
        TRY(delete_entry(file, *key));
    }
    return write_entry(file, *key, id, path, content);
}

static bool has_vectors_in(const entry_content *content, const space *asked) {
    for (size_t i = 0; i < content->space_count; i++)
        if (strcmp(content->spaces[i].space, asked->name) == 0)
            return true;
    return false;
}

/* The entry that is replaced may be the one that has them. */
ssk_status entry_store(index_file *file, const char *path, const entry_content *content, int32_t *key) {
    entry_vectors inherited[SSK_SPACE_COUNT] = {0};
    ssk_status status = SSK_OK;
    for (int place = 0; place < SSK_SPACE_COUNT && status == SSK_OK; place++) {
        const space *later = OPTIONAL_SPACES[place].viewer ? optional_find(file, place) : NULL;
        if (later && !has_vectors_in(content, later) && lookups_may_have(file, digest_of_hash(content->hash)))
            status = entry_recall_vectors(&file->db, later, path, content->hash, &inherited[place]);
    }
    if (status == SSK_OK)
        status = replace_entry(file, path, content, key);
    for (entry_vectors *next = inherited; next < inherited + SSK_SPACE_COUNT; next++) {
        if (status == SSK_OK && next->count)
            status = entry_add_vectors(file, *key, content->size, next);
        entry_vectors_free(next);
    }
    return status;
}

ssk_status entry_store_as(index_file *file, const entry_source *source, const entry_content *content) {
    return write_entry(file, source->key, source->id, source->path, content);
}

ssk_status entry_restamp(database *db, int32_t key, content_stamp stamp, int64_t modified) {
    return database_run(
        db, "UPDATE files SET (size, mtime, identity, disk, modified) = (?, ?, ?, ?, ?) WHERE key = ?",
        SQL_VALUES(SQL_STAMP(stamp), SQL_NUMBER(modified), SQL_NUMBER(key)));
}

ssk_status entry_remove(index_file *file, const char *path, size_t *removed) {
    int32_t key;
    TRY(entry_key_of_path(&file->db, path, &key));
    *removed += key != NO_KEY;
    return key == NO_KEY ? SSK_OK : delete_entry(file, key);
}
