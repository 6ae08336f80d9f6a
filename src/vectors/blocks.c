#include "vectors/blocks.h"

#include "base/memory.h"
#include "vectors/codes.h"

#include <math.h>

enum { PAGE_OVERHEAD = 128 };

size_t block_rows(int width) {
    return MAX(1, (PAGE_BYTES - PAGE_OVERHEAD) / ((size_t)width + sizeof(float)));
}

/* ---- Slots and rows ---- */

static const char SELECT_SLOTS[] = "SELECT slots FROM orders WHERE id = ?",
                  SELECT_PLACES[] = "SELECT places FROM orders WHERE id = ?";

/* Leaves `*number` as it is in a block that is not arranged. */
static ssk_status look_up_order(database *db, const vector_set *set, const char *select, int32_t *number,
                                bool *is_arranged) {
    sqlite3_stmt *found;
    size_t rows = block_rows(set->width);
    TRY(database_query(db, select, SQL_VALUES(SQL_NUMBER(set_id(set, *number / (int64_t)rows))), &found));
    if (!(*is_arranged = found))
        return SSK_OK;
    const char *numbers = sqlite3_column_blob(found, 0);
    if (!numbers || (size_t)sqlite3_column_bytes(found, 0) != rows * sizeof *number)
        return database_damage(db);
    memcpy(number, numbers + (size_t)*number % rows * sizeof *number, sizeof *number);
    return *number >= 0 ? SSK_OK : database_damage(db);
}

ssk_status block_row_of_slot(database *db, const vector_set *set, int32_t slot, int32_t *row) {
    *row = slot;
    return look_up_order(db, set, SELECT_PLACES, row, &(bool){false});
}

ssk_status block_slot_of_row(database *db, const vector_set *set, int32_t row, int32_t *slot) {
    *slot = row;
    return look_up_order(db, set, SELECT_SLOTS, slot, &(bool){false});
}

ssk_status block_read_slots(database *db, const vector_set *set, size_t block, int32_t *slots) {
    sqlite3_stmt *found;
    size_t rows = block_rows(set->width);
    TRY(database_query(db, SELECT_SLOTS, SQL_VALUES(SQL_NUMBER(set_id(set, (int64_t)block))), &found));
    for (size_t r = 0; r < rows; r++)
        slots[r] = (int32_t)(block * rows + r);
    return found ? database_bytes(db, found, 0, slots, rows * sizeof *slots) : SSK_OK;
}

ssk_status block_count(database *db, const vector_set *set, size_t slots, size_t *blocks) {
    int64_t arranged;
    TRY(database_number(db,
                        "SELECT id - ?1 + 1 FROM orders WHERE id BETWEEN ?1 AND ?2 ORDER BY id DESC LIMIT 1",
                        SQL_VALUES(SQL_SET_RANGE(set)), &arranged));
    *blocks = MAX(divide_up(slots, block_rows(set->width)), (size_t)arranged);
    return SSK_OK;
}

/* ---- Writing ---- */

static const char NOTES[] = "notes", BLOCKS[] = "blocks";

/* Blocks and notes each hold an array of floats and then another array. This writes `count` rows of both. */
static ssk_status patch_rows(database *db, const vector_set *set, int32_t row, size_t count,
                             sqlite3_blob *blob, const float *first, const void *second, size_t second_size) {
    size_t rows = block_rows(set->width), place = (size_t)row % rows;
    int code = sqlite3_blob_write(blob, first, (int)(count * sizeof *first), (int)(place * sizeof *first));
    if (code == SQLITE_OK && second)
        code = sqlite3_blob_write(blob, second, (int)(count * second_size),
                                  (int)(rows * sizeof *first + place * second_size));
    return database_status(db, code);
}

/* A block that is still open has its new mark already. */
static ssk_status open_notes(database *db, const vector_set *set, int32_t row, sqlite3_blob **labels) {
    size_t rows = block_rows(set->width);
    int64_t id = set_id(set, row / (int64_t)rows);
    if ((*labels = database_find_blob(db, NOTES, id)))
        return SSK_OK;
    TRY(database_run(db,
                     "INSERT INTO notes VALUES(?, random() | 1, zeroblob(?))"
                     " ON CONFLICT(id) DO UPDATE SET mark = excluded.mark",
                     SQL_VALUES(SQL_NUMBER(id), SQL_NUMBER(rows * LABEL_BYTES))));
    return database_open_blob(db, NOTES, "labels", id, labels);
}

static ssk_status open_codes(database *db, const vector_set *set, int32_t row, sqlite3_blob **codes) {
    size_t rows = block_rows(set->width);
    int64_t id = set_id(set, row / (int64_t)rows);
    if ((*codes = database_find_blob(db, BLOCKS, id)))
        return SSK_OK;
    if ((size_t)row % rows == 0)
        TRY(database_run(
            db, "INSERT OR IGNORE INTO blocks VALUES(?, zeroblob(?))",
            SQL_VALUES(SQL_NUMBER(id), SQL_NUMBER(rows * ((size_t)set->width + sizeof(float))))));
    return database_open_blob(db, BLOCKS, "codes", id, codes);
}

ssk_status block_put_row(database *db, const vector_set *set, int32_t slot, const float *vector,
                         int32_t owner, float size) {
    sqlite3_blob *blob;
    int32_t row = slot;
    bool is_arranged;
    TRY(look_up_order(db, set, SELECT_PLACES, &row, &is_arranged));
    if (is_arranged)
        TRY(database_run(db, "REPLACE INTO newcomers VALUES(?)", SQL_VALUES(SQL_NUMBER(set_id(set, row)))));
    TRY(open_notes(db, set, row, &blob));
    TRY(patch_rows(db, set, row, 1, blob, &size, &owner, sizeof owner));
    TRY(open_codes(db, set, row, &blob));
    int8_t *codes = NEW(int8_t, set->width);
    if (!codes)
        return SSK_NO_MEMORY;
    float scale = codes_for_row(vector, set->width, set->bits, codes);
    ssk_status status = patch_rows(db, set, row, 1, blob, &scale, codes, (size_t)set->width);
    free(codes);
    return status;
}

ssk_status block_clear_row(database *db, const vector_set *set, int32_t slot) {
    sqlite3_blob *blob;
    int32_t row;
    TRY(block_row_of_slot(db, set, slot, &row));
    TRY(open_notes(db, set, row, &blob));
    TRY(open_codes(db, set, row, &blob));
    return patch_rows(db, set, row, 1, blob, &(float){NAN}, NULL, 0);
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

/* ---- Rewriting ---- */

ssk_status block_rewrite(database *db, const vector_set *set, size_t block, const code_rows *rows,
                         const int32_t *slots, const int32_t *places) {
    size_t count = block_rows(set->width);
    int32_t row = (int32_t)(block * count);
    sqlite3_blob *blob;
    TRY(open_notes(db, set, row, &blob));
    TRY(patch_rows(db, set, row, count, blob, rows->sizes, rows->owners, sizeof *rows->owners));
    TRY(open_codes(db, set, row, &blob));
    TRY(patch_rows(db, set, row, count, blob, rows->scales, rows->codes, (size_t)set->width));
    return database_run(db, "REPLACE INTO orders VALUES(?, ?, ?)",
                        SQL_VALUES(SQL_NUMBER(set_id(set, (int64_t)block)),
                                   SQL_BLOB(slots, count * sizeof *slots),
                                   SQL_BLOB(places, count * sizeof *places)));
}
