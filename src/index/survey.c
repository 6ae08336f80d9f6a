/* Finding the files that an update is about. */
#include "index/update.h"

#include "base/memory.h"

typedef struct {
    database *db;
    const char *path;
    entry found;
} lookup;

static ssk_status look_up(void *user) {
    lookup *l = user;
    return entry_find(l->db, l->path, &l->found);
}

static bool is_known(void *user, const char *path, content_stamp stamp) {
    lookup l = {.db = ((index_update *)user)->db, .path = path};
    return l.db && l.db->format == INDEX_FORMAT &&
           database_transact(l.db, DATABASE_READ, look_up, &l) == SSK_OK && l.found.is_current &&
           stamp_equal(l.found.stamp, stamp);
}

static void note_unlisted(void *user, const char *path, ssk_status status) {
    index_update *update = user;
    if (update->survey_status == SSK_OK)
        update->survey_status = skips_add(&update->skips, path, status, NULL, NULL);
    if (update->survey_status == SSK_OK)
        update->survey_status = path_list_add(&update->unlisted, text_copy(path));
}

static int by_path(const void *a, const void *b) {
    return strcmp(((const listed_file *)a)->path, ((const listed_file *)b)->path);
}

bool is_listed(const index_update *update, const char *path) {
    return bsearch(&(listed_file){.path = path}, update->files, update->paths.count, sizeof(listed_file),
                   by_path);
}

/* A member of an archive, or a row of a file, is resolved as far as it is on the disk. */
static ssk_status add_place(index_update *update, const char *named) {
    char start[PATH_MAX], real[PATH_MAX], *place;
    size_t length = path_archive_length(named);
    length = length ? length : strlen(named);
    if (realpath(path_print(start, "%.*s", (int)length, named), real))
        place = text_format("%s%s", real[1] ? real : "", named + length);
    else
        TRY(path_resolve_folder(named, &place));
    for (char *end = place ? strchr(place, '\0') : NULL; end != place && end[-1] == '/';)
        *--end = '\0';
    return path_list_add(&update->places, place);
}

ssk_status survey_paths(index_update *update, const char *const *named, size_t count) {
    content_stamp *stamps;
    TRY(collection_survey(named, count, &update->model->options,
                          &(survey_hooks){is_known, note_unlisted, update}, &update->paths, &stamps));
    update->changes->skipped = update->paths.skipped;
    update->files = NEW(listed_file, update->paths.count);
    for (size_t i = 0; update->files && i < update->paths.count; i++)
        update->files[i] = (listed_file){update->paths.paths[i], stamps[i]};
    free(stamps);
    if (!update->files || update->survey_status != SSK_OK)
        return FAIL(SSK_NO_MEMORY, "out of memory");
    qsort(update->files, update->paths.count, sizeof *update->files, by_path);
    for (size_t i = 0; i < count; i++)
        TRY(add_place(update, named[i]));
    path_list_sort(&update->unlisted, 0);
    return SSK_OK;
}
