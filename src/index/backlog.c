#include "index/backlog.h"

#include "base/memory.h"
#include "base/options.h"

#include <unistd.h>

enum { ROWS_A_REPORT = 4096 };

static bool is_within_reach(const char *path) {
    char file[PATH_MAX];
    size_t length = path_archive_length(path);
    return access(length ? path_print(file, "%.*s", (int)length, path) : path, R_OK) == 0;
}

static int by_first_key(const void *left, const void *right) {
    return ((const backlog_content *)left)->first_key - ((const backlog_content *)right)->first_key;
}

ssk_status backlog_list(database *db, const space *lacking, const ssk_options *options, backlog *listed) {
    char first_path[PATH_MAX] = "";
    backlog_content latest = {0};
    bool is_listed = false;
    sqlite3_stmt *row;
    TRY(database_query(
        db,
        "SELECT key, path, hash FROM files WHERE NOT views AND"
        " NOT EXISTS (SELECT 1 FROM readings WHERE file = key AND space = ?) ORDER BY hash, key",
        SQL_VALUES(SQL_NUMBER(lacking ? lacking->set.number : -1)), &row));
    while (row) {
        const char *path;
        backlog_content own = {.first_key = sqlite3_column_int(row, 0), .first = (uint32_t)listed->key_count};
        if (listed->key_count % ROWS_A_REPORT == ROWS_A_REPORT - 1)
            TRY(report_progress(options, "checking", listed->key_count, 0));
        TRY(database_string(db, row, 1, &path));
        TRY(database_bytes(db, row, 2, &own.hash, sizeof own.hash));
        if (!latest.count || !hash_equal(own.hash, latest.hash) || !same_reader(path, first_path)) {
            latest = own;
            is_listed = false;
            path_print(first_path, "%s", path);
        }
        TRY(RESERVE(listed->keys, listed->key_capacity, listed->key_count + 1));
        listed->keys[listed->key_count++] = own.first_key;
        latest.count++;
        if (!is_listed && (is_listed = is_within_reach(path))) {
            TRY(RESERVE(listed->contents, listed->capacity, listed->count + 1));
            listed->count++;
        }
        if (is_listed)
            listed->contents[listed->count - 1] = latest;
        TRY(database_next(db, &row));
    }
    if (listed->count)
        qsort(listed->contents, listed->count, sizeof *listed->contents, by_first_key);
    return SSK_OK;
}

void backlog_free(backlog *unused) {
    free(unused->contents);
    free(unused->keys);
    *unused = (backlog){0};
}

ssk_status backlog_task(database *db, const backlog *from, size_t number, packet *task) {
    const backlog_content *content = &from->contents[number];
    entry_item whole;
    *task = (packet){0};
    TRY(entry_read_facts(db, content->first_key, 0, &whole));
    *task = viewing_task(content->hash, &whole, content->count);
    for (uint32_t i = 0; i < content->count; i++) {
        ssk_entry indexed;
        TRY(entry_read(db, from->keys[content->first + i], &indexed));
        packet_put_text(task, indexed.path);
        free(indexed.path);
    }
    return packet_status(task);
}
