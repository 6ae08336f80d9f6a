/* Parts, relations and folders through the library, for every form of query. */
#include "fixture.h"

#include "base/paths.h"

#include <string.h>

static float vertices[16][3];
static uint32_t triangles[24][3];

/* Boxes of 3 x 2 side by side. The second is 5 high. */
static ssk_shape boxes(size_t count, float first_height) {
    static const uint32_t faces[12][3] = {{0, 2, 1}, {1, 2, 3}, {4, 5, 6}, {5, 7, 6}, {0, 1, 4}, {1, 5, 4},
                                          {2, 6, 3}, {3, 6, 7}, {0, 4, 2}, {2, 4, 6}, {1, 3, 5}, {3, 7, 5}};
    for (int v = 0; v < 16; v++) {
        vertices[v][0] = (float)(3 * (v & 1) + 20 * (v >> 3));
        vertices[v][1] = (float)(v & 2);
        vertices[v][2] = !(v & 4) ? 0 : v < 8 ? first_height : 5;
    }
    for (uint32_t t = 0; t < 24; t++)
        for (int c = 0; c < 3; c++)
            triangles[t][c] = faces[t % 12][c] + t / 12 * 8;
    return (ssk_shape){.vertices = {.data = vertices, .count = 8 * count, .type = SSK_FLOAT32},
                       .triangles = {.data = triangles, .count = 12 * count, .type = SSK_UINT32}};
}

static void write_boxes(const char *path, size_t count, float first_height) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    boxes(count, first_height);
    fprintf(file, "OFF\n%zu %zu 0\n", 8 * count, 12 * count);
    for (size_t v = 0; v < 8 * count; v++)
        fprintf(file, "%g %g %g\n", vertices[v][0], vertices[v][1], vertices[v][2]);
    for (size_t t = 0; t < 12 * count; t++)
        fprintf(file, "3 %u %u %u\n", triangles[t][0], triangles[t][1], triangles[t][2]);
    assert_int_equal(fclose(file), 0);
}

static ssk_index *index_a_plate(void) {
    ssk_index *index;
    static const char *const folders[] = {"top", "top/a", "top/a/deep", "top/a b"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        assert_ok(folder_create(folders[i]));
    write_boxes("top/plate.off", 2, 1);
    write_boxes("top/a/low.off", 1, 1);
    write_boxes("top/a/deep/low.off", 1, 1);
    write_boxes("top/a b/other.off", 1, 9);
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
    ssk_shape one = boxes(1, 1), two = boxes(2, 1);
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
    assert_true(plate->extent[0] == 23 && plate->extent[2] == 5 && fabs(plate->volume - 36) < 1e-5);
    assert_ok(ssk_index_parts(index, plate->id, &parts));
    assert_true(plate->part_count == 2 && parts.count == 2);
    assert_true(parts.parts[1].count == 1 && parts.parts[1].extent[2] == 5 &&
                fabs(parts.parts[1].volume - 30) < 1e-5);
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
