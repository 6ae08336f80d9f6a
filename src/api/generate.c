/* Writing procedural shapes as a labelled folder. */
#include "base/options.h"
#include "generate/folder.h"
#include "shapeseek/shapes.h"

ssk_status ssk_generate(const char *folder, size_t count, int families, uint64_t seed,
                        const ssk_options *given) {
    NOT_NULL(folder);
    ssk_options options;
    TRY(options_resolve(given, &options));
    if (!*folder)
        return FAIL(SSK_INVALID, "the folder's name is empty");
    if (families < 1)
        return FAIL(SSK_INVALID, "the number of families must be 1 or more, not %d", families);
    return generate_folder(
        &(generated_set){.root = folder, .count = count, .families = (size_t)families, .seed = seed},
        &options);
}
