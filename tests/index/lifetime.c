/* An index through interruptions, a killed writer, copies and a rebuild. */
#include "fixture.h"

#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHAPES = 150 }; /* more than two batches */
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
    static const char triangle[] = "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 1\n3 0 1 2\n";
    ssk_changes changes;
    watcher moving = {0}, copying = {0};
    make_index();
    assert_int_equal(rename("shapes", "moved") || folder_create("shapes") || rename("moved", "shapes/moved"),
                     0);
    assert_ok(update(NULL, false, &moving, &changes));
    assert_true(changes.added == SHAPES && changes.removed == SHAPES);
    assert_int_equal(moving.reports, 3);

    assert_ok(file_write("shapes/one.off", triangle, strlen(triangle), false));
    assert_ok(file_write("shapes/copy.off", triangle, strlen(triangle), false));
    assert_ok(update(NULL, false, &copying, &changes));
    assert_int_equal(changes.added, 2);
    assert_int_equal(copying.reports, 1);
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

    /* The old model's descriptors mean nothing among the new ones. */
    assert_ok(ssk_index_open("index", NULL, &reader));
    assert_ok(update("other", true, &(watcher){0}, &changes));
    assert_int_equal(ssk_search_descriptor(reader, (float[WIDTH]){1}, 1, &results), SSK_IO);
    assert_non_null(strstr(ssk_last_error(), "another model"));
    ssk_index_close(reader);
    assert_int_equal(entries_now(), SHAPES);
}

/* Runs in a process of its own, and dies with half a transaction in the file. */
static ssk_status die_writing(void *user) {
    database *db = user;
    TRY(database_run(db, "DELETE FROM entries", NULL));
    TRY(database_status(db, sqlite3_db_cacheflush(db->connection)));
    raise(SIGKILL);
    return SSK_OK;
}

static void a_reader_undoes_a_killed_writer(void **state) {
    (void)state;
    pid_t writer;
    int ending;
    make_index();
    assert_int_equal(
        posix_spawn(&writer, "/proc/self/exe", NULL, NULL, (char *[]){"test", "die", NULL}, environ), 0);
    assert_int_equal(waitpid(writer, &ending, 0), writer);
    assert_true(WIFSIGNALED(ending) && access("index-journal", F_OK) == 0);
    assert_int_equal(entries_now(), SHAPES);
}

int main(int count, char **arguments) {
    if (count == 2 && strcmp(arguments[1], "die") == 0) {
        database db;
        return database_open(&db, "index", DATABASE_WRITE) ||
               database_transact(&db, DATABASE_WRITE, die_writing, &db);
    }
    const struct CMUnitTest tests[] = {
        in_folder(an_interrupted_run_keeps_its_work), in_folder(known_content_is_not_described_again),
        in_folder(a_rebuild_is_all_or_nothing), in_folder(a_reader_undoes_a_killed_writer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
