#include "index/check.h"

#include "base/memory.h"
#include "index/lookups.h"
#include "index/name_table.h"
#include "index/optional.h"

/* Each gives a row only if the tables contradict each other. */
static const char *const CONTRADICTIONS[] = {
    "SELECT 1 FROM pragma_integrity_check(1) WHERE integrity_check != 'ok'",
    "SELECT 1 FROM totals WHERE ifnull(files, 0) != (SELECT count(*) FROM files)",
    "SELECT 1 FROM spaces WHERE ifnull(filled, 0) != (SELECT count(*) FROM readings WHERE space = number)",
    "SELECT 1 FROM items WHERE file NOT IN (SELECT key FROM files)",
    "SELECT 1 FROM surfels WHERE id >> 32 NOT IN (SELECT key FROM files)",
    "SELECT 1 FROM readings WHERE NOT EXISTS (SELECT 1 FROM files WHERE key = file)",
    "SELECT 1 FROM readings WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE owner = file AND id >> 32 = space)",
    "SELECT 1 FROM vectors LEFT JOIN readings ON file = owner AND space = id >> 32 WHERE file ISNULL"};

static ssk_status check_space(index_file *file, space *checked, const ssk_options *options) {
    space_model model;
    ssk_status status =
        optional_read_model(file, checked->set.number == PARTS_NUMBER ? file->spaces : checked, &model);
    bool is_its_own = strcmp(model.checksum, checked->checksum) == 0;
    space_model_free(&model);
    TRY(status);
    return is_its_own ? vectors_check_all(&file->db, &checked->set, options) : database_damage(&file->db);
}

ssk_status index_check(index_file *file, const ssk_options *options) {
    TRY(database_check_pages(&file->db, options));
    for (size_t i = 0; i < COUNT_OF(CONTRADICTIONS); i++) {
        bool found;
        TRY(database_has_row(&file->db, CONTRADICTIONS[i], NULL, &found));
        if (found)
            return database_damage(&file->db);
    }
    if (file->format == INDEX_FORMAT) {
        TRY(lookups_check(&file->db));
        TRY(names_check(&file->db));
    }
    for (size_t i = 0; i < file->space_count; i++)
        TRY(check_space(file, &file->spaces[i], options));
    return SSK_OK;
}
