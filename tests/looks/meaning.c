/* Scoring with the shipped constants. A view is made up of the mean view, a word and some noise. */
#include "looks/meaning.h"
#include "base/memory.h"
#include "base/random.h"
#include "looks/looks.h"
#include "simd.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { WIDTH = MEANING_WIDTH, WORD = 10, OTHER_WORD = 200 };

static meaning known;
static look_tables *tables;

static int set_up(void **state) {
    (void)state;
    return meaning_load(&known) != SSK_OK ||
           look_tables_load(&(siglip_facts){.width = WIDTH, .scale = known.model[0], .bias = known.model[1]},
                            &tables) != SSK_OK;
}

static int tear_down(void **state) {
    (void)state;
    constants_free(&known.installed);
    look_tables_free(tables);
    return 0;
}

static const float *word(size_t number) { return known.words + number * WIDTH; }

static void make_views(size_t number, uint64_t seed, float views[2 * WIDTH]) {
    random_stream random = random_seeded(seed);
    for (int i = 0; i < 2 * WIDTH; i++)
        views[i] =
            known.mean_view[i % WIDTH] + 0.5F * word(number)[i % WIDTH] + 0.01F * random_normal(&random);
}

static void shapes_are_compared_by_what_sets_them_apart(void **state) {
    (void)state;
    float own[2 * WIDTH], swapped[2 * WIDTH], alike[2 * WIDTH], unlike[2 * WIDTH];
    look_query query, back;
    make_views(WORD, 1, own);
    make_views(WORD, 2, alike);
    make_views(OTHER_WORD, 3, unlike);
    for (int i = 0; i < 2 * WIDTH; i++)
        swapped[i] = own[(i + WIDTH) % (2 * WIDTH)];
    look_for_shape(tables, own, &query);
    look_for_shape(tables, alike, &back);
    assert_float_equal(looks_score(tables, &query, own), 1, 1e-5);
    assert_float_equal(looks_score(tables, &query, swapped), 1, 1e-5);
    assert_float_equal(looks_score(tables, &query, alike), looks_score(tables, &back, own), 1e-5);
    assert_true(looks_score(tables, &query, alike) > 0.6F);
    assert_true(looks_score(tables, &query, unlike) < 0.25F);
    assert_true(simd.dot(query.vector, alike, WIDTH) > simd.dot(query.vector, unlike, WIDTH) + 0.1F);

    look_query examples = {0};
    look_add_example(tables, own, 0.75F, &examples);
    look_add_example(tables, alike, 0.25F, &examples);
    assert_float_equal(looks_score(tables, &examples, own), 0.75F + 0.25F * looks_score(tables, &back, own),
                       1e-5);

    /* The constants would mean nothing to another SigLIP. */
    look_tables *foreign;
    assert_int_equal(look_tables_load(&(siglip_facts){.width = WIDTH, .scale = 100, .bias = -10}, &foreign),
                     SSK_OK);
    look_for_shape(foreign, own, &query);
    assert_float_equal(looks_score(foreign, &query, own), 1, 1e-5);
    assert_true(looks_score(foreign, &query, unlike) > 0.7F);
    look_tables_free(foreign);
}

static void words_go_by_the_better_view(void **state) {
    (void)state;
    look_query query = {.kind = LOOK_FOR_WORDS, .vector = {1}};
    float views[2 * WIDTH] = {0.2F};
    assert_float_equal(looks_score(tables, &query, views), 0.2F - logf(2) / MEANING_SHARPNESS, 1e-6);
    views[WIDTH] = 0.2F;
    assert_float_equal(looks_score(tables, &query, views), 0.2F, 1e-6);
}

static void queries_lose_what_all_share(void **state) {
    (void)state;
    float vector[WIDTH], photo[2 * WIDTH];
    for (int i = 0; i < WIDTH; i++)
        vector[i] = known.mean_word[i] + word(WORD)[i];
    meaning_of_words(&known, vector);
    set_length(vector, WIDTH, 1);
    float length = sqrtf(simd.dot(word(WORD), word(WORD), WIDTH));
    assert_true(simd.dot(vector, word(WORD), WIDTH) > 0.93F * length);

    make_views(WORD, 1, photo);
    set_length(photo, WIDTH, 1);
    float before = simd.dot(photo, word(WORD), WIDTH);
    meaning_of_photo(&known, photo);
    assert_true(simd.dot(photo, word(WORD), WIDTH) > 1.5F * before);
    assert_true(simd.dot(photo, photo, WIDTH) < 1.0001F);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(shapes_are_compared_by_what_sets_them_apart),
                                       cmocka_unit_test(words_go_by_the_better_view),
                                       cmocka_unit_test(queries_lose_what_all_share)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
