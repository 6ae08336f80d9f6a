/* PLY, as text or binary: the positions of its vertices or Gaussian splats, and the corners of its faces. */
#include "base/memory.h"
#include "formats/formats.h"

enum { MAX_ELEMENTS = 64, MAX_PROPERTIES = 1024 };

/* Compressed splats lie within the bounds of their chunk, to which so many in a row belong. */
enum { CHUNK_SPLATS = 256 };
#define FAINT_OPACITY 0.05

/* A chunk's bounds take the places of a vertex's values: its lower corner, and then its upper one. */
typedef enum {
    USE_X,
    USE_Y,
    USE_Z,
    USE_MAX_X,
    USE_MAX_Y,
    USE_MAX_Z,
    USE_OPACITY,
    USE_SPLAT_SCALE,
    USE_PACKED_POSITION,
    USE_PACKED_COLOUR,
    USE_CORNERS,
    USE_STRIPS,
    USE_NONE
} property_use;
enum { POSITION = (1 << USE_MAX_X) - 1, BOUNDS = (1 << USE_OPACITY) - 1 }; /* sets of those */

typedef struct {
    scalar_type type, length_type; /* the latter has no size unless this is a list */
    property_use use;
} property;

typedef struct {
    enum { ELEMENT_VERTEX, ELEMENT_FACE, ELEMENT_STRIPS, ELEMENT_CHUNK, ELEMENT_OTHER } kind;
    size_t count;
    int first, end; /* its properties */
    unsigned uses;  /* a bit for each that they have */
} element;

typedef struct {
    bool has_format, text, big_endian, has_faces;
    element elements[MAX_ELEMENTS];
    property properties[MAX_PROPERTIES];
    int element_count, property_count;
    double (*chunks)[6];
    size_t chunk_count, chunk_capacity, splat_count;
} ply_header;

static bool lists_corners(const element *part) {
    return part->kind == ELEMENT_FACE || part->kind == ELEMENT_STRIPS;
}

static bool has(const element *part, property_use use) { return part->uses & 1U << use; }

static property_use read_scalar_name(input *in, const element *owner) {
    static const char *const of_vertex[USE_NONE] = {[USE_X] = "x",
                                                    [USE_Y] = "y",
                                                    [USE_Z] = "z",
                                                    [USE_OPACITY] = "opacity",
                                                    [USE_SPLAT_SCALE] = "scale_0",
                                                    [USE_PACKED_POSITION] = "packed_position",
                                                    [USE_PACKED_COLOUR] = "packed_color"};
    static const char *const of_chunk[USE_NONE] = {"min_x", "min_y", "min_z", "max_x", "max_y", "max_z"};
    const char *const *names = owner->kind == ELEMENT_VERTEX  ? of_vertex
                               : owner->kind == ELEMENT_CHUNK ? of_chunk
                                                              : NULL;
    for (property_use use = USE_X; names && use < USE_NONE; use++)
        if (names[use] && input_word(in, names[use]))
            return use;
    return USE_NONE;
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
    else if (input_word(in, "chunk"))
        added->kind = ELEMENT_CHUNK;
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
    if (!list)
        added.use = read_scalar_name(in, owner);
    if (lists_corners(owner) && list && (input_word(in, "vertex_indices") || input_word(in, "vertex_index")))
        added.use = owner->kind == ELEMENT_FACE ? USE_CORNERS : USE_STRIPS;
    if (added.use != USE_NONE && has(owner, added.use))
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

static uint32_t as_bits(double value) { return value >= 0 && value <= UINT32_MAX ? (uint32_t)value : 0; }

/* The position has 11, 10 and 11 bits, and the colour ends in 8 of opacity. */
static ssk_status add_packed_splat(ply_header *header, const element *part, const double *values,
                                   builder *build) {
    size_t chunk = header->splat_count++ / CHUNK_SPLATS;
    if (chunk >= header->chunk_count)
        return FAIL(SSK_DAMAGED, "it has too few chunks for its compressed splats");
    const double *bounds = header->chunks[chunk];
    uint32_t bits = as_bits(values[USE_PACKED_POSITION]);
    double point[3] = {(bits >> 21) / 2047.0, (bits >> 11 & 1023) / 1023.0, (bits & 2047) / 2047.0};
    for (int axis = 0; axis < 3; axis++)
        point[axis] = bounds[axis] + point[axis] * (bounds[USE_MAX_X + axis] - bounds[axis]);
    bool faint =
        has(part, USE_PACKED_COLOUR) && (as_bits(values[USE_PACKED_COLOUR]) & 255) < FAINT_OPACITY * 255;
    return faint ? builder_faint_point(build, point) : builder_point(build, point);
}

static ssk_status add_vertex(ply_header *header, const element *part, const double *values, builder *build) {
    if (header->has_faces)
        return builder_vertex(build, values);
    if (!has(part, USE_X))
        return add_packed_splat(header, part, values, build);
    /* A splat's opacity is stored as its logit. */
    bool faint = has(part, USE_OPACITY) && has(part, USE_SPLAT_SCALE) &&
                 values[USE_OPACITY] < log(FAINT_OPACITY / (1 - FAINT_OPACITY));
    return faint ? builder_faint_point(build, values) : builder_point(build, values);
}

static ssk_status read_record(input *in, ply_header *header, const element *part, builder *build) {
    double values[USE_NONE + 1] = {0};
    for (const property *p = header->properties + part->first; p < header->properties + part->end; p++)
        TRY(p->length_type.size ? read_list(in, header->text, p, build)
                                : read_value(in, header->text, p->type, values + p->use));
    if (header->text && !input_line_is_over(in))
        return input_expected(in, "no more values than the header declares");
    if (part->kind == ELEMENT_CHUNK && (part->uses & BOUNDS) == BOUNDS) {
        TRY(RESERVE(header->chunks, header->chunk_capacity, header->chunk_count + 1));
        memcpy(header->chunks[header->chunk_count++], values, sizeof *header->chunks);
    }
    return part->kind == ELEMENT_VERTEX ? add_vertex(header, part, values, build) : SSK_OK;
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

static ssk_status read_records(input *in, ply_header *header, const element *part, builder *build) {
    bool packed = has(part, USE_PACKED_POSITION) && !has(part, USE_X) && !header->has_faces;
    if (part->count && part->kind == ELEMENT_VERTEX && (part->uses & POSITION) != POSITION && !packed)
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
static ssk_status read_surplus(input *in, ply_header *header, builder *build) {
    const element *last = header->elements + MAX(header->element_count, 1) - 1;
    bool faces = has(last, USE_CORNERS);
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

static ssk_status read_body(input *in, ply_header *header, builder *build) {
    if (in->wide && !header->text)
        return FAIL(SSK_DAMAGED, "its binary data was saved as UTF-16 text");
    if (header->text)
        input_allow_padding(in);
    for (int e = 0; e < header->element_count; e++)
        TRY(read_records(in, header, header->elements + e, build));
    return read_surplus(in, header, build);
}

ssk_status ply_read(input *in, builder *build) {
    ply_header header = {0};
    TRY(read_header(in, &header));
    ssk_status status = read_body(in, &header, build);
    free(header.chunks);
    return status;
}
