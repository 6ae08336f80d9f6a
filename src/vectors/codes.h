/* The forms of a vector: the 8-bit codes that a search scans, with bounds on their error, and the values that
 * are stored for exact scores. Both are part of the file format, and the same bits on every CPU. */
#ifndef VECTORS_CODES_H
#define VECTORS_CODES_H

#include <stddef.h>
#include <stdint.h>

/* Values of so many bits are their own codes, and are stored only as those. */
enum { CODE_BITS = 8 };

/* A row's error passes this many standard deviations less than once in 25,000 times. */
#define CODE_DEVIATIONS 4.5F

/* Returns the row's scale. `bits` are those of the set's values. */
float codes_for_row(const float *vector, int width, int bits, int8_t *codes);

/* The vector, to within half of `scale` in each column. Not for a set whose values are its codes. */
void codes_decode(const int8_t *codes, float scale, int width, float *vector);

/* A row's exact score lies between unit * scanned + scale * below and unit * scanned + scale * above. */
typedef struct {
    int16_t *codes;
    float unit, below, above;
} coded_query;

/* Fills `query`, whose `codes` has room for `width`. */
void codes_for_query(const float *vector, int width, int bits, coded_query *query);

/* With 32 bits, the values are the floats. With 16, they are a step, a float, and signed multiples of it.
 * Packing what was unpacked changes nothing. */
size_t values_size(int width, int bits);
void values_pack(const float *vector, int width, int bits, void *values);
void values_unpack(const void *values, int width, int bits, float *vector);

#endif
