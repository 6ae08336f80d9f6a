#include "vectors/codes.h"

#include "base/memory.h"
#include "simd.h"

#include <math.h>
#include <string.h>

enum { CODE_LIMIT = 127 };

/* Added before rounding, and taken out of the score again. It spreads the rounding errors evenly even where
 * many of a vector's numbers are alike. Part of the file format. */
static float dither(int column) { return (float)((uint32_t)column * 0x9e3779b9U >> 8) * 0x1p-24F - 0.5F; }

/* The step that puts the largest magnitude at `limit`. */
static float step_for(const float *vector, int width, float limit) {
    float largest = 1e-30F;
    for (int c = 0; c < width; c++)
        largest = MAX(largest, fabsf(vector[c]));
    return largest / limit;
}

/* A power of two, so that rounding a second time changes nothing. */
static float coarse_step(const float *vector, int width, int bits) {
    int exponent;
    float fraction = frexpf(step_for(vector, width, (float)((1 << (bits - 1)) - 1)), &exponent);
    return ldexpf(1, exponent - (fraction == 0.5F));
}

float codes_for_row(const float *vector, int width, int bits, int8_t *codes) {
    bool is_exact = bits == CODE_BITS;
    float scale = is_exact ? coarse_step(vector, width, bits) : step_for(vector, width, CODE_LIMIT - 0.5F);
    for (int c = 0; c < width; c++)
        codes[c] = (int8_t)lrintf(vector[c] / scale + (is_exact ? 0 : dither(c)));
    return scale;
}

void codes_decode(const int8_t *codes, float scale, int width, float *vector) {
#pragma omp simd
    for (int c = 0; c < width; c++)
        vector[c] = scale * ((float)codes[c] - dither(c));
}

void codes_for_query(const float *vector, int width, int bits, coded_query *query) {
    float unit = query->unit = step_for(vector, width, (float)simd_query_limit(width)), dithered = 0;
    for (int c = 0; c < width; c++) {
        query->codes[c] = (int16_t)lrintf(vector[c] / unit);
        dithered += bits == CODE_BITS ? 0 : vector[c] * dither(c);
    }
    /* Rounding has a variance of 1/12. The row's errors are weighted by the query, the query's by the codes.
     */
    float weight = hypotf(bits == CODE_BITS ? 0 : sqrtf(simd.dot(vector, vector, width)),
                          unit * CODE_LIMIT * sqrtf((float)width));
    float margin = CODE_DEVIATIONS * weight / sqrtf(12);
    query->below = -dithered - margin;
    query->above = -dithered + margin;
}

size_t values_size(int width, int bits) {
    return (size_t)width * (size_t)bits / 8 + (bits < 32 ? sizeof(float) : 0);
}

void values_pack(const float *vector, int width, int bits, void *values) {
    if (bits == 32) {
        memcpy(values, vector, values_size(width, bits));
        return;
    }
    float step = coarse_step(vector, width, bits);
    memcpy(values, &step, sizeof step);
    for (int c = 0; c < width; c++) {
        int16_t multiple = (int16_t)lrintf(vector[c] / step);
        memcpy((char *)values + sizeof step + (size_t)c * sizeof multiple, &multiple, sizeof multiple);
    }
}

void values_unpack(const void *values, int width, int bits, float *vector) {
    if (bits == 32) {
        memcpy(vector, values, values_size(width, bits));
        return;
    }
    float step;
    memcpy(&step, values, sizeof step);
    const int8_t *bytes = (const int8_t *)values + sizeof step;
    for (size_t c = 0; c < (size_t)width; c++)
        vector[c] = step * (float)(bytes[2 * c + 1] * 256 + (uint8_t)bytes[2 * c]);
}
