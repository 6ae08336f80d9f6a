/* Searches against the exact dot product with every entry, and all else that an open handle does. */
#include "fixture.h"

#include "base/random.h"
#include "eval/retrieval.h"
#include "index/handle.h"
#include "simd.h"
#include "vectors/rerank.h"

#include <dirent.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { ENTRIES = 20000, BEST = 10, QUERIES = 30 }; /* enough entries for three threads */

static float rows[ENTRIES][WIDTH];
static bool stored[ENTRIES];

typedef struct {
    int first, end, step;
    bool remove;
} edit;

static void edit_index(edit e) {
    index_file file;
    begin_writing(&file);
    for (int i = e.first; i < e.end; i += e.step) {
        char path[32];
        snprintf(path, sizeof path, "/%s/%d", i % 3 ? "most" : "third", i);
        stored[i] = !e.remove;
        entry_vectors whole = {
            .space = SHAPES_SPACE, .count = 1, .places = &(vector_place){0}, .vectors = rows[i]};
        entry_content content = {
            .hash = {.low = (uint64_t)i}, .size = (float)i, .spaces = &whole, .space_count = 1};
        assert_ok(e.remove ? entry_remove(&file, path, &(size_t){0})
                           : entry_store(&file, path, &content, &(int32_t){0}));
    }
    end_writing(&file);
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

static long row_of(const ssk_match *match) { return strtol(strrchr(match->path, '/') + 1, NULL, 10); }

static void assert_exact(ssk_index *index, const float *query, size_t wanted, size_t expected) {
    ssk_results results;
    assert_ok(ssk_search_descriptor(index, query, wanted, &results));
    assert_int_equal(results.count, expected);
    bool listed[ENTRIES] = {0};
    for (size_t i = 0; i < expected; i++) {
        long row = row_of(&results.matches[i]);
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
        assert_int_equal(unlink("index"), 0);
    }
}

/* One large number sets the step, and all the others would round to 0 without the dither. */
static void rows_whose_differences_lie_below_one_step(void **state) {
    (void)state;
    make_rows(50, 0.2F, 800);
    edit_index((edit){.end = ENTRIES, .step = 1});
    assert_full_recall(2, 1);
}

static void an_update_arranges_a_large_index(void **state) {
    (void)state;
    enum { COUNT = ENTRIES - 1000 };
    ssk_index *index;
    make_rows(50, 0.5F, 0);
    edit_index((edit){.end = COUNT, .step = 1});
    assert_ok(ssk_index_open("index", NULL, &index));
    for (int i = 0; i < 2; i++)
        assert_exact(index, rows[i], BEST, BEST);
    assert_int_equal(index->caches->codes.segments->count, 0);
    write_tetrahedron("new.off", 1);
    assert_ok(
        ssk_index_update("index", (const char *[]){"new.off"}, 1, NULL, false, NULL, &(ssk_changes){0}));
    assert_exact(index, rows[7], BEST, BEST);
    assert_true(index->caches->codes.segments->count > 50);
    ssk_index_close(index);
    assert_full_recall(2, 0);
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

static ssk_index *open_rows(int count, const ssk_options *options) {
    ssk_index *index;
    make_rows(20, 1, 0);
    edit_index((edit){.end = count, .step = 1});
    assert_ok(ssk_index_open("index", options, &index));
    return index;
}

static uint64_t revision_of(ssk_index *index) {
    ssk_index_info info;
    assert_ok(ssk_index_inspect(index, &info));
    return info.revision;
}

static void a_small_update_is_all_that_is_read_again(void **state) {
    (void)state;
    ssk_index *index = open_rows(5000, NULL);
    for (int i = 0; i < 2; i++)
        assert_exact(index, rows[0], BEST, BEST);
    assert_int_equal(index->caches->codes.blocks_read, divide_up(5000, block_rows(WIDTH)));
    uint64_t revision = revision_of(index);
    assert_true(revision_of(index) == revision);
    edit_index((edit){.first = 7, .end = 8, .step = 1, .remove = true});
    assert_true(revision_of(index) != revision);
    assert_exact(index, rows[4999], BEST, BEST);
    assert_int_equal(index->caches->codes.blocks_read, 1);
    ssk_index_close(index);

    assert_ok(ssk_index_open("index", &(ssk_options){.memory = 2 << 20}, &index));
    for (int i = 0; i < 2; i++)
        assert_exact(index, rows[0], BEST, BEST);
    assert_null(index->caches->codes.rows.codes);
    ssk_index_close(index);
}

/* Both files have had as many commits, which is all that SQLite compares. */
static void an_open_handle_follows_a_replaced_file(void **state) {
    (void)state;
    for (int in_place = 0; in_place < 2; in_place++) {
        ssk_buffer other;
        make_rows(20, 3, 0);
        edit_index((edit){.end = 1500, .step = 1});
        assert_ok(file_read("index", SIZE_MAX, &other));
        assert_int_equal(unlink("index"), 0);
        ssk_index *index = open_rows(1000, NULL);
        for (int i = 0; i < 2; i++)
            assert_exact(index, rows[0], BEST, BEST);
        assert_int_equal(in_place ? 0 : unlink("index"), 0);
        FILE *file = fopen("index", "w");
        assert_true(file && fwrite(other.bytes, other.size, 1, file) == 1 && fclose(file) == 0);
        make_rows(20, 3, 0);
        memset(stored, true, 1500);
        assert_exact(index, rows[0], BEST, BEST);
        ssk_index_close(index);
        free(other.bytes);
        assert_int_equal(unlink("index"), 0);
    }
}

/* ---- Filters and listings. A row's size is its number. ---- */

static void filters_come_before_the_cut(void **state) {
    (void)state;
    enum { COUNT = 3000 };
    ssk_index *index = open_rows(COUNT, NULL);
    edit_index((edit){.first = 1, .end = 600, .step = 7, .remove = true});
    const ssk_filter filters[] = {
        {.folder = "/third/"},
        {.folder = "/thir"},
        {.greatest_size = 3},
        {.least_size = 2990},
        {.has_least_score = true, .least_score = 0.57F},
        {.folder = "/most", .least_size = 500, .greatest_size = 900, .has_least_score = true}};
    for (size_t i = 0; i < 2 * COUNT_OF(filters); i++) {
        ssk_filter filter = filters[i / 2];
        bool passes[COUNT];
        scored_slot best[COUNT];
        size_t count = 0;
        for (int row = 0; row < COUNT; row++) {
            float score = simd.dot(rows[0], rows[row], WIDTH);
            bool sized = filter.least_size > 0 || filter.greatest_size > 0;
            passes[row] = stored[row] &&
                          (!filter.folder || strcmp(filter.folder, row % 3 ? "/most" : "/third/") == 0) &&
                          (!sized || row > 0) && row >= filter.least_size &&
                          (filter.greatest_size == 0 || row <= filter.greatest_size) &&
                          (!filter.has_least_score || score >= filter.least_score);
            if (passes[row])
                best[count++] = (scored_slot){score, row};
        }
        qsort(best, count, sizeof *best, compare_scored);
        ssk_results results;
        assert_ok(ssk_search_query(index,
                                   &(ssk_query){.descriptor = rows[0], .no_rerank = i % 2, .filter = filter},
                                   2 * (size_t)BEST, &results));
        assert_int_equal(results.count, MIN(count, 2 * (size_t)BEST));
        for (size_t r = 0; r < results.count; r++) {
            const ssk_match *match = &results.matches[r];
            assert_true(passes[row_of(match)] &&
                        match->score == simd.dot(rows[0], rows[row_of(match)], WIDTH));
            assert_true(i % 2 == 0 || match->score == best[r].score);
            assert_true(match->entry.size == (double)row_of(match));
        }
        ssk_results_free(&results);
    }
    ssk_index_close(index);
}

static size_t count_listed(ssk_index *index, ssk_listing listing) {
    char last[32] = "";
    size_t count = 0;
    for (bool more = true; more; listing.after = last) {
        ssk_entries page;
        assert_ok(ssk_index_list(index, &listing, 50, &page));
        for (size_t i = 0; i < page.count; i++, count++) {
            assert_true(strcmp(page.entries[i].path, last) > 0);
            snprintf(last, sizeof last, "%s", page.entries[i].path);
        }
        more = page.more;
        assert_true(!more || page.count == 50);
        ssk_entries_free(&page);
    }
    return count;
}

static void entries_are_listed_found_and_searched_with(void **state) {
    (void)state;
    ssk_index *index = open_rows(600, NULL);
    assert_int_equal(count_listed(index, (ssk_listing){0}), 600);
    assert_int_equal(count_listed(index, (ssk_listing){.folder = "/"}), 600);
    assert_int_equal(count_listed(index, (ssk_listing){.folder = "/third"}), 200);
    assert_int_equal(count_listed(index, (ssk_listing){.name = "55"}), 15);
    assert_int_equal(count_listed(index, (ssk_listing){.name = "third"}), 0);

    ssk_entries found;
    ssk_results all, others;
    assert_ok(ssk_index_find_path(index, "/most/5", &found));
    ssk_query query = {.entry = found.entries->id, .without_self = true};
    assert_ok(ssk_search_reranked(index, rows[5], BEST + 1, &all));
    assert_ok(ssk_search_query(index, &query, BEST, &others));
    assert_true(all.matches->entry.id == query.entry && others.count == BEST);
    for (size_t i = 0; i < BEST; i++)
        assert_string_equal(others.matches[i].path, all.matches[i + 1].path);
    ssk_results_free(&all);
    ssk_results_free(&others);
    assert_int_equal(
        ssk_search_query(index, &(ssk_query){.entry = query.entry, .filter.reserved = {1}}, 1, &all),
        SSK_INVALID);
    assert_int_equal(ssk_search_query(index, &(ssk_query){.entry = query.entry, .reserved = {1}}, 1, &all),
                     SSK_INVALID);
    assert_int_equal(ssk_index_list(index, &(ssk_listing){.reserved = {1}}, 1, &(ssk_entries){0}),
                     SSK_INVALID);
    ssk_entries_free(&found);
    edit_index((edit){.first = 5, .end = 6, .step = 1, .remove = true});
    assert_int_equal(ssk_search_query(index, &query, BEST, &others), SSK_INVALID);
    ssk_index_close(index);
}

/* ---- Many threads ---- */

enum { CALLERS = 16, CASES = 4 };

typedef struct {
    ssk_index *index;
    ssk_query queries[CASES];
    ssk_results expected[CASES];
    atomic_int searches, wrong;
    atomic_bool stop;
} crowd;

static void *search_until_stopped(void *user) {
    crowd *c = user;
    while (!c->stop) {
        int which = c->searches++ % CASES;
        const ssk_results *expected = &c->expected[which];
        ssk_results results;
        c->wrong +=
            ssk_search_query(c->index, &c->queries[which], BEST, &results) != SSK_OK || results.count != BEST;
        for (size_t i = 0; i < results.count; i++)
            c->wrong += results.matches[i].entry.id != expected->matches[i].entry.id ||
                        results.matches[i].score != expected->matches[i].score;
        ssk_results_free(&results);
    }
    return NULL;
}

static void wait_for_searches(const crowd *c, int more) {
    for (int goal = c->searches + more; c->searches < goal;)
        usleep(2000);
}

static int count_threads(void) {
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    assert_non_null(tasks);
    while (readdir(tasks))
        count++;
    closedir(tasks);
    return count;
}

/* The updates remove only what the filters leave out. A writer that found no gap would time out. */
static void search_in_a_crowd(bool with_file) {
    crowd c = {.index = open_rows(ENTRIES, &(ssk_options){.threads = 3})};
    static const char triangle[] = "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 1\n3 0 1 2\n";
    assert_ok(file_write("query.off", triangle, strlen(triangle), false));
    for (int i = 0; i < CASES; i++) {
        c.queries[i] =
            with_file && i < 2 ? (ssk_query){.path = "query.off"} : (ssk_query){.descriptor = rows[i]};
        c.queries[i].no_rerank = i % 2;
        c.queries[i].filter.least_size = 100;
        assert_ok(ssk_search_query(c.index, &c.queries[i], BEST, &c.expected[i]));
    }
    int threads = count_threads();
    pthread_t callers[CALLERS];
    for (int i = 0; i < CALLERS; i++)
        assert_int_equal(pthread_create(&callers[i], NULL, search_until_stopped, &c), 0);
    for (int i = 0; i < 3; i++) {
        wait_for_searches(&c, 2 * CALLERS);
        edit_index((edit){.first = i, .end = 99, .step = 3, .remove = true});
    }
    wait_for_searches(&c, 2 * CALLERS);
    threads = count_threads() - threads;
    c.stop = true;
    for (int i = 0; i < CALLERS; i++)
        pthread_join(callers[i], NULL);
    assert_int_equal(c.wrong, 0);
    assert_true(with_file || threads <= CALLERS + 1); /* a sanitizer may start one */
    for (int i = 0; i < CASES; i++)
        ssk_results_free(&c.expected[i]);
    ssk_index_close(c.index);
}

static void many_threads_get_the_results_of_one_and_start_no_more(void **state) {
    (void)state;
    search_in_a_crowd(false);
}

static void many_threads_describe_with_one_model(void **state) {
    (void)state;
    search_in_a_crowd(true);
}

/* ---- Re-ranking ---- */

enum { FEW = RERANK_SHORTLIST + 44, CLUSTERS = 10 };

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
        assert_true(whole.matches[i].score == simd.dot(rows[0], rows[row], WIDTH) && !listed[row]);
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
    const struct CMUnitTest tests[] = {in_folder(scattered_and_clustered_rows),
                                       in_folder(rows_whose_differences_lie_below_one_step),
                                       in_folder(an_update_arranges_a_large_index),
                                       in_folder(an_open_handle_follows_the_file),
                                       in_folder(reranking_moves_only_what_it_may),
                                       in_folder(a_small_update_is_all_that_is_read_again),
                                       in_folder(an_open_handle_follows_a_replaced_file),
                                       in_folder(filters_come_before_the_cut),
                                       in_folder(entries_are_listed_found_and_searched_with),
                                       in_folder(many_threads_get_the_results_of_one_and_start_no_more),
                                       in_folder(many_threads_describe_with_one_model),
                                       in_folder(scoring_sees_the_gain_that_searches_get)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
