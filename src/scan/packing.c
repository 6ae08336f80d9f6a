/* Each property of the discs is a column of bytes, which zlib codes by itself. A disc is mostly seen from the
 * directions that it faces, so only the exceptions are kept. */
#include "scan/packing.h"

#include "base/memory.h"

#include <pthread.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

enum { PLACES = 0, NORMAL = 3, EXCEPTIONS = 5, COLUMNS = 13 };
enum { NORMAL_STEPS = 15, NORMAL_CODES = 2 * NORMAL_STEPS + 1, HALF = SURFEL_VIEWS / 2 };

typedef struct {
    double centre[3], radius, metres;
    float spacing, steps[3]; /* of places */
    uint64_t count;
    int8_t moments[12][SURFEL_VIEWS];
    uint8_t columns[COLUMNS * SURFEL_COUNT]; /* each of `count` bytes */
} record;
_Static_assert(sizeof(record) + 512 < sizeof(packed_surfels), "there is room for what zlib cannot shorten");

/* ---- Normals, on an unfolded octahedron ---- */

typedef struct {
    int8_t normal[3];
    uint32_t ahead,
        square; /* of the first half of the views: those that it faces, and that do not graze it */
} direction;

static direction directions[NORMAL_CODES][NORMAL_CODES];

/* Between the octahedron's lower half and the square's corners, either way. */
static vector3 fold(vector3 v) {
    return v.z < 0 ? (vector3){copysign(1 - fabs(v.y), v.x), copysign(1 - fabs(v.x), v.y), v.z} : v;
}

static void list_directions(void) {
    for (int code = 0; code < NORMAL_CODES * NORMAL_CODES; code++) {
        int row = code / NORMAL_CODES, column = code % NORMAL_CODES;
        direction *one = &directions[row][column];
        double x = (double)row / NORMAL_STEPS - 1, y = (double)column / NORMAL_STEPS - 1;
        vector3 normal = vector3_unit(fold((vector3){x, y, 1 - fabs(x) - fabs(y)}));
        for (int axis = 0; axis < 3; axis++)
            one->normal[axis] = (int8_t)lrint(INT8_MAX * vector3_dot(normal, unit_axes[axis]));
        for (int view = 0; view < HALF; view++) {
            double cosine = vector3_dot(normal, surfel_views()[view]);
            one->ahead |= (uint32_t)(cosine > 0) << view;
            one->square |= (uint32_t)(fabs(cosine) >= 0.2) << view;
        }
    }
}

static const direction *direction_of(unsigned row, unsigned column) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_directions);
    return &directions[row % NORMAL_CODES][column % NORMAL_CODES];
}

static const direction *code_normal(vector3 normal, uint8_t code[2]) {
    double length = fabs(normal.x) + fabs(normal.y) + fabs(normal.z);
    vector3 flat = fold(vector3_scale(normal, length > 0 ? 1 / length : 0));
    code[0] = (uint8_t)lrint((flat.x + 1) * NORMAL_STEPS);
    code[1] = (uint8_t)lrint((flat.y + 1) * NORMAL_STEPS);
    return direction_of(code[0], code[1]);
}

/* Swaps opposite views so that those which the disc faces come first, or back again. Grazing ones go. */
static uint64_t sort_views(uint64_t views, const direction *facing) {
    uint64_t swapped = (uint32_t)(views ^ views >> HALF) & ~facing->ahead, kept = facing->square;
    return (views ^ swapped ^ swapped << HALF) & (kept | kept << HALF);
}

/* ---- Packing ---- */

static void put_disc(const surfel_model *model, size_t i, record *made) {
    uint8_t row[COLUMNS];
    for (int axis = 0; axis < 3; axis++)
        row[PLACES + axis] = (uint8_t)(INT8_MAX + lrintf((float)model->places[i][axis] / made->steps[axis]));
    vector3 normal = surfel_normal(model, i);
    const direction *facing = code_normal(normal, row + NORMAL);
    uint64_t views = sort_views(model->views[i], facing);
    if (__builtin_popcountll(views >> HALF) > __builtin_popcount((uint32_t)views)) {
        facing = code_normal(vector3_scale(normal, -1), row + NORMAL);
        views = sort_views(model->views[i], facing);
    }
    views ^= facing->square;
    memcpy(row + EXCEPTIONS, &views, sizeof views);
    for (size_t column = 0; column < COLUMNS; column++)
        made->columns[column * made->count + i] = row[column];
}

static void fill_record(const surfel_model *model, record *made) {
    memcpy(made->centre, model->centre, sizeof made->centre);
    made->radius = model->radius;
    made->metres = model->metres;
    made->spacing = model->spacing;
    made->count = MIN(model->count, SURFEL_COUNT);
    for (int axis = 0; axis < 3; axis++) {
        int reach = SURFEL_UNIT / 8; /* finer steps would only cost bits */
        for (size_t i = 0; i < made->count; i++)
            reach = MAX(reach, abs(model->places[i][axis]));
        made->steps[axis] = (float)reach / INT8_MAX;
    }
    for (size_t view = 0; view < SURFEL_VIEWS; view++) {
        float values[COUNT_OF(made->moments)];
        memcpy(values, &model->moments[view], sizeof values);
        for (size_t i = 0; i < COUNT_OF(values); i++)
            made->moments[i][view] = (int8_t)lrintf(INT8_MAX * values[i]);
    }
    for (size_t i = 0; i < made->count; i++)
        put_disc(model, i, made);
}

ssk_status surfels_pack(const surfel_model *model, packed_surfels *packed) {
    record plain;
    fill_record(model, &plain);
    z_stream stream = {
        .next_in = (const Bytef *)&plain, .next_out = packed->bytes, .avail_out = sizeof packed->bytes};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, 8, Z_RLE) != Z_OK)
        return SSK_NO_MEMORY;
    for (int column = -1; column < COLUMNS; column++) {
        stream.avail_in = (uInt)(column < 0 ? offsetof(record, columns) : plain.count);
        deflate(&stream, column < COLUMNS - 1 ? Z_BLOCK : Z_FINISH);
    }
    packed->size = (uint32_t)stream.total_out;
    deflateEnd(&stream);
    return SSK_OK;
}

/* ---- Unpacking ---- */

static void get_disc(const record *plain, size_t i, surfel_model *model) {
    uint8_t row[COLUMNS];
    for (size_t column = 0; column < COLUMNS; column++)
        row[column] = plain->columns[column * plain->count + i];
    for (int axis = 0; axis < 3; axis++)
        model->places[i][axis] = (int16_t)lrintf((float)(row[PLACES + axis] - INT8_MAX) * plain->steps[axis]);
    const direction *facing = direction_of(row[NORMAL], row[NORMAL + 1]);
    memcpy(model->normals[i], facing->normal, sizeof facing->normal);
    memcpy(&model->views[i], row + EXCEPTIONS, sizeof *model->views);
    model->views[i] = sort_views(model->views[i] ^ facing->square, facing);
}

static void get_moments(const record *plain, size_t view, surfel_moments *moments) {
    float values[COUNT_OF(plain->moments)];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = (float)plain->moments[i][view] / INT8_MAX;
    memcpy(moments, values, sizeof values);
    vector3 first = vector3_unit(vector3_load(moments->axes[0])), second = vector3_load(moments->axes[1]);
    vector3_store(moments->axes[0], first);
    vector3_store(moments->axes[1], vector3_unit(vector3_step(second, first, -vector3_dot(second, first))));
}

ssk_status surfels_unpack(const packed_surfels *packed, surfel_model *model) {
    record plain;
    z_stream stream = {.next_in = packed->bytes,
                       .avail_in = packed->size,
                       .next_out = (Bytef *)&plain,
                       .avail_out = sizeof plain};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        return SSK_NO_MEMORY;
    int code = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    if (code != Z_STREAM_END || stream.total_out < offsetof(record, columns) || plain.count > SURFEL_COUNT ||
        stream.total_out != offsetof(record, columns) + COLUMNS * plain.count)
        return code == Z_MEM_ERROR ? SSK_NO_MEMORY : SSK_DAMAGED;
    *model = (surfel_model){.radius = plain.radius,
                            .metres = plain.metres,
                            .count = (uint32_t)plain.count,
                            .spacing = plain.spacing};
    memcpy(model->centre, plain.centre, sizeof model->centre);
    for (size_t view = 0; view < SURFEL_VIEWS; view++)
        get_moments(&plain, view, &model->moments[view]);
    for (size_t i = 0; i < plain.count; i++)
        get_disc(&plain, i, model);
    return SSK_OK;
}
