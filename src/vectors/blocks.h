/* The codes of a set's vectors, in blocks of one page, and the labels that a scan filters by. */
#ifndef VECTORS_BLOCKS_H
#define VECTORS_BLOCKS_H

#include "database/database.h"

/* Vectors that can be compared with each other. Each has a slot, which it keeps until it is removed. */
typedef struct {
    int64_t number;
    int width;
    int bits;        /* of a stored value: 32, 16 or 8 */
    bool has_groups; /* whether an owner may have several */
} vector_set;

/* All sets share their tables, and each has a range of the ids. */
static inline int64_t set_id(const vector_set *set, int64_t place) { return set->number << 32 | place; }
#define SQL_SET_RANGE(set) SQL_NUMBER(set_id(set, 0)), SQL_NUMBER(set_id(set, UINT32_MAX))

enum { LABEL_BYTES = sizeof(float) + sizeof(int32_t) };

/* A block holds this many scales, then as many rows of codes. A slot's row has its number, until it is
 * arranged. */
size_t block_rows(int width);

/* Both give the row's block a new mark. A cleared row has the scale NaN, which no bound passes. A vector
 * that is put into an arranged row is noted as a newcomer. */
ssk_status block_put_row(database *db, const vector_set *set, int32_t slot, const float *vector,
                         int32_t owner, float size);
ssk_status block_clear_row(database *db, const vector_set *set, int32_t slot);

/* Rows in memory. */
typedef struct {
    int8_t *codes;
    float *scales, *sizes;
    int32_t *owners;
} code_rows;

/* `rows` needs code_rows_free() even after a failure. */
ssk_status code_rows_create(code_rows *rows, size_t count, int width);
void code_rows_free(code_rows *rows);
code_rows code_rows_from(const code_rows *rows, size_t first, int width);

/* Reads a block's codes and scales. `*cursor` starts as NULL, and needs sqlite3_blob_close(). */
ssk_status block_read_codes(database *db, const vector_set *set, size_t block, sqlite3_blob **cursor,
                            const code_rows *rows);
/* One slot's codes times their scale. */
ssk_status block_read_row(database *db, const vector_set *set, int32_t slot, float *vector);
/* Reads a block's sizes and owners. */
ssk_status block_read_labels(database *db, const vector_set *set, size_t block, const code_rows *rows);

/* ---- Arranged blocks, whose rows are not at their slots ---- */

/* The blocks that hold `slots` slots, or any arranged row. */
ssk_status block_count(database *db, const vector_set *set, size_t slots, size_t *blocks);
ssk_status block_row_of_slot(database *db, const vector_set *set, int32_t slot, int32_t *row);
ssk_status block_slot_of_row(database *db, const vector_set *set, int32_t row, int32_t *slot);
/* For each of the block's rows. */
ssk_status block_read_slots(database *db, const vector_set *set, size_t block, int32_t *slots);
/* `slots` are those of its new rows, and `places` the rows of the slots that have its numbers. */
ssk_status block_rewrite(database *db, const vector_set *set, size_t block, const code_rows *rows,
                         const int32_t *slots, const int32_t *places);

#endif
