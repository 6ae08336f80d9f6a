#include "index/name_table.h"

#include "base/memory.h"
#include "index/name_words.h"
#include "index/places.h"

enum { KEYS_A_TRANSACTION = 1 << 17 };

ssk_status names_unfile(database *db, int32_t key) {
    return database_run(db, "INSERT OR IGNORE INTO unfiled VALUES(?)", SQL_VALUES(SQL_NUMBER(key)));
}

ssk_status names_unfile_folder(database *db, const char *folder) {
    return database_run(db, "INSERT OR IGNORE INTO unfiled SELECT key FROM files WHERE " SQL_BELOW("?1"),
                        SQL_VALUES(SQL_STRING(folder)));
}

ssk_status names_check(database *db) {
    bool differ;
    TRY(database_has_row(
        db,
        "SELECT 1 FROM files WHERE key NOT IN unfiled AND NOT EXISTS"
        " (SELECT 1 FROM names_content AS n WHERE n.id BETWEEN key << 24 AND (key << 24) + 0xff)"
        " UNION ALL SELECT 1 FROM names_content"
        " WHERE id >> 24 NOT IN unfiled AND id >> 24 NOT IN (SELECT key FROM files)",
        NULL, &differ));
    return differ ? database_damage(db) : SSK_OK;
}

/* ---- Reading ---- */

typedef struct {
    database *db;
    ssk_status (*take)(void *user, const name_row *row);
    void *user;
    path_list roots;  /* by path, so outer ones first; then the folder that holds all entries */
    const char *root; /* of the latest file, unless it had none */
    name_words split;
    name_terms own, around;
} name_reader;

static ssk_status read_common_folder(name_reader *r) {
    sqlite3_stmt *row;
    const char *first, *last;
    TRY(database_query(r->db, "SELECT (SELECT min(path) FROM files), (SELECT max(path) FROM files)", NULL,
                       &row));
    TRY(database_string(r->db, row, 0, &first));
    TRY(database_string(r->db, row, 1, &last));
    int length = 0;
    for (int i = 0; first[i] && first[i] == last[i]; i++)
        length = first[i] == '/' ? i : length;
    return path_list_add(&r->roots, text_format("%.*s", length, first));
}

static ssk_status read_roots(name_reader *r) {
    sqlite3_stmt *row;
    TRY(database_query(r->db, "SELECT path FROM roots ORDER BY path", NULL, &row));
    while (row) {
        const char *root;
        TRY(database_string(r->db, row, 0, &root));
        TRY(path_list_add(&r->roots, text_copy(root)));
        TRY(database_next(r->db, &row));
    }
    return read_common_folder(r);
}

/* Format 1 knows no roots. */
static const char *below_root(name_reader *r, const char *path) {
    if (r->root && path_within(path, r->root))
        return path + strlen(r->root);
    for (size_t i = 0; i < r->roots.count; i++)
        if (path_within(path, r->roots.paths[i])) {
            r->root = i + 1 < r->roots.count ? r->roots.paths[i] : NULL;
            return path + strlen(r->roots.paths[i]);
        }
    return path;
}

static void add_terms(name_reader *r, name_terms *terms, const char *start, const char *end) {
    name_split(start, (size_t)(end - start), &r->split);
    name_terms_add(terms, &r->split);
}

static ssk_status take_name(name_reader *r, int32_t key, uint32_t item, const char *start, const char *end) {
    r->own.length = 0;
    add_terms(r, &r->own, start, end);
    return r->take(r->user, &(name_row){.id = name_id(key, item, r->split.count),
                                        .own = r->own.text,
                                        .around = item ? "" : r->around.text});
}

static ssk_status take_path(name_reader *r, int32_t key, const char *path) {
    const char *name = path_name(path), *folders = below_root(r, path), *end = name + strlen(name);
    const char *extension = strrchr(name, '.');
    extension = extension && extension > name ? extension : end;
    r->around.length = 0;
    add_terms(r, &r->around, MIN(folders, name), name);
    add_terms(r, &r->around, extension, end);
    return take_name(r, key, 0, name, extension);
}

static ssk_status read_rows(name_reader *r, int64_t last) {
    sqlite3_stmt *row;
    TRY(database_query(
        r->db,
        "SELECT unfiled.key, path, number, name FROM unfiled CROSS JOIN files USING(key)"
        " LEFT JOIN items ON file = unfiled.key AND number BETWEEN 1 AND 0xffff AND length(name)"
        " WHERE unfiled.key <= ? ORDER BY unfiled.key, number",
        SQL_VALUES(SQL_NUMBER(last)), &row));
    if (row)
        TRY(read_roots(r));
    for (int32_t latest = NO_KEY; row;) {
        const char *text;
        int32_t key = sqlite3_column_int(row, 0);
        uint32_t item = (uint32_t)sqlite3_column_int(row, 2);
        if (key < 0)
            return database_damage(r->db);
        if (key != latest) {
            TRY(database_string(r->db, row, 1, &text));
            TRY(take_path(r, latest = key, text));
        }
        if (item) {
            TRY(database_string(r->db, row, 3, &text));
            TRY(take_name(r, key, item, text, text + strlen(text)));
        }
        TRY(database_next(r->db, &row));
    }
    return SSK_OK;
}

ssk_status names_read_unfiled(database *db, int64_t last, ssk_status (*take)(void *user, const name_row *row),
                              void *user) {
    name_reader *r = NEW(name_reader, 1);
    if (!r)
        return SSK_NO_MEMORY;
    r->db = db;
    r->take = take;
    r->user = user;
    ssk_status status = read_rows(r, last);
    path_list_free(&r->roots);
    free(r);
    return status;
}

/* ---- Filing ---- */

typedef struct {
    database *db;
    bool has_more;
    int64_t first;
} filing;

static ssk_status find_first(void *user) {
    filing *f = user;
    sqlite3_stmt *row;
    TRY(database_query(f->db, "SELECT key FROM unfiled ORDER BY key", NULL, &row));
    f->has_more = row != NULL;
    f->first = row ? sqlite3_column_int64(row, 0) : 0;
    return f->first >= 0 && f->first < INT32_MAX ? SSK_OK : database_damage(f->db);
}

static ssk_status insert_row(void *db, const name_row *row) {
    return database_run(db, "INSERT INTO names(rowid, own, around) VALUES(?, ?, ?)",
                        SQL_VALUES(SQL_NUMBER(row->id), SQL_STRING(row->own), SQL_STRING(row->around)));
}

static ssk_status file_some(void *user) {
    filing *f = user;
    int64_t last = f->first + KEYS_A_TRANSACTION;
    TRY(database_run(f->db,
                     "DELETE FROM names WHERE rowid IN (SELECT id FROM unfiled CROSS JOIN names_content"
                     " ON id >= key << 24 AND id < key + 1 << 24 WHERE key <= ?)",
                     SQL_VALUES(SQL_NUMBER(last))));
    TRY(names_read_unfiled(f->db, last, insert_row, f->db));
    TRY(database_run(f->db, "DELETE FROM unfiled WHERE key <= ?", SQL_VALUES(SQL_NUMBER(last))));
    return find_first(f);
}

/* FTS5 only notes a removal, and keeps the terms until it merges their segment. */
static ssk_status purge(void *db) {
    return database_run(db, "INSERT INTO names(names) VALUES('optimize')", NULL);
}

ssk_status names_file(database *db, bool purges) {
    filing f = {.db = db};
    TRY(database_transact(db, DATABASE_READ, find_first, &f));
    purges &= f.has_more;
    while (f.has_more)
        TRY(database_transact(db, DATABASE_WRITE, file_some, &f));
    return purges ? database_transact(db, DATABASE_WRITE, purge, db) : SSK_OK;
}
