/* Chooses a file's reader. */
#include "base/c_locale.h"
#include "base/file.h"
#include "base/memory.h"
#include "formats/formats.h"
#include "formats/plain/rows.h"
#include "formats/wrapping.h"

#include <string.h>

static ssk_status refuse_unknown(void) {
    char names[512] = "";
    for (const format_traits *row = NULL; (row = format_next(row));)
        if (row->read)
            snprintf(strchr(names, '\0'), sizeof names - strlen(names), "%s%s", *names ? ", " : "",
                     row->name);
    return FAIL(SSK_UNSUPPORTED, "not a shape: the formats are %s", names);
}

static ssk_status read_content(input *in, builder *build) {
    const format_traits *shown;
    if (!in->size)
        return FAIL(SSK_DAMAGED, "the file is empty");
    if (c_strcasecmp(path_extension(in->path), "h5") == 0)
        return FAIL(SSK_UNSUPPORTED, "an HDF5 file holds many shapes; name one as FILE.h5#0");
    TRY(sniff_format(in, &shown));
    const format_traits *kind = shown ? shown : format_of(in->path);
    if (!kind)
        return refuse_unknown();
    if (!kind->read)
        return format_refuse(kind);
    build->made.has_up = kind->has_up;
    build->made.up = kind->up;
    in->recognised = shown;
    TRY(kind->read(in, build));
    return builder_finish(build);
}

static ssk_status read_file(const file_origin *from, const char *path, builder *build) {
    const format_traits *named = format_of(path);
    input in;
    /* Many such files are ZIP archives, and would be taken for others. */
    TRY(named && !named->read ? input_open_from(&in, from, path) : input_open_unwrapped(&in, from, path));
    ssk_status status = named && !named->read ? format_refuse(named) : read_content(&in, build);
    return input_close(&in, input_verify(&in, status));
}

static ssk_status take_shape(builder *build, ssk_status status, shape *result) {
    builder_free(build);
    *result = status == SSK_OK ? build->made : (shape){0};
    if (status != SSK_OK)
        shape_free(&build->made);
    return status;
}

ssk_status shape_parse_from(const file_origin *from, const char *path, shape *result) {
    builder build = {0};
    return take_shape(&build, read_file(from, path, &build), result);
}

ssk_status shape_parse(const char *path, shape *result) {
    builder build = {0};
    return row_file_length(path) ? take_shape(&build, row_read(path, &build), result)
                                 : error_about(path, shape_parse_from(&plain_files, path, result));
}

bool shape_is_recognised_in(const file_origin *from, const char *path) {
    const format_traits *kind = format_of(path);
    input in;
    /* What cannot be opened might be a shape, and reading it will say what is wrong. */
    if (!kind || !kind->holds_shape || input_open_unwrapped(&in, from, path) != SSK_OK)
        return kind && kind->read;
    bool holds = kind->holds_shape(&in);
    return input_close(&in, SSK_OK) == SSK_IO || holds;
}

bool shape_is_recognised(const char *path) { return shape_is_recognised_in(&plain_files, path); }
