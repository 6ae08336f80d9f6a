/* Arranged sets: every search equals the exact one, through any changes, and reads few rows. */
#include "fixture.h"

#include "base/options.h"
#include "base/random.h"
#include "simd.h"
#include "vectors/arrange.h"
#include "vectors/nearest.h"

#include <string.h>

enum { MOST_ROWS = 144000, MOST_WIDTH = 72, BEST = 10 };

static vector_set set;
static float values[MOST_ROWS * MOST_WIDTH];
static bool stored[MOST_ROWS];
static int row_count;
static code_cache cache;

static float *row_at(int row) { return values + (size_t)row * set.width; }
static int32_t owner_of(int row) { return set.has_groups ? row / 3 : row; }

/* Sixteen bits hold these values exactly. With `lengths`, they are far from unit length. */
static void make_rows(vector_set kind, int count, int clusters, float noise, bool lengths) {
    random_stream random = random_seeded(1);
    set = kind;
    row_count = count;
    memset(stored, 0, sizeof stored);
    for (int i = 0; i < count; i++) {
        random_stream centre = random_seeded(100 + random_below(&random, (size_t)clusters));
        float *row = row_at(i), length = lengths ? random_between(&random, 0.2F, 3) : 1;
        for (int c = 0; c < set.width; c++)
            row[c] = random_normal(&centre) + noise * random_normal(&random);
        length /= sqrtf(simd.dot(row, row, set.width));
        for (int c = 0; c < set.width; c++)
            row[c] = roundf(row[c] * length * 4096) / 4096;
    }
}

static void add_rows(int first, int end) {
    index_file file;
    begin_writing(&file);
    for (int i = first; i < end; i++) {
        stored[i] = true;
        assert_ok(vectors_add(&file.db, &set, (vector_label){.owner = owner_of(i)}, (float)i, row_at(i)));
    }
    end_writing(&file);
}

static void remove_rows(int first, int end) {
    index_file file;
    begin_writing(&file);
    for (int i = first; i < end; i++) {
        stored[i] = false;
        assert_ok(vectors_remove(&file.db, &set, owner_of(i)));
    }
    end_writing(&file);
}

static void arrange(size_t memory) {
    index_file file;
    ssk_options options;
    assert_ok(options_resolve(&(ssk_options){.threads = 2}, &options));
    options.memory = memory;
    assert_ok(index_file_open(&file, "index", DATABASE_WRITE, VERIFY_ALL));
    assert_ok(vectors_arrange(&file.db, &set, &options));
    index_file_close(&file);
}

static int64_t covered_rows(void) { return number_from("SELECT sum(covered) FROM cells"); }
static int64_t newcomers(void) { return number_from("SELECT count(*) FROM newcomers"); }

static void assert_best(const nearest_search *search) {
    const nearest_query *query = &search->query;
    static scored_slot exact[MOST_ROWS];
    size_t count = 0;
    for (int i = 0; i < row_count; i++) {
        if (!stored[i] || (query->by_size && (i == 0 || i > query->greatest_size)))
            continue;
        if (!count || exact[count - 1].slot != owner_of(i))
            exact[count++] = (scored_slot){-INFINITY, owner_of(i)};
        for (size_t v = 0; v <= query->more_vectors; v++)
            exact[count - 1].score =
                fmaxf(exact[count - 1].score, simd.dot(query->vector + v * set.width, row_at(i), set.width));
    }
    scored_slot best[BEST];
    shortlist expected = {.items = best, .limit = BEST};
    for (size_t i = 0; i < count; i++)
        shortlist_offer(&expected, exact[i]);
    shortlist_sort(&expected);
    assert_int_equal(search->best.count, expected.count);
    for (size_t i = 0; i < expected.count; i++) {
        int32_t owner = nearest_neighbour(search, search->best.items[i].slot)->label.owner;
        assert_true(search->best.items[i].score == best[i].score);
        assert_true(stored[set.has_groups ? 3 * owner : owner]);
    }
}

/* From the file, and from a cache that lasts through the changes. Returns the share of the codes that plain
 * queries read. */
static double assert_exact(void) {
    static float kept[NEAREST_ROWS * MOST_WIDTH];
    index_file file;
    size_t slots, scanned = 0, plain = 0;
    begin_writing(&file);
    assert_ok(vectors_count_slots(&file.db, &set, &slots));
    assert_ok(code_cache_refresh(&cache, &file.db, &set, slots, SIZE_MAX));
    for (int i = 0; i < 32; i++) {
        float vector[2 * MOST_WIDTH];
        int form = i / 2 % 8, source = (int)((int64_t)(row_count - 2) * (i / 2) / 15);
        for (int c = 0; c < 2 * set.width; c++)
            vector[c] = row_at(source)[c] * (form == 1 ? -3 : 1);
        nearest_search search = {.query = {.set = &set,
                                           .slots = slots,
                                           .vector = vector,
                                           .more_vectors = form == 2,
                                           .wanted = BEST,
                                           .least_score = -INFINITY,
                                           .by_size = form == 3,
                                           .greatest_size = 300}};
        assert_ok(i % 2 ? nearest_scan_file(&search, &file.db) : nearest_scan_cache(&search, &cache, 2));
        assert_ok(nearest_score(&search, &file.db, kept));
        assert_best(&search);
        scanned += form > 3 ? search.scanned_rows : 0;
        plain += form > 3;
        nearest_free(&search);
    }
    end_writing(&file);
    return (double)scanned / (double)(plain * slots);
}

static void assert_sound(void) {
    index_file file;
    begin_writing(&file);
    assert_ok(vectors_check_all(&file.db, &set, &(ssk_options){0}));
    end_writing(&file);
}

static int finish(void **state) {
    code_cache_free(&cache);
    return leave_folder(state);
}

static const vector_set plain_set = {.number = 9, .width = MOST_WIDTH, .bits = 32};
enum { SOME_ROWS = ARRANGE_AT_ROWS + 1500 };

static void clusters_are_mostly_left_unread(void **state) {
    (void)state;
    make_rows(plain_set, SOME_ROWS, 60, 0.4F, false);
    add_rows(0, SOME_ROWS);
    assert_true(assert_exact() == 1);
    arrange(1 << 20);
    assert_int_equal(covered_rows(), 0);
    arrange(SIZE_MAX);
    assert_true(assert_exact() < 0.15);
    assert_sound();
}

static void hard_data_costs_no_recall(void **state) {
    const struct {
        float noise;
        bool lengths;
    } kinds[] = {{10, false}, {0.003F, false}, {0, false}, {0.7F, true}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        make_rows(plain_set, SOME_ROWS, 3, kinds[i].noise, kinds[i].lengths);
        memset(row_at(5), 0, sizeof(float) * MOST_WIDTH);
        add_rows(0, SOME_ROWS);
        arrange(SIZE_MAX);
        assert_true(covered_rows() > 0);
        assert_exact();
        assert_int_equal(finish(state) | enter_folder(state), 0);
    }
}

static void changes_are_found_at_once(void **state) {
    (void)state;
    make_rows((vector_set){.number = 9, .width = 40, .bits = 16, .has_groups = true}, 2 * SOME_ROWS, 60, 0.4F,
              false);
    enum { FIRST = SOME_ROWS / 3 * 3, END = 2 * FIRST };
    add_rows(0, FIRST);
    arrange(SIZE_MAX);
    int64_t covered = covered_rows();

    remove_rows(0, 90);
    add_rows(END - 90, END);
    arrange(SIZE_MAX);
    assert_int_equal(newcomers(), 90);
    assert_exact();

    /* The highest slots go, while the rows of the others lie anywhere. */
    remove_rows(3000, FIRST);
    assert_exact();
    add_rows(FIRST, FIRST + 600);
    arrange(SIZE_MAX);
    assert_int_equal(newcomers(), 0);
    assert_int_equal(covered_rows(), covered);
    assert_exact();

    add_rows(FIRST + 600, END - 90);
    assert_exact();
    add_rows(3000, FIRST);
    arrange(SIZE_MAX);
    assert_true(covered_rows() > covered);
    assert_exact();
    assert_sound();
}

static void a_set_of_several_segments(void **state) {
    (void)state;
    make_rows((vector_set){.number = 9, .width = 12, .bits = 32}, MOST_ROWS, 500, 0.3F, false);
    add_rows(0, MOST_ROWS);
    arrange(SIZE_MAX);
    assert_int_equal(number_from("SELECT count(*) FROM cells"), 2);
    assert_true(assert_exact() < 0.1);
}

static void a_sketch_rarely_passes_its_limit(void **state) {
    (void)state;
    enum { WIDE = 64, TRIALS = 2000 };
    int8_t *planes = sketch_planes(WIDE);
    random_stream random = random_seeded(2);
    int tight = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        float pair[2][WIDE] = {0}, noise = powf(10, random_between(&random, -3, 0));
        simd_sketch sketches[2];
        for (int c = 0; c < (trial % 2 ? WIDE : 2); c++) /* class probabilities are as sparse */
            pair[1][c] = (pair[0][c] = random_normal(&random)) + noise * random_normal(&random);
        for (int i = 0; i < 2; i++) {
            int16_t codes[WIDE];
            codes_for_query(pair[i], WIDE, CODE_BITS, &(coded_query){.codes = codes});
            sketches[i] = sketch_of(planes, codes, WIDE);
        }
        int limit = sketch_limit(simd.dot(pair[0], pair[1], WIDE) /
                                 sqrtf(simd.dot(pair[0], pair[0], WIDE) * simd.dot(pair[1], pair[1], WIDE)));
        assert_int_equal(simd.sift(sketches, 1, sketches + 1, limit, &(int32_t){0}), 1);
        tight += !simd.sift(sketches, 1, sketches + 1, limit / 2, &(int32_t){0});
    }
    assert_true(tight > TRIALS / 20);
    free(planes);
}

#define with_cache(test) cmocka_unit_test_setup_teardown(test, enter_folder, finish)

int main(void) {
    const struct CMUnitTest tests[] = {
        with_cache(clusters_are_mostly_left_unread), with_cache(hard_data_costs_no_recall),
        with_cache(changes_are_found_at_once), with_cache(a_set_of_several_segments),
        cmocka_unit_test(a_sketch_rarely_passes_its_limit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
