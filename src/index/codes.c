#include "index/codes.h"

#include "base/memory.h"
#include "simd.h"

#include <math.h>
#include <string.h>

enum { PAGE_OVERHEAD = 128, CODE_LIMIT = 127 };

/* A row's error passes this many standard deviations less than once in 25,000 times. */
static const float DEVIATIONS = 4.5F;

int codes_per_block(int width) { return MAX(1, (INDEX_PAGE - PAGE_OVERHEAD) / (width + (int)sizeof(float))); }

/* Added before rounding, and taken out of the score again. It spreads the rounding errors evenly even where
 * many of a descriptor's numbers are alike. Part of the file format. */
static float dither(int column) { return (float)((uint32_t)column * 0x9e3779b9U >> 8) * 0x1p-24F - 0.5F; }

/* The step that puts the largest magnitude at `limit`. */
static float step_for(const float *descriptor, int width, float limit) {
    float largest = 1e-30F;
    for (int c = 0; c < width; c++)
        largest = MAX(largest, fabsf(descriptor[c]));
    return largest / limit;
}

static int open_block(database *db, int64_t block, bool writable, sqlite3_blob **blob) {
    return sqlite3_blob_open(db->connection, "main", "blocks", "codes", block, writable, blob);
}

static int write_row(database *db, int64_t slot, float scale, const int8_t *codes) {
    int width = model_width(db->model), rows = codes_per_block(width), row = (int)(slot % rows);
    sqlite3_blob *blob;
    int code = open_block(db, slot / rows, true, &blob);
    if (code == SQLITE_OK)
        code = sqlite3_blob_write(blob, &scale, sizeof scale, row * (int)sizeof scale);
    if (code == SQLITE_OK)
        code = sqlite3_blob_write(blob, codes, width, rows * (int)sizeof scale + row * width);
    sqlite3_blob_close(blob);
    return code;
}

ssk_status codes_store(database *db, int64_t slot, const float *descriptor) {
    int width = model_width(db->model), rows = codes_per_block(width);
    if (slot % rows == 0)
        TRY(database_run(db, "INSERT OR IGNORE INTO blocks VALUES(?, zeroblob(?))",
                         SQL_VALUES(SQL_NUMBER(slot / rows), SQL_NUMBER(rows * (width + sizeof(float))))));
    int8_t *codes = NEW(int8_t, (size_t)width);
    if (!codes)
        return SSK_NO_MEMORY;
    float scale = step_for(descriptor, width, CODE_LIMIT - 0.5F);
    for (int c = 0; c < width; c++)
        codes[c] = (int8_t)lrintf(descriptor[c] / scale + dither(c));
    int code = write_row(db, slot, scale, codes);
    free(codes);
    return database_status(db, code);
}

ssk_status codes_trim(database *db, int64_t count) {
    size_t blocks = divide_up((size_t)count, (size_t)codes_per_block(model_width(db->model)));
    return database_run(db, "DELETE FROM blocks WHERE id >= ?", SQL_VALUES(SQL_NUMBER(blocks)));
}

ssk_status codes_read(database *db, size_t first, size_t count, int8_t *codes, float *scales) {
    size_t width = (size_t)model_width(db->model), rows = (size_t)codes_per_block((int)width);
    int code = SQLITE_OK;
    for (size_t done = 0; done < count && code == SQLITE_OK; done += rows) {
        size_t part = MIN(rows, count - done);
        sqlite3_blob *blob;
        code = open_block(db, (int64_t)((first + done) / rows), false, &blob);
        if (code == SQLITE_OK)
            code = sqlite3_blob_read(blob, scales + done, (int)(part * sizeof *scales), 0);
        if (code == SQLITE_OK)
            code = sqlite3_blob_read(blob, codes + done * width, (int)(part * width),
                                     (int)(rows * sizeof *scales));
        sqlite3_blob_close(blob);
    }
    return database_status(db, code);
}

void codes_for_query(const float *descriptor, int width, coded_query *query) {
    float unit = query->unit = step_for(descriptor, width, (float)simd_query_limit(width)), dithered = 0;
    for (int c = 0; c < width; c++) {
        query->codes[c] = (int16_t)lrintf(descriptor[c] / unit);
        dithered += descriptor[c] * dither(c);
    }
    /* Rounding has a variance of 1/12. The row's errors are weighted by the query, the query's by the codes.
     */
    float weight =
        hypotf(sqrtf(simd.dot(descriptor, descriptor, width)), unit * CODE_LIMIT * sqrtf((float)width));
    float margin = DEVIATIONS * weight / sqrtf(12);
    query->below = -dithered - margin;
    query->above = -dithered + margin;
}
