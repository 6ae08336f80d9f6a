#include "sets.h"

static const opening classes = {.kind = DATASET_CLASSES}, any = {.kind = DATASET_ANY};

static void classes_and_splits_come_in_either_order(void **state) {
    (void)state;
    put_all("first", "cup/Test/a.off|cup/train/b.off|cup/val/deep/c.off|train/test/d.off|train/train/e.off");
    const char *entries = "a.off cup test;b.off cup train;c.off cup val;d.off train test;e.off train train;";
    expect_set("first", classes, entries);
    expect_set("first/", any, entries);
    put_all("second", "test/cup/a.off|test/train/b.off|train/train/c.off");
    expect_set("second", classes, "a.off cup test;b.off train test;c.off train train;");
    put_all("unsplit", "cup/a.off|train/b.off");
    expect_set("unsplit", classes, "a.off cup train;b.off train train;");
}

static void any_folder_is_taken_whole(void **state) {
    (void)state;
    put_all("flat", "a.off|b.stl|skin.png");
    put("flat/train_log.txt", "step 1/10 loss 3\n");
    expect_set("flat", any, "a.off - train;b.stl - train;");
    expect_set("flat/b.stl", any, "b.stl - train;");
    expect_no_set("flat", DATASET_CLASSES, "at least two class folders");
    put_all("one", "cup/x/test/a.off|cup/x/y/b.off");
    expect_set("one", any, "a.off - test;b.off - train;");
    put_all("splits", "test/a.off|train/b.off|val/c.off");
    expect_set("splits", any, "a.off - test;b.off - train;c.off - val;");
    expect_no_set("splits", DATASET_CLASSES, "at least two class folders");
    put_all("loose", "a.off|cup/b.off|mug/test/c.off");
    expect_set("loose", any, "a.off - train;b.off - train;c.off - test;");
    expect_set("loose", (opening){.skipped = 1}, "b.off cup train;c.off mug test;");
    put("empty/notes.txt", "nothing");
    expect_no_set("empty", DATASET_ANY, "holds no shapes");
    expect_no_set("absent", DATASET_ANY, "No such file");
}

static void photos_are_never_views(void **state) {
    (void)state;
    put_all("photos", "cup/test/1.JPG|cup/test/2.webp|mug/test/1.png|mug/test/2.heic");
    expect_set("photos", (opening){DATASET_PHOTOS, .given.views = 1},
               "1.JPG cup test;2.webp cup test;1.png mug test;2.heic mug test;");
    expect_no_set("photos", DATASET_CLASSES, "may be ready-made views");
    expect_no_set("photos", DATASET_ANY, "may be ready-made views");
    expect_no_set("photos/cup", DATASET_PHOTOS, "needs photos in at least two");
}

static void modelnet_is_known_as_meshes_and_as_views(void **state) {
    const char *meshes = "bed_0001.off bed train;tv_stand_0002.off tv_stand test;";
    (void)state;
    put_all("meshes", "bed/train/bed_0001.off|tv_stand/test/tv_stand_0002.off");
    expect_set("meshes", (opening){.given.up = SSK_UP_Y, .layout = LAYOUT_MODELNET}, meshes);
    expect_set("meshes", (opening){.given = {.up = SSK_UP_X, .up_is_set = 1}, LAYOUT_MODELNET, SSK_UP_X},
               meshes);
    put_all("views/bed/train", "bed_0001_001.jpg|bed_0001_002.jpg|bed_0002_001.jpg|bed_0002_002.jpg");
    put_all("views/cup/test", "cup_0003_001.jpg|cup_0003_002.jpg");
    expect_set("views", (opening){.layout = LAYOUT_MODELNET, .views = 1},
               "bed_0001_001.jpg bed train;bed_0002_001.jpg bed train;cup_0003_001.jpg cup test;");
}

static void a_shapes_own_folder_is_no_class(void **state) {
    (void)state;
    put_all("own/cup", "a/a.0.png|a/a.1.png|b/b.0.png|b/b.1.png");
    put_all("own/mug", "c/c.0.png|c/c.1.png");
    expect_set("own", (opening){.views = 1}, "a.0.png cup train;b.0.png cup train;c.0.png mug train;");
    expect_set("own/cup", (opening){DATASET_ANY, .given.views = 1, .views = 1},
               "a.0.png - train;b.0.png - train;");
}

static void mcb_is_known_from_either_folder(void **state) {
    const char *entries = "00000002.obj Plates, circulate plates test;00000001.obj Hex nuts train;";
    (void)state;
    put_all("mcb/dataset_org_norm", "train/Hex nuts/00000001.obj|test/Plates, circulate plates/00000002.obj");
    expect_set("mcb", (opening){.layout = LAYOUT_MCB}, entries);
    expect_set("mcb/dataset_org_norm", (opening){.layout = LAYOUT_MCB}, entries);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(classes_and_splits_come_in_either_order),
                                       cmocka_unit_test(any_folder_is_taken_whole),
                                       cmocka_unit_test(photos_are_never_views),
                                       cmocka_unit_test(modelnet_is_known_as_meshes_and_as_views),
                                       cmocka_unit_test(a_shapes_own_folder_is_no_class),
                                       cmocka_unit_test(mcb_is_known_from_either_folder)};
    return RUN_IN_SCRATCH(tests);
}
