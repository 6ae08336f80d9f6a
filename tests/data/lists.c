#include "sets.h"

#define BOM "\xef\xbb\xbf"

static void resampled_modelnet_has_two_sets(void **state) {
    const opening modelnet = {.layout = LAYOUT_MODELNET, .up = SSK_UP_Y};
    (void)state;
    put_all("text", "bed/bed_0001.txt|cup/cup_0001.txt|night_stand/night_stand_0001.txt");
    put("text/modelnet40_train.txt", BOM "night_stand_0001 \r\n\r\ncup_0001\r\n");
    put("text/modelnet40_test.txt", "bed_0001");
    put("text/modelnet10_train.txt", "night_stand_0001\n");
    put("text/modelnet10_test.txt", "bed_0001\n");
    expect_set("text", modelnet,
               "night_stand_0001.txt night_stand train;cup_0001.txt cup train;bed_0001.txt bed test;");
    expect_set("text/modelnet10_test.txt", modelnet,
               "night_stand_0001.txt night_stand train;bed_0001.txt bed test;");
    put("text/modelnet40_test.txt", "bed_0001\n../bed_0002\n");
    expect_no_set("text", DATASET_CLASSES, "modelnet40_test.txt: line 2: expected a shape's name");
}

static const opening shrec = {.layout = LAYOUT_SHREC17, .up = SSK_UP_Y};

static void shrec_2017_keeps_order_ids_and_grades(void **state) {
    const char *entries = "000009.obj 03001627 test;000002.obj 02691156 train;000005.obj 03001627 test;"
                          "000007.obj 03001627 test;";
    dataset data;
    (void)state;
    put_all("shrec", "test_normal/000009.obj|train_normal/000002.obj|test_normal/000005.obj|"
                     "test_perturbed/000009.obj|val_perturbed/000001.obj");
    expect_no_set("shrec", DATASET_CLASSES, "need an all.csv");
    put("shrec/all.csv", "id,synsetId,subSynsetId,modelId,split\n000009,03001627,04331277,aa,test\n"
                         "000002,02691156,02691156,bb,train\n000001,02691156,02691156,cc,val\n"
                         "000005,03001627,04331277,dd,test\n000007,03001627,02738535,ee,test\n");
    expect_set("shrec", shrec, entries);
    expect_no_set("shrec/val_perturbed", DATASET_CLASSES, "at least two classes");
    /* The same, as a spreadsheet saves it. */
    put("shrec/all.csv",
        BOM "\"id\";\"synsetId\";\"subSynsetId\";\"modelId\";\"split\"\r\n9;3001627;4331277;aa;test\r\n"
            "2;2691156;2691156;bb;\"train\"\r\n5;3001627;4331277;dd;test\r\n"
            "7;3001627;2738535;ee;test\r\n;;;;\r\n");
    expect_set("shrec/all.csv", shrec, entries);
    expect_ok(dataset_open("shrec", DATASET_CLASSES, &(ssk_options){0}, &data));
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(data.entries[i].grade_class, ((int[]){4331277, -1, 4331277, 2738535})[i]);
        assert_string_equal(data.entries[i].id,
                            ((const char *[]){"000009", "000002", "000005", "000007"})[i]);
        assert_non_null(strstr(data.entries[i].path, "_normal/"));
    }
    dataset_free(&data);
    expect_ok(dataset_open("shrec/test_perturbed", DATASET_ANY, &(ssk_options){0}, &data));
    assert_int_equal(data.count, 3);
    assert_non_null(strstr(data.entries[0].path, "/test_perturbed/000009.obj"));
    dataset_free(&data);
    put("shrec/all.csv", "id,synsetId,subSynsetId,modelId,split\n../000009,03001627,04331277,aa,test\n");
    expect_no_set("shrec", DATASET_CLASSES, "all.csv: line 2: expected an id");
}

static void shrec_2016_has_a_table_for_each_split(void **state) {
    (void)state;
    for (int views = 0; views < 2; views++) {
        char path[PATH_MAX];
        const char *root = views ? "2016 views" : "2016";
        put(path_print(path, "%s/train.csv", root), "id,synsetId,subSynsetId\n000004,03001627,04331277\n");
        put(path_print(path, "%s/val.csv", root), "id,synsetId,subSynsetId\n000003,02691156,02691156\n");
        expect_no_set(root, DATASET_CLASSES, "no shapes in a folder such as test_normal");
    }
    put_all("2016", "train/model_000004.obj|val/model_000003.obj");
    expect_set("2016", shrec, "model_000004.obj 03001627 train;model_000003.obj 02691156 val;");
    put_all("2016 views",
            "train_normal/000004_001.png|train_normal/000004_002.png|val_normal/000003_001.png");
    expect_set("2016 views", (opening){.layout = LAYOUT_SHREC17, SSK_UP_Y, .views = 1},
               "000004_001.png 03001627 train;000003_001.png 02691156 val;");
}

static void princeton_keeps_the_order_of_its_classes(void **state) {
    const opening princeton = {.layout = LAYOUT_PSB};
    const char *coarse = "psb/classification/v1/coarse1/coarse1Test.cla";
    dataset data;
    (void)state;
    put_all("psb/db", "0/m7/m7.off|11/m1119/m1119.off|1/m100/m100.off|0/m0/m0.off");
    put("psb/classification/v1/base/train.cla",
        "PSB 1\n2 2\n\naircraft 0 0\n\nbiplane aircraft 2\n1119\n7\n");
    put("psb/classification/v1/base/test.cla", BOM "PSB 1\r\n2 2 vase 0 1\t100 \r\nbiplane 0\r\n1\r\n0");
    expect_set("psb", princeton,
               "m1119.off biplane train;m7.off biplane train;m100.off vase test;m0.off biplane test;");
    expect_ok(dataset_open("psb", DATASET_CLASSES, &(ssk_options){0}, &data));
    for (size_t i = 0; i < data.count; i++)
        assert_true(path_exists(data.entries[i].path));
    dataset_free(&data);
    put(coarse, "PSB 1\n2 2\nvehicle 0 1\n0\nhousehold 0 1\n100\n");
    expect_set(coarse, princeton, "m0.off vehicle test;m100.off household test;");
    put(coarse, "PSB 1\n2 2\nvehicle 0 1\n0\nhousehold 0 1\n");
    expect_no_set(coarse, DATASET_CLASSES, "cut short");
    put(coarse, "PSB 1\n2 3\nvehicle 0 1\n0\nhousehold 0 1\n100\n");
    expect_no_set(coarse, DATASET_CLASSES, "lists 2 models, but its header announces 3");
    put(coarse, "PSB 1\n2 2\nvehicle 0 1\n0\nhousehold 0 1\n0\n");
    expect_no_set(coarse, DATASET_CLASSES, "m0.off is listed in two classes");
    put(coarse, "PSB 1\n1 1\nvehicle 0 1\n../0\n");
    expect_no_set(coarse, DATASET_CLASSES, "line 4: expected a model's number");
}

static const opening photos = {DATASET_PHOTOS, .layout = LAYOUT_MI3DOR};

static void mi3dor_has_lists_of_photos_and_of_views(void **state) {
    const opening views = {.layout = LAYOUT_MI3DOR, .views = 1};
    (void)state;
    put_all("mi/img", "vase/train/1.jpg|flower pot/train/my 2.jpg|vase/test/3.jpg");
    put_all("mi/view", "train/vase/a/a_002.png|train/vase/a/a_001.png|test/flower pot/b/b_001.png");
    put("mi/img_train.txt", BOM "img/vase/train/1.jpg 0\r\n\r\nimg\\flower pot\\train\\my 2.jpg\t1 \r\n");
    put("mi/img_test.txt", "./img/vase/test/3.jpg 0");
    put("mi/view_train.txt", "view/train/vase/a/ 0\n");
    put("mi/view_test.txt", "view/test/flower pot/b 1\n");
    expect_set("mi", photos, "1.jpg vase train;my 2.jpg flower pot train;3.jpg vase test;");
    expect_set("mi/img_train.txt", photos, "1.jpg vase train;my 2.jpg flower pot train;");
    expect_set("mi", views, "a_001.png vase train;b_001.png flower pot test;");
    put("mi/each.txt", "view/train/vase/a/a_002.png 0\nview/test/flower pot/b/b_001.png 1\n"
                       "view/train/vase/a/a_001.png 0\n");
    expect_set("mi/each.txt", views, "a_001.png vase train;b_001.png flower pot train;");
    expect_no_set("mi/view_test.txt", DATASET_PHOTOS, "not photos");
    put("mi/more_test.txt", "img/vase/test/3.jpg 0\n");
    expect_no_set("mi", DATASET_PHOTOS, "both img_test.txt and more_test.txt");
}

static void labels_name_the_classes_where_folders_do_not(void **state) {
    (void)state;
    put("numbered/test.txt", "cup/1.jpg 10\ncup/2.jpg 02\nmug/3.jpg 3\n");
    expect_set("numbered", photos, "1.jpg 10 test;2.jpg 2 test;3.jpg 3 test;");
    put("numbered/test.txt", "cup/1.obj 0\nmug/2.obj 0\njug/3.obj 1\n");
    expect_set("numbered", (opening){.layout = LAYOUT_MI3DOR}, "1.obj 0 test;2.obj 0 test;3.obj 1 test;");
}

static void a_list_stays_inside_its_folder(void **state) {
    static const char *const lists[] = {"../a.jpg 0\n", "a/../../b.jpg 0\n", "/elsewhere/a.jpg 0\n",
                                        "..\\a.jpg 0\n"};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        put("inside/train.txt", lists[i]);
        expect_no_set("inside", DATASET_PHOTOS, "train.txt: line 1: the path must stay inside");
    }
    put("inside/train.txt", "a..b.jpg 0\nc.jpg cup\n");
    expect_no_set("inside", DATASET_PHOTOS, "line 2: expected a path, and then a label");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(resampled_modelnet_has_two_sets),
                                       cmocka_unit_test(shrec_2017_keeps_order_ids_and_grades),
                                       cmocka_unit_test(shrec_2016_has_a_table_for_each_split),
                                       cmocka_unit_test(princeton_keeps_the_order_of_its_classes),
                                       cmocka_unit_test(mi3dor_has_lists_of_photos_and_of_views),
                                       cmocka_unit_test(labels_name_the_classes_where_folders_do_not),
                                       cmocka_unit_test(a_list_stays_inside_its_folder)};
    return RUN_IN_SCRATCH(tests);
}
