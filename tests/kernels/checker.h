/* A scenario draws its sizes and data from the probe and calls kernels through CALL. The checker runs it with
 * the same seed in each tier, and compares every buffer with the portable tier's. */
#ifndef TESTS_CHECKER_H
#define TESTS_CHECKER_H

#include "base/random.h"
#include "simd.h"

typedef struct probe_buffer probe_buffer;

typedef struct {
    simd_kernels kernels;
    int tier, seed;
    bool timing;
    int calls;
    random_stream random;
    probe_buffer *buffers;
    const char *kernel; /* the latest one called */
    double started;
} probe;

typedef void (*scenario)(probe *p);

/* Each list ends with NULL. */
extern const scenario row_scenarios[], image_scenarios[], point_scenarios[];

/* How far a value may be from the portable one, relative to its buffer's largest. */
#define EXACT 0.0
#define ROUNDING 1e-5
#define TWO_DIGITS 2e-2

/* From 1 to `largest`. Timing takes the largest, and the first of the choices below. */
int draw_size(probe *p, int largest);
int draw_choice(probe *p, int choices);
/* One of the simd_type values up to `last`. */
simd_type draw_type(probe *p, simd_type last);

/* Buffers start with seeded values, lie between guard bytes, and last until the comparison. */
simd_rows draw_packed(probe *p, int rows, int width, simd_type type, double tolerance);
/* The same with guard bytes between the rows. */
simd_rows draw_rows(probe *p, int rows, int width, simd_type type, double tolerance);
float *draw_floats(probe *p, int count, double tolerance);
float *draw_floats_or_null(probe *p, int count);
float *draw_signs(probe *p, int count);
double *draw_totals(probe *p, int count);
int32_t *draw_indices(probe *p, int count, int limit);
/* Guarded, but not compared. */
void *draw_scratch(probe *p, size_t bytes);

void probe_fail(const probe *p, const char *format, ...) __attribute__((format(printf, 2, 3), noreturn));

/* Runs the kernel once, or for a while when timing. */
#define CALL(p, kernel, ...)                                                                                 \
    for ((p)->calls = 0; probe_next_call(p, #kernel, offsetof(simd_kernels, kernel));)                       \
    (p)->kernels.kernel(__VA_ARGS__)
bool probe_next_call(probe *p, const char *kernel, size_t offset);

#endif
