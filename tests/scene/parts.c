/* A shape's parts as plain data. */
#include "geometry/shape.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static void names_are_made_fit_to_print(void **state) {
    shape made = {.vertex_count = 2};
    char endless[400] = "";
    uint32_t first = SHAPE_NEW_PART, second = SHAPE_NEW_PART;
    (void)state;
    for (size_t i = 0; i + 2 < sizeof endless; i += 2)
        memcpy(endless + i, "\xc3\xa9", 3);
    assert_int_equal(shape_add_placing(&made, &first, " a\x1b[1m\xff\xed\xa0\x80 \xe7\xab\x8b\n", 0, 1),
                     SSK_OK);
    assert_int_equal(shape_add_placing(&made, &second, endless, 1, 1), SSK_OK);
    assert_string_equal(made.parts[first].name, "a [1m???? \xe7\xab\x8b");
    assert_int_equal(strlen(made.parts[second].name), SHAPE_NAME_SIZE - 2);
    assert_true(shape_parts_are_sound(&made));
    shape_free(&made);
}

static void unsound_parts_are_noticed(void **state) {
    (void)state;
    for (int fault = 0; fault <= 6; fault++) {
        shape made = {.triangle_count = 4};
        uint32_t part = SHAPE_NEW_PART;
        assert_int_equal(shape_add_placing(&made, &part, "bolt", 0, 2), SSK_OK);
        assert_int_equal(shape_add_placing(&made, &part, NULL, 2, 2), SSK_OK);
        made.placings[1].count += fault == 1;
        made.placings[1].first -= fault == 2;
        made.placings[1].part += fault == 3;
        made.parts->count += fault == 4;
        made.parts->first_placing += fault == 5 ? 2 : 0;
        made.parts->name[0] = fault == 6 ? '\n' : 'b';
        assert_int_equal(shape_parts_are_sound(&made), fault == 0);
        shape_free(&made);
    }
}

static void a_file_past_a_limit_lists_no_parts(void **state) {
    (void)state;
    for (int repeats = 0; repeats < 2; repeats++) {
        shape made = {0};
        uint32_t part = SHAPE_NEW_PART;
        size_t limit = repeats ? SHAPE_MAX_PLACINGS : SHAPE_MAX_PARTS;
        for (size_t p = 0; p < limit + 2; p++) {
            assert_int_equal(made.too_many_parts, p > limit);
            assert_int_equal(made.placing_count, p > limit ? 0 : p);
            part = repeats ? part : SHAPE_NEW_PART;
            assert_int_equal(shape_add_placing(&made, &part, "", p, 1), SSK_OK);
        }
        assert_int_equal(made.part_count, 0);
        shape_free(&made);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_are_made_fit_to_print),
                                       cmocka_unit_test(unsound_parts_are_noticed),
                                       cmocka_unit_test(a_file_past_a_limit_lists_no_parts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
