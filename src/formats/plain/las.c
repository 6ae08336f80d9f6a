/* ASPRS LAS 1.0 to 1.4, and LAZ, which is LAS with its points compressed. Every format of point starts alike.
 */
#include "base/memory.h"
#include "base/module.h"
#include "formats/plain/laz_module.h"
#include "formats/plain/readers.h"
#include "formats/scalar.h"

#include <unistd.h>

/* Places in the header, which later versions extend. */
enum {
    MAJOR_AT = 24,
    MINOR_AT = 25,
    HEADER_SIZE_AT = 94,
    POINTS_START_AT = 96,
    RECORD_COUNT_AT = 100,
    FORMAT_AT = 104,
    POINT_SIZE_AT = 105,
    COUNT_AT = 107,
    SCALE_AT = 131,
    OFFSET_AT = 155,
    FIRST_HEADER_SIZE = 227,
    WAVEFORMS_START_AT = 227,
    LATE_RECORDS_START_AT = 235,
    WIDE_COUNT_AT = 247
};
/* In a record between the header and the points. */
enum { OWNER_AT = 2, KIND_AT = 18, LENGTH_AT = 20, RECORD_HEADER_SIZE = 54 };
enum { KIND_WKT = 2112, KIND_GEO_KEYS = 34735 };
enum { KEY_MODEL = 1024, KEY_UNIT = 3076, KEY_HEIGHT_UNIT = 4099, MODEL_GEOGRAPHIC = 2 };
enum { COMPRESSED = 0xc0, SMALLEST_POINT = 20, FIRST_EXTENDED_FORMAT = 6, LOW_NOISE = 7, HIGH_NOISE = 18 };

typedef struct {
    builder *build;
    size_t points_start, points_end, point_size, count;
    unsigned format;
    bool compressed, has_flags;
    double scale[3], offset[3];
    double height_metres; /* in a unit of z; 0 if unknown */
} las_file;

/* A field that the header is too short for is 0. */
static size_t whole_at(const char *bytes, size_t size, size_t place, unsigned width) {
    if (place + width > size)
        return 0;
    return (size_t)fmin(scalar_decode(bytes + place, (scalar_type){.kind = SCALAR_UNSIGNED, .size = width}),
                        0x1p62);
}

/* By EPSG's codes. */
static double metres_in(size_t unit) {
    return unit == 9001 ? 1 : unit == 9002 ? 0.3048 : unit == 9003 ? 1200.0 / 3937 : 0;
}

/* After a heading of its own size, each key is four numbers: its name, where its value is, a count, and the
 * value. */
static void read_geo_keys(las_file *file, const char *keys, size_t size) {
    for (size_t at = 8; at + 8 <= size; at += 8) {
        size_t key = whole_at(keys, size, at, 2), value = whole_at(keys, size, at + 6, 2);
        if (key == KEY_MODEL && value == MODEL_GEOGRAPHIC)
            file->build->axes = AXES_DEGREES;
        else if (key == KEY_UNIT)
            file->build->made.metres = metres_in(value);
        else if (key == KEY_HEIGHT_UNIT)
            file->height_metres = metres_in(value);
    }
}

static bool mentions(const char *text, size_t size, const char *word) {
    return memmem(text, size, word, strlen(word)) != NULL;
}

/* A projected system names the geographic one that it rests on. */
static void read_wkt(las_file *file, const char *text, size_t size) {
    if (mentions(text, size, "PROJCS[") || mentions(text, size, "PROJCRS["))
        file->build->axes = AXES_LENGTHS;
    else if (mentions(text, size, "GEOGCS[") || mentions(text, size, "GEOGCRS["))
        file->build->axes = AXES_DEGREES;
}

/* From `place` up to the points. Writers miscount these records, so a bad one only ends them. */
static ssk_status read_records(input *in, las_file *file, size_t place, size_t count) {
    const char *bytes;
    for (; count && place + RECORD_HEADER_SIZE <= file->points_start &&
           (bytes = input_peek(in, RECORD_HEADER_SIZE));
         count--) {
        size_t size = whole_at(bytes, RECORD_HEADER_SIZE, LENGTH_AT, 2),
               kind = whole_at(bytes, RECORD_HEADER_SIZE, KIND_AT, 2);
        if (place + RECORD_HEADER_SIZE + size > file->points_start ||
            !(bytes = input_take(in, RECORD_HEADER_SIZE + size)))
            break;
        place += RECORD_HEADER_SIZE + size;
        if (memcmp(bytes + OWNER_AT, "LASF_Projection", sizeof "LASF_Projection" - 1) != 0)
            continue;
        if (kind == KIND_GEO_KEYS)
            read_geo_keys(file, bytes + RECORD_HEADER_SIZE, size);
        else if (kind == KIND_WKT)
            read_wkt(file, bytes + RECORD_HEADER_SIZE, size);
    }
    return input_skip(in, file->points_start - place) ? SSK_OK
                                                      : FAIL(SSK_DAMAGED, "cut short before its points");
}

/* Surveys mix feet and metres. */
static void use_one_unit(las_file *file) {
    double metres = file->build->axes == AXES_DEGREES ? 1 : file->build->made.metres;
    if (metres && file->height_metres) {
        file->scale[2] *= file->height_metres / metres;
        file->offset[2] *= file->height_metres / metres;
    }
}

static ssk_status read_header(input *in, las_file *file) {
    if (!input_starts_with(in, "LASF"))
        return FAIL(SSK_DAMAGED, "not a LAS file");
    const char *bytes = input_peek(in, FIRST_HEADER_SIZE);
    size_t size = bytes ? whole_at(bytes, FIRST_HEADER_SIZE, HEADER_SIZE_AT, 2) : 0;
    if (size < FIRST_HEADER_SIZE || !(bytes = input_take(in, size)))
        return FAIL(SSK_DAMAGED, "its header is cut short");
    if (bytes[MAJOR_AT] != 1)
        return FAIL(SSK_UNSUPPORTED, "only LAS 1 is supported");
    int minor = (unsigned char)bytes[MINOR_AT];
    size_t wide_count = minor >= 4 ? whole_at(bytes, size, WIDE_COUNT_AT, 8) : 0;
    file->count = wide_count ? wide_count : whole_at(bytes, size, COUNT_AT, 4);
    file->points_start = whole_at(bytes, size, POINTS_START_AT, 4);
    file->points_end = in->size;
    for (int later = 3; later <= MIN(minor, 4); later++) {
        size_t start = whole_at(bytes, size, later == 3 ? WAVEFORMS_START_AT : LATE_RECORDS_START_AT, 8);
        if (start >= file->points_start)
            file->points_end = MIN(file->points_end, start);
    }
    file->point_size = whole_at(bytes, size, POINT_SIZE_AT, 2);
    file->format = (unsigned char)bytes[FORMAT_AT] & ~(unsigned)COMPRESSED;
    file->compressed = bytes[FORMAT_AT] & COMPRESSED;
    file->has_flags = minor >= 1;
    scalar_decode_point(bytes + SCALE_AT, (scalar_type){.kind = SCALAR_REAL, .size = 8}, file->scale);
    scalar_decode_point(bytes + OFFSET_AT, (scalar_type){.kind = SCALAR_REAL, .size = 8}, file->offset);
    if (file->points_start < size || file->point_size < SMALLEST_POINT ||
        !isnormal(file->scale[0] * file->scale[1] * file->scale[2]))
        return FAIL(SSK_DAMAGED, "its header gives its points no valid place, size or scale");
    TRY(read_records(in, file, size, whole_at(bytes, size, RECORD_COUNT_AT, 4)));
    use_one_unit(file);
    return SSK_OK;
}

static ssk_status add_point(void *user, const las_point *stored) {
    const las_file *file = user;
    double point[3];
    for (int axis = 0; axis < 3; axis++)
        point[axis] = stored->steps[axis] * file->scale[axis] + file->offset[axis];
    bool noise = stored->withheld || stored->class == LOW_NOISE || stored->class == HIGH_NOISE;
    return noise && file->has_flags ? builder_faint_point(file->build, point)
                                    : builder_point(file->build, point);
}

static ssk_status read_points(input *in, las_file *file) {
    bool extended = file->format >= FIRST_EXTENDED_FORMAT;
    /* A writer that streams cannot go back to fill in the count. */
    size_t count = file->count ? file->count : (file->points_end - file->points_start) / file->point_size;
    for (size_t p = 0; p < count; p++) {
        const char *bytes = input_take(in, file->point_size);
        if (!bytes)
            return input_cut_short(p, count, "points");
        las_point stored = {.withheld = bytes[15] & (extended ? 0x04 : 0x80),
                            .class = extended ? (unsigned char)bytes[16] : bytes[15] & 0x1f};
        scalar_decode_point(bytes, (scalar_type){.kind = SCALAR_SIGNED, .size = 4}, stored.steps);
        TRY(add_point(file, &stored));
    }
    return SSK_OK;
}

static ssk_status read_compressed(input *in, las_file *file) {
    const void *table;
    int descriptor;
    size_t size;
    if (module_load("laz", "reading LAZ", &table) != SSK_OK)
        return FAIL(SSK_UNSUPPORTED, "%s; convert it to LAS", error_message());
    TRY(input_open_seekable(in, &descriptor, &size));
    const char *cause = NULL;
    ssk_status status = ((const laz_module *)table)->read(descriptor, file->count, add_point, file, &cause);
    close(descriptor);
    return cause ? FAIL(status, "%s", cause) : status;
}

ssk_status las_read(input *in, builder *build) {
    las_file file = {.build = build};
    TRY(read_header(in, &file));
    return file.compressed ? read_compressed(in, &file) : read_points(in, &file);
}

/* Well logs, which are text in sections, have the same extension. */
bool las_holds_points(input *in) {
    return input_starts_with(in, "LASF") || !input_next_line(in) || *in->at != '~';
}
