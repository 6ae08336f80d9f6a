#include "index/spaces.h"

#include "base/memory.h"
#include "vectors/arrange.h"

static ssk_status read_space(database *db, sqlite3_stmt *row, space *read) {
    const char *name, *checksum;
    TRY(database_string(db, row, 1, &name));
    TRY(database_string(db, row, 2, &checksum));
    *read = (space){.set = {.number = sqlite3_column_int64(row, 0),
                            .width = sqlite3_column_int(row, 3),
                            .bits = sqlite3_column_int(row, 4),
                            .has_groups = sqlite3_column_int(row, 5)},
                    .filled = sqlite3_column_int64(row, 6)};
    snprintf(read->name, sizeof read->name, "%s", name);
    snprintf(read->checksum, sizeof read->checksum, "%s", checksum);
    const vector_set *set = &read->set;
    bool is_sound = set->number >= 0 && set->number <= INT32_MAX && set->width >= 0 &&
                    (set->bits == 32 || set->bits == 16 || set->bits == 8);
    return is_sound ? SSK_OK : database_damage(db);
}

ssk_status spaces_load(index_file *file) {
    sqlite3_stmt *row;
    file->space_count = 0;
    TRY(database_query(
        &file->db,
        "SELECT number, name, checksum, width, bits, has_groups, filled FROM spaces ORDER BY number", NULL,
        &row));
    while (row) {
        TRY(RESERVE(file->spaces, file->space_capacity, file->space_count + 1));
        TRY(read_space(&file->db, row, &file->spaces[file->space_count]));
        file->space_count++;
        TRY(database_next(&file->db, &row));
    }
    return file->space_count && file->spaces->set.number == 0 ? SSK_OK : database_damage(&file->db);
}

space *space_named(const index_file *file, const char *name) {
    for (size_t i = 0; i < file->space_count; i++)
        if (strcmp(file->spaces[i].name, name) == 0)
            return &file->spaces[i];
    return NULL;
}

/* ---- Adding and dropping ---- */

ssk_status space_add(index_file *file, const space_kind *kind) {
    database *db = &file->db;
    vector_set set = {.number = kind->number};
    if (space_named(file, kind->name))
        return FAIL(SSK_INVALID, "%s: already has the space %s", db->path, kind->name);
    TRY(database_run(db, "INSERT INTO spaces VALUES(?, ?, ?, ?, ?, 0, 0)",
                     SQL_VALUES(SQL_NUMBER(set.number), SQL_STRING(kind->name),
                                SQL_STRING(kind->model.checksum), SQL_NUMBER(kind->model.width),
                                SQL_NUMBER(kind->bits))));
    const ssk_buffer *whole = &kind->model.file;
    for (size_t done = 0; kind->chunk_bytes && done < whole->size; done += kind->chunk_bytes)
        TRY(database_run(db, "INSERT INTO chunks VALUES(?, ?)",
                         SQL_VALUES(SQL_NUMBER(set_id(&set, (int64_t)(done / kind->chunk_bytes))),
                                    SQL_BLOB((const char *)whole->bytes + done,
                                             MIN(kind->chunk_bytes, whole->size - done)))));
    return spaces_load(file);
}

ssk_status space_clear(index_file *file, const space *cleared) {
    database *db = &file->db;
    const sql_value number[] = {SQL_NUMBER(cleared->set.number)};
    TRY(vectors_remove_all(db, &cleared->set));
    TRY(database_run(db, "DELETE FROM readings WHERE space = ?", number));
    if (strcmp(cleared->name, SCANS_SPACE) == 0)
        TRY(database_run(db, "DELETE FROM surfels", NULL));
    return database_run(db, "UPDATE spaces SET filled = 0 WHERE number = ?", number);
}

ssk_status space_drop(index_file *file, const space *dropped) {
    database *db = &file->db;
    if (dropped == file->spaces)
        return FAIL(SSK_INVALID, "%s: the space of shapes cannot be dropped", db->path);
    TRY(space_clear(file, dropped));
    TRY(database_run(db, "DELETE FROM chunks WHERE id BETWEEN ? AND ?",
                     SQL_VALUES(SQL_SET_RANGE(&dropped->set))));
    TRY(database_run(db, "DELETE FROM spaces WHERE number = ?", SQL_VALUES(SQL_NUMBER(dropped->set.number))));
    return spaces_load(file);
}

ssk_status spaces_start(index_file *file, const neural_model *model) {
    ssk_status status = database_begin(&file->db, DATABASE_WRITE);
    if (status == SSK_OK)
        status = index_file_create_tables(file);
    if (status == SSK_OK)
        status = space_add(file, &(space_kind){.name = SHAPES_SPACE,
                                               .number = SHAPES_NUMBER,
                                               .model = space_model_of(model),
                                               .bits = 32,
                                               .chunk_bytes = MODEL_CHUNK_BYTES});
    if (status == SSK_OK)
        status = space_add(file, &(space_kind){.name = PARTS_SPACE,
                                               .number = PARTS_NUMBER,
                                               .model = space_model_of(model),
                                               .bits = 16});
    return database_end(&file->db, status);
}

ssk_status spaces_arrange(index_file *file, const ssk_options *options) {
    for (size_t i = 0; i < file->space_count; i++)
        TRY(vectors_arrange(&file->db, &file->spaces[i].set, options));
    return SSK_OK;
}

/* ---- Models ---- */

space_model space_model_of(const neural_model *network) {
    space_model model = {.file = network->file, .width = model_width(network)};
    snprintf(model.checksum, sizeof model.checksum, "%s", model_checksum(network));
    return model;
}

space_model space_model_holding(neural_model *network) {
    space_model model = space_model_of(network);
    model.network = network;
    return model;
}

void space_model_free(space_model *unused) {
    if (!unused->network)
        free(unused->file.bytes);
    model_release(unused->network);
    *unused = (space_model){0};
}

ssk_status space_file_size(index_file *file, int64_t number, size_t *size) {
    int64_t sum;
    TRY(database_number(&file->db, "SELECT sum(length(bytes)) FROM chunks WHERE id BETWEEN ? AND ?",
                        SQL_VALUES(SQL_SET_RANGE(&(vector_set){.number = number})), &sum));
    *size = (size_t)sum;
    return sum > 0 ? SSK_OK : database_damage(&file->db);
}

/* Straight into place: a column would be copied once more. */
static ssk_status read_chunk(index_file *file, int64_t id, size_t offset, size_t size, void *bytes) {
    bool is_whole = file->format < INDEX_FORMAT;
    sqlite3_blob *blob;
    TRY(database_status(&file->db,
                        sqlite3_blob_open(file->db.connection, "main", is_whole ? "model" : "chunks",
                                          is_whole ? "file" : "bytes", id, false, &blob)));
    int code = sqlite3_blob_read(blob, bytes, (int)size, (int)offset);
    sqlite3_blob_close(blob);
    return database_status(&file->db, code);
}

ssk_status space_read_range(index_file *file, int64_t number, size_t offset, size_t size, void *bytes) {
    database *db = &file->db;
    sqlite3_stmt *row;
    TRY(database_query(db, "SELECT id, length(bytes) FROM chunks WHERE id BETWEEN ? AND ? ORDER BY id",
                       SQL_VALUES(SQL_SET_RANGE(&(vector_set){.number = number})), &row));
    while (row && size) {
        size_t length = (size_t)sqlite3_column_int64(row, 1), passed = MIN(offset, length);
        size_t taken = MIN(length - passed, size);
        if (taken)
            TRY(read_chunk(file, sqlite3_column_int64(row, 0), passed, taken, bytes));
        bytes = (char *)bytes + taken;
        size -= taken;
        offset -= passed;
        TRY(database_next(db, &row));
    }
    return size ? database_damage(db) : SSK_OK;
}

ssk_status space_read_file(index_file *file, int64_t number, ssk_buffer *whole) {
    TRY(space_file_size(file, number, &whole->size));
    if (!(whole->bytes = memory_aligned(whole->size)))
        return SSK_NO_MEMORY;
    ssk_status status = space_read_range(file, number, 0, whole->size, whole->bytes);
    if (status != SSK_OK)
        free(whole->bytes);
    return status;
}

ssk_status space_model_status(index_file *file, ssk_status status) {
    return status == SSK_DAMAGED ? database_damage(&file->db) : error_about(file->db.path, status);
}

ssk_status space_read_model(index_file *file, int64_t number, const ssk_options *options,
                            ssk_model **encoder) {
    ssk_buffer whole;
    *encoder = NULL;
    TRY(space_read_file(file, number, &whole));
    return space_model_status(file, encoder_from_bytes(whole, options, encoder));
}

bool space_adopt_model(space *target, const neural_model *model) {
    if (strcmp(target->checksum, model_checksum(model)) != 0)
        return false;
    target->set.width = model_width(model);
    return true;
}
