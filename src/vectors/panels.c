#include "vectors/panels.h"

#include "simd.h"

enum { PANEL = 64 }; /* the layout is [count / PANEL][width][PANEL] */

panels panels_create(int capacity, int width) {
    return (panels){memory_aligned(round_up((size_t)capacity, PANEL) * (size_t)width * sizeof(float)), 0,
                    width};
}

void panels_fill(panels *target, const float *descriptors, int count) {
    size_t width = (size_t)target->width;
    target->count = count;
    for (int first = 0; first < count; first += PANEL)
        simd.transpose(target->floats + first * width, PANEL, descriptors + first * width, width,
                       MIN(PANEL, count - first), target->width);
}

panels panels_part(const panels *whole, int first) {
    return (panels){whole->floats + (size_t)first * whole->width, MIN(PANELS_PART, whole->count - first),
                    whole->width};
}

/* The extra cache line keeps the rows in different cache sets. */
size_t panels_stride(int count) { return round_up((size_t)count, PANEL) + CACHE_LINE / sizeof(float); }

void panels_score(const panels *source, const float *queries, int rows, float *scores) {
    for (int first = 0; first < source->count; first += PANEL)
        simd.product(&(simd_product){.a = queries,
                                     .b = source->floats + (size_t)first * source->width,
                                     .c = scores + first,
                                     .a_row = (size_t)source->width,
                                     .a_step = 1,
                                     .b_row = PANEL,
                                     .c_row = panels_stride(source->count),
                                     .rows = rows,
                                     .depth = source->width,
                                     .columns = MIN(PANEL, source->count - first),
                                     .alpha = 1});
}
