#include "vectors/reader.h"

void reader_free(row_reader *unused) {
    sqlite3_blob_close(unused->cursor);
    code_rows_free(&unused->block);
    free(unused->page);
}

ssk_status reader_sketches(row_reader *from, size_t first, size_t *count, const simd_sketch **sketches) {
    if (from->cache) {
        *sketches = from->cache->sketches + first;
        return SSK_OK;
    }
    size_t room = segment_rows(from->set->width), segment = first / room, place = first % room;
    size_t within = place % SKETCHES_A_PAGE;
    if (!from->page && !(from->page = memory_aligned(SKETCHES_A_PAGE * sizeof *from->page)))
        return SSK_NO_MEMORY;
    if (from->sketched != first - within + 1)
        TRY(sketches_read(from->db, from->set, segment, place / SKETCHES_A_PAGE, from->page,
                          &from->sketch_count));
    from->sketched = first - within + 1;
    if (within >= from->sketch_count)
        return database_damage(from->db);
    *count = MIN(*count, from->sketch_count - within);
    *sketches = from->page + within;
    return SSK_OK;
}

ssk_status reader_rows(row_reader *from, size_t first, size_t *count, bool with_labels, code_rows *rows) {
    int width = from->set->width;
    if (from->cache) {
        *rows = code_rows_from(&from->cache->rows, first, width);
        return SSK_OK;
    }
    size_t step = block_rows(width), within = first % step;
    if (!from->block.codes)
        TRY(code_rows_create(&from->block, step, width));
    if (with_labels && from->labelled != first - within + 1) {
        TRY(block_read_labels(from->db, from->set, first / step, &from->block));
        from->labelled = first - within + 1;
    }
    *count = MIN(*count, step - within);
    *rows = code_rows_from(&from->block, within, width);
    return SSK_OK;
}

ssk_status reader_load_codes(row_reader *from, size_t first) {
    size_t step = block_rows(from->set->width), mark = first - first % step + 1;
    if (from->cache || from->coded == mark)
        return SSK_OK;
    from->coded = mark;
    return block_read_codes(from->db, from->set, first / step, &from->cursor, &from->block);
}
