#include "support.h"

#include <ftw.h>
#include <unistd.h>

static char *scratch;

int enter_scratch(void **state) {
    (void)state;
    scratch = text_format("%s/shapeseek-test-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    return scratch && mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place) {
    (void)facts, (void)type, (void)place;
    return remove(path);
}

int leave_scratch(void **state) {
    (void)state;
    int result = nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(scratch);
    return result;
}

void expect_ok(ssk_status status) {
    if (status != SSK_OK)
        fail_msg("status %d: %s", status, error_message());
}

void write_text(const char *path, const char *text) {
    expect_ok(file_write(path, text, strlen(text), false));
}

/* On AArch64, OpenCASCADE meshes the IGES fixture's collapsed patches a little differently. */
static double area_tolerance(const char *path) {
#ifdef __aarch64__
    if (strstr(path, ".iges"))
        return 1e-3;
#endif
    (void)path;
    return 1e-5;
}

ssk_shape_info expect_shape(const char *path, double measure, vector3 extent) {
    ssk_shape_info info;
    expect_ok(ssk_inspect_shape(path, &info));
    double found = info.triangles ? info.area : -(double)info.points;
    vector3 size = {info.extent[0], info.extent[1], info.extent[2]};
    if (!(fabs(found - measure) <= area_tolerance(path) * fabs(measure) &&
          vector3_length(vector3_sub(size, extent)) <= 1e-5 * vector3_length(extent)))
        fail_msg("%s: measures %g, extent %g %g %g", path, found, size.x, size.y, size.z);
    return info;
}

void expect_refusal(const char *path, ssk_status status, const char *cause) {
    shape loaded;
    ssk_status found = shape_read(path, &loaded);
    const char *message = found == SSK_OK ? "" : error_message();
    if (found != status || strncmp(message, path, strlen(path)) != 0 || !strstr(message, cause) ||
        strpbrk(message, "\r\n"))
        fail_msg("%s: wanted status %d and \"%s\", got %d and \"%s\"", path, status, cause, found, message);
    assert_null(loaded.vertices);
}
