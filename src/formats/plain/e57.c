/* ASTM E57, through a module. */
#include "base/module.h"
#include "formats/plain/e57_module.h"
#include "formats/plain/readers.h"

#include <unistd.h>

static ssk_status take(void *build, const double point[3]) { return builder_point(build, point); }

ssk_status e57_read(input *in, builder *build) {
    const void *table;
    int descriptor;
    size_t size;
    if (!input_starts_with(in, "ASTM-E57"))
        return FAIL(SSK_DAMAGED, "not an E57 file");
    if (module_load("e57", "reading E57", &table) != SSK_OK)
        return FAIL(SSK_UNSUPPORTED, "%s; convert it to PLY or LAS", error_message());
    TRY(input_open_seekable(in, &descriptor, &size));
    e57_listener listener = {.user = build, .take = take};
    ssk_status status = ((const e57_module *)table)->read(descriptor, &listener);
    close(descriptor);
    build->made.metres = 1;
    return *listener.cause ? FAIL(status, "%s", listener.cause) : status;
}
