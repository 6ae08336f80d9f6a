#include "vectors/store.h"

#include "base/memory.h"
#include "base/options.h"
#include "vectors/codes.h"

#include <math.h>
#include <zlib.h>

/* `sql` gives an id. */
static ssk_status select_slot(database *db, const vector_set *set, const char *sql, const sql_value *values,
                              int32_t *slot) {
    sqlite3_stmt *row;
    TRY(database_query(db, sql, values, &row));
    int64_t found = row ? sqlite3_column_int64(row, 0) - set_id(set, 0) : NO_SLOT;
    *slot = (int32_t)found;
    return found >= NO_SLOT && found < INT32_MAX ? SSK_OK : database_damage(db);
}

ssk_status vectors_count_slots(database *db, const vector_set *set, size_t *slots) {
    int32_t last;
    TRY(select_slot(db, set, "SELECT id FROM vectors WHERE id BETWEEN ? AND ? ORDER BY id DESC LIMIT 1",
                    SQL_VALUES(SQL_SET_RANGE(set)), &last));
    *slots = (size_t)last + 1;
    return SSK_OK;
}

static ssk_status take_slot(database *db, const vector_set *set, int32_t *slot) {
    size_t slots;
    TRY(select_slot(db, set, "SELECT id FROM vacancies WHERE id BETWEEN ? AND ? ORDER BY id LIMIT 1",
                    SQL_VALUES(SQL_SET_RANGE(set)), slot));
    if (*slot != NO_SLOT)
        return database_run(db, "DELETE FROM vacancies WHERE id = ?",
                            SQL_VALUES(SQL_NUMBER(set_id(set, *slot))));
    TRY(vectors_count_slots(db, set, &slots));
    *slot = (int32_t)slots;
    return slots < INT32_MAX ? SSK_OK : FAIL(SSK_UNSUPPORTED, "%s: has no room for more vectors", db->path);
}

/* Where the codes are the values, the slot's row holds their checksum instead, which ties the two together.
 */
static uint32_t checksum_of(const float *vector, int width) {
    return (uint32_t)crc32_z(0, (const Bytef *)vector, (size_t)width * sizeof *vector);
}

static size_t content_size(const vector_set *set) {
    return set->bits == CODE_BITS ? sizeof(uint32_t) : values_size(set->width, set->bits);
}

/* `content` has room for the values. */
static void pack_content(const vector_set *set, const float *vector, void *content, float *rounded) {
    if (set->bits != CODE_BITS) {
        values_pack(vector, set->width, set->bits, content);
        values_unpack(content, set->width, set->bits, rounded);
        return;
    }
    float scale = codes_for_row(vector, set->width, set->bits, content);
    for (int c = 0; c < set->width; c++)
        rounded[c] = scale * (float)((const int8_t *)content)[c];
    memcpy(content, &(uint32_t){checksum_of(rounded, set->width)}, sizeof(uint32_t));
}

ssk_status vectors_add(database *db, const vector_set *set, vector_label label, float size,
                       const float *vector) {
    int32_t slot;
    TRY(take_slot(db, set, &slot));
    size_t bytes = values_size(set->width, set->bits);
    float *rounded = memory_zeroed(1, (size_t)set->width * sizeof(float) + bytes);
    if (!rounded)
        return SSK_NO_MEMORY;
    void *values = rounded + set->width;
    pack_content(set, vector, values, rounded); /* the codes must bound what is scored */
    ssk_status status = database_run(db, "INSERT INTO vectors VALUES(?, ?, ?, ?, ?)",
                                     SQL_VALUES(SQL_NUMBER(set_id(set, slot)), SQL_NUMBER(label.owner),
                                                SQL_NUMBER(label.place.item), SQL_NUMBER(label.place.view),
                                                SQL_BLOB(values, content_size(set))));
    if (status == SSK_OK)
        status = block_put_row(db, set, slot, rounded, label.owner, size);
    free(rounded);
    return status;
}

ssk_status vectors_read(database *db, const vector_set *set, int32_t slot, vector_label *label,
                        float *vector) {
    sqlite3_stmt *row;
    TRY(database_query(db, "SELECT content, owner, item, view FROM vectors WHERE id = ?",
                       SQL_VALUES(SQL_NUMBER(set_id(set, slot))), &row));
    const void *values = row ? sqlite3_column_blob(row, 0) : NULL;
    if (!values || (size_t)sqlite3_column_bytes(row, 0) != content_size(set))
        return database_damage(db);
    *label = (vector_label){.owner = sqlite3_column_int(row, 1),
                            .place = {.item = (uint32_t)sqlite3_column_int64(row, 2),
                                      .view = (uint32_t)sqlite3_column_int64(row, 3)}};
    if (set->bits != CODE_BITS) {
        values_unpack(values, set->width, set->bits, vector);
        return SSK_OK;
    }
    uint32_t checksum;
    memcpy(&checksum, values, sizeof checksum);
    TRY(block_read_row(db, set, slot, vector));
    return checksum == checksum_of(vector, set->width) ? SSK_OK : database_damage(db);
}

ssk_status vectors_next(database *db, const vector_set *set, int32_t owner, int32_t *slot) {
    return select_slot(db, set,
                       "SELECT id FROM vectors WHERE owner = ? AND id BETWEEN ? AND ? ORDER BY id LIMIT 1",
                       SQL_VALUES(SQL_NUMBER(owner), SQL_NUMBER(set_id(set, *slot + 1)),
                                  SQL_NUMBER(set_id(set, UINT32_MAX))),
                       slot);
}

ssk_status vectors_find(database *db, const vector_set *set, int32_t owner, uint32_t item, int32_t *slot) {
    return select_slot(db, set,
                       "SELECT id FROM vectors WHERE owner = ? AND item = ? AND item > 0 AND view = 0"
                       " AND id BETWEEN ? AND ?",
                       SQL_VALUES(SQL_NUMBER(owner), SQL_NUMBER(item), SQL_SET_RANGE(set)), slot);
}

ssk_status vectors_remove(database *db, const vector_set *set, int32_t owner) {
    for (int32_t slot = NO_SLOT;;) {
        TRY(vectors_next(db, set, owner, &slot));
        if (slot == NO_SLOT)
            return SSK_OK;
        const sql_value id[] = {SQL_NUMBER(set_id(set, slot))};
        TRY(database_run(db, "DELETE FROM vectors WHERE id = ?", id));
        TRY(database_run(db, "INSERT INTO vacancies VALUES(?)", id));
        TRY(block_clear_row(db, set, slot));
    }
}

ssk_status vectors_remove_all(database *db, const vector_set *set) {
#define CLEAR(table) "DELETE FROM " table " WHERE id BETWEEN ? AND ?"
    static const char *const clearings[] = {CLEAR("vectors"), CLEAR("vacancies"), CLEAR("blocks"),
                                            CLEAR("notes"),   CLEAR("cells"),     CLEAR("sketches"),
                                            CLEAR("orders"),  CLEAR("newcomers")};
    database_close_blobs(db);
    for (size_t i = 0; i < COUNT_OF(clearings); i++)
        TRY(database_run(db, clearings[i], SQL_VALUES(SQL_SET_RANGE(set))));
    return SSK_OK;
}

/* ---- Checking ---- */

static ssk_status find_row(database *db, const vector_set *set, code_checker *checker, int32_t slot,
                           code_rows *row) {
    int32_t place, back;
    TRY(block_row_of_slot(db, set, slot, &place));
    TRY(block_slot_of_row(db, set, place, &back));
    if (back != slot)
        return database_damage(db);
    size_t rows = block_rows(set->width), block = (size_t)place / rows;
    if (!checker->rows.codes)
        TRY(code_rows_create(&checker->rows, rows + 1, set->width));
    *row = code_rows_from(&checker->rows, (size_t)place % rows, set->width);
    if (checker->block == block + 1)
        return SSK_OK;
    sqlite3_blob *cursor = NULL;
    checker->block = 0;
    ssk_status status = block_read_codes(db, set, block, &cursor, &checker->rows);
    sqlite3_blob_close(cursor);
    TRY(status);
    TRY(block_read_labels(db, set, block, &checker->rows));
    checker->block = block + 1;
    return SSK_OK;
}

ssk_status vectors_check_codes(database *db, const vector_set *set, code_checker *checker, int32_t slot,
                               int32_t owner, const float *vector) {
    code_rows row;
    TRY(find_row(db, set, checker, slot, &row));
    int8_t *codes = code_rows_from(&checker->rows, block_rows(set->width), set->width).codes;
    bool agree = codes_for_row(vector, set->width, set->bits, codes) == *row.scales &&
                 memcmp(codes, row.codes, (size_t)set->width) == 0 && *row.owners == owner;
    return agree ? SSK_OK : database_damage(db);
}

static ssk_status check_slot(database *db, const vector_set *set, code_checker *checker, int32_t slot,
                             float *vector) {
    code_rows row;
    vector_label label;
    bool is_vacant;
    TRY(database_has_row(db, "SELECT 1 FROM vacancies WHERE id = ?",
                         SQL_VALUES(SQL_NUMBER(set_id(set, slot))), &is_vacant));
    if (is_vacant) {
        TRY(find_row(db, set, checker, slot, &row));
        return isnan(*row.scales) ? SSK_OK : database_damage(db);
    }
    TRY(vectors_read(db, set, slot, &label, vector));
    return vectors_check_codes(db, set, checker, slot, label.owner, vector);
}

ssk_status vectors_check_all(database *db, const vector_set *set, const ssk_options *options) {
    enum { SLOTS_A_REPORT = 16384 };
    size_t slots;
    TRY(vectors_count_slots(db, set, &slots));
    code_checker checker = {0};
    float *vector = NEW(float, (size_t)set->width);
    ssk_status status = vector ? SSK_OK : SSK_NO_MEMORY;
    for (size_t slot = 0; slot < slots && status == SSK_OK; slot++) {
        if (slot % SLOTS_A_REPORT == 0)
            status = report_progress(options, "checking", slot, slots);
        if (status == SSK_OK)
            status = check_slot(db, set, &checker, (int32_t)slot, vector);
    }
    code_rows_free(&checker.rows);
    free(vector);
    return status;
}
