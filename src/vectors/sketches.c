#include "vectors/sketches.h"

#include "base/memory.h"
#include "base/random.h"
#include "vectors/codes.h"

#include <math.h>

/* Each number is the sum of eight random bytes, which is close to normal. */
int8_t *sketch_planes(int width) {
    int8_t *planes = memory_aligned(SKETCH_BITS * (size_t)width);
    random_stream random = {0};
    for (size_t i = 0; planes && i < SKETCH_BITS * (size_t)width; i++) {
        uint64_t bytes = random_bits(&random), mask = 0x00ff00ff00ff00ff;
        int sum = (int)(((bytes & mask) + (bytes >> 8 & mask)) * 0x0001000100010001 >> 48);
        planes[i] = (int8_t)((sum - 4 * 255) / 8);
    }
    return planes;
}

simd_sketch sketch_of(const int8_t *planes, const int16_t *codes, int width) {
    float ones[SKETCH_BITS], sides[SKETCH_BITS];
    simd_sketch made = {0};
    for (int i = 0; i < SKETCH_BITS; i++)
        ones[i] = 1;
    simd.scan(planes, ones, SKETCH_BITS, width, codes, sides);
    for (int i = 0; i < SKETCH_BITS; i++)
        made.words[i / 64] |= (uint64_t)(sides[i] > 0) << i % 64;
    return made;
}

/* The count is binomial. This is its quantile, with the term for its skew. */
int sketch_limit(float cosine) {
    float chance = acosf(MAX(MIN(cosine, 1), -1)) / (float)M_PI;
    float mean = SKETCH_BITS * chance, skew = (CODE_DEVIATIONS * CODE_DEVIATIONS - 1) * (1 - 2 * chance) / 6;
    return (int)ceilf(mean + CODE_DEVIATIONS * sqrtf(mean * (1 - chance)) + MAX(skew, 0));
}

static int64_t page_id(const vector_set *set, size_t segment, size_t number) {
    return set_id(set, (int64_t)(segment * divide_up(segment_rows(set->width), SKETCHES_A_PAGE) + number));
}

ssk_status sketches_write(database *db, const vector_set *set, size_t segment, const simd_sketch *all,
                          size_t rows) {
    for (size_t first = 0; first < rows; first += SKETCHES_A_PAGE)
        TRY(database_run(
            db, "REPLACE INTO sketches VALUES(?, ?)",
            SQL_VALUES(SQL_NUMBER(page_id(set, segment, first / SKETCHES_A_PAGE)),
                       SQL_BLOB(all + first, MIN(SKETCHES_A_PAGE, rows - first) * sizeof *all))));
    return SSK_OK;
}

ssk_status sketches_read(database *db, const vector_set *set, size_t segment, size_t number,
                         simd_sketch *page, size_t *count) {
    sqlite3_blob *blob;
    int code = sqlite3_blob_open(db->connection, "main", "sketches", "bits", page_id(set, segment, number),
                                 false, &blob);
    *count = code == SQLITE_OK ? MIN((size_t)sqlite3_blob_bytes(blob) / sizeof *page, SKETCHES_A_PAGE) : 0;
    if (code == SQLITE_OK)
        code = sqlite3_blob_read(blob, page, (int)(*count * sizeof *page), 0);
    sqlite3_blob_close(blob);
    return database_status(db, code);
}
