/* Depth images and clouds that are given to the library in memory. */
#include "../shape/support.h"
#include "tables.h"

#include "base/memory.h"
#include "shapeseek.h"

enum { PADDING = 24 };

static const char wedge[] = "OFF\n5 5 0\n0 0 0\n9 0 0\n7 5 0\n0 4 0\n2 1 4\n"
                            "4 0 3 2 1\n3 0 1 4\n3 1 2 4\n3 2 3 4\n3 3 0 4\n";
static const char spike[] = "OFF\n4 4 0\n0 0 0\n9 0 0\n0 2 0\n0 0 2\n3 0 2 1\n3 0 1 3\n3 1 2 3\n3 2 0 3\n";

static table_scan table;
static uint16_t padded[TABLE_HEIGHT][TABLE_WIDTH + PADDING];

static ssk_index *prepare(void) {
    write_text("wedge.off", wedge);
    write_text("spike.off", spike);
    expect_ok(ssk_index_update_with("index", (const char *[]){"wedge.off", "spike.off"}, 2,
                                    &(ssk_update_settings){.with = SSK_WITH_SCANS}, NULL, &(ssk_changes){0}));
    shape mesh;
    expect_ok(shape_parse("wedge.off", &mesh));
    expect_ok(table_scan_make(&mesh, 1, false, &(sensor_flaws){.noise = 0.3F}, random_seeded(1), &table));
    shape_free(&mesh);
    ssk_index *index;
    expect_ok(ssk_index_open("index", NULL, &index));
    return index;
}

static void expect_wedge(ssk_index *index, const ssk_query *query) {
    ssk_results results;
    expect_ok(ssk_search_query(index, query, 1, &results));
    assert_int_equal(results.object_count, 1);
    assert_int_equal(results.count, 1);
    assert_int_equal(results.lacks, 0);
    assert_non_null(strstr(results.matches->path, "wedge.off"));
    assert_true(results.matches->has_pose);
    double(*rows)[4] = results.matches->pose;
    vector3 corner = {rows[0][3], rows[1][3], rows[2][3]};
    assert_true(vector3_length(vector3_sub(corner, table.placings->shift)) < 5);
    ssk_results_free(&results);
}

static void a_depth_image_and_its_cloud_find_the_same(void **state) {
    (void)state;
    ssk_index *index = prepare();
    memset(padded, 1, sizeof padded);
    for (size_t y = 0; y < TABLE_HEIGHT; y++)
        memcpy(padded[y], table.millimetres + y * TABLE_WIDTH, TABLE_WIDTH * sizeof **padded);
    ssk_depth depth = {
        .millimetres = *padded, .width = TABLE_WIDTH, .height = TABLE_HEIGHT, .stride = sizeof *padded};
    const depth_image *seen = &table.seen;
    ssk_query query = {.depth = &depth, .camera = {seen->fx, seen->fy, seen->cx, seen->cy}, .pose = 1};
    expect_wedge(index, &query);

    shape cloud;
    expect_ok(depth_to_cloud(seen, &cloud));
    ssk_shape points = {.vertices = {.data = cloud.vertices, .count = cloud.vertex_count}};
    expect_wedge(index, &(ssk_query){.shape = &points, .pose = 1});
    shape_free(&cloud);

    ssk_results results;
    assert_int_equal(ssk_search_query(index, &(ssk_query){.depth = &depth}, 1, &results), SSK_INVALID);
    memset(padded, 0, sizeof padded);
    assert_int_equal(ssk_search_query(index, &query, 1, &results), SSK_INVALID);
    depth.stride = TABLE_WIDTH;
    assert_int_equal(ssk_search_query(index, &query, 1, &results), SSK_INVALID);
    ssk_index_close(index);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_depth_image_and_its_cloud_find_the_same)};
    return RUN_IN_SCRATCH(tests);
}
