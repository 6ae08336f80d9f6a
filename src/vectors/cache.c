#include "vectors/cache.h"

#include "base/memory.h"

void code_cache_free(code_cache *cache) {
    for (size_t i = 0; i < cache->segment_count; i++)
        cells_free(&cache->segments[i]);
    free(cache->segments);
    free(cache->sketches);
    free(cache->planes);
    free(cache->slots);
    code_rows_free(&cache->rows);
    free(cache->marks); /* NOLINT(clang-analyzer-unix.Malloc): it misses that a refresh allocates anew */
    memset(cache, 0, sizeof *cache);
}

static ssk_status refresh_block(code_cache *cache, database *db, const vector_set *set, size_t block,
                                sqlite3_blob **cursor) {
    int64_t mark;
    TRY(database_number(db, "SELECT mark FROM notes WHERE id = ?",
                        SQL_VALUES(SQL_NUMBER(set_id(set, (int64_t)block))), &mark));
    if (mark && mark == cache->marks[block])
        return SSK_OK;
    code_rows rows = code_rows_from(&cache->rows, block * block_rows(set->width), set->width);
    cache->marks[block] = mark;
    cache->blocks_read++;
    TRY(block_read_slots(db, set, block, cache->slots + block * block_rows(set->width)));
    TRY(block_read_labels(db, set, block, &rows));
    return block_read_codes(db, set, block, cursor, &rows);
}

static ssk_status refresh_segment(code_cache *cache, database *db, const vector_set *set, size_t segment,
                                  size_t blocks) {
    segment_cells *own = &cache->segments[segment];
    int64_t mark = own->mark;
    cells_free(own);
    TRY(cells_read(db, set, segment, own));
    if (own->rows && own->first_row + own->rows > blocks * block_rows(set->width))
        return database_damage(db);
    for (size_t first = 0, count; own->mark != mark && first < own->rows; first += SKETCHES_A_PAGE) {
        TRY(sketches_read(db, set, segment, first / SKETCHES_A_PAGE, cache->sketches + own->first_row + first,
                          &count));
        if (count != MIN(SKETCHES_A_PAGE, own->rows - first))
            return database_damage(db);
    }
    return SSK_OK;
}

static ssk_status make_room(code_cache *cache, size_t blocks, int width) {
    size_t rows = blocks * block_rows(width), segments = divide_up(blocks, segment_blocks(width));
    cache->blocks = blocks;
    cache->width = width;
    if (!(cache->marks = NEW(int64_t, blocks)) || !(cache->slots = NEW(int32_t, rows)) ||
        !(cache->segments = NEW(segment_cells, segments)) ||
        !(cache->sketches = memory_aligned((rows + SKETCHES_A_PAGE) * sizeof(simd_sketch))))
        return SSK_NO_MEMORY;
    cache->segment_count = segments;
    return code_rows_create(&cache->rows, rows, width);
}

ssk_status code_cache_refresh(code_cache *cache, database *db, const vector_set *set, size_t slots,
                              size_t most_bytes) {
    size_t rows = block_rows(set->width), blocks;
    TRY(block_count(db, set, slots, &blocks));
    ssk_status status = SSK_OK;
    if (blocks > cache->blocks || set->width != cache->width) {
        code_cache_free(cache);
        size_t most = most_bytes / (rows * ((size_t)set->width + sizeof(float) + LABEL_BYTES +
                                            sizeof *cache->slots + sizeof(simd_sketch)));
        if (blocks > most)
            return SSK_OK;
        /* What is never filled takes no memory. */
        status = make_room(cache, MIN(blocks + blocks / 4 + 4, most), set->width);
    }
    sqlite3_blob *cursor = NULL;
    cache->blocks_read = 0;
    for (size_t block = 0; block < blocks && status == SSK_OK; block++)
        status = refresh_block(cache, db, set, block, &cursor);
    sqlite3_blob_close(cursor);
    for (size_t segment = 0; segment < cache->segment_count && status == SSK_OK; segment++)
        if ((status = refresh_segment(cache, db, set, segment, blocks)) == SSK_OK &&
            cache->segments[segment].count && !cache->planes && !(cache->planes = sketch_planes(set->width)))
            status = SSK_NO_MEMORY;
    if (status != SSK_OK)
        code_cache_free(cache);
    return status == SSK_NO_MEMORY ? SSK_OK : status;
}
