#include "index/spaces.h"

#include "base/memory.h"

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
    vector_set set = {.number = file->space_count ? file->spaces[file->space_count - 1].set.number + 1 : 0};
    if (space_named(file, kind->name))
        return FAIL(SSK_INVALID, "%s: already has the space %s", db->path, kind->name);
    TRY(database_run(db, "INSERT INTO spaces VALUES(?, ?, ?, ?, ?, 0, 0)",
                     SQL_VALUES(SQL_NUMBER(set.number), SQL_STRING(kind->name),
                                SQL_STRING(model_checksum(kind->model)), SQL_NUMBER(model_width(kind->model)),
                                SQL_NUMBER(kind->bits))));
    const ssk_buffer *whole = &kind->model->file;
    for (size_t done = 0; kind->chunk_bytes && done < whole->size; done += kind->chunk_bytes)
        TRY(database_run(db, "INSERT INTO chunks VALUES(?, ?)",
                         SQL_VALUES(SQL_NUMBER(set_id(&set, (int64_t)(done / kind->chunk_bytes))),
                                    SQL_BLOB((const char *)whole->bytes + done,
                                             MIN(kind->chunk_bytes, whole->size - done)))));
    return spaces_load(file);
}

ssk_status space_add_scans(index_file *file, const neural_model *sides) {
    return space_add(
        file,
        &(space_kind){.name = SCANS_SPACE, .model = sides, .bits = 8, .chunk_bytes = MODEL_CHUNK_BYTES});
}

ssk_status space_drop(index_file *file, const space *dropped) {
    database *db = &file->db;
    const sql_value number[] = {SQL_NUMBER(dropped->set.number)};
    if (dropped == file->spaces)
        return FAIL(SSK_INVALID, "%s: the space of shapes cannot be dropped", db->path);
    TRY(vectors_remove_all(db, &dropped->set));
    TRY(database_run(db, "DELETE FROM chunks WHERE id BETWEEN ? AND ?",
                     SQL_VALUES(SQL_SET_RANGE(&dropped->set))));
    TRY(database_run(db, "DELETE FROM readings WHERE space = ?", number));
    if (strcmp(dropped->name, SCANS_SPACE) == 0)
        TRY(database_run(db, "DELETE FROM surfels", NULL));
    TRY(database_run(db, "DELETE FROM spaces WHERE number = ?", number));
    return spaces_load(file);
}

ssk_status spaces_start(index_file *file, const neural_model *model) {
    ssk_status status = database_begin(&file->db, DATABASE_WRITE);
    if (status == SSK_OK)
        status = index_file_create_tables(file);
    if (status == SSK_OK)
        status = space_add(
            file, &(space_kind){
                      .name = SHAPES_SPACE, .model = model, .bits = 32, .chunk_bytes = MODEL_CHUNK_BYTES});
    if (status == SSK_OK)
        status = space_add(file, &(space_kind){.name = PARTS_SPACE, .model = model, .bits = 16});
    return database_end(&file->db, status);
}

/* ---- Models ---- */

/* Straight into place: a column would be copied once more. */
static ssk_status read_chunk(index_file *file, int64_t id, ssk_buffer *whole, size_t *done) {
    bool is_whole = file->format < INDEX_FORMAT;
    sqlite3_blob *blob;
    TRY(database_status(&file->db,
                        sqlite3_blob_open(file->db.connection, "main", is_whole ? "model" : "chunks",
                                          is_whole ? "file" : "bytes", id, false, &blob)));
    size_t size = MIN((size_t)sqlite3_blob_bytes(blob), whole->size - *done);
    int code = sqlite3_blob_read(blob, (char *)whole->bytes + *done, (int)size, 0);
    sqlite3_blob_close(blob);
    *done += size;
    return database_status(&file->db, code);
}

static ssk_status read_chunks(index_file *file, const vector_set *set, ssk_buffer *whole) {
    database *db = &file->db;
    int64_t size;
    sqlite3_stmt *row;
    size_t done = 0;
    TRY(database_number(db, "SELECT sum(length(bytes)) FROM chunks WHERE id BETWEEN ? AND ?",
                        SQL_VALUES(SQL_SET_RANGE(set)), &size));
    if (size <= 0)
        return database_damage(db);
    if (!(whole->bytes = memory_aligned(whole->size = (size_t)size)))
        return SSK_NO_MEMORY;
    TRY(database_query(db, "SELECT id FROM chunks WHERE id BETWEEN ? AND ? ORDER BY id",
                       SQL_VALUES(SQL_SET_RANGE(set)), &row));
    while (row) {
        TRY(read_chunk(file, sqlite3_column_int64(row, 0), whole, &done));
        TRY(database_next(db, &row));
    }
    return done == whole->size ? SSK_OK : database_damage(db);
}

ssk_status space_read_model(index_file *file, int64_t number, const ssk_options *options,
                            ssk_model **encoder) {
    ssk_buffer whole = {0};
    *encoder = NULL;
    ssk_status status = read_chunks(file, &(vector_set){.number = number}, &whole);
    if (status != SSK_OK) {
        free(whole.bytes);
        return status;
    }
    status = encoder_from_bytes(whole, options, encoder);
    return status == SSK_DAMAGED ? database_damage(&file->db) : error_about(file->db.path, status);
}

bool space_adopt_model(space *target, const neural_model *model) {
    if (strcmp(target->checksum, model_checksum(model)) != 0)
        return false;
    target->set.width = model_width(model);
    return true;
}
