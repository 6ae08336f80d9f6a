#include "../shape/support.h"

#include "formats/input.h"
#include "source/collection.h"

#include <fcntl.h>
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

/* ---- Surveys ---- */

static const char cloud[] = "0 0 0\n1 0 0\n0 1 0\n0 0 1\n";

static void put(const char *path, const char *text) {
    char *folder = path_folder(path);
    expect_ok(folder_create(folder));
    free(folder);
    write_text(path, text);
}

static void put_link(const char *target, const char *path) { assert_int_equal(symlink(target, path), 0); }

static char surveyed[PATH_MAX];
static size_t root_length;

static ssk_status note_files(void *user, const found_file *files, size_t count) {
    content_stamp alone;
    (void)user;
    for (size_t i = 0; i < count; i++) {
        snprintf(strchr(surveyed, '\0'), sizeof surveyed - strlen(surveyed), "%s|",
                 files[i].path + root_length + 1);
        if (collection_take_stamp(files[i].path, NULL, &alone) != SSK_OK)
            assert_int_equal(alone.size, -1);
        assert_memory_equal(&files[i].stamp, &alone, sizeof alone);
    }
    return SSK_OK;
}

/* `names`, unless NULL, has a '|' after each path below the root. Returns how much could not be listed. */
static size_t expect_survey(const char *root, const survey_hooks *hooks, const char *names) {
    survey_hooks all = hooks ? *hooks : (survey_hooks){0};
    char real[PATH_MAX];
    size_t unlisted = 0;
    assert_non_null(realpath(root, real));
    root_length = strlen(real);
    *surveyed = '\0';
    all.found = note_files;
    expect_ok(collection_walk(root, NULL, &all, &unlisted));
    if (names)
        assert_string_equal(surveyed, names);
    return unlisted;
}

static void litter_is_passed_over_and_odd_names_are_not(void **state) {
    static const char *const litter[] = {
        "@eaDir/a.stl/a.stl", "#recycle/a.stl",      "$Recycle.Bin/S-1/a.stl", "._a.stl",
        "lost+found/a.stl",   "deep/__MACOSX/a.stl", "#snapshot/a.stl"};
    char path[PATH_MAX];
    (void)state;
    for (size_t i = 0; i < COUNT_OF(litter); i++)
        put(path_print(path, "nas/%s", litter[i]), "");
    put("nas/two\nlines.xyz", cloud);
    put("nas/caf\xe9.xyz", cloud);
    put("nas/#1 @eaDir/a.txt", cloud);
    put("nas/unpacked.zip/a.xyz", cloud);
    put("nas/scene.gltf", "{}");
    put_link("nowhere", "nas/broken.stl");
    put_link("self.stl", "nas/self.stl");
    put_link("/dev/zero", "nas/device.stl");
    assert_int_equal(mkfifo("nas/pipe.txt", 0600) | mkfifo("nas/pipe.zip", 0600), 0);
    assert_int_equal(
        expect_survey("nas", NULL,
                      "#1 @eaDir/a.txt|broken.stl|caf\xe9.xyz|scene.gltf|self.stl|two\nlines.xyz|"
                      "unpacked.zip/a.xyz|"),
        0);
    expect_shape("nas/two\nlines.xyz", -4, (vector3){1, 1, 1});
    expect_shape("nas/unpacked.zip/a.xyz", -4, (vector3){1, 1, 1});
    expect_refusal("nas/pipe.txt", SSK_IO, "not a regular file");
    expect_refusal("nas/device.stl", SSK_IO, "not a regular file");
}

/* With every folder linked to every other, there are 12! ways through them that are no loop. */
static void a_folder_is_entered_once_under_its_own_name(void **state) {
    char path[PATH_MAX], target[PATH_MAX];
    (void)state;
    for (int i = 0; i < 12; i++) {
        expect_ok(folder_create(path_print(path, "web/root/%d", i)));
        for (int j = 0; j < 12; j++)
            put_link(path_print(target, "../%d", j), path_print(path, "web/root/%d/to-%d", i, j));
    }
    put("web/root/7/own.stl", "");
    put("web/root/.store/kept.stl", "");
    put("web/beside.stl", "");
    put("web/far/inner/far.stl", "");
    put_link("..", "web/root/up");
    put_link(".store", "web/root/shown");
    put_link("../far/inner", "web/root/a");
    put_link("../far", "web/root/b");
    expect_survey("web/root", NULL, "7/own.stl|a/far.stl|shown/kept.stl|");
}

static void a_data_set_keeps_linked_splits_and_leaves_archives(void **state) {
    (void)state;
    put("set/train/a.off", "");
    put("set/download.zip", "not even an archive");
    put_link("train", "set/test");
    expect_list((const char *[]){"set"}, 1, (const char *[]){"set/test/a.off", "set/train/a.off"}, 2);

    path_list list;
    put("set/chairs/more.zip", "");
    expect_ok(collection_list((const char *[]){"set"}, 1, NULL, &list));
    assert_true(list.count == 2 && list.skipped == 1);
    path_list_free(&list);
}

static bool knows_by_name(void *asked, const char *path, content_stamp stamp) {
    ++*(int *)asked;
    assert_int_equal(stamp.size, strlen("words"));
    return strcmp(path_name(path), "known.txt") == 0;
}

static void only_unknown_tables_are_looked_into(void **state) {
    int asked = 0;
    (void)state;
    put("tables/known.txt", "words");
    put("tables/other.CSV", "words");
    put("tables/named.stl", "words");
    expect_survey("tables", &(survey_hooks){.is_known = knows_by_name, .user = &asked},
                  "known.txt|named.stl|");
    assert_int_equal(asked, 2);
}

static void many_tables_are_each_judged(void **state) {
    char path[PATH_MAX];
    path_list list;
    (void)state;
    for (int i = 0; i < 600; i++)
        put(path_print(path, "many/%0*d.txt", i < 300 ? 3 : 240, i), i % 3 ? "notes" : cloud);
    expect_ok(collection_list_surveyed((const char *[]){"many"}, 1, NULL, &list));
    assert_int_equal(list.count, 200);
    for (size_t i = 0; i < list.count; i++)
        assert_int_equal(strtol(path_name(list.paths[i]), NULL, 10) % 3, 0);
    path_list_free(&list);
}

static bool remove_the_rest(void *user, const char *path, content_stamp stamp) {
    (void)user, (void)stamp;
    unlink(strcmp(path_name(path), "a.txt") == 0 ? "going/b.txt" : "going/a.txt");
    rename("going/folder", "gone");
    return true;
}

static void what_vanishes_during_the_walk_is_not_there(void **state) {
    (void)state;
    put("going/a.txt", cloud);
    put("going/b.txt", cloud);
    put("going/folder/c.stl", "");
    assert_int_equal(expect_survey("going", &(survey_hooks){.is_known = remove_the_rest}, NULL), 0);
    assert_string_equal(surveyed, path_exists("going/a.txt") ? "a.txt|" : "b.txt|");
}

static void note_unlisted(void *causes, const char *path, ssk_status status) {
    assert_int_equal(strncmp(error_message(), path, strlen(path)), 0);
    *(unsigned *)causes |= 1U << status;
}

static void what_cannot_be_listed_costs_only_itself(void **state) {
    char name[NAME_MAX + 1] = "";
    int folders[20] = {AT_FDCWD};
    unsigned causes = 0;
    (void)state;
    put("trouble/a.stl", "");
    put("trouble/cut.zip", "PK\3\4");
    memset(name, 'x', NAME_MAX);
    for (size_t i = 1; i < COUNT_OF(folders); i++) {
        mkdirat(folders[i - 1], i == 1 ? "trouble" : name, 0700);
        assert_true((folders[i] = openat(folders[i - 1], i == 1 ? "trouble" : name, O_DIRECTORY)) >= 0);
    }
    assert_int_equal(
        expect_survey("trouble", &(survey_hooks){.unlisted = note_unlisted, .user = &causes}, "a.stl|"), 2);
    assert_int_equal(causes, 1U << SSK_IO | 1U << SSK_DAMAGED);
    for (size_t i = COUNT_OF(folders); --i; close(folders[i]))
        unlinkat(folders[i], name, AT_REMOVEDIR);
}

/* ---- Companions ---- */

static ssk_status open_companion(const char *path, const char *relative, int *descriptor, size_t *size) {
    input in;
    expect_ok(input_open(&in, path));
    return input_close(&in, input_open_companion(&in, relative, descriptor, size));
}

static void a_companion_stays_in_its_folder(void **state) {
    static const char *const allowed[] = {"bin/a.bin", "./bin//a.bin", "bin\\a.bin", "bin/../bin/a.bin",
                                          "near.bin"};
    static const char *const refused[] = {"../secret.bin", "bin/../../secret.bin", "..\\secret.bin",
                                          "far.bin",       "out/secret.bin",       "../model-2/a.bin",
                                          "twin/a.bin",    "device.bin",           "/dev/zero",
                                          "C:\\a.bin",     "file:///a.bin",        ".keys/a.bin"};
    int descriptor;
    size_t size;
    (void)state;
    put("pack/model/bin/a.bin", "four");
    put("pack/model/.keys/a.bin", "secret");
    put("pack/model-2/a.bin", "secret");
    put("pack/secret.bin", "secret");
    put("pack/model/a.gltf", "{}");
    put_link("bin/a.bin", "pack/model/near.bin");
    put_link("../secret.bin", "pack/model/far.bin");
    put_link("..", "pack/model/out");
    put_link("../model-2", "pack/model/twin");
    put_link("/dev/zero", "pack/model/device.bin");
    put_link("pack/model", "shortcut");
    assert_int_equal(mkfifo("pack/model/pipe.bin", 0600), 0);
    for (size_t i = 0; i < 2 * COUNT_OF(allowed); i++) {
        expect_ok(open_companion(i % 2 ? "pack/model/a.gltf" : "shortcut/a.gltf", allowed[i / 2], &descriptor,
                                 &size));
        assert_int_equal(size, 4);
        close(descriptor);
    }
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_int_equal(open_companion("pack/model/a.gltf", refused[i], &descriptor, &size),
                         SSK_UNSUPPORTED);
    assert_int_equal(open_companion("pack/model/a.gltf", "pipe.bin", &descriptor, &size), SSK_IO);
    assert_int_equal(open_companion("pack/model/a.gltf", "absent.bin", &descriptor, &size), SSK_IO);

    expect_ok(folder_create("chosen"));
    put_link("../pack/model/a.gltf", "chosen/a.gltf");
    put_link("../pack/model/bin/a.bin", "chosen/a.bin");
    expect_ok(open_companion("chosen/a.gltf", "a.bin", &descriptor, &size));
    close(descriptor);
}

typedef struct {
    content_hash hash;
    content_stamp stamp;
} identity;

static identity identify(const char *path) {
    identity found;
    expect_ok(collection_hash(path, NULL, &found.hash));
    expect_ok(collection_take_stamp(path, NULL, &found.stamp));
    return found;
}

static void a_gltf_is_known_by_its_buffers_too(void **state) {
    static const char scene[] =
        "\xef\xbb\xbf{\"name\": \"buffers\", \"images\": [{\"uri\": \"skin.png\"}],\r\n"
        "\"extras\": {\"buffers\": [\"\\\"}\\\\\"]}, \"buffers\": [{\"uri\": \"data:,\"},"
        "{\"name\": \"uri\\ud800\xff\", \"byteLength\": 1, \"uri\": \"bin\\/\\u0061%20b.bin\"}]}";
    (void)state;
    put("one/a.gltf", scene);
    put("two/a.gltf", scene);
    identity missing = identify("one/a.gltf");
    put("one/bin/a b.bin", "1");
    put("two/bin/a b.bin", "1");
    identity first = identify("one/a.gltf");
    assert_true(missing.stamp.time != first.stamp.time && !hash_equal(missing.hash, first.hash));
    assert_true(hash_equal(first.hash, identify("two/a.gltf").hash));
    put("one/skin.png", "a texture");
    identity textured = identify("one/a.gltf");
    assert_memory_equal(&first, &textured, sizeof first);
    put("one/bin/a b.bin", "22");
    identity changed = identify("one/a.gltf");
    assert_true(changed.stamp.time != first.stamp.time && !hash_equal(changed.hash, first.hash));
    expect_survey("one", NULL, "a.gltf|");

    put("one/b.glb", "glTF{...\"...{...JSON{\"buffers\": [{\"uri\": \"b.bin\"}]}");
    first = identify("one/b.glb");
    put("one/b.bin", "1");
    changed = identify("one/b.glb");
    assert_true(changed.stamp.time != first.stamp.time && !hash_equal(changed.hash, first.hash));
    expect_survey("one", NULL, "a.gltf|b.glb|");

    ssk_buffer content;
    content_hash hash;
    expect_ok(collection_load("two/a.gltf", NULL, &content, &hash));
    assert_string_equal(content.bytes, scene);
    assert_true(hash_equal(hash, identify("two/a.gltf").hash));
    free(content.bytes);
}

static void a_stamp_tells_twins_apart_and_names_the_volume(void **state) {
    const struct timespec times[2] = {{.tv_sec = 1}, {.tv_sec = 1}};
    (void)state;
    put("twins/a.stl", "a");
    put("twins/b.stl", "b");
    assert_int_equal(
        utimensat(AT_FDCWD, "twins/a.stl", times, 0) | utimensat(AT_FDCWD, "twins/b.stl", times, 0), 0);
    content_stamp before = identify("twins/a.stl").stamp;
    assert_int_equal(rename("twins/b.stl", "twins/a.stl"), 0);
    content_stamp after = identify("twins/a.stl").stamp;
    assert_true(before.size == after.size && before.time == after.time && before.identity != after.identity);
    assert_true(after.volume == volume_of("twins/gone/b.stl") && after.volume != volume_of("/proc/gone"));
}

typedef struct {
    char last[PATH_MAX];
    size_t files, batches;
} tally;

static ssk_status check_order(void *user, const found_file *files, size_t count) {
    tally *seen = user;
    for (size_t i = 0; i < count; i++) {
        assert_true(strcmp(seen->last, files[i].path) < 0);
        path_print(seen->last, "%s", files[i].path);
    }
    seen->files += count;
    seen->batches++;
    return SSK_OK;
}

static void a_walk_gives_sorted_batches(void **state) {
    static const char *const forms[] = {"/a.stl", ".stl", "-b/a.stl", "0/x/a.stl"};
    char path[PATH_MAX];
    tally seen = {0};
    size_t skipped = 0;
    (void)state;
    for (int i = 0; i < 1200; i++)
        put(path_print(path, "long/%d%s", i / 4, forms[i % 4]), "");
    put("long/7/part.SLDPRT", "");
    expect_ok(collection_walk("long", NULL, &(survey_hooks){.found = check_order, .user = &seen}, &skipped));
    assert_true(seen.files == 1200 && seen.batches == 2 && skipped == 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_folder_gives_its_shapes_in_order),
                                       cmocka_unit_test(named_files_are_listed_once_in_their_order),
                                       cmocka_unit_test(photos_are_listed_singly_with_or_without_shapes),
                                       cmocka_unit_test(a_missing_root_fails),
                                       cmocka_unit_test(litter_is_passed_over_and_odd_names_are_not),
                                       cmocka_unit_test(a_folder_is_entered_once_under_its_own_name),
                                       cmocka_unit_test(a_data_set_keeps_linked_splits_and_leaves_archives),
                                       cmocka_unit_test(only_unknown_tables_are_looked_into),
                                       cmocka_unit_test(many_tables_are_each_judged),
                                       cmocka_unit_test(what_vanishes_during_the_walk_is_not_there),
                                       cmocka_unit_test(what_cannot_be_listed_costs_only_itself),
                                       cmocka_unit_test(a_companion_stays_in_its_folder),
                                       cmocka_unit_test(a_gltf_is_known_by_its_buffers_too),
                                       cmocka_unit_test(a_stamp_tells_twins_apart_and_names_the_volume),
                                       cmocka_unit_test(a_walk_gives_sorted_batches)};
    return RUN_IN_SCRATCH(tests);
}
