/* A sketch has a bit for each of 256 fixed random planes: the side on which a vector lies. Two vectors differ
 * in a bit with a chance of their angle over pi, so the count of such bits rules most rows out. */
#ifndef VECTORS_SKETCHES_H
#define VECTORS_SKETCHES_H

#include "simd.h"
#include "vectors/cells.h"

enum { SKETCH_BITS = 8 * sizeof(simd_sketch), SKETCHES_A_PAGE = 2040 };

/* [SKETCH_BITS][width], which free() releases. NULL when out of memory. Part of the file format. */
int8_t *sketch_planes(int width);
/* `codes` are the vector's, as codes_for_query() gives them. */
simd_sketch sketch_of(const int8_t *planes, const int16_t *codes, int width);
/* The most bits in which two sketches differ, if their vectors' cosine is at least this. */
int sketch_limit(float cosine);

/* A segment's are stored in pages, in the order of its rows. `rows` is the count that it covers. */
ssk_status sketches_write(database *db, const vector_set *set, size_t segment, const simd_sketch *all,
                          size_t rows);
/* `page` has room for SKETCHES_A_PAGE. Returns how many there are in `count`. */
ssk_status sketches_read(database *db, const vector_set *set, size_t segment, size_t number,
                         simd_sketch *page, size_t *count);

#endif
