#include "fixture.h"

#include "encode/describer.h"

#include <ftw.h>
#include <string.h>
#include <unistd.h>

void write_model(const char *path, uint64_t seed) {
    static const char preset[] =
        "[points]\ncount = 32\nneighbours = 4\ntransform = no\nwidths = 8\noutputs = 16\n"
        "[views]\ncount = 2\nsize = 16\nbackbone = small\nwidths = 8 16\n"
        "[aggregate]\nwidth = 16\nhidden = 16\n";
    model_config config;
    ssk_model *model;
    describer *builder; /* building the network makes its tensors */
    assert_ok(file_write("tiny.ini", preset, strlen(preset), false));
    assert_ok(config_from_preset("tiny.ini", NULL, 0, &config));
    config.descriptor = WIDTH;
    assert_ok(model_create(&config, (const char *[]){"a", "b"}, 2, seed, NULL, &model));
    assert_ok(describer_create(model, (describer_request){.job = DESCRIBE_SHAPES}, &builder));
    assert_ok(model_write(model, &model->weights, NULL, path));
    describer_free(builder);
    model_free(model);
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
