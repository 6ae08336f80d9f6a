#include "sets.h"

#include <hdf5.h>
#include <unistd.h>

enum { POINTS = 512, CHUNK_ROWS = 16, MANY_ROWS = 100 };

static void write_array(hid_t file, const char *name, hid_t type, int rank, const hsize_t *sizes,
                        const void *values) {
    hid_t space = H5Screate_simple(rank, sizes, NULL), properties = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(properties, rank, (hsize_t[]){MIN(sizes[0], CHUNK_ROWS), sizes[1], 1});
    H5Pset_deflate(properties, 1);
    hid_t set = H5Dcreate2(file, name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT);
    assert_true(H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    assert_true((H5Dclose(set) | H5Pclose(properties) | H5Sclose(space)) >= 0);
}

/* Row r measures r + 1 by 2 by 3, and has label r % 2. */
static void write_clouds(const char *path, hsize_t rows) {
    static float clouds[MANY_ROWS][POINTS][3];
    uint8_t labels[MANY_ROWS];
    for (size_t row = 0; row < rows; row++) {
        memcpy(clouds[row][POINTS - 1], (float[]){(float)row + 1, 2, 3}, sizeof **clouds);
        labels[row] = row % 2;
    }
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    write_array(file, "data", H5T_NATIVE_FLOAT, 3, (hsize_t[]){rows, POINTS, 3}, clouds);
    write_array(file, "label", H5T_NATIVE_UINT8, 2, (hsize_t[]){rows, 1}, labels);
    assert_true(H5Fclose(file) >= 0);
}

static void modelnet_gives_a_path_for_each_row(void **state) {
    (void)state;
    put("set/shape_names.txt", "tv_stand\r\nbed\r\n");
    put("set/train_files.txt", "data/modelnet40_ply_hdf5_2048/train1.h5\n../../train0.h5\n");
    put("set/test_files.txt", "test0.h5");
    write_clouds("set/train0.h5", 1);
    write_clouds("set/train1.h5", 2);
    expect_no_set("set", DATASET_CLASSES, "test0.h5: No such file");
    write_clouds("set/test0.h5", 1);
    expect_set("set", (opening){.layout = LAYOUT_MODELNET, SSK_UP_Y},
               "train1.h5#0 tv_stand train;train1.h5#1 bed train;train0.h5#0 tv_stand train;"
               "test0.h5#0 tv_stand test;");
    put("set/shape_names.txt", "bed\n");
    expect_no_set("set", DATASET_CLASSES, "row 1 has label 1, but shape_names.txt has 1 classes");
}

static void rows_are_read_and_hashed_from_any_thread(void **state) {
    content_hash hashes[MANY_ROWS], copy;
    path_list list;
    int wrong = 0;
    (void)state;
    write_clouds("many.h5", MANY_ROWS);
#pragma omp parallel for num_threads(4) reduction(+ : wrong)
    for (int row = 0; row < MANY_ROWS; row++) {
        char path[PATH_MAX];
        shape cloud;
        wrong += shape_read(path_print(path, "many.h5#%d", row), &cloud) != SSK_OK ||
                 cloud.vertices[POINTS - 1][0] != (float)row + 1;
        wrong += collection_hash(path, NULL, hashes + row) != SSK_OK;
        shape_free(&cloud);
    }
    assert_int_equal(wrong, 0);
    expect_shape("many.h5#99", -POINTS, (vector3){100, 2, 3});
    write_clouds("few.h5", 2);
    expect_ok(collection_list((const char *[]){"few.h5#1"}, 1, NULL, &list));
    expect_ok(collection_hash(list.paths[0], NULL, &copy));
    assert_true(hash_equal(copy, hashes[1]) && !hash_equal(copy, hashes[0]));
    path_list_free(&list);
}

static void bad_files_are_refused_in_silence(void **state) {
    (void)state;
    write_clouds("good.h5", 2);
    write_clouds("cut.h5", 2);
    assert_int_equal(truncate("cut.h5", 3000), 0);
    hid_t file = H5Fcreate("link.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    assert_true(H5Lcreate_external("good.h5", "data", file, "data", H5P_DEFAULT, H5P_DEFAULT) >= 0);
    H5Fclose(file);
    H5Fclose(H5Fcreate("empty.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));

    int messages = dup(STDERR_FILENO);
    FILE *printed = tmpfile();
    dup2(fileno(printed), STDERR_FILENO);
    expect_refusal("good.h5", SSK_UNSUPPORTED, "FILE.h5#0");
    expect_refusal("good.h5#2", SSK_DAMAGED, "no such row");
    expect_refusal("cut.h5#0", SSK_DAMAGED, "cut short");
    expect_refusal("link.h5#0", SSK_UNSUPPORTED, "in the file itself");
    expect_refusal("empty.h5#0", SSK_UNSUPPORTED, "\"data\"");
    expect_refusal("absent.h5#0", SSK_IO, "No such file");
    dup2(messages, STDERR_FILENO);
    assert_int_equal(lseek(fileno(printed), 0, SEEK_END), 0);
    fclose(printed);
    close(messages);
}

int main(int argc, char **argv) {
    /* The module is sought beside argv[0], which must still be valid in the scratch folder. */
    char self[PATH_MAX];
    if (argc && *argv[0] != '/' && realpath(argv[0], self))
        return execl(self, self, NULL);
    const struct CMUnitTest tests[] = {cmocka_unit_test(modelnet_gives_a_path_for_each_row),
                                       cmocka_unit_test(rows_are_read_and_hashed_from_any_thread),
                                       cmocka_unit_test(bad_files_are_refused_in_silence)};
    return RUN_IN_SCRATCH(tests);
}
