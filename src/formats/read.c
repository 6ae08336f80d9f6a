/* Chooses a file's reader. */
#include "base/c_locale.h"
#include "base/file.h"
#include "base/memory.h"
#include "formats/formats.h"
#include "formats/plain/rows.h"

typedef struct {
    const char *extension;
    ssk_status (*read)(input *in, builder *build);
    bool (*holds_shape)(input *in); /* NULL where the extension says so */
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
    {"pcd", pcd_read, NULL},
    {"gltf", gltf_read, NULL},
    {"glb", gltf_read, NULL},
    {"3mf", threemf_read, NULL},
    {"fbx", fbx_read, NULL},
    {"dae", collada_read, NULL},
    {"step", step_read, NULL},
    {"stp", step_read, NULL},
    {"iges", iges_read, NULL},
    {"igs", iges_read, NULL},
};

static const format *format_named(const char *extension) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (c_strcasecmp(extension, formats[i].extension) == 0)
            return formats + i;
    return NULL;
}

static const format *format_of(const char *path) { return format_named(path_extension(path)); }

static ssk_status read_content(input *in, builder *build) {
    const char *shown;
    if (!in->size)
        return FAIL(SSK_DAMAGED, "the file is empty");
    if (c_strcasecmp(path_extension(in->path), "h5") == 0)
        return FAIL(SSK_UNSUPPORTED, "an HDF5 file holds many shapes; name one as FILE.h5#0");
    TRY(sniff_format(in, &shown));
    const format *kind = shown ? format_named(shown) : format_of(in->path);
    if (!kind)
        return FAIL(SSK_UNSUPPORTED, "not a shape: the formats are STL, OBJ, PLY, OFF, 3MF, glTF, GLB, FBX, "
                                     "DAE, STEP, IGES, PCD, XYZ, PTS, CSV, TXT and NPY");
    TRY(kind->read(in, build));
    return builder_finish(build);
}

static ssk_status read_file(const char *path, builder *build) {
    input in;
    TRY(input_open(&in, path));
    return error_about(path, input_close(&in, read_content(&in, build)));
}

ssk_status shape_parse(const char *path, shape *result) {
    builder build = {0};
    *result = (shape){0};
    ssk_status status = row_file_length(path) ? row_read(path, &build) : read_file(path, &build);
    builder_free(&build);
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
