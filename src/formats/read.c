/* Chooses a file's reader. */
#include "base/c_locale.h"
#include "base/file.h"
#include "base/memory.h"
#include "formats/formats.h"
#include "formats/plain/rows.h"

static ssk_status read_content(input *in, builder *build) {
    const format_traits *shown;
    if (!in->size)
        return FAIL(SSK_DAMAGED, "the file is empty");
    if (c_strcasecmp(path_extension(in->path), "h5") == 0)
        return FAIL(SSK_UNSUPPORTED, "an HDF5 file holds many shapes; name one as FILE.h5#0");
    TRY(sniff_format(in, &shown));
    const format_traits *kind = shown ? shown : format_of(in->path);
    if (!kind)
        return FAIL(SSK_UNSUPPORTED, "not a shape: the formats are STL, OBJ, PLY, OFF, 3MF, glTF, GLB, FBX, "
                                     "DAE, STEP, IGES, PCD, XYZ, PTS, CSV, TXT and NPY");
    if (!kind->read)
        return format_refuse(kind);
    build->made.has_up = kind->has_up;
    build->made.up = kind->up;
    in->recognised = shown;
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

bool shape_is_recognised(const char *path) {
    const format_traits *kind = format_of(path);
    input in;
    /* What cannot be opened might be a shape, and reading it will say what is wrong. */
    if (!kind || !kind->holds_shape || input_open(&in, path) != SSK_OK)
        return kind && kind->read;
    bool holds = kind->holds_shape(&in);
    return input_close(&in, SSK_OK) == SSK_IO || holds;
}
