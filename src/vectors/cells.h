/* Cells: runs of rows whose vectors lie within a cone. A cone bounds the scores of all its rows, so a search
 * leaves out most cells and still misses nothing. A set's rows are arranged one segment at a time. */
#ifndef VECTORS_CELLS_H
#define VECTORS_CELLS_H

#include "vectors/blocks.h"
#include "vectors/codes.h"

enum { CELL_MOST_ROWS = 2048 };

/* Codes that are a vector's only copy stay at their slot, so that finding them needs no other page. */
static inline bool set_has_cells(const vector_set *set) { return set->bits != CODE_BITS; }

size_t segment_blocks(int width);
static inline size_t segment_rows(int width) { return segment_blocks(width) * block_rows(width); }
#define SQL_SEGMENT_ROWS(set, segment)                                                                       \
    SQL_NUMBER(set_id(set, (int64_t)((segment)*segment_rows((set)->width)))),                                \
        SQL_NUMBER(set_id(set, (int64_t)(((segment) + 1) * segment_rows((set)->width) - 1)))

/* The cone holds for the rows' codes, from which no vector lies further than `error`. */
typedef struct {
    int32_t rows;
    float cosine; /* that no row's with the axis is below */
    float length; /* that none passes. Infinite in memory for a cell that a newcomer has entered */
    float error;
    float axis_scale; /* gives the axis unit length */
} cell;

/* The cells of one segment, which cover its first rows in order. Starts as zeros. */
typedef struct {
    cell *cells;
    int8_t *axes; /* [count][width] */
    size_t count, first_row, rows;
    int64_t mark; /* changes whenever it is arranged */
} segment_cells;

/* One more than the last arranged segment. */
ssk_status cells_count_segments(database *db, const vector_set *set, size_t *segments);
/* None, for a segment that is not arranged. `read` needs cells_free() even after a failure. */
ssk_status cells_read(database *db, const vector_set *set, size_t segment, segment_cells *read);
/* Forgets the segment's newcomers. */
ssk_status cells_write(database *db, const vector_set *set, size_t segment, const segment_cells *written);
void cells_free(segment_cells *unused);

/* The cone about `count` rows. `vector` is room for two of them. */
void cell_enclose(const code_rows *rows, size_t count, int width, float *vector, cell *made, int8_t *axis);
/* Leaves of a vector what lies across the axis. A row's sketch is of that. */
void cell_take_axis(const cell *cone, const int8_t *axis, int width, float *vector);

/* A run of rows, as a query meets it. Rows that lie in no cell have an infinite length. */
typedef struct {
    int32_t first;
    cell cone;
    float bound;   /* that no row's score passes */
    float promise; /* the score of the axis */
} row_span;

/* A span for each cell, which holds for the best of `count` vectors. */
ssk_status cells_bound(const segment_cells *segment, int width, const float *vectors, size_t count,
                       row_span *spans);
/* The cosine that a row's part across the axis must have with the one query, for the row to score `floor`. 0
 * where that rules nothing out. */
float span_least_cosine(const row_span *span, float query_length, float floor);

#endif
