/* Fails the Nth allocation of a job, for every N: once, and from then on. The job must give an error that
 * says so, or the right result; must work when repeated on the same handle; and must leak nothing.
 *
 * ALLOCATION_MODEL names another model for the shapes, such as the starter. The slow jobs try only some N,
 * unless ALLOCATION_EVERY is set. An argument selects tests. */
#include "allocator.h"
#include "fixture.h"

#include <dirent.h>
#include <jansson.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NPY_HEADER = 128 };

typedef struct {
    const char *path; /* of the model or the index */
    const char *query;
    size_t stride; /* between the N of a slow job */
    ssk_model *model;
    ssk_index *index;
    descriptor made;
    ssk_results results;
} job;

typedef ssk_status (*step)(job *work);

static const ssk_options options = {.threads = 2};
static const char *shape_model = "shapes.model";
static atomic_long json_blocks;
static char skipped[ERROR_SIZE];

static void *json_allocate(size_t size) {
    void *__real_malloc(size_t);
    json_blocks++;
    return __real_malloc(size);
}

static void json_release(void *block) {
    json_blocks -= block != NULL;
    free(block);
}

typedef struct {
    long blocks, json_blocks, sqlite_bytes, files;
    long channels; /* sockets and pipes, of which each idle worker process keeps two */
} holdings;

static holdings take_stock(void) {
    holdings held = {(long)allocator_outstanding(), json_blocks, (long)sqlite3_memory_used(), 0, 0};
    DIR *listing = opendir("/proc/self/fd");
    struct stat facts;
    assert_non_null(listing);
    for (const struct dirent *item; (item = readdir(listing));)
        if (fstatat(dirfd(listing), item->d_name, &facts, 0) == 0)
            ++*(S_ISSOCK(facts.st_mode) || S_ISFIFO(facts.st_mode) ? &held.channels : &held.files);
    closedir(listing);
    return held;
}

static void release(job *work) {
    ssk_results_free(&work->results);
    ssk_index_close(work->index);
    ssk_model_close(work->model);
}

static void expect_result(const job *work, const job *wanted, size_t n) {
    for (int i = 0; i < MOST_FLOATS; i++)
        if (work->made.values[i] != wanted->made.values[i])
            fail_msg("allocation %zu: another descriptor", n);
    if (!same_results(&work->results, &wanted->results))
        fail_msg("allocation %zu: other results", n);
}

/* Returns whether the job has got as far as allocation `n`. */
static bool try_failing(job work, step prepare, step act, const job *wanted, size_t n, size_t last) {
    holdings before = take_stock();
    expect_ok(prepare(&work));
    error_set("stale");
    allocator_refuse(n, last);
    ssk_status status = act(&work);
    bool reached = allocator_relent();
    if (status != SSK_OK &&
        ((status != SSK_NO_MEMORY && status != SSK_IO) || !strstr(ssk_last_error(), "memory")))
        fail_msg("allocation %zu: %s: %s", n, ssk_status_name(status), ssk_last_error());
    if (status != SSK_OK)
        expect_ok(act(&work));
    expect_result(&work, wanted, n);
    release(&work);
    holdings after = take_stock();
    if (memcmp(&before, &after, offsetof(holdings, channels)) != 0)
        fail_msg("allocation %zu: leaks %ld blocks, %ld of Jansson's, %ld bytes of SQLite's and %ld files", n,
                 after.blocks - before.blocks, after.json_blocks - before.json_blocks,
                 after.sqlite_bytes - before.sqlite_bytes, after.files - before.files);
    return reached;
}

static void fail_each(job work, step prepare, step act) {
    job wanted = work;
    expect_ok(prepare(&wanted));
    expect_ok(act(&wanted));
    long channels = take_stock().channels;
    size_t n = 1, stride = work.stride && !getenv("ALLOCATION_EVERY") ? work.stride : 1;
    for (; try_failing(work, prepare, act, &wanted, n, n); n += stride)
        try_failing(work, prepare, act, &wanted, n, SIZE_MAX);
    release(&wanted);
    print_message("%s, %s: %zu allocations\n", work.path, work.query ? work.query : "no file", n - 1);
    assert_true(n > 1);
    assert_true(take_stock().channels <= channels + 2 * options.threads);
}

static ssk_status do_nothing(job *work) { return work ? SSK_OK : SSK_INVALID; }
static ssk_status open_its_model(job *work) { return ssk_model_open(work->path, &options, &work->model); }
static ssk_status open_its_index(job *work) { return ssk_index_open(work->path, &options, &work->index); }
static ssk_status describe_query(job *work) {
    return ssk_describe(work->model, work->query, work->made.values);
}
static ssk_status describe_mesh(job *work) {
    return ssk_describe_shape(work->model, &wedge, work->made.values);
}
static ssk_status search_query(job *work) { return ssk_search(work->index, work->query, 5, &work->results); }

static ssk_status describe_cloud(job *work) {
    return ssk_describe_shape(work->model, &(ssk_shape){.vertices = wedge.vertices}, work->made.values);
}

static ssk_status describe_pixels(job *work) {
    static const uint8_t pixels[] = {0, 255, 90, 128, 200, 255, 30, 0};
    return ssk_describe_image(
        work->model, &(ssk_image){.pixels = pixels, .width = 2, .height = 2, .channels = 2, .stride = 0},
        work->made.values);
}

static void note_skipped(void *user, const char *message) {
    (void)user;
    snprintf(skipped, sizeof skipped, "%s", message);
}

static ssk_status open_for_embedding(job *work) {
    return ssk_model_open(work->path, &(ssk_options){.threads = 2, .skipped = note_skipped}, &work->model);
}

/* A file that is left out counts as a failure, and the array's start as the result. */
static ssk_status embed_query(job *work) {
    size_t rows;
    *skipped = '\0';
    ssk_status status = ssk_embed(work->model, &work->query, 1, "rows.npy", &rows);
    if (*skipped)
        return FAIL(SSK_NO_MEMORY, "%s", skipped);
    TRY(status);
    assert_int_equal(rows, PART_COUNT / 2);
    FILE *file = fopen("rows.npy", "rb");
    assert_true(file && fseek(file, NPY_HEADER, SEEK_SET) == 0);
    assert_true(fread(work->made.values, sizeof(float), MOST_FLOATS, file) > 0);
    fclose(file);
    return SSK_OK;
}

/* A handle's later searches take another path than its first. */
static ssk_status search_once(job *work) {
    TRY(open_its_index(work));
    TRY(ssk_describe(ssk_index_model(work->index), A_PART, work->made.values));
    TRY(ssk_search_descriptor(work->index, work->made.values, 5, &work->results));
    ssk_results_free(&work->results);
    return SSK_OK;
}

static ssk_status search_again(job *work) {
    return ssk_search_reranked(work->index, work->made.values, 5, &work->results);
}

static ssk_status search_by_stored(job *work) {
    ssk_entries first;
    ssk_buffer stored;
    TRY(ssk_index_list(work->index, NULL, 1, &first));
    uint64_t id = first.entries->id;
    ssk_entries_free(&first);
    TRY(ssk_index_descriptor(work->index, id, &stored));
    ssk_status status =
        ssk_search_vector(work->index, stored.bytes, stored.size / sizeof(float), NULL, 2, &work->results);
    ssk_buffer_free(&stored);
    return status;
}

static ssk_status sample_mesh(job *work) {
    ssk_sample sample;
    TRY(ssk_sample_input(work->model, &(ssk_input){.shape = &wedge}, &sample));
    memcpy(work->made.values, sample.points, 8 * sizeof *sample.points);
    ssk_sample_free(&sample);
    return SSK_OK;
}

/* With the query as its data, or else by labels. */
static ssk_status score_rows(job *work) {
    ssk_descriptors given = {.rows = (const float[]){1, 0, 1, 1, 0, 1}, .count = 3, .width = 2};
    ssk_report report;
    given.labels = work->query ? NULL : (const int64_t[]){7, 7, 9};
    given.paths = work->query ? (const char *[]){"wedge/0", "wedge/1", "wedge/2"} : NULL;
    TRY(ssk_evaluate_descriptors(&given, &(ssk_evaluation){.data = work->query}, &options, &report));
    work->made.values[0] = (float)report.measures->value;
    ssk_report_free(&report);
    return SSK_OK;
}

static void holding_descriptors(void **state) {
    (void)state;
    fail_each((job){.path = "parts.index"}, open_its_index, search_by_stored);
    fail_each((job){.path = shape_model}, open_its_model, sample_mesh);
    fail_each((job){.path = "labels"}, do_nothing, score_rows);
    fail_each((job){.path = "paths", .query = "parts"}, do_nothing, score_rows);
}

static ssk_status open_lazily(job *work) { return ssk_index_open_lazily(work->path, &options, &work->index); }
static ssk_status search_words(job *work) {
    return ssk_search_query(work->index, &(ssk_query){.text = "wedges"}, 5, &work->results);
}

static ssk_status search_with_words(job *work) {
    return ssk_search_query(work->index, &(ssk_query){.path = work->query, .text = "wedges"}, 5,
                            &work->results);
}

static ssk_status index_one_shape(job *work) {
    unlink(work->path);
    return ssk_index_update(work->path, &work->query, 1, shape_model, 0, &options, &(ssk_changes){0});
}

/* An entry that is skipped counts as a failure, and the number that have words as the result. */
static ssk_status add_words(job *work) {
    ssk_changes changes;
    *skipped = '\0';
    TRY(ssk_index_update_with(work->path, NULL, 0, &(ssk_update_settings){.with = SSK_WITH_WORDS},
                              &(ssk_options){.threads = 1, .skipped = note_skipped}, &changes));
    work->made.values[0] = (float)changes.missing[1];
    return *skipped ? FAIL(SSK_NO_MEMORY, "%s", skipped) : SSK_OK;
}

static void using_words_and_photos(void **state) {
    (void)state;
    const char *folder = getenv("SHAPESEEK_WORDS_MODEL");
    assert_non_null(folder);
    expect_ok(ssk_import(folder, NULL, 0, "words.model", NULL));
    setenv("SHAPESEEK_WORDS_MODEL", "words.model", true);
    expect_ok(ssk_index_update_with(
        "all.index", (const char *[]){"parts/spike/1.off", "parts/wedge/2.off"}, 2,
        &(ssk_update_settings){.model = shape_model, .with = SSK_WITH_WORDS | SSK_WITH_PHOTOS}, &options,
        &(ssk_changes){0}));
    fail_each((job){.path = "all.index", .stride = 7}, open_lazily, search_with_words);
    fail_each((job){.path = "all.index", .query = A_PART, .stride = 29}, open_its_index, search_with_words);
    fail_each((job){.path = "all.index", .query = "photo.png", .stride = 47}, open_its_index, search_query);
    fail_each((job){.path = "one.index", .query = A_PART, .stride = 37}, index_one_shape, add_words);
}

static void opening(void **state) {
    (void)state;
    fail_each((job){.path = shape_model}, do_nothing, open_its_model);
    fail_each((job){.path = "parts.index"}, do_nothing, open_its_index);
}

static void describing_shapes(void **state) {
    (void)state;
    write_text("prism.obj", "v 0 0 0\nv 3 0 0\nv 3 2 0\nv 1 1 0\nv 0 2 0\nv 1 1 4\nf 1 2 3 4 5\nf 1 2 6\n");
    fail_each((job){.path = shape_model, .query = "prism.obj"}, open_its_model, describe_query);
    fail_each((job){.path = shape_model}, open_its_model, describe_mesh);
    fail_each((job){.path = shape_model}, open_its_model, describe_cloud);
    fail_each((job){.path = shape_model, .query = "parts/wedge"}, open_for_embedding, embed_query);
}

static void describing_photos(void **state) {
    (void)state;
    fail_each((job){.path = "photos.model", .query = "photo.png"}, open_its_model, describe_query);
    fail_each((job){.path = "photos.model"}, open_its_model, describe_pixels);
}

static void searching(void **state) {
    (void)state;
    fail_each((job){.path = "parts.index", .query = A_PART}, open_its_index, search_query);
    fail_each((job){.path = "parts.index"}, search_once, search_again);
    fail_each((job){.path = "parts.index"}, open_lazily, search_words);
}

static int set_up(void **state) {
    json_set_alloc_funcs(json_allocate, json_release);
    int failed = enter_fixture(state);
    if (!failed && getenv("ALLOCATION_MODEL")) {
        shape_model = getenv("ALLOCATION_MODEL");
        expect_ok(ssk_index_update("parts.index", (const char *[]){"parts"}, 1, shape_model, 1, NULL,
                                   &(ssk_changes){0}));
    }
    return failed;
}

int main(int count, char **arguments) {
    cmocka_set_test_filter(count > 1 ? arguments[1] : NULL);
    const struct CMUnitTest tests[] = {cmocka_unit_test(opening),
                                       cmocka_unit_test(describing_shapes),
                                       cmocka_unit_test(describing_photos),
                                       cmocka_unit_test(searching),
                                       cmocka_unit_test(holding_descriptors),
                                       cmocka_unit_test(using_words_and_photos)};
    return cmocka_run_group_tests(tests, set_up, leave_scratch);
}
