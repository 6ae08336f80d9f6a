#include "vectors/arrange.h"

#include "base/memory.h"
#include "base/options.h"
#include "vectors/cells.h"
#include "vectors/codes.h"
#include "vectors/cover.h"
#include "vectors/sketches.h"
#include "vectors/store.h"

#include <omp.h>

enum { ROWS_A_CELL = 64 };

typedef struct {
    size_t segment, blocks; /* only full blocks are arranged */
} due_segment;

typedef struct {
    database *db;
    const vector_set *set;
    const ssk_options *options;
    due_segment *due;
    size_t due_count, due_capacity;
} arranging;

/* One segment in memory. Rows count from its first. */
typedef struct {
    const arranging *all;
    due_segment is;
    size_t count;
    code_rows rows, moved; /* as they lie, and a cell's or a block's in their new order */
    int32_t *slots;        /* of the rows as they lie */
    int32_t *groups;
    int32_t *sources; /* for each new row, the old one */
    segment_cells cells;
} segment_work;

static ssk_status note_if_due(arranging *a, size_t segment, size_t slots) {
    size_t step = block_rows(a->set->width), room = segment_rows(a->set->width), first = segment * room;
    int64_t covered, newcomers;
    TRY(database_number(a->db, "SELECT covered FROM cells WHERE id = ?",
                        SQL_VALUES(SQL_NUMBER(set_id(a->set, (int64_t)segment))), &covered));
    TRY(database_number(a->db, "SELECT count(*) FROM newcomers WHERE id BETWEEN ? AND ?",
                        SQL_VALUES(SQL_SEGMENT_ROWS(a->set, segment)), &newcomers));
    if ((size_t)covered > room)
        return database_damage(a->db);
    size_t rows = MAX(MIN(slots - first, room) / step * step, (size_t)covered),
           fresh = rows - (size_t)covered;
    if (fresh < (rows == room ? 1 : ARRANGE_AT_ROWS) && newcomers < ARRANGE_AT_NEWCOMERS)
        return SSK_OK;
    TRY(RESERVE(a->due, a->due_capacity, a->due_count + 1));
    a->due[a->due_count++] = (due_segment){segment, rows / step};
    return SSK_OK;
}

static ssk_status list_due(void *user) {
    arranging *a = user;
    size_t slots;
    TRY(vectors_count_slots(a->db, a->set, &slots));
    for (size_t segment = 0; segment * segment_rows(a->set->width) < slots; segment++)
        TRY(note_if_due(a, segment, slots));
    return SSK_OK;
}

static size_t block_of(const segment_work *w, size_t number) {
    return w->is.segment * segment_blocks(w->all->set->width) + number;
}

static ssk_status read_rows(const segment_work *w, sqlite3_blob **cursor) {
    const vector_set *set = w->all->set;
    for (size_t b = 0, step = block_rows(set->width); b < w->is.blocks; b++) {
        code_rows rows = code_rows_from(&w->rows, b * step, set->width);
        TRY(block_read_codes(w->all->db, set, block_of(w, b), cursor, &rows));
        TRY(block_read_labels(w->all->db, set, block_of(w, b), &rows));
        TRY(block_read_slots(w->all->db, set, block_of(w, b), w->slots + b * step));
    }
    for (size_t r = 0; r < w->count; r++)
        if ((size_t)w->slots[r] - w->cells.first_row >= w->count)
            return database_damage(w->all->db);
    return SSK_OK;
}

/* A counting sort, which keeps an owner's rows together within a group. */
static ssk_status sort_by_group(const segment_work *w, int groups) {
    int32_t *starts = NEW(int32_t, groups + 1);
    if (!starts)
        return SSK_NO_MEMORY;
    for (size_t r = 0; r < w->count; r++)
        starts[w->groups[r] + 1]++;
    for (int g = 1; g < groups; g++)
        starts[g] += starts[g - 1];
    for (size_t r = 0; r < w->count; r++)
        w->sources[starts[w->groups[r]]++] = (int32_t)r;
    free(starts);
    return SSK_OK;
}

static void gather_rows(const segment_work *w, size_t first, size_t count) {
    size_t width = (size_t)w->all->set->width;
    for (size_t r = 0; r < count; r++) {
        size_t source = (size_t)w->sources[first + r];
        memcpy(w->moved.codes + r * width, w->rows.codes + source * width, width);
        w->moved.scales[r] = w->rows.scales[source];
        w->moved.sizes[r] = w->rows.sizes[source];
        w->moved.owners[r] = w->rows.owners[source];
    }
}

static ssk_status enclose_groups(segment_work *w, int groups) {
    int width = w->all->set->width;
    segment_cells *made = &w->cells;
    size_t most = (size_t)groups + w->count / CELL_MOST_ROWS;
    float *room = NEW(float, 2 * (size_t)width);
    made->cells = NEW(cell, most);
    made->axes = NEW(int8_t, most * (size_t)width);
    ssk_status status = room && made->cells && made->axes ? SSK_OK : SSK_NO_MEMORY;
    for (size_t count; status == SSK_OK && made->rows < w->count; made->rows += count, made->count++) {
        const int32_t *sources = w->sources + made->rows;
        for (count = 1; count < MIN(CELL_MOST_ROWS, w->count - made->rows) &&
                        w->groups[sources[count]] == w->groups[*sources];)
            count++;
        gather_rows(w, made->rows, count);
        cell_enclose(&w->moved, count, width, room, made->cells + made->count,
                     made->axes + made->count * (size_t)width);
    }
    free(room);
    return status;
}

static ssk_status write_rows(const segment_work *w) {
    const vector_set *set = w->all->set;
    size_t step = block_rows(set->width), first_row = w->cells.first_row;
    int32_t *slots = NEW(int32_t, 2 * w->count);
    if (!slots)
        return SSK_NO_MEMORY;
    int32_t *places = slots + w->count;
    for (size_t r = 0; r < w->count; r++) {
        slots[r] = w->slots[w->sources[r]];
        places[(size_t)slots[r] - first_row] = (int32_t)(first_row + r);
    }
    ssk_status status = SSK_OK;
    for (size_t b = 0; status == SSK_OK && b < w->is.blocks; b++) {
        gather_rows(w, b * step, step);
        status =
            block_rewrite(w->all->db, set, block_of(w, b), &w->moved, slots + b * step, places + b * step);
    }
    free(slots);
    return status;
}

/* `vector` and `codes` are room for one. */
static void sketch_cell(const segment_work *w, size_t number, size_t first, const int8_t *planes,
                        float *vector, int16_t *codes, simd_sketch *sketches) {
    int width = w->all->set->width;
    const cell *cone = &w->cells.cells[number];
    for (size_t r = first; r < first + (size_t)cone->rows; r++) {
        codes_decode(w->rows.codes + (size_t)w->sources[r] * width, 1, width, vector);
        cell_take_axis(cone, w->cells.axes + number * (size_t)width, width, vector);
        codes_for_query(vector, width, CODE_BITS, &(coded_query){.codes = codes});
        sketches[r] = sketch_of(planes, codes, width);
    }
}

static ssk_status write_sketches(const segment_work *w) {
    int width = w->all->set->width, threads = w->all->options->threads;
    size_t stride = round_up((size_t)width, CACHE_LINE);
    int8_t *planes = sketch_planes(width);
    simd_sketch *sketches = NEW(simd_sketch, w->count);
    float *vectors = NEW(float, threads *stride);
    int16_t *codes = memory_aligned(threads * stride * sizeof *codes);
    ssk_status status = SSK_NO_MEMORY;
    if (planes && sketches && vectors && codes) {
#pragma omp parallel num_threads(threads)
        {
            size_t own = (size_t)omp_get_thread_num();
            for (size_t i = 0, first = 0; i < w->cells.count; first += (size_t)w->cells.cells[i++].rows)
                if (i % (size_t)omp_get_num_threads() == own)
                    sketch_cell(w, i, first, planes, vectors + own * stride, codes + own * stride, sketches);
        }
        status = sketches_write(w->all->db, w->all->set, w->is.segment, sketches, w->count);
    }
    free(planes);
    free(sketches);
    free(vectors);
    free(codes);
    return status;
}

static ssk_status arrange_segment(void *user) {
    segment_work *w = user;
    const vector_set *set = w->all->set;
    w->count = w->is.blocks * block_rows(set->width);
    w->cells.first_row = w->is.segment * segment_rows(set->width);
    TRY(code_rows_create(&w->rows, w->count, set->width));
    TRY(code_rows_create(&w->moved, MAX(CELL_MOST_ROWS, block_rows(set->width)), set->width));
    if (!(w->slots = NEW(int32_t, w->count)) || !(w->groups = NEW(int32_t, w->count)) ||
        !(w->sources = NEW(int32_t, w->count)))
        return SSK_NO_MEMORY;
    sqlite3_blob *cursor = NULL;
    ssk_status status = read_rows(w, &cursor);
    sqlite3_blob_close(cursor);
    TRY(status);
    int groups = (int)divide_up(w->count, ROWS_A_CELL);
    TRY(cover_rows(set, &w->rows, w->count, groups, w->all->options->threads, w->groups));
    TRY(sort_by_group(w, groups + 1));
    TRY(enclose_groups(w, groups + 1));
    TRY(write_rows(w));
    TRY(write_sketches(w));
    return cells_write(w->all->db, set, w->is.segment, &w->cells);
}

static ssk_status arrange_due(const arranging *a, size_t number) {
    segment_work w = {.all = a, .is = a->due[number]};
    if (w.is.blocks * PAGE_BYTES > a->options->memory / 2)
        return SSK_OK;
    TRY(report_progress(a->options, "arranging", number, a->due_count));
    ssk_status status = database_transact(a->db, DATABASE_WRITE, arrange_segment, &w);
    code_rows_free(&w.rows);
    code_rows_free(&w.moved);
    free(w.slots);
    free(w.groups);
    free(w.sources);
    cells_free(&w.cells);
    return status;
}

ssk_status vectors_arrange(database *db, const vector_set *set, const ssk_options *options) {
    arranging a = {.db = db, .set = set, .options = options};
    ssk_status status = set_has_cells(set) ? database_transact(db, DATABASE_READ, list_due, &a) : SSK_OK;
    for (size_t i = 0; status == SSK_OK && i < a.due_count; i++)
        status = arrange_due(&a, i);
    free(a.due);
    return status;
}
