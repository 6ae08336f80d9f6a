/* Chooses a file's reader. */
#include "base/file.h"
#include "base/memory.h"
#include "shape/read/formats.h"
#include "shape/read/rows.h"

#include <strings.h>

typedef struct {
    const char *extension;
    ssk_status (*read)(input *in, builder *build); /* NULL for a shape format that has no reader */
    bool (*holds_shape)(input *in);                /* NULL where the extension says so */
} format;

static const format formats[] = {
    {"off", off_read, NULL},
    {"obj", obj_read, NULL},
    {"stl", stl_read, NULL},
    {"ply", ply_read, NULL},
    {"xyz", table_read, NULL},
    {"pts", table_read, NULL},
    {"csv", table_read, table_holds_points},
    {"txt", table_read, table_holds_points},
    {"npy", npy_read, npy_holds_points},
    {"gltf", NULL, NULL},
    {"glb", NULL, NULL},
    {"3mf", NULL, NULL},
    {"fbx", NULL, NULL},
    {"dae", NULL, NULL},
    {"pcd", NULL, NULL},
    {"step", NULL, NULL},
    {"stp", NULL, NULL},
    {"iges", NULL, NULL},
    {"igs", NULL, NULL},
};

static const format *format_of(const char *path) {
    const char *extension = path_extension(path);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(extension, formats[i].extension) == 0)
            return formats + i;
    return NULL;
}

static ssk_status read_content(input *in, const char *path, builder *build) {
    const format *kind = format_of(path);
    if (!in->size)
        return FAIL(SSK_DAMAGED, "the file is empty");
    if (input_starts_with(in, "version https://git-lfs"))
        return FAIL(SSK_DAMAGED, "a Git LFS pointer, not the file itself; run \"git lfs pull\"");
    if (strcasecmp(path_extension(path), "h5") == 0)
        return FAIL(SSK_UNSUPPORTED, "an HDF5 file holds many shapes; name one as FILE.h5#0");
    if (!kind)
        return FAIL(
            SSK_UNSUPPORTED,
            "not a shape: the name must end in .off, .obj, .stl, .ply, .npy, .xyz, .pts, .csv or .txt");
    if (!kind->read)
        return FAIL(SSK_UNSUPPORTED, "the .%s format is not supported; save it as OBJ, STL or PLY",
                    kind->extension);
    TRY(kind->read(in, build));
    return builder_finish(build);
}

static ssk_status read_file(const char *path, builder *build) {
    input in;
    TRY(input_open(&in, path));
    return error_about(path, input_close(&in, read_content(&in, path, build)));
}

ssk_status shape_parse(const char *path, shape *result) {
    builder build = {0};
    *result = (shape){0};
    ssk_status status = row_file_length(path) ? row_read(path, &build) : read_file(path, &build);
    free(build.corners);
    if (status == SSK_OK)
        *result = build.made;
    else
        shape_free(&build.made);
    return status;
}

bool shape_has_extension(const char *path) { return format_of(path) != NULL; }

bool shape_is_recognised(const char *path) {
    const format *kind = format_of(path);
    input in;
    /* What cannot be opened might be a shape, and reading it will say what is wrong. */
    if (!kind || !kind->holds_shape || input_open(&in, path) != SSK_OK)
        return kind != NULL;
    bool holds = kind->holds_shape(&in);
    return input_close(&in, SSK_OK) == SSK_IO || holds;
}
