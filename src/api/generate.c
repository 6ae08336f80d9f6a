/* Writing procedural shapes as a labelled folder. */
#include "generate/generate.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/options.h"
#include "formats/write.h"
#include "shapeseek/shapes.h"

enum { TEST_EVERY = 5 };

static ssk_status generate_file(const char *root, size_t place, size_t families, uint64_t seed) {
    size_t number = place / families + 1;
    int family = (int)(place % families);
    char name[GENERATE_NAME_SIZE];
    generate_family_name(family, name);
    char *folder = text_format("%s/%s/%s", root, name, number % TEST_EVERY ? "train" : "test");
    char *path = folder ? text_format("%s/%s_%04zu.off", folder, name, number) : NULL;
    shape made = {0};
    ssk_status status = path ? folder_create(folder) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = generate_shape(family, random_branch(random_seeded(seed), place), &made);
    if (status == SSK_OK)
        status = shape_write_off(&made, path);
    shape_free(&made);
    free(folder);
    free(path);
    return status;
}

ssk_status ssk_generate(const char *folder, size_t count, int families, uint64_t seed,
                        const ssk_options *given) {
    NOT_NULL(folder);
    ssk_options options;
    TRY(options_resolve(given, &options));
    if (!*folder)
        return FAIL(SSK_INVALID, "the folder's name is empty");
    if (families < 1)
        return FAIL(SSK_INVALID, "the number of families must be 1 or more, not %d", families);
    for (size_t place = 0; place < count; place++) {
        TRY(generate_file(folder, place, (size_t)families, seed));
        TRY(report_progress(&options, "generating", place + 1, count));
    }
    return SSK_OK;
}
