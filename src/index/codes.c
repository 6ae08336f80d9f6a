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

static ssk_status note_row(database *db, int64_t slot, float size) {
    int rows = codes_per_block(model_width(db->model));
    TRY(database_run(db,
                     "INSERT INTO notes VALUES(?, random() | 1, zeroblob(?))"
                     " ON CONFLICT(id) DO UPDATE SET mark = excluded.mark",
                     SQL_VALUES(SQL_NUMBER(slot / rows), SQL_NUMBER(rows * sizeof size))));
    sqlite3_blob *blob;
    int code = sqlite3_blob_open(db->connection, "main", "notes", "sizes", slot / rows, true, &blob);
    if (code == SQLITE_OK)
        code = sqlite3_blob_write(blob, &size, sizeof size, (int)(slot % rows * (int)sizeof size));
    sqlite3_blob_close(blob);
    return database_status(db, code);
}

ssk_status codes_store(database *db, int64_t slot, const float *descriptor, float size) {
    int width = model_width(db->model), rows = codes_per_block(width);
    TRY(note_row(db, slot, size));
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
    TRY(database_run(db, "DELETE FROM notes WHERE id >= ?", SQL_VALUES(SQL_NUMBER(blocks))));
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

ssk_status codes_filter_sizes(database *db, size_t count, double least, double greatest, bool *allowed) {
    size_t rows = (size_t)codes_per_block(model_width(db->model));
    for (size_t first = 0; first < count; first += rows) {
        sqlite3_stmt *row;
        TRY(database_query(db, "SELECT sizes FROM notes WHERE id = ?", SQL_VALUES(SQL_NUMBER(first / rows)),
                           &row));
        const char *sizes = row ? sqlite3_column_blob(row, 0) : NULL; /* format 1 had no notes */
        if (row && (!sizes || (size_t)sqlite3_column_bytes(row, 0) != rows * sizeof(float)))
            return database_status(db, SQLITE_CORRUPT);
        for (size_t r = 0; r < MIN(rows, count - first); r++) {
            float size = 0;
            if (sizes)
                memcpy(&size, sizes + r * sizeof size, sizeof size);
            allowed[first + r] &= size > 0 && size >= least && size <= greatest;
        }
    }
    return SSK_OK;
}

void code_cache_free(code_cache *cache) {
    free(cache->codes);
    free(cache->scales);
    free(cache->marks);
    memset(cache, 0, sizeof *cache);
}

static ssk_status read_changed_blocks(code_cache *cache, database *db, size_t blocks) {
    size_t rows = (size_t)codes_per_block(cache->width);
    cache->blocks_read = 0;
    for (size_t block = 0; block < blocks; block++) {
        sqlite3_stmt *row;
        TRY(database_query(db, "SELECT mark FROM notes WHERE id = ?", SQL_VALUES(SQL_NUMBER(block)), &row));
        int64_t mark = row ? sqlite3_column_int64(row, 0) : 0;
        if (mark && mark == cache->marks[block])
            continue;
        size_t first = block * rows;
        TRY(codes_read(db, first, rows, cache->codes + first * (size_t)cache->width, cache->scales + first));
        cache->marks[block] = mark;
        cache->blocks_read++;
    }
    return SSK_OK;
}

ssk_status code_cache_refresh(code_cache *cache, database *db, size_t count, size_t most_bytes) {
    int width = model_width(db->model);
    size_t rows = (size_t)codes_per_block(width), blocks = divide_up(count, rows);
    if (blocks > cache->blocks || width != cache->width) {
        code_cache_free(cache);
        size_t most = most_bytes / (rows * ((size_t)width + sizeof(float)));
        if (blocks > most)
            return SSK_OK;
        size_t room = MIN(blocks + blocks / 4 + 4, most); /* what is never filled takes no memory */
        *cache = (code_cache){memory_aligned(room * rows * (size_t)width),
                              NEW(float, room *rows),
                              NEW(int64_t, room),
                              room,
                              width,
                              0};
    }
    ssk_status status = cache->codes && cache->scales && cache->marks ? read_changed_blocks(cache, db, blocks)
                                                                      : SSK_NO_MEMORY;
    if (status != SSK_OK)
        code_cache_free(cache);
    return status == SSK_NO_MEMORY ? SSK_OK : status;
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
