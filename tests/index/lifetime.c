/* An index through interruptions, a killed writer, copies and a rebuild. */
#include "fixture.h"

#include "index/lookups.h"

#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHAPES = 150 }; /* more than two batches */
static const char TRIANGLE[] = "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 1\n3 0 1 2\n";
static const char *const folders[] = {"shapes"};

typedef struct {
    size_t reports, cancel_at;
} watcher;

/* There is a report for each shape that the network describes, and one for a batch that needs none. */
static int watch(void *user, const char *task, size_t done, size_t total) {
    (void)done, (void)total;
    watcher *w = user;
    return strcmp(task, "describing") == 0 && ++w->reports == w->cancel_at;
}

static ssk_status update(const char *model, bool rebuild, watcher *w, ssk_changes *changes) {
    ssk_options options = {.threads = 1, .progress = watch, .user = w};
    return ssk_index_update("index", folders, 1, model, rebuild, &options, changes);
}

static size_t entries_now(void) {
    ssk_index *index;
    ssk_index_info info;
    assert_ok(ssk_index_open("index", NULL, &index));
    assert_ok(ssk_index_inspect(index, &info));
    ssk_index_close(index);
    return info.entries;
}

static void make_index(void) {
    ssk_changes changes;
    assert_ok(ssk_generate("shapes", SHAPES, 10, 1, NULL));
    assert_ok(update("model", false, &(watcher){0}, &changes));
    assert_int_equal(changes.added, SHAPES);
}

static void an_interrupted_run_keeps_its_work(void **state) {
    (void)state;
    ssk_changes changes;
    watcher second = {0};
    assert_ok(ssk_generate("shapes", SHAPES, 10, 1, NULL));
    assert_int_equal(update("model", false, &(watcher){.cancel_at = 70}, &changes), SSK_CANCELLED);
    assert_int_equal(entries_now(), 70);
    assert_ok(update(NULL, false, &second, &changes));
    assert_int_equal(changes.unchanged, 70);
    assert_int_equal(second.reports, SHAPES - 70);
    assert_int_equal(entries_now(), SHAPES);
}

static void known_content_is_not_described_again(void **state) {
    (void)state;
    ssk_changes changes;
    watcher moving = {0}, copying = {0};
    make_index();
    assert_int_equal(rename("shapes", "moved") || folder_create("shapes") || rename("moved", "shapes/moved"),
                     0);
    assert_ok(update(NULL, false, &moving, &changes));
    assert_true(changes.added == SHAPES && changes.removed == SHAPES);
    assert_in_range(moving.reports, 1, 3);

    assert_ok(file_write("shapes/one.off", TRIANGLE, strlen(TRIANGLE), false));
    assert_ok(file_write("shapes/copy.off", TRIANGLE, strlen(TRIANGLE), false));
    assert_ok(update(NULL, false, &copying, &changes));
    assert_int_equal(changes.added, 2);
    assert_int_equal(copying.reports, 1);
}

static void merged_lookups_find_the_same(void **state) {
    (void)state;
    ssk_changes changes;
    index_file file;
    ssk_entry entry;
    int32_t key;
    int64_t rows;
    make_index();
    begin_writing(&file);
    assert_ok(lookups_merge(&file.db));
    assert_ok(lookups_expect(&file, 1000000, SIZE_MAX));
    assert_ok(entry_read(&file.db, 7, &entry));
    assert_ok(entry_key_of_id(&file.db, (int64_t)entry.id, &key));
    assert_true(key == 7 && lookups_may_have(&file, digest_of_id((int64_t)entry.id)));
    assert_true(!lookups_may_have(&file, 1) && lookups_add(&file, 1, 0) == SSK_OK &&
                lookups_may_have(&file, 1));
    free(entry.path);
    end_writing(&file);

    watcher moving = {0};
    assert_int_equal(rename("shapes", "moved") || folder_create("shapes") || rename("moved", "shapes/moved"),
                     0);
    assert_ok(update(NULL, false, &moving, &changes));
    assert_true(changes.added == SHAPES && changes.removed == SHAPES && moving.reports <= 3);
    begin_writing(&file);
    assert_ok(database_number(&file.db, "SELECT count(*) FROM lookups", NULL, &rows));
    assert_int_equal(rows, 0);
    assert_ok(lookups_check(&file.db));
    assert_ok(database_execute(&file.db, "DELETE FROM new_lookups WHERE digest_key & 0xff = 200"));
    assert_int_equal(lookups_check(&file.db), SSK_DAMAGED);
    end_writing(&file);
}

static void a_rebuild_is_all_or_nothing(void **state) {
    (void)state;
    ssk_changes changes;
    ssk_index *reader;
    ssk_results results;
    content_hash before, after;
    make_index();
    write_model("other", 2);
    assert_ok(file_hash("index", &before));
    assert_int_equal(update("other", true, &(watcher){.cancel_at = 70}, &changes), SSK_CANCELLED);
    assert_ok(file_hash("index", &after));
    assert_true(hash_equal(before, after));

    /* A handle follows, but the old model's descriptors mean nothing among the new ones. */
    ssk_entries first;
    assert_ok(ssk_index_open("index", NULL, &reader));
    assert_ok(ssk_index_list(reader, NULL, 1, &first));
    const ssk_model *old = ssk_index_model(reader);
    assert_ok(update("other", true, &(watcher){0}, &changes));
    assert_int_equal(ssk_search_descriptor(reader, (float[WIDTH]){1}, 1, &results), SSK_IO);
    assert_non_null(strstr(ssk_last_error(), "another model"));
    assert_string_not_equal(model_checksum(old->model), model_checksum(ssk_index_model(reader)->model));
    const ssk_query queries[] = {{.path = first.entries->path}, {.entry = first.entries->id}};
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        assert_ok(ssk_search_query(reader, &queries[i], 1, &results));
        assert_true(results.count == 1 && results.matches->score > 0.999);
        ssk_results_free(&results);
    }
    ssk_entries_free(&first);
    ssk_index_close(reader);
    assert_int_equal(entries_now(), SHAPES);
}

static void only_what_an_older_reader_or_sampler_made_is_described_again(void **state) {
    (void)state;
    ssk_changes changes;
    index_file file;
    watcher again = {0};
    make_index();
    begin_writing(&file);
    assert_ok(database_execute(&file.db, "UPDATE readings SET reader = reader + 1 WHERE file < 3;"
                                         "UPDATE readings SET sampler = sampler - 1 WHERE file IN (70, 71)"));
    end_writing(&file);
    assert_ok(update(NULL, false, &again, &changes));
    assert_true(changes.updated == 5 && changes.unchanged == SHAPES - 5 && again.reports == 5);
}

/* The first report comes when both files have been hashed, and the other one described. */
static int change_file(void *user, const char *task, size_t done, size_t total) {
    (void)user, (void)done, (void)total;
    static const char other[] = "OFF\n3 1 0\n0 0 0\n10 0 0\n0 1 1\n3 0 1 2\n";
    if (strcmp(task, "describing") == 0)
        assert_ok(file_write("one.off", other, strlen(other), false));
    return 0;
}

static void a_file_that_changes_while_it_is_read_is_left_out(void **state) {
    (void)state;
    ssk_changes changes;
    make_index();
    assert_ok(file_write("one.off", TRIANGLE, strlen(TRIANGLE), false));
    assert_ok(file_write("first.off", TRIANGLE, strlen(TRIANGLE) - 1, false));
    assert_ok(ssk_index_update("index", (const char *[]){"first.off", "one.off"}, 2, NULL, false,
                               &(ssk_options){.threads = 1, .progress = change_file}, &changes));
    assert_true(changes.added == 1 && changes.skipped == 1);
    assert_ok(file_write("one.off", TRIANGLE, strlen(TRIANGLE), false));
    assert_ok(ssk_index_update("index", (const char *[]){"one.off"}, 1, NULL, false, NULL, &changes));
    assert_true(changes.added == 1 && changes.skipped == 0);
}

static void ids_outlast_changes_and_a_move(void **state) {
    (void)state;
    ssk_changes changes;
    ssk_index *index;
    ssk_entries before, after;
    make_index();
    assert_ok(ssk_index_open("index", NULL, &index));
    assert_ok(ssk_index_list(index, NULL, SHAPES, &before));
    ssk_index_close(index);
    assert_int_equal(unlink(before.entries[0].path), 0);
    assert_ok(file_write(before.entries[1].path, TRIANGLE, strlen(TRIANGLE), false));
    assert_ok(folder_create("new"));
    assert_int_equal(rename("shapes", "new/shapes") || rename("index", "new/index") || chdir("new"), 0);
    assert_ok(ssk_index_open("index", NULL, &index));
    for (int updated = 0; updated < 2; updated++) {
        for (size_t i = 1; i < SHAPES; i++) {
            ssk_entries again;
            assert_ok(ssk_index_find(index, before.entries[i].id, &after));
            assert_int_equal(after.count, 1);
            assert_non_null(strstr(after.entries->path, "/new/shapes/"));
            assert_string_equal(strrchr(after.entries->path, '/'), strrchr(before.entries[i].path, '/'));
            assert_true((after.entries->hash[0] != before.entries[i].hash[0]) == (updated && i == 1));
            assert_ok(ssk_index_find_path(index, after.entries->path, &again));
            assert_true(again.count == 1 && again.entries->id == after.entries->id);
            ssk_entries_free(&again);
            ssk_entries_free(&after);
        }
        assert_ok(ssk_index_find_path(index, before.entries[2].path, &after));
        assert_int_equal(after.count, 0);
        assert_ok(update(NULL, false, &(watcher){0}, &changes));
    }
    assert_ok(ssk_index_find(index, before.entries[0].id, &after));
    assert_int_equal(after.count, 0);
    ssk_entries_free(&before);
    ssk_index_close(index);
}

/* Runs in a process of its own, and dies with half a transaction in the file. */
static ssk_status die_writing(void *user) {
    database *db = user;
    TRY(database_run(db, "DELETE FROM files", NULL));
    TRY(database_status(db, sqlite3_db_cacheflush(db->connection)));
    raise(SIGKILL);
    return SSK_OK;
}

static char own_path[PATH_MAX]; /* which an emulator can start, unlike /proc/self/exe */

static void a_reader_undoes_a_killed_writer(void **state) {
    (void)state;
    pid_t writer;
    int ending;
    make_index();
    assert_int_equal(posix_spawn(&writer, own_path, NULL, NULL, (char *[]){"test", "die", NULL}, environ), 0);
    assert_int_equal(waitpid(writer, &ending, 0), writer);
    assert_true(WIFSIGNALED(ending) && access("index-journal", F_OK) == 0);
    assert_int_equal(entries_now(), SHAPES);
}

int main(int count, char **arguments) {
    if (count == 2 && strcmp(arguments[1], "die") == 0) {
        index_file file;
        return index_file_open(&file, "index", DATABASE_WRITE, VERIFY_ALL) ||
               database_transact(&file.db, DATABASE_WRITE, die_writing, &file.db);
    }
    if (!realpath(arguments[0], own_path))
        return 1;
    const struct CMUnitTest tests[] = {
        in_folder(an_interrupted_run_keeps_its_work),
        in_folder(known_content_is_not_described_again),
        in_folder(merged_lookups_find_the_same),
        in_folder(a_rebuild_is_all_or_nothing),
        in_folder(only_what_an_older_reader_or_sampler_made_is_described_again),
        in_folder(a_file_that_changes_while_it_is_read_is_left_out),
        in_folder(ids_outlast_changes_and_a_move),
        in_folder(a_reader_undoes_a_killed_writer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
