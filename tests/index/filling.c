/* Words and photos are filled after the shapes, once for each content, and from where a run was stopped. */
#include "fixture.h"

#include "base/paths.h"
#include "index/optional.h"

#include <unistd.h>

/* What a run has reported. */
typedef struct {
    const char *stop_at;
    size_t stop_after;
    size_t words, photos, steps; /* to be done */
    ssk_changes changes;
} run_log;

static int note_progress(void *user, const char *task, size_t done, size_t total) {
    run_log *log = user;
    if (strcmp(task, "describing for words") == 0)
        log->words = total;
    if (strcmp(task, "describing for photos") == 0)
        log->photos = total;
    if (strcmp(task, "adapting") == 0)
        log->steps = total;
    return log->stop_at && strcmp(task, log->stop_at) == 0 && done >= log->stop_after;
}

static ssk_status run_on(const char *folder, ssk_update_settings settings, run_log *log) {
    settings.model = settings.model ? settings.model : "model";
    return ssk_index_update_with("index", &folder, folder != NULL, &settings,
                                 &(ssk_options){.threads = 1, .progress = note_progress, .user = log},
                                 &log->changes);
}

static run_log update(const char *folder, ssk_update_settings settings) {
    run_log log = {0};
    assert_ok(run_on(folder, settings, &log));
    return log;
}

static const ssk_update_settings PLAIN = {0};

static ssk_index_info inspect(void) {
    ssk_index *index;
    ssk_index_info info;
    assert_ok(ssk_index_open("index", NULL, &index));
    assert_ok(ssk_index_check(index));
    assert_ok(ssk_index_inspect(index, &info));
    ssk_index_close(index);
    return info;
}

static ssk_results search(ssk_query query) {
    ssk_index *index;
    ssk_results results;
    assert_ok(ssk_index_open("index", NULL, &index));
    assert_ok(ssk_search_query(index, &query, 100, &results));
    ssk_index_close(index);
    return results;
}

static void assert_finds(ssk_query query, size_t count, unsigned incomplete) {
    ssk_results results = search(query);
    assert_int_equal(results.count, count);
    assert_int_equal(results.incomplete, incomplete);
    ssk_results_free(&results);
}

static void write_parts(int count) {
    char path[32];
    assert_ok(folder_create("parts"));
    for (int i = 0; i < count; i++) {
        snprintf(path, sizeof path, "parts/%d.off", i);
        write_tetrahedron(path, 1 + 2 * i);
    }
}

static void a_stopped_run_resumes(void **state) {
    (void)state;
    run_log log = {.stop_at = "describing for words", .stop_after = 2};
    write_parts(5);
    assert_int_equal(run_on("parts", (ssk_update_settings){.with = SSK_WITH_WORDS}, &log), SSK_CANCELLED);
    ssk_index_info info = inspect();
    assert_true(info.with == SSK_WITH_WORDS && info.entries == 5 && info.missing[OPTIONAL_WORDS] == 3);
    assert_finds((ssk_query){.path = "parts/4.off"}, 5, SSK_WITH_WORDS);
    assert_finds((ssk_query){.text = "wedge"}, 2, SSK_WITH_WORDS);
    assert_finds((ssk_query){.text = "4"}, 3, SSK_WITH_WORDS);

    assert_int_equal(update("parts", PLAIN).words, 3);
    assert_finds((ssk_query){.text = "wedge"}, 5, 0);
    uint64_t revision = inspect().revision;
    assert_int_equal(update("parts", PLAIN).words, 0);
    assert_true(inspect().revision == revision);
}

static void a_content_is_described_once(void **state) {
    (void)state;
    write_parts(2);
    write_tetrahedron("parts/twin.off", 1);
    assert_int_equal(update("parts", (ssk_update_settings){.with = SSK_WITH_WORDS}).words, 2);

    write_tetrahedron("parts/copy.off", 3);
    assert_int_equal(rename("parts/0.off", "parts/moved.off"), 0);
    assert_int_equal(update("parts", PLAIN).words, 0);
    assert_int_equal(update("parts", (ssk_update_settings){.with = SSK_WITH_SCANS}).words, 0);
    write_model("other", 2);
    assert_int_equal(
        update("parts", (ssk_update_settings){.rebuild = true, .without = SSK_WITH_SCANS, .model = "other"})
            .words,
        0);
    assert_true(inspect().with == SSK_WITH_WORDS);
    assert_finds((ssk_query){.text = "wedge"}, 4, 0);

    /* A changed file has lost its views by the time that its new ones are due. */
    run_log log = {.stop_at = "describing for words"};
    write_tetrahedron("parts/1.off", 20);
    assert_int_equal(run_on("parts", (ssk_update_settings){.model = "other"}, &log), SSK_CANCELLED);
    assert_int_equal(log.words, 1);
    assert_finds((ssk_query){.text = "wedge"}, 3, SSK_WITH_WORDS);
}

static void only_the_indexed_content_is_described(void **state) {
    (void)state;
    write_parts(3);
    write_tetrahedron("parts/twin.off", 1);
    update("parts", PLAIN);
    write_tetrahedron("parts/0.off", 20); /* its twin stands in for it */
    write_tetrahedron("parts/1.off", 30);
    assert_int_equal(unlink("parts/2.off"), 0);
    run_log log = update(NULL, (ssk_update_settings){.with = SSK_WITH_WORDS});
    assert_true(log.changes.missing[OPTIONAL_WORDS] == 2 && !log.changes.skipped);

    ssk_results results = search((ssk_query){.text = "wedge"});
    assert_true(results.count == 2 && results.matches[0].score == results.matches[1].score);
    ssk_results_free(&results);
    log = update("parts", PLAIN);
    assert_true(log.words == 2 && !log.changes.missing[OPTIONAL_WORDS]);
}

static void run_sql(const char *sql) {
    index_file file;
    begin_writing(&file);
    assert_ok(database_execute(&file.db, sql));
    end_writing(&file);
}

static void a_repair_keeps_the_views(void **state) {
    (void)state;
    write_parts(2);
    update("parts", (ssk_update_settings){.with = SSK_WITH_WORDS});
    const char *const damages[] = {"DELETE FROM spaces", "DELETE FROM chunks WHERE id >> 32 > 1"};
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        run_sql(damages[i]);
        run_log log = update("parts", (ssk_update_settings){.repair = true});
        assert_true(log.changes.repaired && !log.words && inspect().with == SSK_WITH_WORDS);
        assert_finds((ssk_query){.text = "wedge"}, 2, 0);
    }
    run_sql("UPDATE readings SET sampler = sampler - 1 WHERE space > 1"); /* as of an earlier release */
    assert_int_equal(update("parts", PLAIN).words, 2);
}

static bool is_adapted(void) {
    index_file file;
    space_model model;
    begin_writing(&file);
    assert_ok(optional_read_model(&file, optional_find(&file, OPTIONAL_PHOTOS), &model));
    bool is = *model_metadata(model.network, "adapted");
    space_model_free(&model);
    end_writing(&file);
    return is;
}

static void the_model_for_photos_adapts_once(void **state) {
    (void)state;
    ssk_update_settings settings = {.with = SSK_WITH_WORDS | SSK_WITH_PHOTOS, .steps = 1};
    run_log log = {.stop_at = "posing"};
    write_parts(2);
    assert_int_equal(run_on("parts", settings, &log), SSK_CANCELLED);
    ssk_index_info info = inspect();
    assert_true(!info.missing[OPTIONAL_WORDS] && info.missing[OPTIONAL_PHOTOS] == 2 && !is_adapted());

    log = update("parts", settings);
    assert_true(log.steps == 1 && log.photos == 2 && !log.words && is_adapted());
    write_tetrahedron("parts/later.off", 9);
    log = update("parts", settings);
    assert_true(!log.steps && log.photos == 1 && !inspect().missing[OPTIONAL_PHOTOS]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        in_folder(a_stopped_run_resumes), in_folder(a_content_is_described_once),
        in_folder(only_the_indexed_content_is_described), in_folder(a_repair_keeps_the_views),
        in_folder(the_model_for_photos_adapts_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
