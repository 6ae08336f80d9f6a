#include "fixture.h"

#include <ftw.h>
#include <string.h>
#include <unistd.h>

void write_model(const char *path, uint64_t seed) {
    static const char preset[] =
        "[points]\ncount = 32\nneighbours = 4\ntransform = no\nwidths = 8\noutputs = 16\n"
        "[views]\ncount = 2\nsize = 16\nbackbone = small\nwidths = 8 16\n"
        "[aggregate]\nwidth = 16\nhidden = 16\n";
    model_config config;
    neural_model *model;
    assert_ok(file_write("tiny.ini", preset, strlen(preset), false));
    assert_ok(config_from_preset("tiny.ini", NULL, 0, &config));
    config.descriptor = WIDTH;
    assert_ok(model_new(&config, (const char *[]){"a", "b"}, 2, seed, &model));
    assert_ok(model_declare(model));
    assert_ok(model_write(model, &model->weights, NULL, path));
    model_release(model);
}

void begin_writing(index_file *file) {
    assert_ok(index_file_open(file, "index", DATABASE_WRITE, VERIFY_ALL));
    if (!file->format) {
        neural_model *model;
        assert_ok(model_load("model", &model));
        assert_ok(spaces_start(file, model));
        model_release(model);
    }
    assert_ok(database_begin(&file->db, DATABASE_WRITE));
    assert_ok(spaces_load(file));
}

void end_writing(index_file *file) {
    assert_ok(database_end(&file->db, SSK_OK));
    index_file_close(file);
}

void write_tetrahedron(const char *path, double height) {
    char text[128];
    int size =
        snprintf(text, sizeof text,
                 "OFF\n4 4 0\n0 0 0\n3 0 0\n0 2 0\n0 0 %.3f\n3 0 2 1\n3 0 1 3\n3 1 2 3\n3 2 0 3\n", height);
    assert_ok(file_write(path, text, (size_t)size, false));
}

int enter_folder(void **state) {
    const char *base = getenv("TMPDIR");
    char *folder = *state = text_format("%s/shapeseek-XXXXXX", base && *base == '/' ? base : "/tmp");
    if (!folder || !mkdtemp(folder) || chdir(folder) != 0)
        return -1;
    write_model("model", 1);
    return 0;
}

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

int leave_folder(void **state) {
    int failed = chdir("/") || nftw(*state, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return failed;
}

int64_t number_from(const char *sql) {
    index_file file;
    int64_t number;
    begin_writing(&file);
    assert_ok(database_number(&file.db, sql, NULL, &number));
    end_writing(&file);
    return number;
}
