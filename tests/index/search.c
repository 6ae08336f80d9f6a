/* Searches against the exact dot product with every entry. */
#include "fixture.h"

#include "base/random.h"
#include "simd.h"

#include <string.h>

enum { ENTRIES = 20000, BEST = 10, QUERIES = 30 }; /* enough entries for three threads */

static float rows[ENTRIES][WIDTH];
static bool stored[ENTRIES];

typedef struct {
    database db;
    int first, end, step;
    bool remove;
} edit;

static ssk_status apply_edit(void *user) {
    edit *e = user;
    size_t removed = 0;
    for (int i = e->first; i < e->end; i += e->step) {
        char path[16];
        snprintf(path, sizeof path, "/%d", i);
        stored[i] = !e->remove;
        TRY(e->remove ? entry_remove(&e->db, path, &removed)
                      : entry_store(&e->db, path, (file_stamp){0}, (content_hash){(uint64_t)i, 0}, rows[i]));
    }
    return SSK_OK;
}

static void edit_index(edit e) {
    ssk_model *model;
    assert_ok(model_open("model", NULL, &model));
    assert_ok(database_open(&e.db, "index", DATABASE_WRITE));
    assert_ok(database_adopt_model(&e.db, model));
    assert_ok(database_transact(&e.db, DATABASE_WRITE, apply_edit, &e));
    database_close(&e.db);
    model_free(model);
}

/* Each row is one of `clusters` centres plus noise, of unit length. `peak` is added to its first number. */
static void make_rows(int clusters, float noise, float peak) {
    random_stream random = random_seeded(1);
    for (int i = 0; i < ENTRIES; i++) {
        random_stream centre = random_seeded(100 + (uint64_t)(i % clusters));
        for (int c = 0; c < WIDTH; c++)
            rows[i][c] = random_normal(&centre) + noise * random_normal(&random) + (c == 0 ? peak : 0);
        float length = sqrtf(simd.dot(rows[i], rows[i], WIDTH));
        for (int c = 0; c < WIDTH; c++)
            rows[i][c] /= length;
    }
    memset(stored, 0, sizeof stored);
}

static void assert_exact(ssk_index *index, const float *query, size_t wanted, size_t expected) {
    ssk_results results;
    assert_ok(ssk_search_descriptor(index, query, wanted, &results));
    assert_int_equal(results.count, expected);
    bool listed[ENTRIES] = {0};
    for (size_t i = 0; i < expected; i++) {
        long row = strtol(results.matches[i].path + 1, NULL, 10);
        assert_true(stored[row] && !listed[row]);
        assert_true(results.matches[i].score == simd.dot(query, rows[row], WIDTH));
        assert_true(i == 0 || results.matches[i].score <= results.matches[i - 1].score);
        listed[row] = true;
    }
    for (int row = 0; row < ENTRIES && expected; row++)
        if (stored[row] && !listed[row])
            assert_true(simd.dot(query, rows[row], WIDTH) <= results.matches[expected - 1].score);
    ssk_results_free(&results);
}

/* The first query is streamed from the file, and the others scan the cached codes. */
static void assert_full_recall(int threads, int ignored_columns) {
    ssk_index *index;
    assert_ok(ssk_index_open("index", &(ssk_options){.threads = threads}, &index));
    for (int i = 0; i < QUERIES; i++) {
        float query[WIDTH];
        for (int c = 0; c < WIDTH; c++)
            query[c] = c < ignored_columns ? 0 : rows[i * 601][c] * (i % 5 ? 1 : -3);
        assert_exact(index, query, BEST, BEST);
    }
    ssk_index_close(index);
}

static void scattered_and_clustered_rows(void **state) {
    (void)state;
    const float noises[] = {10, 0.1F, 0.003F, 0};
    for (size_t i = 0; i < COUNT_OF(noises); i++) {
        make_rows(20, noises[i], 0);
        edit_index((edit){.end = ENTRIES, .step = 1});
        assert_full_recall(1 + 2 * (int)(i % 2), 0);
    }
}

/* One large number sets the step, and all the others would round to 0 without the dither. */
static void rows_whose_differences_lie_below_one_step(void **state) {
    (void)state;
    make_rows(50, 0.2F, 800);
    edit_index((edit){.end = ENTRIES, .step = 1});
    assert_full_recall(2, 1);
}

static void an_open_handle_follows_the_file(void **state) {
    (void)state;
    ssk_index *index;
    ssk_index_info info;
    make_rows(20, 1, 0);
    edit_index((edit){.end = 1000, .step = 1});
    assert_ok(ssk_index_open("index", NULL, &index));
    assert_exact(index, rows[0], SIZE_MAX, 1000);
    assert_exact(index, rows[0], 0, 0);
    assert_exact(index, rows[0], 1, 1);

    edit_index((edit){.end = 1000, .step = 2, .remove = true});
    assert_exact(index, rows[0], BEST, BEST);
    assert_exact(index, rows[999], 1000, 500);
    edit_index((edit){.first = 1000, .end = 2000, .step = 1});
    assert_exact(index, rows[1999], BEST, BEST);
    assert_ok(ssk_index_inspect(index, &info));
    assert_int_equal(info.entries, 1500);
    edit_index((edit){.end = 2000, .step = 1, .remove = true});
    assert_exact(index, rows[0], BEST, 0);

    ssk_results results;
    rows[0][7] = NAN;
    assert_int_equal(ssk_search_descriptor(index, rows[0], BEST, &results), SSK_INVALID);
    ssk_index_close(index);
}

int main(void) {
    const struct CMUnitTest tests[] = {in_folder(scattered_and_clustered_rows),
                                       in_folder(rows_whose_differences_lie_below_one_step),
                                       in_folder(an_open_handle_follows_the_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
