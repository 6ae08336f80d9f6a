#include "vectors/cells.h"

#include "base/memory.h"
#include "simd.h"
#include "vectors/codes.h"

#include <math.h>

/* Both bound the work and the memory of arranging one. Part of the file format. */
enum { SEGMENT_MOST_BLOCKS = 1024, SEGMENT_MOST_ROWS = 1 << 17 };

size_t segment_blocks(int width) { return MIN(SEGMENT_MOST_BLOCKS, SEGMENT_MOST_ROWS / block_rows(width)); }

/* ---- Storing ---- */

ssk_status cells_count_segments(database *db, const vector_set *set, size_t *segments) {
    int64_t count;
    TRY(database_number(db,
                        "SELECT id - ?1 + 1 FROM cells WHERE id BETWEEN ?1 AND ?2 ORDER BY id DESC LIMIT 1",
                        SQL_VALUES(SQL_SET_RANGE(set)), &count));
    *segments = (size_t)count;
    return *segments <= INT32_MAX / segment_rows(set->width) ? SSK_OK : database_damage(db);
}

static ssk_status open_entered_cells(database *db, const vector_set *set, size_t segment,
                                     segment_cells *read) {
    sqlite3_stmt *row;
    TRY(database_query(db, "SELECT id FROM newcomers WHERE id BETWEEN ? AND ? ORDER BY id",
                       SQL_VALUES(SQL_SEGMENT_ROWS(set, segment)), &row));
    int64_t end = set_id(set, (int64_t)read->first_row);
    for (size_t i = 0; i < read->count; i++)
        for (end += read->cells[i].rows; row && sqlite3_column_int64(row, 0) < end;) {
            read->cells[i].length = INFINITY;
            TRY(database_next(db, &row));
        }
    return SSK_OK;
}

ssk_status cells_read(database *db, const vector_set *set, size_t segment, segment_cells *read) {
    sqlite3_stmt *row;
    size_t width = (size_t)set->width;
    *read = (segment_cells){.first_row = segment * segment_rows(set->width)};
    TRY(database_query(db, "SELECT cones, axes, mark FROM cells WHERE id = ?",
                       SQL_VALUES(SQL_NUMBER(set_id(set, (int64_t)segment))), &row));
    if (!row)
        return SSK_OK;
    read->mark = sqlite3_column_int64(row, 2);
    size_t count = (size_t)sqlite3_column_bytes(row, 0) / sizeof(cell);
    if (!count || count > segment_rows(set->width))
        return database_damage(db);
    if (!(read->cells = NEW(cell, count)) || !(read->axes = memory_aligned(count * width)))
        return SSK_NO_MEMORY;
    TRY(database_bytes(db, row, 0, read->cells, count * sizeof(cell)));
    TRY(database_bytes(db, row, 1, read->axes, count * width));
    for (; read->count < count; read->rows += (size_t)read->cells[read->count++].rows)
        if (read->cells[read->count].rows < 1 || read->cells[read->count].rows > CELL_MOST_ROWS)
            return database_damage(db);
    return read->rows <= segment_rows(set->width) ? open_entered_cells(db, set, segment, read)
                                                  : database_damage(db);
}

ssk_status cells_write(database *db, const vector_set *set, size_t segment, const segment_cells *written) {
    TRY(database_run(db, "DELETE FROM newcomers WHERE id BETWEEN ? AND ?",
                     SQL_VALUES(SQL_SEGMENT_ROWS(set, segment))));
    return database_run(db, "REPLACE INTO cells VALUES(?, random() | 1, ?, ?, ?)",
                        SQL_VALUES(SQL_NUMBER(set_id(set, (int64_t)segment)), SQL_NUMBER(written->rows),
                                   SQL_BLOB(written->cells, written->count * sizeof(cell)),
                                   SQL_BLOB(written->axes, written->count * (size_t)set->width)));
}

void cells_free(segment_cells *unused) {
    free(unused->cells);
    free(unused->axes);
    *unused = (segment_cells){0};
}

/* ---- Cones ---- */

/* Covers the rounding of a cosine: in floats, and in the query's 16 bits. */
static float cosine_slack(int width) {
    return 1e-5F + sqrtf((float)width) / 2 / (float)simd_query_limit(width);
}

static float length_of(const float *vector, int width) { return sqrtf(simd.dot(vector, vector, width)); }

void cell_enclose(const code_rows *rows, size_t count, int width, float *vector, cell *made, int8_t *axis) {
    float *sum = memset(vector + width, 0, (size_t)width * sizeof *vector);
    for (size_t r = 0; r < count && !isnan(rows->scales[r]); r++) {
        codes_decode(rows->codes + r * (size_t)width, rows->scales[r], width, vector);
        for (int c = 0; c < width; c++)
            sum[c] += vector[c];
    }
    codes_for_row(sum, width, CODE_BITS, axis);
    for (int c = 0; c < width; c++)
        sum[c] = axis[c];
    *made = (cell){.rows = (int32_t)count, .cosine = 1, .axis_scale = 1 / MAX(length_of(sum, width), 1)};
    for (size_t r = 0; r < count && !isnan(rows->scales[r]); r++) {
        codes_decode(rows->codes + r * (size_t)width, 1, width, vector);
        float scale = rows->scales[r], length = length_of(vector, width), slack = cosine_slack(width);
        made->cosine =
            MIN(made->cosine, MAX(simd.dot(vector, sum, width) * made->axis_scale / length - slack, -1));
        made->length = MAX(made->length, scale * length);
        made->error = MAX(made->error, scale * (sqrtf((float)width) / 2 + slack * length));
    }
}

void cell_take_axis(const cell *cone, const int8_t *axis, int width, float *vector) {
    float along = 0;
#pragma omp simd reduction(+ : along)
    for (int c = 0; c < width; c++)
        along += vector[c] * (float)axis[c];
    along *= cone->axis_scale * cone->axis_scale;
#pragma omp simd
    for (int c = 0; c < width; c++)
        vector[c] -= along * (float)axis[c];
}

/* No row is nearer to the query than the cone's edge is. */
static void raise_bounds(row_span *spans, size_t count, const float *along, float query_length, float slack) {
    for (size_t i = 0; i < count; i++) {
        const cell *cone = &spans[i].cone;
        float promise = along[i] * cone->axis_scale, cosine = promise / query_length + slack;
        float sines = sqrtf(fabsf((1 - cosine * cosine) * (1 - cone->cosine * cone->cosine)));
        float edge = cosine * cone->cosine + sines, nearest = cosine < cone->cosine ? MAX(edge, slack) : 1;
        float bound = query_length * (cone->length * nearest + cone->error);
        spans[i].bound = MAX(spans[i].bound, bound);
        spans[i].promise = MAX(spans[i].promise, promise);
    }
}

ssk_status cells_bound(const segment_cells *segment, int width, const float *vectors, size_t count,
                       row_span *spans) {
    for (size_t i = 0, first = segment->first_row; i < segment->count; first += (size_t)spans[i++].cone.rows)
        spans[i] = (row_span){(int32_t)first, segment->cells[i], -INFINITY, -INFINITY};
    coded_query coded = {.codes = memory_aligned((size_t)width * sizeof(int16_t))};
    float *units = NEW(float, 2 * segment->count);
    for (size_t v = 0; coded.codes && units && v < count; v++, vectors += width) {
        float *along = units + segment->count;
        codes_for_query(vectors, width, CODE_BITS, &coded);
        for (size_t i = 0; i < segment->count; i++)
            units[i] = coded.unit;
        simd.scan(segment->axes, units, (int)segment->count, width, coded.codes, along);
        raise_bounds(spans, segment->count, along, MAX(length_of(vectors, width), 1e-30F),
                     cosine_slack(width));
    }
    ssk_status status = coded.codes && units ? SSK_OK : SSK_NO_MEMORY;
    free(coded.codes);
    free(units);
    return status;
}

/* A unit row with the cosine a to the axis needs (needed - a * along) / sqrt(1 - a * a) across it. That is
 * least at a = along / needed. */
float span_least_cosine(const row_span *span, float query_length, float floor) {
    float needed = (floor / query_length - span->cone.error) / span->cone.length;
    float along = span->promise / query_length;
    if (!(needed > MAX(along, 0)))
        return 0;
    float cosine = MAX(along / needed, span->cone.cosine);
    return (needed - cosine * along) / sqrtf(1 - cosine * cosine);
}
