#include "vectors/blocks.h"

#include "base/memory.h"
#include "vectors/codes.h"

#include <math.h>

enum { PAGE_OVERHEAD = 128, LABEL_BYTES = sizeof(float) + sizeof(int32_t) };

size_t block_rows(int width) {
    return MAX(1, (PAGE_BYTES - PAGE_OVERHEAD) / ((size_t)width + sizeof(float)));
}

/* ---- Writing ---- */

static const char NOTES[] = "notes", BLOCKS[] = "blocks";

/* Blocks and notes each hold an array of floats and then another array. This writes one row of both. */
static ssk_status patch_row(database *db, const vector_set *set, int32_t slot, sqlite3_blob *blob,
                            float first, const void *second, size_t second_size) {
    size_t rows = block_rows(set->width), row = (size_t)slot % rows;
    int code = sqlite3_blob_write(blob, &first, sizeof first, (int)(row * sizeof first));
    if (code == SQLITE_OK && second)
        code = sqlite3_blob_write(blob, second, (int)second_size,
                                  (int)(rows * sizeof first + row * second_size));
    return database_status(db, code);
}

/* A block that is still open has its new mark already. */
static ssk_status open_notes(database *db, const vector_set *set, int32_t slot, sqlite3_blob **labels) {
    size_t rows = block_rows(set->width);
    int64_t id = set_id(set, slot / (int64_t)rows);
    if ((*labels = database_find_blob(db, NOTES, id)))
        return SSK_OK;
    TRY(database_run(db,
                     "INSERT INTO notes VALUES(?, random() | 1, zeroblob(?))"
                     " ON CONFLICT(id) DO UPDATE SET mark = excluded.mark",
                     SQL_VALUES(SQL_NUMBER(id), SQL_NUMBER(rows * LABEL_BYTES))));
    return database_open_blob(db, NOTES, "labels", id, labels);
}

static ssk_status open_codes(database *db, const vector_set *set, int32_t slot, sqlite3_blob **codes) {
    size_t rows = block_rows(set->width);
    int64_t id = set_id(set, slot / (int64_t)rows);
    if ((*codes = database_find_blob(db, BLOCKS, id)))
        return SSK_OK;
    if ((size_t)slot % rows == 0)
        TRY(database_run(
            db, "INSERT OR IGNORE INTO blocks VALUES(?, zeroblob(?))",
            SQL_VALUES(SQL_NUMBER(id), SQL_NUMBER(rows * ((size_t)set->width + sizeof(float))))));
    return database_open_blob(db, BLOCKS, "codes", id, codes);
}

ssk_status block_put_row(database *db, const vector_set *set, int32_t slot, const float *vector,
                         int32_t owner, float size) {
    sqlite3_blob *blob;
    TRY(open_notes(db, set, slot, &blob));
    TRY(patch_row(db, set, slot, blob, size, &owner, sizeof owner));
    TRY(open_codes(db, set, slot, &blob));
    int8_t *codes = NEW(int8_t, set->width);
    if (!codes)
        return SSK_NO_MEMORY;
    float scale = codes_for_row(vector, set->width, set->bits, codes);
    ssk_status status = patch_row(db, set, slot, blob, scale, codes, (size_t)set->width);
    free(codes);
    return status;
}

ssk_status block_clear_row(database *db, const vector_set *set, int32_t slot) {
    sqlite3_blob *blob;
    TRY(open_notes(db, set, slot, &blob));
    TRY(open_codes(db, set, slot, &blob));
    return patch_row(db, set, slot, blob, NAN, NULL, 0);
}

/* ---- Reading ---- */

ssk_status code_rows_create(code_rows *rows, size_t count, int width) {
    *rows = (code_rows){.codes = memory_aligned(count * (size_t)width),
                        .scales = NEW(float, count),
                        .sizes = NEW(float, count),
                        .owners = NEW(int32_t, count)};
    return rows->codes && rows->scales && rows->sizes && rows->owners ? SSK_OK : SSK_NO_MEMORY;
}

void code_rows_free(code_rows *rows) {
    free(rows->codes);
    free(rows->scales);
    free(rows->sizes);
    free(rows->owners);
    *rows = (code_rows){0};
}

code_rows code_rows_from(const code_rows *rows, size_t first, int width) {
    return (code_rows){.codes = rows->codes + first * (size_t)width,
                       .scales = rows->scales + first,
                       .sizes = rows->sizes + first,
                       .owners = rows->owners + first};
}

ssk_status block_read_codes(database *db, const vector_set *set, size_t block, sqlite3_blob **cursor,
                            const code_rows *rows) {
    int count = (int)block_rows(set->width), scale_bytes = count * (int)sizeof(float);
    int64_t id = set_id(set, (int64_t)block);
    int code = *cursor ? sqlite3_blob_reopen(*cursor, id)
                       : sqlite3_blob_open(db->connection, "main", "blocks", "codes", id, false, cursor);
    if (code == SQLITE_OK)
        code = sqlite3_blob_read(*cursor, rows->scales, scale_bytes, 0);
    if (code == SQLITE_OK)
        code = sqlite3_blob_read(*cursor, rows->codes, count * set->width, scale_bytes);
    return database_status(db, code);
}

ssk_status block_read_row(database *db, const vector_set *set, int32_t slot, float *vector) {
    sqlite3_stmt *found;
    size_t rows = block_rows(set->width), row = (size_t)slot % rows, width = (size_t)set->width;
    TRY(database_query(db, "SELECT codes FROM blocks WHERE id = ?",
                       SQL_VALUES(SQL_NUMBER(set_id(set, slot / (int64_t)rows))), &found));
    const int8_t *bytes = found ? sqlite3_column_blob(found, 0) : NULL;
    float scale;
    if (!bytes || (size_t)sqlite3_column_bytes(found, 0) != rows * (width + sizeof scale))
        return database_damage(db);
    memcpy(&scale, bytes + row * sizeof scale, sizeof scale);
    for (size_t c = 0; c < width; c++)
        vector[c] = scale * (float)bytes[rows * sizeof scale + row * width + c];
    return SSK_OK;
}

/* Format 2 has the sizes alone, and format 1 no labels. There, a slot is its own owner. */
ssk_status block_read_labels(database *db, const vector_set *set, size_t block, const code_rows *rows) {
    sqlite3_stmt *row;
    size_t count = block_rows(set->width), half = count * sizeof(float);
    TRY(database_query(db, "SELECT labels FROM notes WHERE id = ?",
                       SQL_VALUES(SQL_NUMBER(set_id(set, (int64_t)block))), &row));
    const char *labels = row ? sqlite3_column_blob(row, 0) : NULL;
    if (labels && (size_t)sqlite3_column_bytes(row, 0) == count * LABEL_BYTES) {
        memcpy(rows->sizes, labels, half);
        memcpy(rows->owners, labels + half, count * sizeof *rows->owners);
        return SSK_OK;
    }
    for (size_t r = 0; r < count; r++) {
        rows->sizes[r] = 0;
        rows->owners[r] = (int32_t)(block * count + r);
    }
    return row ? database_bytes(db, row, 0, rows->sizes, half) : SSK_OK;
}

/* ---- The cache ---- */

void code_cache_free(code_cache *cache) {
    code_rows_free(&cache->rows);
    free(cache->marks); /* NOLINT(clang-analyzer-unix.Malloc): it misses that a refresh allocates anew */
    memset(cache, 0, sizeof *cache);
}

static ssk_status refresh_block(code_cache *cache, database *db, const vector_set *set, size_t block,
                                sqlite3_blob **cursor) {
    int64_t mark;
    TRY(database_number(db, "SELECT mark FROM notes WHERE id = ?",
                        SQL_VALUES(SQL_NUMBER(set_id(set, (int64_t)block))), &mark));
    if (mark && mark == cache->marks[block])
        return SSK_OK;
    code_rows rows = code_rows_from(&cache->rows, block * block_rows(set->width), set->width);
    cache->marks[block] = mark;
    cache->blocks_read++;
    TRY(block_read_labels(db, set, block, &rows));
    return block_read_codes(db, set, block, cursor, &rows);
}

ssk_status code_cache_refresh(code_cache *cache, database *db, const vector_set *set, size_t slots,
                              size_t most_bytes) {
    size_t rows = block_rows(set->width), blocks = divide_up(slots, rows);
    ssk_status status = SSK_OK;
    if (blocks > cache->blocks || set->width != cache->width) {
        code_cache_free(cache);
        size_t most = most_bytes / (rows * ((size_t)set->width + sizeof(float) + LABEL_BYTES));
        if (blocks > most)
            return SSK_OK;
        size_t room = MIN(blocks + blocks / 4 + 4, most); /* what is never filled takes no memory */
        cache->marks = NEW(int64_t, room);
        cache->blocks = room;
        cache->width = set->width;
        status = cache->marks ? code_rows_create(&cache->rows, room * rows, set->width) : SSK_NO_MEMORY;
    }
    sqlite3_blob *cursor = NULL;
    cache->blocks_read = 0;
    for (size_t block = 0; block < blocks && status == SSK_OK; block++)
        status = refresh_block(cache, db, set, block, &cursor);
    sqlite3_blob_close(cursor);
    if (status != SSK_OK)
        code_cache_free(cache);
    return status == SSK_NO_MEMORY ? SSK_OK : status;
}
