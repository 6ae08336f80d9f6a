/* PLY, as text or binary: the positions of its vertices and the corners of its faces. */
#include "base/memory.h"
#include "formats/formats.h"

enum { MAX_ELEMENTS = 64, MAX_PROPERTIES = 1024 };

typedef struct {
    scalar_type type, length_type; /* the latter has no size unless this is a list */
    enum { USE_X, USE_Y, USE_Z, USE_CORNERS, USE_STRIPS, USE_NONE } use;
} property;

typedef struct {
    enum { ELEMENT_VERTEX, ELEMENT_FACE, ELEMENT_STRIPS, ELEMENT_OTHER } kind;
    size_t count;
    int first, end; /* its properties */
    unsigned uses;  /* a bit for each that they have */
} element;

typedef struct {
    bool has_format, text, big_endian, has_faces;
    element elements[MAX_ELEMENTS];
    property properties[MAX_PROPERTIES];
    int element_count, property_count;
} ply_header;

static bool lists_corners(const element *part) {
    return part->kind == ELEMENT_FACE || part->kind == ELEMENT_STRIPS;
}

static ssk_status read_type(input *in, bool big_endian, scalar_type *type) {
    static const struct {
        const char *name, *alias;
        scalar_type type;
    } types[] = {
        {"char", "int8", {SCALAR_SIGNED, 1, false}},   {"uchar", "uint8", {SCALAR_UNSIGNED, 1, false}},
        {"short", "int16", {SCALAR_SIGNED, 2, false}}, {"ushort", "uint16", {SCALAR_UNSIGNED, 2, false}},
        {"int", "int32", {SCALAR_SIGNED, 4, false}},   {"uint", "uint32", {SCALAR_UNSIGNED, 4, false}},
        {"long", "int64", {SCALAR_SIGNED, 8, false}},  {"ulong", "uint64", {SCALAR_UNSIGNED, 8, false}},
        {"float", "float32", {SCALAR_REAL, 4, false}}, {"double", "float64", {SCALAR_REAL, 8, false}},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (input_word(in, types[i].name) || input_word(in, types[i].alias)) {
            *type = types[i].type;
            type->big_endian = big_endian;
            return SSK_OK;
        }
    return input_expected(in, "a property's type");
}

static ssk_status read_format(input *in, ply_header *header) {
    header->has_format = true;
    header->text = input_word(in, "ascii");
    header->big_endian = input_word(in, "binary_big_endian");
    if (!header->text && !header->big_endian && !input_word(in, "binary_little_endian"))
        return input_expected(in, "ascii, binary_little_endian or binary_big_endian");
    return SSK_OK;
}

static ssk_status read_element(input *in, ply_header *header) {
    if (header->element_count == MAX_ELEMENTS)
        return FAIL(SSK_UNSUPPORTED, "more than the limit of %d elements", MAX_ELEMENTS);
    element *added = header->elements + header->element_count++;
    *added = (element){.kind = ELEMENT_OTHER, .first = header->property_count, .end = header->property_count};
    if (input_word(in, "vertex"))
        added->kind = ELEMENT_VERTEX;
    else if (input_word(in, "face"))
        added->kind = ELEMENT_FACE;
    else if (input_word(in, "tristrips"))
        added->kind = ELEMENT_STRIPS;
    else
        input_skip_word(in);
    if (!input_count(in, &added->count))
        return input_expected(in, "an element's count");
    header->has_faces |= added->count && lists_corners(added);
    return SSK_OK;
}

static ssk_status read_property(input *in, ply_header *header) {
    if (header->property_count == MAX_PROPERTIES)
        return FAIL(SSK_UNSUPPORTED, "more than the limit of %d properties", MAX_PROPERTIES);
    element *owner = header->elements + header->element_count - 1;
    property added = {.use = USE_NONE};
    bool list = input_word(in, "list");
    if (list)
        TRY(read_type(in, header->big_endian, &added.length_type));
    TRY(read_type(in, header->big_endian, &added.type));
    if (owner->kind == ELEMENT_VERTEX && !list)
        added.use = input_word(in, "x")   ? USE_X
                    : input_word(in, "y") ? USE_Y
                    : input_word(in, "z") ? USE_Z
                                          : USE_NONE;
    if (lists_corners(owner) && list && (input_word(in, "vertex_indices") || input_word(in, "vertex_index")))
        added.use = owner->kind == ELEMENT_FACE ? USE_CORNERS : USE_STRIPS;
    if (added.use != USE_NONE && owner->uses & 1U << added.use)
        return FAIL(SSK_DAMAGED, "line %zu: the property is declared twice", in->line);
    owner->uses |= 1U << added.use;
    header->properties[header->property_count++] = added;
    owner->end++;
    return SSK_OK;
}

static ssk_status read_header(input *in, ply_header *header) {
    TRY(input_begin_text(in));
    if (!input_next_line(in) || !input_word(in, "ply"))
        return input_expected(in, "ply");
    while (input_next_line(in)) {
        if (input_prefix(in, "comment") || input_word(in, "obj_info"))
            continue;
        if (!header->has_format && input_word(in, "format")) {
            TRY(read_format(in, header));
        } else if (header->has_format && input_word(in, "element")) {
            TRY(read_element(in, header));
        } else if (header->element_count && input_word(in, "property")) {
            TRY(read_property(in, header));
        } else if (input_word(in, "end_header")) {
            input_finish_line(in);
            return SSK_OK;
        } else if (header->element_count || is_digit(*in->at)) {
            /* Before the elements, some writers sign their name without the word "comment". */
            break;
        }
    }
    return input_expected(in, header->has_format ? "element, property or end_header" : "format");
}

static inline ssk_status read_value(input *in, bool text, scalar_type type, double *value) {
    if (text)
        return input_number(in, value) ? SSK_OK : input_expected(in, "a number");
    const char *bytes = input_take(in, type.size);
    if (!bytes)
        return FAIL(SSK_DAMAGED, "cut short: it holds less than its header announces");
    *value = scalar_decode(bytes, type);
    return SSK_OK;
}

static inline ssk_status as_whole(double value, size_t *whole) {
    if (!(value >= 0 && value <= UINT32_MAX) || (double)(uint32_t)value != value)
        return FAIL(SSK_DAMAGED, "a list has a length or a vertex number that is negative or not whole");
    *whole = (uint32_t)value;
    return SSK_OK;
}

static inline ssk_status read_whole(input *in, bool text, scalar_type type, size_t *whole) {
    double value = 0;
    TRY(read_value(in, text, type, &value));
    return as_whole(value, whole);
}

/* -1 ends a strip and starts the next. */
static ssk_status read_strips(input *in, bool text, scalar_type type, size_t length, builder *build) {
    size_t earlier[2] = {0, 0}, vertex = 0;
    for (size_t i = 0, place = 0; i < length; i++) {
        double value = 0;
        TRY(read_value(in, text, type, &value));
        if (value == -1 || value == UINT32_MAX) {
            place = 0;
            continue;
        }
        TRY(as_whole(value, &vertex));
        TRY(builder_strip_corner(build, place++, vertex, earlier));
    }
    return SSK_OK;
}

static ssk_status read_list(input *in, bool text, const property *list, builder *build) {
    size_t length = 0, vertex = 0;
    double ignored;
    TRY(read_whole(in, text, list->length_type, &length));
    if (list->use == USE_STRIPS)
        return read_strips(in, text, list->type, length, build);
    for (size_t i = 0; i < length; i++)
        if (list->use == USE_CORNERS) {
            TRY(read_whole(in, text, list->type, &vertex));
            TRY(builder_corner(build, vertex));
        } else {
            TRY(read_value(in, text, list->type, &ignored));
        }
    return list->use == USE_CORNERS ? builder_end_face(build) : SSK_OK;
}

static ssk_status read_record(input *in, const ply_header *header, const element *part, builder *build) {
    double values[USE_NONE + 1] = {0};
    for (const property *p = header->properties + part->first; p < header->properties + part->end; p++)
        TRY(p->length_type.size ? read_list(in, header->text, p, build)
                                : read_value(in, header->text, p->type, values + p->use));
    if (header->text && !input_line_is_over(in))
        return input_expected(in, "no more values than the header declares");
    if (part->kind != ELEMENT_VERTEX)
        return SSK_OK;
    return header->has_faces ? builder_vertex(build, values) : builder_point(build, values);
}

static bool has_record(input *in, const ply_header *header) {
    return header->text ? input_next_line(in) : input_bytes_left(in) > 0;
}

/* Bytes that were lost along the way, as when line ends are converted, would first show as wild numbers. */
static ssk_status check_length(const input *in, const ply_header *header, const element *vertices) {
    size_t least = 0;
    for (const property *p = header->properties + vertices->first; p < header->properties + vertices->end;
         p++)
        least += p->length_type.size ? p->length_type.size : p->type.size;
    size_t held = input_bytes_left(in) / MAX(least, 1);
    return held < vertices->count ? input_cut_short(held, vertices->count, "vertices") : SSK_OK;
}

static ssk_status read_records(input *in, const ply_header *header, const element *part, builder *build) {
    const unsigned position = 1U << USE_X | 1U << USE_Y | 1U << USE_Z;
    if (part->count && part->kind == ELEMENT_VERTEX && (part->uses & position) != position)
        return FAIL(SSK_UNSUPPORTED, "its vertices lack the properties x, y and z");
    if (part->count && lists_corners(part) && !(part->uses & (1U << USE_CORNERS | 1U << USE_STRIPS)))
        return FAIL(SSK_UNSUPPORTED, "its faces lack the list vertex_indices");
    if (!header->text && part->kind == ELEMENT_VERTEX)
        TRY(check_length(in, header, part));
    for (size_t r = 0; r < part->count && part->first < part->end; r++) {
        if (!has_record(in, header)) {
            ssk_status failure = input_cut_short(r, part->count,
                                                 part->kind == ELEMENT_VERTEX ? "vertices"
                                                 : part->kind == ELEMENT_FACE ? "faces"
                                                                              : "records");
            if (part->kind != ELEMENT_FACE)
                return failure;
            builder_doubt(build, failure);
            break;
        }
        TRY(read_record(in, header, part, build));
    }
    return SSK_OK;
}

/* The last element's count may be too low. A line of text shows whether it is one more point; bytes do not.
 */
static ssk_status read_surplus(input *in, const ply_header *header, builder *build) {
    const element *last = header->elements + MAX(header->element_count, 1) - 1;
    bool faces = last->uses & 1U << USE_CORNERS;
    bool points = last->kind == ELEMENT_VERTEX && last->count && header->text && !header->has_faces;
    for (bool more = header->text ? input_next_line(in) : !input_only_padding(in); more;
         more = has_record(in, header)) {
        if (!(faces || points) || read_record(in, header, last, build) != SSK_OK)
            return input_surplus();
        if (faces)
            builder_doubt(build, input_surplus());
    }
    return SSK_OK;
}

ssk_status ply_read(input *in, builder *build) {
    ply_header header = {0};
    TRY(read_header(in, &header));
    if (in->wide && !header.text)
        return FAIL(SSK_DAMAGED, "its binary data was saved as UTF-16 text");
    for (int e = 0; e < header.element_count; e++)
        TRY(read_records(in, &header, header.elements + e, build));
    return read_surplus(in, &header, build);
}
