#include "index/salvage.h"

#include "base/memory.h"
#include "base/options.h"
#include "index/skips.h"

enum { KEYS_A_REPORT = 1024 };

typedef struct {
    index_file *source, *target;
    const ssk_options *options;
    size_t *lost;
    database paths; /* of the keys, as the index of paths has them: it lies on other pages than the rows */
    code_checker *checkers;
} salvage;

static ssk_status unless_damaged(ssk_status status) { return status == SSK_DAMAGED ? SSK_OK : status; }

/* A scan ends at a damaged page, and one from the other end gets the rest. */
static ssk_status copy_from_both_ends(salvage *s, const char *forwards, const char *backwards,
                                      database *target, const char *insert) {
    ssk_status status = database_copy_rows(&s->source->db, forwards, NULL, target, insert);
    return status == SSK_DAMAGED
               ? unless_damaged(database_copy_rows(&s->source->db, backwards, NULL, target, insert))
               : status;
}
#define BOTH_WAYS(select) select " ORDER BY path", select " ORDER BY path DESC"

/* The installed model for scans stands in for a damaged copy of itself. */
static ssk_status read_model(salvage *s, const space *of, neural_model **model) {
    ssk_model *encoder;
    ssk_status status = space_read_model(s->source, of->set.number, s->options, &encoder);
    *model = encoder ? model_retain(encoder->model) : NULL;
    encoder_free(encoder);
    if (status == SSK_DAMAGED && strcmp(of->name, SCANS_SPACE) == 0 && model_load_sides(model) == SSK_OK &&
        strcmp(model_checksum(*model), of->checksum) == 0)
        return SSK_OK;
    return status;
}

/* Surfels show that an index was for scans. It gets an empty space for them, which updates fill. */
static ssk_status restart_scans(salvage *s) {
    bool had_scans = false;
    neural_model *model;
    TRY(unless_damaged(database_has_row(&s->source->db, "SELECT 1 FROM surfels", NULL, &had_scans)));
    if (!had_scans || space_named(s->target, SCANS_SPACE))
        return SSK_OK;
    TRY(model_load_sides(&model));
    ssk_status status = space_add_scans(s->target, model);
    model_release(model);
    return status;
}

/* A space whose model is lost is left out. Without the table of spaces, only those of shapes and parts are
 * known. */
static ssk_status copy_spaces(salvage *s) {
    index_file *source = s->source;
    ssk_status status = spaces_load(source);
    size_t standard = source->format == INDEX_FORMAT ? s->target->space_count : 1;
    if (status == SSK_DAMAGED || source->space_count < standard)
        source->space_count = standard;
    TRY(unless_damaged(status));
    TRY(RESERVE(source->spaces, source->space_capacity, standard));
    memcpy(source->spaces, s->target->spaces, standard * sizeof *source->spaces);
    for (const space *other = source->spaces + standard; other < source->spaces + source->space_count;
         other++) {
        neural_model *model;
        if ((status = read_model(s, other, &model)) == SSK_OK)
            status = space_add(s->target, &(space_kind){.name = other->name,
                                                        .model = model,
                                                        .bits = other->set.bits,
                                                        .chunk_bytes = MODEL_CHUNK_BYTES});
        model_release(model);
        TRY(unless_damaged(status));
    }
    return SSK_OK;
}

static ssk_status note_lost_row(salvage *s, int32_t key) {
    sqlite3_stmt *row;
    const char *path;
    TRY(database_query(&s->paths, "SELECT path FROM paths WHERE key = ?", SQL_VALUES(SQL_NUMBER(key)), &row));
    if (!row)
        return SSK_OK;
    TRY(database_string(&s->paths, row, 0, &path));
    ++*s->lost;
    return skip_note_loss(&s->target->db, path);
}

static ssk_status copy_entry(salvage *s, int32_t key) {
    entry_source from = {.key = key, .checkers = s->checkers};
    entry_content content;
    ssk_status status = entry_load(s->source, &from, &content);
    if (status == SSK_DAMAGED || (status == SSK_OK && !from.path))
        status = note_lost_row(s, key);
    else if (status == SSK_OK)
        status = entry_store_as(s->target, &from, &content);
    if (status == SSK_OK && from.has_lost_vectors) {
        ++*s->lost;
        status = skip_note_loss(&s->target->db, from.path);
    }
    entry_content_free(&content);
    free(from.path);
    return status;
}

static ssk_status gather_paths(salvage *s, int64_t *keys) {
    TRY(copy_from_both_ends(s, BOTH_WAYS("SELECT key, path FROM files"), &s->paths,
                            "REPLACE INTO paths VALUES(?, ?)"));
    return database_number(&s->paths, "SELECT max(key) + 1 FROM paths", NULL, keys);
}

static ssk_status copy_entries(salvage *s) {
    int64_t by_rows = 0, by_paths;
    page_state *pages = database_pages(&s->source->db);
    TRY(database_open_scratch(&s->paths, "CREATE TABLE paths(key INTEGER PRIMARY KEY, path)"));
    TRY(gather_paths(s, &by_paths));
    /* Paths only name what is lost, so doubtful ones are better than none. Nothing else reads their pages. */
    if (!by_paths) {
        page_verifying verifying = pages->verifying;
        pages->verifying = VERIFY_NONE;
        TRY(gather_paths(s, &by_paths));
        pages->verifying = verifying;
    }
    TRY(unless_damaged(database_number(&s->source->db, "SELECT max(key) + 1 FROM files", NULL, &by_rows)));
    size_t keys = (size_t)MIN(MAX(MAX(by_rows, by_paths), 0), INT32_MAX);
    if (!(s->checkers = NEW(code_checker, s->source->space_count)))
        return SSK_NO_MEMORY;
    for (size_t key = 0; key < keys; key++) {
        if (key % KEYS_A_REPORT == 0)
            TRY(report_progress(s->options, "copying", key, keys));
        TRY(copy_entry(s, (int32_t)key));
    }
    return SSK_OK;
}

static ssk_status copy_all(void *user) {
    salvage *s = user;
    database *target = &s->target->db;
    /* A schema that damage has changed would make every row look lost. */
    TRY(database_run(&s->source->db, "SELECT 1 FROM files, readings, items, vectors, roots, skipped LIMIT 0",
                     NULL));
    TRY(copy_spaces(s));
    TRY(restart_scans(s));
    TRY(copy_from_both_ends(s, BOTH_WAYS("SELECT path, home FROM roots"), target,
                            "REPLACE INTO roots VALUES(?, ?)"));
    TRY(copy_from_both_ends(s, BOTH_WAYS("SELECT path, cause, status, attempt FROM skipped"), target,
                            "REPLACE INTO skipped VALUES(?, ?, ?, ?)"));
    return copy_entries(s);
}

static ssk_status write_all(void *user) {
    salvage *s = user;
    return database_transact(&s->target->db, DATABASE_WRITE, copy_all, s);
}

ssk_status salvage_index(index_file *source, index_file *target, const ssk_options *options, size_t *lost) {
    salvage s = {.source = source, .target = target, .options = options, .lost = lost};
    ssk_status status = database_transact(&source->db, DATABASE_READ, write_all, &s);
    for (size_t i = 0; s.checkers && i < source->space_count; i++)
        code_rows_free(&s.checkers[i].rows);
    free(s.checkers);
    database_close(&s.paths);
    return status;
}
