/* Searches against the exact dot product with every entry. */
#include "fixture.h"

#include "base/random.h"
#include "eval/retrieval.h"
#include "rank/rerank.h"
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
                      : entry_store(&e->db, path,
                                    &(entry_content){
                                        .hash = {(uint64_t)i, 0}, .size = (float)i, .descriptor = rows[i]}));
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

/* ---- Re-ranking ---- */

enum { FEW = RERANK_SHORTLIST + 44, CLUSTERS = 10 };

static long row_of(const ssk_match *match) { return strtol(match->path + 1, NULL, 10); }

/* Rows 1 and 2 are a copy and a near copy of row 0, and lie between two clusters. */
static ssk_index *open_few_rows(void) {
    make_rows(CLUSTERS, 2.5F, 0);
    float length = sqrtf(2 + 2 * simd.dot(rows[0], rows[2], WIDTH));
    for (int c = 0; c < WIDTH; c++) {
        rows[1][c] = rows[0][c] = (rows[0][c] + rows[2][c]) / length;
        rows[2][c] = 0.995F * rows[0][c];
    }
    ssk_index *index;
    edit_index((edit){.end = FEW, .step = 1});
    assert_ok(ssk_index_open("index", NULL, &index));
    return index;
}

static void reranking_moves_only_what_it_may(void **state) {
    (void)state;
    ssk_index *index = open_few_rows();
    ssk_results plain, whole, first;
    assert_ok(ssk_search_descriptor(index, rows[0], FEW, &plain));
    assert_ok(ssk_search_reranked(index, rows[0], SIZE_MAX, &whole));
    assert_ok(ssk_search_reranked(index, rows[0], BEST, &first));
    assert_int_equal(whole.count, FEW);
    assert_int_equal(first.count, BEST);
    bool listed[FEW] = {0};
    int moved = 0;
    for (size_t i = 0; i < FEW; i++) {
        long row = row_of(&whole.matches[i]);
        bool fixed = i <= 3 || i >= RERANK_SHORTLIST; /* the three copies and the best of the rest */
        assert_true(whole.matches[i].score == plain.matches[i].score && !listed[row]);
        assert_true(!fixed || row == row_of(&plain.matches[i]));
        assert_true(i >= BEST || row == row_of(&first.matches[i]));
        listed[row] = true;
        moved += row != row_of(&plain.matches[i]);
    }
    assert_true(moved > RERANK_SHORTLIST / 2);
    ssk_results_free(&plain);
    ssk_results_free(&whole);
    ssk_results_free(&first);
    ssk_index_close(index);
}

static double average_precision(ssk_index *index, int query) {
    ssk_results results;
    assert_ok(ssk_search_reranked(index, rows[query], FEW, &results));
    double sum = 0, hits = 0, rank = 0;
    for (size_t i = 0; i < results.count; i++) {
        long row = row_of(&results.matches[i]);
        rank += row != query;
        sum += row != query && row % CLUSTERS == query % CLUSTERS ? ++hits / rank : 0;
    }
    ssk_results_free(&results);
    return sum / hits;
}

static void scoring_sees_the_gain_that_searches_get(void **state) {
    (void)state;
    ssk_index *index = open_few_rows();
    int labels[FEW];
    for (int i = 0; i < FEW; i++)
        labels[i] = i % CLUSTERS;
    score_table tables[2];
    for (int reranked = 0; reranked < 2; reranked++)
        assert_ok(score_queries(
            &(ranking_task){.gallery = {(float *)rows, labels, FEW}, .width = WIDTH, .rerank = reranked},
            &(scoring_rules){.protocol = &protocols[PROTOCOL_MODELNET]}, &(ssk_options){.threads = 2},
            &tables[reranked]));
    assert_true(tables[1].overall.values[MEASURE_MAP] > tables[0].overall.values[MEASURE_MAP]);
    for (int query = 0; query < FEW; query += 23)
        assert_true(fabs(average_precision(index, query) - tables[1].queries[query].values[MEASURE_MAP]) <
                    1e-4);
    score_table_free(&tables[0]);
    score_table_free(&tables[1]);
    ssk_index_close(index);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        in_folder(scattered_and_clustered_rows), in_folder(rows_whose_differences_lie_below_one_step),
        in_folder(an_open_handle_follows_the_file), in_folder(reranking_moves_only_what_it_may),
        in_folder(scoring_sees_the_gain_that_searches_get)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
