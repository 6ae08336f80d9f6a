#include "pictures.h"

#include "sample/views.h"
#include "source/collection.h"

#include <sys/inotify.h>
#include <unistd.h>

static const ssk_options as_views = {.views = 1};

static void write_view(const char *path, int grey) {
    char *folder = path_folder(path);
    expect_ok(folder_create(folder));
    free(folder);
    write_png(path, (png_form){1, 1, .depth = 8, .bytes = &(uint8_t){(uint8_t)grey}});
}

static void expect_ending(const char *path, const char *ending) {
    assert_true(strlen(path) >= strlen(ending));
    assert_string_equal(path + strlen(path) - strlen(ending), ending);
}

static void every_published_naming_is_grouped_in_order(void **state) {
    static const struct {
        const char *before, *between, *after; /* around the shape's number and the view's */
        int digits, first;
    } namings[] = {{"night_stand_000", "_", ".jpg", 3, 1},
                   {"airplane_000", ".obj.shaded_v", ".png", 3, 1},
                   {"04336", "_", ".PNG", 3, 1},
                   {"cup", "/cup.", ".png", 1, 0},
                   {"airplane_test_000", "_", ".png", 3, 1},
                   {"object", "/image/h_", ".jpg", 1, 0},
                   {"shape ", "/", ".png", 1, 1}};
    (void)state;
    for (size_t n = 0; n < COUNT_OF(namings); n++) {
        char root[PATH_MAX], path[PATH_MAX];
        path_list all, one;
        uint8_t views[12];
        path_print(root, "naming%zu", n);
        for (int i = 0; i < 24; i++)
            write_view(path_print(path, "%s/%s%d%s%0*d%s", root, namings[n].before, i / 12,
                                  namings[n].between, namings[n].digits, namings[n].first + i % 12,
                                  namings[n].after),
                       i);
        expect_ok(collection_list((const char *[]){path}, 1, &as_views, &one));
        write_text(path_print(path, "%s/mesh.off", root), "");
        expect_ok(collection_list((const char *[]){root}, 1, &as_views, &all));
        assert_int_equal(all.count, 2);
        assert_int_equal(one.count, 1);
        assert_string_equal(one.paths[0], all.paths[1]);
        expect_ending(all.paths[0],
                      path_print(path, "%0*d%s", namings[n].digits, namings[n].first, namings[n].after));
        expect_ok(views_read(all.paths[1], 12, 1, views));
        assert_memory_equal(views, ((uint8_t[]){12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23}), 12);
        expect_ok(views_read(all.paths[0], 4, 1, views));
        assert_memory_equal(views, ((uint8_t[]){0, 3, 6, 9}), 4);
        path_list_free(&all);
        path_list_free(&one);
    }
}

static void views_become_grey_on_white_at_the_models_size(void **state) {
    uint8_t views[2][4];
    (void)state;
    write_png("cup_back.png", (png_form){1, 1, PNG_COLOR_TYPE_RGBA, 8, .bytes = (uint8_t[]){255, 0, 0, 255}});
    write_png("cup_front.png", (png_form){1, 1, PNG_COLOR_TYPE_RGBA, 8, .bytes = (uint8_t[]){0, 0, 0, 0}});
    expect_ok(views_read("cup_front.png", 2, 2, *views));
    assert_memory_equal(views, ((uint8_t[]){76, 76, 76, 76, 255, 255, 255, 255}), sizeof views);
    assert_int_equal(views_read("absent_1.png", 2, 2, *views), SSK_IO);
}

typedef struct {
    content_hash hash;
    int64_t size, time;
} identity;

static identity identify(const char *path) {
    identity found;
    expect_ok(collection_hash(path, &as_views, &found.hash));
    expect_ok(collection_stamp(path, &as_views, &found.size, &found.time));
    return found;
}

static void hash_and_stamp_cover_the_whole_group(void **state) {
    (void)state;
    write_view("hashed/a_1.png", 1);
    write_view("hashed/a_2.png", 2);
    identity before = identify("hashed/a_1.png");
    write_view("hashed/b_1.png", 1);
    write_view("hashed/b_2.png", 2);
    identity after = identify("hashed/a_1.png");
    assert_memory_equal(&before, &after, sizeof after);
    assert_true(hash_equal(before.hash, identify("hashed/b_1.png").hash));
    write_text("hashed/a_2.png", "changed");
    after = identify("hashed/a_1.png");
    assert_false(hash_equal(before.hash, after.hash) || before.size == after.size);
}

static void a_large_folder_is_listed_once_until_it_changes(void **state) {
    char path[PATH_MAX];
    uint8_t views[3];
    (void)state;
    for (int i = 0; i < 200; i++)
        write_view(path_print(path, "large/%d_%d.png", i / 2, i % 2), i);
    /* A listing is kept only once the folder's time is safely in the past. */
    struct inotify_event events[256];
    int watch = inotify_init1(IN_NONBLOCK), tries = 0;
    assert_true(inotify_add_watch(watch, "large", IN_OPEN) >= 0);
    do {
        assert_in_range(tries++, 0, 1000);
        usleep(10000);
        int64_t size, time;
        for (int i = 0; i < 3; i++)
            expect_ok(collection_stamp(path_print(path, "large/%d_0.png", tries % 30 + i), &as_views, &size,
                                       &time));
    } while (read(watch, events, sizeof events) > 0);
    close(watch);
    expect_ok(views_read("large/50_0.png", 2, 1, views));
    assert_memory_equal(views, ((uint8_t[]){100, 101}), 2);
    write_view("large/50_2.png", 7);
    expect_ok(views_read("large/50_0.png", 3, 1, views));
    assert_memory_equal(views, ((uint8_t[]){100, 101, 7}), 3);
}

static void a_cloud_is_found_where_each_layout_keeps_it(void **state) {
    static const char *const pairs[][2] = {
        {"pvr/12_ModelNet40/tv_stand/test/tv_stand_0001_001.jpg", "pvr/pc/tv_stand/test/tv_stand_0001.npy"},
        {"core/query/x/image/h_0.jpg", "core/query/x/pointcloud/pt_1024.pts"},
        {"beside/cup_0001.obj.shaded_v001.png", "beside/cup_0001.ply"},
        {"beside/mug/mug.0.png", "beside/mug/mug.xyz"},
        {"beside/jug/1.png", "beside/jug/jug.npy"}};
    char *cloud;
    (void)state;
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        write_view(pairs[i][0], 0);
        assert_int_equal(views_find_cloud(pairs[i][0], &cloud), SSK_IO);
        assert_non_null(strstr(error_message(), "pc/CLASS/SPLIT/NAME.npy"));
        write_view(pairs[i][1], 0);
        expect_ok(views_find_cloud(pairs[i][0], &cloud));
        expect_ending(cloud, pairs[i][1]);
        free(cloud);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_published_naming_is_grouped_in_order),
                                       cmocka_unit_test(views_become_grey_on_white_at_the_models_size),
                                       cmocka_unit_test(hash_and_stamp_cover_the_whole_group),
                                       cmocka_unit_test(a_large_folder_is_listed_once_until_it_changes),
                                       cmocka_unit_test(a_cloud_is_found_where_each_layout_keeps_it)};
    return RUN_IN_SCRATCH(tests);
}
