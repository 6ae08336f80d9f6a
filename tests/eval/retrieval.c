/* Retrieval scores against cases worked by hand, and against a full sort for each query. */
#include "base/memory.h"
#include "base/random.h"
#include "shapeseek.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static ssk_scores scored(const float *descriptors, const int *labels, size_t count, int width, int threads) {
    ssk_scores scores;
    ssk_options options = {.threads = threads};
    assert_int_equal(ssk_score_descriptors(descriptors, labels, count, width, &options, &scores), SSK_OK);
    return scores;
}

static void assert_scores(ssk_scores got, ssk_scores wanted) {
    assert_int_equal(got.queries, wanted.queries);
    assert_float_equal(got.map, wanted.map, 1e-7);
    assert_float_equal(got.map_pvrnet, wanted.map_pvrnet, 1e-7);
    assert_float_equal(got.nn, wanted.nn, 1e-7);
    assert_float_equal(got.ft, wanted.ft, 1e-7);
    assert_float_equal(got.st, wanted.st, 1e-7);
}

/* Five directions, at 0, 10, 30, 70 and 150 degrees, of the classes A B A A B. The hits come at ranks
 * (2, 3), (4), (2, 3), (1, 3) and (3). */
static void directions_worked_by_hand(void **state) {
    (void)state;
    const float degrees[] = {0, 10, 30, 70, 150};
    float descriptors[5][2];
    for (int i = 0; i < 5; i++)
        sincosf(degrees[i] * (float)M_PI / 180, &descriptors[i][0], &descriptors[i][1]);
    assert_scores(scored(*descriptors, (int[]){0, 1, 0, 0, 1}, 5, 2, 1),
                  (ssk_scores){.queries = 5,
                               .map = (7. / 12 + 1. / 4 + 7. / 12 + 5. / 6 + 1. / 3) / 5,
                               .map_pvrnet = (5. / 6 + 7. / 10 + 5. / 6 + 11. / 12 + 3. / 4) / 5,
                               .nn = 1. / 5,
                               .ft = 1.5 / 5,
                               .st = 3. / 5});
}

/* Shape 1 is alone in its class. It comes before shape 2 in the list of shape 0, and after 0 in that of 2. */
static void ties_go_to_the_lower_index(void **state) {
    (void)state;
    ssk_scores scores = scored((float[]){1, 1, 1}, (int[]){7, 2000000000, 7}, 3, 1, 1);
    assert_int_equal(scores.classes, 2);
    assert_scores(
        scores, (ssk_scores){.queries = 2, .map = .75, .map_pvrnet = 11. / 12, .nn = .5, .ft = .5, .st = 1});
}

static void bad_input_is_refused(void **state) {
    (void)state;
    ssk_scores scores;
    assert_int_equal(ssk_score_descriptors((float[]){1, 1}, (int[]){0, 1}, 2, 1, NULL, &scores), SSK_DAMAGED);
    assert_int_equal(ssk_score_descriptors(NULL, NULL, 0, 1, NULL, &scores), SSK_DAMAGED);
    assert_int_equal(ssk_score_descriptors((float[]){1, 1}, (int[]){0, -1}, 2, 1, NULL, &scores),
                     SSK_INVALID);
    assert_int_equal(ssk_score_descriptors((float[]){1, NAN}, (int[]){0, 0}, 2, 1, NULL, &scores),
                     SSK_DIVERGED);
}

enum { SHAPES = 1203, WIDTH = 19 }; /* more than PVRNet's list holds */

static int by_score(const void *left, const void *right, void *user) {
    const float *scores = user;
    int a = *(const int *)left, b = *(const int *)right;
    return scores[a] != scores[b] ? (scores[a] < scores[b]) * 2 - 1 : a - b;
}

static void add_naive_query(const float *descriptors, const int *labels, int query, ssk_scores *sum) {
    float scores[SHAPES] = {0};
    int order[SHAPES], relevant = -1;
    for (int i = 0; i < SHAPES; i++) {
        for (int c = 0; c < WIDTH; c++)
            scores[i] += descriptors[query * WIDTH + c] * descriptors[i * WIDTH + c];
        order[i] = i;
        relevant += labels[i] == labels[query];
    }
    if (relevant == 0)
        return;
    scores[query] = INFINITY;
    qsort_r(order, SHAPES, sizeof *order, by_score, scores);
    double precisions[SHAPES] = {1};
    int hits = 0, listed = 1;
    for (int rank = 1; rank < SHAPES; rank++) {
        if (labels[order[rank]] != labels[query])
            continue;
        sum->map += (double)++hits / rank / relevant;
        sum->nn += rank == 1;
        sum->ft += (double)(rank <= relevant) / relevant;
        sum->st += (double)(rank <= 2 * relevant) / relevant;
        if (rank < 1000)
            precisions[listed++] = (hits + 1.0) / (rank + 1);
    }
    for (int i = 0; i < listed; i++) {
        for (int j = i; j < listed; j++)
            precisions[i] = fmax(precisions[i], precisions[j]);
        sum->map_pvrnet += precisions[i] / listed;
    }
    sum->queries++;
}

/* Small whole numbers make every product exact, and many of them equal. */
static void agrees_with_a_full_sort_at_any_thread_count(void **state) {
    (void)state;
    static float descriptors[SHAPES * WIDTH];
    int labels[SHAPES];
    random_stream random = random_seeded(1);
    for (size_t spread = 3; spread < 300; spread *= 67) {
        for (int i = 0; i < SHAPES; i++) {
            labels[i] = i % 100 ? (int)random_below(&random, 1 + random_below(&random, 12)) : 100 + i;
            for (int c = 0; c < WIDTH; c++)
                descriptors[i * WIDTH + c] = (float)((int)random_below(&random, spread) - (int)(spread >> 1) +
                                                     (c == labels[i]) * (int)spread);
        }
        ssk_scores sum = {0}, alone = scored(descriptors, labels, SHAPES, WIDTH, 1);
        for (int query = 0; query < SHAPES; query++)
            add_naive_query(descriptors, labels, query, &sum);
        double n = (double)sum.queries;
        assert_scores(alone, (ssk_scores){.queries = sum.queries,
                                          .map = sum.map / n,
                                          .map_pvrnet = sum.map_pvrnet / n,
                                          .nn = sum.nn / n,
                                          .ft = sum.ft / n,
                                          .st = sum.st / n});
        ssk_scores shared = scored(descriptors, labels, SHAPES, WIDTH, 5);
        assert_memory_equal(&alone, &shared, sizeof alone);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(directions_worked_by_hand),
                                       cmocka_unit_test(ties_go_to_the_lower_index),
                                       cmocka_unit_test(bad_input_is_refused),
                                       cmocka_unit_test(agrees_with_a_full_sort_at_any_thread_count)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
