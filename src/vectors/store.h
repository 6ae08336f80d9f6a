/* Adding, reading and removing vectors. Each belongs to an owner, which is only a number here. A removed
 * vector leaves a vacancy for the next, so nothing is renumbered. All of this needs a transaction. */
#ifndef VECTORS_STORE_H
#define VECTORS_STORE_H

#include "vectors/blocks.h"

#define CELL_TABLES(temp)                                                                                    \
    "CREATE " temp "TABLE cells(id INTEGER PRIMARY KEY, mark INTEGER NOT NULL, covered INTEGER NOT NULL,"    \
    " cones BLOB NOT NULL, axes BLOB NOT NULL);"                                                             \
    "CREATE " temp "TABLE sketches(id INTEGER PRIMARY KEY, bits BLOB NOT NULL);"                             \
    "CREATE " temp "TABLE orders(id INTEGER PRIMARY KEY, slots BLOB NOT NULL, places BLOB NOT NULL);"        \
    "CREATE " temp "TABLE newcomers(id INTEGER PRIMARY KEY);"
#define VECTOR_TABLES                                                                                        \
    "CREATE TABLE vectors(id INTEGER PRIMARY KEY, owner INTEGER NOT NULL, item INTEGER NOT NULL,"            \
    " view INTEGER NOT NULL, content BLOB NOT NULL);"                                                        \
    "CREATE INDEX vectors_by_owner ON vectors(owner);"                                                       \
    "CREATE INDEX vectors_by_item ON vectors(owner, item) WHERE item > 0 AND view = 0;"                      \
    "CREATE TABLE vacancies(id INTEGER PRIMARY KEY);"                                                        \
    "CREATE TABLE blocks(id INTEGER PRIMARY KEY, codes BLOB NOT NULL);"                                      \
    "CREATE TABLE notes(id INTEGER PRIMARY KEY, mark INTEGER NOT NULL, labels BLOB NOT NULL);" CELL_TABLES(  \
        "")

enum { NO_SLOT = -1 };

/* Which of its owner's vectors one is. */
typedef struct {
    uint32_t item, view;
} vector_place;

typedef struct {
    int32_t owner;
    vector_place place;
} vector_label;

/* One more than the highest slot in use. */
ssk_status vectors_count_slots(database *db, const vector_set *set, size_t *slots);

/* `size` is a number to filter by; 0 passes no filter. */
ssk_status vectors_add(database *db, const vector_set *set, vector_label label, float size,
                       const float *vector);
ssk_status vectors_read(database *db, const vector_set *set, int32_t slot, vector_label *label,
                        float *vector);
/* The owner's next slot after `*slot`, which starts and ends as NO_SLOT. */
ssk_status vectors_next(database *db, const vector_set *set, int32_t owner, int32_t *slot);
/* The slot of view 0 of an item other than 0, or NO_SLOT. */
ssk_status vectors_find(database *db, const vector_set *set, int32_t owner, uint32_t item, int32_t *slot);
ssk_status vectors_remove(database *db, const vector_set *set, int32_t owner);
ssk_status vectors_remove_all(database *db, const vector_set *set);

/* Compares what a slot's block holds with its vector. Starts as zeros, and keeps the block that it last read.
 */
typedef struct {
    code_rows rows; /* the block's, and one more */
    size_t block;   /* 1 + its number, or 0 */
} code_checker;

ssk_status vectors_check_codes(database *db, const vector_set *set, code_checker *checker, int32_t slot,
                               int32_t owner, const float *vector);
/* The same for every slot, which must hold a vector or be vacant. */
ssk_status vectors_check_all(database *db, const vector_set *set, const ssk_options *options);

#endif
