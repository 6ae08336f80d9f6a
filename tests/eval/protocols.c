/* Each protocol's measures on cases worked by hand. */
#include "base/memory.h"
#include "eval/retrieval.h"
#include "eval/test_set.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define assert_near(got, wanted) assert_true(fabs((got) - (wanted)) < 1e-7)

static const ssk_options one_thread = {.threads = 1};

/* The shapes A A B B B C are the axes, so a photo's descriptor is its scores. The photo of A has hits at
 * ranks 1 and 4, and that of B at 2, 3 and 6. */
static void mi3dor(void **state) {
    (void)state;
    const float shapes[6][6] = {{1}, {[1] = 1}, {[2] = 1}, {[3] = 1}, {[4] = 1}, {[5] = 1}};
    const float photos[2][6] = {{6, 3, 5, 4, 2, 1}, {6, 3, 5, 4, 1, 2}};
    ranking_task task = {{(const float *)shapes, (int[]){0, 0, 1, 1, 1, 2}, 6},
                         {(const float *)photos, (int[]){0, 1}, 2},
                         6,
                         false,
                         false};
    scoring_rules rules = {.protocol = &protocols[PROTOCOL_MI3DOR], .notes = true};
    score_table table;
    assert_int_equal(score_queries(&task, &rules, &one_thread, &table), SSK_OK);
    const double *got = table.overall.values, third = 1 / log2(3);
    assert_near(got[MEASURE_MAP], (3. / 4 + 5. / 9) / 2);
    assert_near(got[MEASURE_NN], 1. / 2);
    assert_near(got[MEASURE_FT], (1. / 2 + 2. / 3) / 2);
    assert_near(got[MEASURE_ST], (1. / 2 + 2. / 3) / 2); /* both just miss rank 2C - 1 */
    assert_near(got[MEASURE_F], 10. / 17);
    assert_near(got[MEASURE_DCG], (1. / 2 + (1 + third) / (2 + third)) / 2);
    assert_near(got[MEASURE_ANMRR], ((4 - 1.5) / 5.5 + (4. - 2) / 5) / 2); /* K is 6 for both */
    assert_near(got[MEASURE_AUC], 3 * 0.2 * 0.5 + 0.2 * (2. / 5 + 5. / 12) / 2);
    assert_true(isnan(got[MEASURE_MAP_PVRNET]));

    const query_notes *notes = &table.notes[1];
    assert_near(notes->precision[0], 2. / 3);
    assert_near(notes->precision[12], 2. / 3); /* at a recall of 0.65 */
    assert_near(notes->precision[13], 1. / 2);
    assert_int_equal(notes->best[4].slot, 5);
    score_table_free(&table);
}

/* A class of 2 among larger ones, with hits at ranks 2 and 21, and a class of 3 with 1, 20 and 21. */
static void mi3dor_in_a_longer_list(void **state) {
    (void)state;
    double got[MEASURE_COUNT];
    measure_mi3dor(
        &(ranked_query){.listed = 30, .ranks = (int[]){2, 21}, .classmates = 2, .largest_class = 25}, got);
    assert_near(got[MEASURE_ANMRR], ((9. + 2) / 2 - 1.5) / 7.5); /* K is 8 */
    measure_pooled((size_t[30]){[0] = 1, [1] = 1, [19] = 1, [20] = 2}, 30, 2, got);
    assert_near(got[MEASURE_F], 2 * (3. / 40) * (3. / 5) / (3. / 40 + 3. / 5));
}

static void psb(void **state) {
    (void)state;
    double got[MEASURE_COUNT];
    measure_psb(&(ranked_query){.listed = 99, .ranks = (int[]){2, 8, 32, 64}, .classmates = 4}, got);
    assert_near(got[MEASURE_NN], 0);
    assert_near(got[MEASURE_FT], 1. / 4);
    assert_near(got[MEASURE_ST], 2. / 4);
    assert_near(got[MEASURE_E], 2 / (32. / 3 + 4. / 3));
    assert_near(got[MEASURE_DCG], (1 + 1. / 3 + 1. / 5 + 1. / 6) / (2 + 1 / log2(3) + 1. / 2));
    measure_psb(&(ranked_query){.listed = 5, .ranks = (int[]){1, 5}, .classmates = 2}, got);
    assert_near(got[MEASURE_E], 2 / (5. / 2 + 1));
}

static void psb_takes_no_queries_from_pairs_or_the_ignored_class(void **state) {
    (void)state;
    ranking_task task = {.gallery = {(float[8]){0}, (int[]){0, 0, 0, 1, 1, 2, 2, 2}, 8}, .width = 1};
    scoring_rules rules = {.protocol = &protocols[PROTOCOL_PSB], .ignored_label = &(int){2}};
    score_table table;
    assert_int_equal(score_queries(&task, &rules, &one_thread, &table), SSK_OK);
    assert_int_equal(table.scored, 3);
    assert_near(table.overall.values[MEASURE_DCG], 1);
    score_table_free(&table);
}

/* For shape 0, the grades are 3, 0, 1, 2, 3 and 0. Shapes 4 and 5 are predicted to be of another class. */
static void shrec17(void **state) {
    (void)state;
    result_lists lists = {.count = 6,
                          .labels = (int[]){0, 1, 0, 0, 0, 1},
                          .subclasses = (int[]){7, -1, 8, -1, 7, -1},
                          .predicted = (int[]){5, 5, 5, 5, 6, 6},
                          .length = LONGEST_LIST};
    ranked_query ranked = {.scores = (float[]){1, .8F, .7F, .6F, .9F, .5F}, .listed = 5, .classmates = 3};
    double got[MEASURE_COUNT], third = 1 / log2(3), ideal = 3 + 3 + 2 * third + 1. / 2;
    assert_int_equal(judge_list(&lists, &ranked, got), SSK_OK);
    assert_near(got[MEASURE_LIST_PRECISION], 3. / 4);
    assert_near(got[MEASURE_LIST_RECALL], 3. / 4);
    assert_near(got[MEASURE_LIST_MAP], (1 + 2. / 3 + 3. / 4) / 4);
    assert_near(got[MEASURE_LIST_NDCG], (3 + third + 2. / 2) / ideal);

    lists.predicted = NULL; /* now 0, 4, 1, 2, 3: the last hit lies past R, and gains nothing */
    lists.length = 5;
    assert_int_equal(judge_list(&lists, &ranked, got), SSK_OK);
    assert_near(got[MEASURE_LIST_F1], 2 * 0.8 / 1.8);
    assert_near(got[MEASURE_LIST_NDCG], (3 + 3 + 1. / 2) / ideal);
}

/* Only the last shape shares the query's subclass, and the evaluator's ideal list ends before it. */
static void shrec17_in_a_class_of_over_a_thousand(void **state) {
    (void)state;
    enum { SHAPES = 1100 };
    static int labels[SHAPES], subclasses[SHAPES] = {[0] = 1, [SHAPES - 1] = 1};
    static float scores[SHAPES] = {[SHAPES - 1] = 1};
    result_lists lists = {
        .count = SHAPES, .labels = labels, .subclasses = subclasses, .length = LONGEST_LIST};
    ranked_query ranked = {.scores = scores, .listed = SHAPES - 1, .classmates = SHAPES - 1};
    double got[MEASURE_COUNT], ideal = 3;
    for (int rank = 2; rank <= 1000; rank++)
        ideal += 1 / log2(rank);
    assert_int_equal(judge_list(&lists, &ranked, got), SSK_OK);
    assert_near(got[MEASURE_LIST_RECALL], 1);
    assert_near(got[MEASURE_LIST_NDCG], (ideal + 2) / ideal);
}

static void class_names_match_loosely(void **state) {
    (void)state;
    assert_true(same_class_name("Flower Pot", "flower_pot"));
    assert_true(same_class_name("night-stand", "nightstand "));
    assert_false(same_class_name("car", "cart"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(mi3dor),
                                       cmocka_unit_test(mi3dor_in_a_longer_list),
                                       cmocka_unit_test(psb),
                                       cmocka_unit_test(psb_takes_no_queries_from_pairs_or_the_ignored_class),
                                       cmocka_unit_test(shrec17),
                                       cmocka_unit_test(shrec17_in_a_class_of_over_a_thousand),
                                       cmocka_unit_test(class_names_match_loosely)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
