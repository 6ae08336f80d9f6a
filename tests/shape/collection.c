#include "support.h"

#include "shape/collection.h"

#include <sys/stat.h>
#include <unistd.h>

static void expect_list(const char *const *roots, size_t root_count, const char *const *names, size_t count) {
    path_list list;
    char *here = realpath(".", NULL);
    expect_ok(collection_list(roots, root_count, &(ssk_options){0}, &list));
    assert_int_equal(list.count, count);
    assert_int_equal(list.skipped, 0);
    for (size_t i = 0; i < count; i++) {
        char *path = text_format("%s/%s", here, names[i]);
        assert_string_equal(list.paths[i], path);
        free(path);
    }
    free(here);
    path_list_free(&list);
}

static void a_folder_gives_its_shapes_in_order(void **state) {
    static const char *const shapes[] = {"all/B.STL", "all/a.glb", "all/a/deep.off", "all/linked/far.obj",
                                         "all/points.txt"};
    static const char *const others[] = {"all/.hidden.off", "all/.git/x.off", "all/skin.png", "all/notes.txt",
                                         "all/bad.npy"};
    (void)state;
    expect_ok(folder_create("all/a"));
    expect_ok(folder_create("all/.git"));
    expect_ok(folder_create("elsewhere"));
    assert_int_equal(symlink("../elsewhere", "all/linked") | symlink("..", "all/a/loop") |
                         symlink("all", "alias") | mkfifo("all/pipe.off", 0600),
                     0);
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        write_text(shapes[i], "0 0 0\n1 0 0\n0 1 0\n0 0 1\n");
    for (size_t i = 0; i < COUNT_OF(others); i++)
        write_text(others[i], "Sizes:\n1 2 3\nand some more words\n");
    write_text("all/log.csv", "step,loss,rate\n1,2,3\n2,2,3\n3,2,3\n4,2,3\n5,2,3\n");
    expect_list((const char *[]){"alias/"}, 1, shapes, COUNT_OF(shapes));
}

static void named_files_are_listed_once_in_their_order(void **state) {
    (void)state;
    expect_ok(folder_create("few"));
    write_text("few/a.off", "");
    write_text("few/b.off", "");
    write_text("few/z.png", "");
    expect_list((const char *[]){"few/z.png", "few/b.off", "few", "./few/../few"}, 4,
                (const char *[]){"few/z.png", "few/b.off", "few/a.off"}, 3);
}

static void photos_are_listed_singly_with_or_without_shapes(void **state) {
    static const char *const names[] = {"mixed/a.off", "mixed/b_1.JPG", "mixed/b_2.jpg", "mixed/c.heic"};
    (void)state;
    expect_ok(folder_create("mixed"));
    write_text("mixed/notes.md", "");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        write_text(names[i], "");
    for (size_t shapes = 0; shapes < 2; shapes++) {
        path_list list;
        expect_ok(
            collection_list_photos((const char *[]){"mixed"}, 1, shapes, &(ssk_options){.views = 1}, &list));
        assert_int_equal(list.count, 3 + shapes);
        for (size_t i = 0; i < list.count; i++)
            assert_string_equal(path_name(list.paths[i]), path_name(names[i + 1 - shapes]));
        path_list_free(&list);
    }
}

static void a_missing_root_fails(void **state) {
    path_list list;
    (void)state;
    assert_int_equal(collection_list((const char *[]){".", "absent"}, 2, &(ssk_options){0}, &list), SSK_IO);
    assert_non_null(strstr(error_message(), "absent"));
    assert_int_equal(list.count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_folder_gives_its_shapes_in_order),
                                       cmocka_unit_test(named_files_are_listed_once_in_their_order),
                                       cmocka_unit_test(photos_are_listed_singly_with_or_without_shapes),
                                       cmocka_unit_test(a_missing_root_fails)};
    return RUN_IN_SCRATCH(tests);
}
