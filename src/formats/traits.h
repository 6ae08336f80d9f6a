/* The table of what is known about each format of shapes. Its rows stand beside their readers. */
#ifndef FORMATS_TRAITS_H
#define FORMATS_TRAITS_H

#include "base/paths.h"
#include "formats/builder.h"
#include "formats/input.h"

/* First bytes that show a format beyond doubt. `also`, if given, is anywhere in the first 2 KiB of text. */
typedef struct {
    const char *start, *also;
} format_sign;

typedef struct {
    const char *name;
    const char *extensions; /* lower case, with spaces between them */
    /* Starts at the file's first byte. NULL for a kind that is known but not read, with what to use instead.
     */
    ssk_status (*read)(input *in, builder *build);
    const char *convert_to;
    /* Rises whenever a file that could be read before gives another shape. The first is 0. */
    unsigned version;

    format_sign signs[2];
    /* For extensions that other files have too: whether this one's start is that of a shape. */
    bool (*holds_shape)(input *in);

    /* Adds the names of the files that hold a part of the shape, as the file spells them. */
    ssk_status (*list_companions)(input *in, path_list *names);

    bool is_meshed; /* from curved surfaces, which takes far longer than parsing */
    bool has_up;    /* unless the file says otherwise */
    ssk_up up;
} format_traits;

/* Each ends in a row without a name. */
extern const format_traits plain_formats[], scene_formats[];

/* The row after `row`, the first after NULL, and NULL after the last. */
const format_traits *format_next(const format_traits *row);
/* By the name alone, in any letter case; part.stl.gz is an STL. NULL if there is none. */
const format_traits *format_of(const char *path);
/* Whether the name is that of a format that is read. */
bool shape_has_extension(const char *path);

/* What was made from the file under another number is out of date. */
unsigned format_reading_version(const char *path);

/* For a row without a reader. The message is the same for every file of the kind. */
ssk_status format_refuse(const format_traits *kind);

#endif
