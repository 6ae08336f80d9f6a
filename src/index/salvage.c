#include "index/salvage.h"

#include "base/memory.h"
#include "base/options.h"
#include "index/optional.h"
#include "index/skips.h"

enum { KEYS_A_REPORT = 1024 };

typedef struct {
    index_file *source, *target;
    unsigned without;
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

/* A model that is lost gives way to the one that a new space gets. */
static ssk_status read_model(salvage *s, space *old, space_model *model) {
    int place = optional_place(old);
    ssk_status status = optional_read_model(s->source, old, model);
    if (status == SSK_OK) {
        memcpy(old->checksum, model->checksum, sizeof old->checksum);
        old->set.width = model->width;
    }
    if (status != SSK_DAMAGED || place < 0 ||
        (status = OPTIONAL_SPACES[place].obtain(s->options, model)) == SSK_OK)
        return status;
    return FAIL(status, "%s: its model for %s is damaged, and cannot be replaced: %s", s->source->db.path,
                old->name, error_message());
}

/* Without the list of spaces, a model's chunks show that a space was there. */
static ssk_status list_by_chunks(index_file *source) {
    TRY(RESERVE(source->spaces, source->space_capacity, FIRST_OPTIONAL_NUMBER + SSK_SPACE_COUNT));
    source->space_count = FIRST_OPTIONAL_NUMBER;
    for (int place = 0; place < SSK_SPACE_COUNT; place++) {
        space *next = &source->spaces[source->space_count];
        *next = (space){.set = {.number = optional_number(place), .bits = OPTIONAL_BITS}};
        snprintf(next->name, sizeof next->name, "%s", OPTIONAL_SPACES[place].name);
        source->space_count += space_file_size(source, next->set.number, &(size_t){0}) == SSK_OK;
    }
    return SSK_OK;
}

/* Leaves in the source's list the spaces whose vectors are to be copied. */
static ssk_status copy_spaces(salvage *s) {
    index_file *source = s->source;
    size_t kept = source->format == INDEX_FORMAT ? FIRST_OPTIONAL_NUMBER : 1;
    ssk_status status = spaces_load(source);
    TRY(status == SSK_DAMAGED || source->space_count < kept ? list_by_chunks(source) : status);
    memcpy(source->spaces, s->target->spaces, kept * sizeof *source->spaces);
    for (size_t i = FIRST_OPTIONAL_NUMBER; i < source->space_count; i++) {
        space *old = &source->spaces[i];
        space_model model;
        if (optional_place(old) >= 0 && s->without & optional_bit(optional_place(old)))
            continue;
        if ((status = read_model(s, old, &model)) == SSK_OK)
            status = space_add(s->target, &(space_kind){.name = old->name,
                                                        .number = old->set.number,
                                                        .model = model,
                                                        .bits = old->set.bits,
                                                        .chunk_bytes = MODEL_CHUNK_BYTES});
        if (strcmp(old->checksum, model.checksum) == 0)
            source->spaces[kept++] = *old;
        space_model_free(&model);
        TRY(status);
    }
    source->space_count = kept;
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

ssk_status salvage_index(index_file *source, index_file *target, unsigned without, const ssk_options *options,
                         size_t *lost) {
    salvage s = {.source = source, .target = target, .without = without, .options = options, .lost = lost};
    ssk_status status = database_transact(&source->db, DATABASE_READ, write_all, &s);
    for (size_t i = 0; s.checkers && i < source->space_count; i++)
        code_rows_free(&s.checkers[i].rows);
    free(s.checkers);
    database_close(&s.paths);
    return status;
}
