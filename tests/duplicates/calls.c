/* The public call while things go wrong: cancelling, a memory limit, and a file that changes in the run. */
#include "../index/fixture.h"
#include "solids.h"

#include "formats/write.h"
#include "geometry/pose.h"
#include "shapeseek.h"

#include <string.h>

static const char *const names[] = {"a.off", "b.off", "c.off", "d.off"};
static void *folder;

static void write_off(const shape *source, const char *path) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    shape_print_off(source, file);
    assert_int_equal(fclose(file), 0);
}

/* Four copies, of which b and c are identical. */
static int open_index(void **state) {
    assert_int_equal(enter_folder(&folder), 0);
    assert_int_equal(setenv("XDG_CACHE_HOME", folder, 1), 0);
    for (uint64_t i = 0; i < 4; i++) {
        shape copy = plate(3, 0.1, 0.1);
        shape_turn_at_random(&copy, random_seeded(i == 2 ? 1 : i));
        write_off(&copy, names[i]);
        shape_free(&copy);
    }
    ssk_changes changes;
    OK(ssk_index_update("index", names, 4, "model", 0, NULL, &changes));
    return ssk_index_open("index", NULL, (ssk_index **)state);
}

static int close_index(void **state) {
    ssk_index_close(*state);
    return leave_folder(&folder);
}

static int count_down(void *left, const char *task, size_t done, size_t total) {
    assert_true(*task && done < total);
    return (*(int *)left)-- <= 0;
}

static void can_be_cancelled_at_every_step(void **state) {
    ssk_duplicates found;
    for (int step = 0; step < 4 + 3 + 3; step++) {
        ssk_options options = {.threads = 3, .progress = count_down, .user = &(int){step}};
        assert_int_equal(ssk_find_duplicates(*state, &options, &found), SSK_CANCELLED);
        assert_null(found.groups);
    }
    OK(ssk_find_duplicates(*state, NULL, &found));
    assert_int_equal(found.group_count, 1);
    assert_int_equal(found.groups[0].count, 4);
    ssk_duplicates_free(&found);
}

static void count_message(void *count, const char *message) {
    assert_non_null(strstr(message, ".off: "));
    ++*(size_t *)count;
}

static void skips_what_the_memory_cannot_hold(void **state) {
    ssk_duplicates found;
    size_t messages = 0;
    OK(ssk_find_duplicates(
        *state, &(ssk_options){.memory = 100000, .skipped = count_message, .user = &messages}, &found));
    assert_int_equal(found.group_count, 0);
    /* The first needs no comparison, but its worker may not fit either. */
    assert_in_range(found.skipped, 3, 4);
    assert_int_equal(messages, found.skipped);
    ssk_duplicates_free(&found);
}

static int change_first_file(void *user, const char *task, size_t done, size_t total) {
    (void)user;
    (void)total;
    if (strcmp(task, "comparing") == 0 && done == 0) {
        shape other = plate(7, 0.1, 0.1);
        write_off(&other, names[0]);
        shape_free(&other);
    }
    return 0;
}

static void skips_a_file_that_changes_between_its_readings(void **state) {
    ssk_duplicates found;
    OK(ssk_find_duplicates(*state, &(ssk_options){.threads = 1, .progress = change_first_file}, &found));
    assert_int_equal(found.skipped, 1);
    assert_int_equal(found.group_count, 1);
    assert_int_equal(found.groups[0].count, 3);
    assert_non_null(strstr(found.groups[0].copies[0].path, names[1]));
    ssk_duplicates_free(&found);
}

static void compares_only_what_is_new(void **state) {
    ssk_duplicates found;
    OK(ssk_find_duplicates(*state, NULL, &found));
    ssk_duplicates_free(&found);
    /* Any further reading would now skip the first file. */
    OK(ssk_find_duplicates(*state, &(ssk_options){.threads = 1, .progress = change_first_file}, &found));
    assert_int_equal(found.skipped, 0);
    assert_int_equal(found.groups[0].count, 4);
    ssk_duplicates_free(&found);
    OK(ssk_find_duplicates(*state, NULL, &found));
    assert_int_equal(found.skipped, 1);
    ssk_duplicates_free(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(compares_only_what_is_new, open_index, close_index),
        cmocka_unit_test_setup_teardown(can_be_cancelled_at_every_step, open_index, close_index),
        cmocka_unit_test_setup_teardown(skips_what_the_memory_cannot_hold, open_index, close_index),
        cmocka_unit_test_setup_teardown(skips_a_file_that_changes_between_its_readings, open_index,
                                        close_index)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
