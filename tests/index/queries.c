/* Parts, relations and folders through the library, for every form of query. */
#include "fixture.h"

#include "base/paths.h"

#include <string.h>

/* Two tetrahedra, the first of which is write_tetrahedron()'s of height 1. */
static const float VERTICES[8][3] = {{0, 0, 0},  {3, 0, 0},  {0, 2, 0},  {0, 0, 1},
                                     {20, 0, 0}, {23, 0, 0}, {20, 2, 0}, {20, 0, 5}};
static const uint32_t TRIANGLES[8][3] = {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {2, 0, 3},
                                         {4, 6, 5}, {4, 5, 7}, {5, 6, 7}, {6, 4, 7}};

static ssk_shape first_pieces(size_t count) {
    return (ssk_shape){.vertices = {.data = VERTICES, .count = 4 * count, .type = SSK_FLOAT32},
                       .triangles = {.data = TRIANGLES, .count = 4 * count, .type = SSK_UINT32}};
}

static ssk_index *index_a_plate(void) {
    static const char plate[] = "OFF\n8 8 0\n0 0 0\n3 0 0\n0 2 0\n0 0 1\n20 0 0\n23 0 0\n20 2 0\n20 0 5\n"
                                "3 0 2 1\n3 0 1 3\n3 1 2 3\n3 2 0 3\n3 4 6 5\n3 4 5 7\n3 5 6 7\n3 6 4 7\n";
    ssk_index *index;
    static const char *const folders[] = {"top", "top/a", "top/a/deep", "top/a b"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        assert_ok(folder_create(folders[i]));
    assert_ok(file_write("top/plate.off", plate, strlen(plate), false));
    write_tetrahedron("top/a/low.off", 1);
    write_tetrahedron("top/a/deep/low.off", 1);
    write_tetrahedron("top/a b/other.off", 9);
    assert_ok(ssk_index_update("index", folders, 1, "model", false, NULL, &(ssk_changes){0}));
    assert_ok(ssk_index_open("index", NULL, &index));
    return index;
}

static uint64_t id_of(ssk_index *index, const char *name) {
    ssk_entries found;
    assert_ok(ssk_index_list(index, &(ssk_listing){.name = name}, 1, &found));
    uint64_t id = found.entries->id;
    ssk_entries_free(&found);
    return id;
}

static void assert_match(const ssk_match *match, const char *name, uint32_t part, uint32_t query_part,
                         size_t copies) {
    assert_string_equal(path_name(match->path), name);
    assert_true(match->relation == SSK_SAME && match->part == part && match->query_part == query_part);
    assert_int_equal(match->copies.count, copies);
}

static void a_file_a_shape_and_an_entry_get_the_same_answer(void **state) {
    (void)state;
    ssk_index *index = index_a_plate();
    ssk_shape one = first_pieces(1), two = first_pieces(2);
    const ssk_query parts[] = {{.path = "top/a/low.off", .fold = 1},
                               {.shape = &one, .fold = 1},
                               {.entry = id_of(index, "low"), .fold = 1}};
    const ssk_query plates[] = {{.path = "top/plate.off", .fold = 1},
                                {.shape = &two, .fold = 1},
                                {.entry = id_of(index, "plate"), .fold = 1}};
    for (size_t form = 0; form < COUNT_OF(parts); form++) {
        ssk_results results;
        assert_ok(ssk_search_query(index, &parts[form], 10, &results));
        assert_int_equal(results.count, 3);
        assert_match(results.matches, "low.off", 0, 0, 1);
        assert_match(results.matches + 1, "plate.off", 1, 0, 0);
        ssk_results_free(&results);
        assert_ok(ssk_search_query(index, &plates[form], 2, &results));
        assert_match(results.matches, "plate.off", 0, 0, 0);
        assert_match(results.matches + 1, "low.off", 0, 1, 1);
        ssk_results_free(&results);
    }
    ssk_index_close(index);
}

static void an_entry_has_its_measures_and_parts(void **state) {
    (void)state;
    ssk_index *index = index_a_plate();
    ssk_entries found;
    ssk_parts parts;
    struct stat facts;
    assert_ok(ssk_index_find(index, id_of(index, "plate"), &found));
    assert_ok(path_facts("top/plate.off", &facts));
    const ssk_entry *plate = found.entries;
    assert_true(plate->bytes == (uint64_t)facts.st_size && plate->modified == facts.st_mtime);
    assert_true(plate->extent[0] == 23 && plate->extent[2] == 5 && fabs(plate->volume - 6) < 1e-5);
    assert_ok(ssk_index_parts(index, plate->id, &parts));
    assert_true(plate->part_count == 2 && parts.count == 2);
    assert_true(parts.parts[1].count == 1 && parts.parts[1].extent[2] == 5 &&
                fabs(parts.parts[1].volume - 5) < 1e-5);
    ssk_parts_free(&parts);
    assert_int_equal(ssk_index_parts(index, plate->id + 1, &parts), SSK_INVALID);
    ssk_entries_free(&found);
    ssk_index_close(index);
}

static void assert_folders(ssk_index *index, const char *folder, size_t count, const char *expected) {
    ssk_folders page;
    char text[128] = "";
    assert_ok(ssk_index_list_folders(index, folder, count, &page));
    for (size_t i = 0; i < page.count; i++)
        sprintf(strchr(text, 0), "%s=%zu;", path_name(page.folders[i].path), page.folders[i].entries);
    sprintf(strchr(text, 0), "%s", page.more ? "more" : "");
    assert_string_equal(text, expected);
    ssk_folders_free(&page);
}

static void folders_count_their_entries(void **state) {
    (void)state;
    ssk_index *index = index_a_plate();
    assert_folders(index, NULL, 9, "top=4;");
    assert_folders(index, "top", 9, "a=2;a b=1;");
    assert_folders(index, "top/", 1, "a=2;more");
    assert_folders(index, "top/a b", 9, "");
    assert_folders(index, "absent", 9, "");
    ssk_index_close(index);
}

int main(void) {
    const struct CMUnitTest tests[] = {in_folder(a_file_a_shape_and_an_entry_get_the_same_answer),
                                       in_folder(an_entry_has_its_measures_and_parts),
                                       in_folder(folders_count_their_entries)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
