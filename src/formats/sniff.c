/* Tells a format by a file's first bytes, for files that were given the wrong name. */
#include "base/memory.h"
#include "formats/formats.h"
#include "formats/scene/names.h"

enum { PROBED = 2048, IGES_SECTION_COLUMN = 72 };

static const struct {
    const char *start, *cause;
    ssk_status status;
} impostors[] = {
    {"version https://git-lfs", "a Git LFS pointer, not the file itself; run \"git lfs pull\"", SSK_DAMAGED},
    {"<!DOCTYPE html", "a web page, not a shape; download the file again", SSK_DAMAGED},
    {"<!doctype html", "a web page, not a shape; download the file again", SSK_DAMAGED},
    {"\x1f\x8b\x08", "compressed twice; unpack it", SSK_UNSUPPORTED},
    {"7z\xbc\xaf", "a 7-Zip archive; rename it to .7z", SSK_UNSUPPORTED},
    {"Rar!\x1a", "a RAR archive; rename it to .rar", SSK_UNSUPPORTED},
};

static bool is_off(char *text) {
    input rest = {.at = text};
    size_t vertices, faces, edges;
    if (!name_starts_with(text, "OFF"))
        return false;
    rest.at += 3 + strspn(text + 3, " \t\r\n");
    return input_count(&rest, &vertices) && input_count(&rest, &faces) && input_count(&rest, &edges);
}

/* Its first statement is one that OBJ files start with, and a line gives a vertex. */
static bool is_obj(char *text) {
    while (*text == '#') {
        text += strcspn(text, "\r\n");
        text += strspn(text, " \t\r\n");
    }
    char *vertex = strstr(text, "\nv ");
    input first = {.at = text}, rest = {.at = vertex ? vertex + 2 : NULL, .separator = '\n'};
    double x, y, z;
    return vertex && input_number(&rest, &x) && input_number(&rest, &y) && input_number(&rest, &z) &&
           (input_word(&first, "v") || input_word(&first, "o") || input_word(&first, "g") ||
            input_word(&first, "mtllib"));
}

static bool is_iges(const char *text) {
    return strcspn(text, "\r\n") > IGES_SECTION_COLUMN &&
           (name_starts_with(text + IGES_SECTION_COLUMN, "S      1") ||
            name_starts_with(text + IGES_SECTION_COLUMN, "S0000001"));
}

ssk_status sniff_format(input *in, const format_traits **shown) {
    char probe[PROBED + 1] = "";
    /* A binary STL may start with anything. */
    *shown = stl_fits_binary(in) ? format_of(".stl") : NULL;
    if (*shown)
        return SSK_OK;
    memcpy(probe, in->at, MIN((size_t)(in->end - in->at), PROBED));
    char *text = probe + (name_starts_with(probe, "\xef\xbb\xbf") ? 3 : 0);
    text += strspn(text, " \t\r\n");
    for (size_t i = 0; i < COUNT_OF(impostors); i++)
        if (name_starts_with(text, impostors[i].start))
            return FAIL(impostors[i].status, "%s", impostors[i].cause);
    while ((*shown = format_next(*shown)))
        for (const format_sign *sign = (*shown)->signs; sign < (*shown)->signs + COUNT_OF((*shown)->signs);
             sign++)
            if (sign->start && name_starts_with(text, sign->start) &&
                (!sign->also || strstr(text, sign->also)))
                return SSK_OK;
    *shown = format_of(name_starts_with(text, "PK\3\4") ? ".3mf"
                       : is_off(text)                   ? ".off"
                       : is_obj(text)                   ? ".obj"
                       : is_iges(probe)                 ? ".iges"
                                                        : "");
    return SSK_OK;
}
