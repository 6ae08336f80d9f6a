/* Compares every kernel of every tier with the portable one. With --time, times them instead. */
#include "checker.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { GUARD = 128, GUARD_BYTE = 0xff, SEEDS = 60, MAX_TIERS = 8 };
enum { SLOTS = sizeof(simd_kernels) / sizeof(void *) }; /* the first holds the name */

struct probe_buffer {
    probe_buffer *next;
    enum { VALUES, DOUBLES, SCRATCH } kind;
    simd_type type;
    size_t rows, width, stride, element;
    double tolerance;
    unsigned char *bytes;
};

static struct {
    const char *name;
    double microseconds[MAX_TIERS];
} called[SLOTS];

void probe_fail(const probe *p, const char *format, ...) {
    fprintf(stderr, "%s in the %s tier, seed %d: ", p->kernel, p->kernels.name, p->seed);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(1);
}

bool probe_next_call(probe *p, const char *kernel, size_t offset) {
    p->kernel = called[offset / sizeof(void *)].name = kernel;
    if (!p->timing)
        return p->calls++ == 0;
    if (p->calls++ % 16)
        return true;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = 1e6 * (double)clock.tv_sec + 1e-3 * (double)clock.tv_nsec;
    if (p->calls == 1)
        p->started = now;
    else
        called[offset / sizeof(void *)].microseconds[p->tier] = (now - p->started) / (p->calls - 1);
    return now - p->started < 1e4;
}

/* ---- Drawing ---- */

int draw_choice(probe *p, int choices) { return p->timing ? 0 : (int)random_below(&p->random, choices); }
int draw_size(probe *p, int largest) { return largest - draw_choice(p, largest); }
simd_type draw_type(probe *p, simd_type last) { return (simd_type)draw_choice(p, (int)last + 1); }

static size_t total_bytes(const probe_buffer *b) { return b->rows * b->stride * b->element + 2 * GUARD; }

static void *cell(probe_buffer *b, size_t index) {
    return b->bytes + GUARD + (index / b->width * b->stride + index % b->width) * b->element;
}

static probe_buffer *allocate(probe *p, probe_buffer layout) {
    probe_buffer *buffer = malloc(sizeof layout + total_bytes(&layout));
    if (!buffer)
        probe_fail(p, "out of memory");
    layout.next = p->buffers;
    layout.bytes = (unsigned char *)(buffer + 1);
    *(p->buffers = buffer) = layout;
    memset(buffer->bytes, GUARD_BYTE, total_bytes(buffer));
    return buffer;
}

static simd_rows draw_matrix(probe *p, int rows, int width, int stride, simd_type type, double tolerance) {
    probe_buffer *b = allocate(
        p, (probe_buffer){NULL, VALUES, type, rows, width, stride, simd_size(type), .tolerance = tolerance});
    for (size_t i = 0; i < b->rows * b->width; i++) {
        float value = random_between(&p->random, -2, 2);
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        if (type == SIMD_U8)
            *(uint8_t *)cell(b, i) = (uint8_t)random_bits(&p->random);
        else if (type == SIMD_BF16)
            *(uint16_t *)cell(b, i) = (uint16_t)(bits >> 16);
        else if (type == SIMD_S32)
            *(int32_t *)cell(b, i) = (int32_t)(100 * value);
        else
            *(float *)cell(b, i) = value;
    }
    return (simd_rows){cell(b, 0), stride, type};
}

simd_rows draw_packed(probe *p, int rows, int width, simd_type type, double tolerance) {
    return draw_matrix(p, rows, width, width, type, tolerance);
}

simd_rows draw_rows(probe *p, int rows, int width, simd_type type, double tolerance) {
    return draw_matrix(p, rows, width, width + draw_choice(p, 4), type, tolerance);
}

float *draw_floats(probe *p, int count, double tolerance) {
    return draw_packed(p, 1, count, SIMD_F32, tolerance).data;
}

float *draw_floats_or_null(probe *p, int count) {
    return draw_choice(p, 3) == 2 ? NULL : draw_floats(p, count, EXACT);
}

float *draw_signs(probe *p, int count) {
    float *signs = draw_floats(p, count, EXACT);
    for (int i = 0; i < count; i++)
        signs[i] = copysignf(1, signs[i]);
    return signs;
}

double *draw_totals(probe *p, int count) {
    double *totals = cell(allocate(p, (probe_buffer){NULL, DOUBLES, SIMD_F32, 1, count, count, sizeof(double),
                                                     .tolerance = ROUNDING}),
                          0);
    for (int i = 0; i < count; i++)
        totals[i] = 1 + random_unit(&p->random);
    return totals;
}

int32_t *draw_indices(probe *p, int count, int limit) {
    int32_t *indices = draw_packed(p, 1, count, SIMD_S32, EXACT).data;
    for (int i = 0; i < count; i++)
        indices[i] = (int32_t)random_below(&p->random, limit);
    return indices;
}

void *draw_scratch(probe *p, size_t bytes) {
    return cell(allocate(p, (probe_buffer){NULL, SCRATCH, SIMD_U8, 1, bytes, bytes, .element = 1}), 0);
}

/* ---- Comparing ---- */

static double value_at(probe_buffer *b, size_t index) {
    const void *at = cell(b, index);
    if (b->kind == DOUBLES)
        return *(const double *)at;
    if (b->type == SIMD_U8)
        return *(const uint8_t *)at;
    if (b->type == SIMD_S32)
        return *(const int32_t *)at;
    uint32_t bits = b->type == SIMD_BF16 ? (uint32_t)(*(const uint16_t *)at) << 16 : *(const uint32_t *)at;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void check_guard(const probe *p, const unsigned char *guard, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (guard[i] != GUARD_BYTE)
            probe_fail(p, "wrote outside a buffer");
}

static void check_guards(const probe *p, probe_buffer *b) {
    check_guard(p, b->bytes, GUARD);
    check_guard(p, b->bytes + total_bytes(b) - GUARD, GUARD);
    for (size_t row = 0; row < b->rows; row++)
        check_guard(p, (unsigned char *)cell(b, row * b->width) + b->width * b->element,
                    (b->stride - b->width) * b->element);
}

static void compare(const probe *p, probe_buffer *found, probe_buffer *expected) {
    size_t count = found->kind == SCRATCH ? 0 : found->rows * found->width;
    double largest = 1;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(value_at(expected, i)));
    for (size_t i = 0; i < count; i++) {
        double a = value_at(expected, i), b = value_at(found, i), bound = found->tolerance * largest;
        /* A difference of rounding can tip a narrow type over to its next value. */
        if (found->tolerance > 0)
            bound += found->type == SIMD_U8 ? 1 : found->type == SIMD_BF16 ? fabs(a) / 128 : 0;
        if (a != b && !(fabs(a - b) <= bound))
            probe_fail(p, "element %zu of a %zu x %zu buffer is %.9g, not %.9g", i, found->rows, found->width,
                       b, a);
    }
}

static void release(probe *p) {
    for (probe_buffer *next; p->buffers; p->buffers = next) {
        next = p->buffers->next;
        free(p->buffers);
    }
}

static void run_in_every_tier(scenario run, int seed, bool timing) {
    probe probes[MAX_TIERS];
    int tiers = 0;
    for (simd_kernels kernels; simd_tier(tiers, &kernels); tiers++) {
        probe *p = &probes[tiers];
        *p = (probe){kernels, tiers, seed, timing, .random = random_seeded(seed)};
        run(p);
        for (probe_buffer *b = p->buffers, *expected = probes[0].buffers; b && !timing;
             b = b->next, expected = expected->next) {
            check_guards(p, b);
            compare(p, b, expected);
        }
    }
    while (tiers > 0)
        release(&probes[--tiers]);
}

static void print_times(void) {
    simd_kernels kernels;
    int tiers = 0;
    printf("%-24s", "microseconds a call");
    for (; simd_tier(tiers, &kernels); tiers++)
        printf("%12s", kernels.name);
    for (int slot = 1; slot < SLOTS; slot++) {
        if (!called[slot].name)
            continue;
        printf("\n%-24s", called[slot].name);
        for (int tier = 0; tier < tiers; tier++)
            printf("%12.2f", called[slot].microseconds[tier]);
    }
    putchar('\n');
}

/* Some kernels exist only in the highest tiers. */
static bool cpu_has(int slot) {
    simd_kernels kernels;
    void *kernel = NULL;
    for (int tier = 0; simd_tier(tier, &kernels); tier++)
        memcpy(&kernel, (void **)&kernels + slot, sizeof kernel);
    return kernel;
}

int main(int argc, char **argv) {
    bool timing = argc == 2 && strcmp(argv[1], "--time") == 0;
    if (argc > 1 && !timing) {
        fprintf(stderr, "usage: %s [--time]\n", argv[0]);
        return 2;
    }
    const scenario *lists[] = {row_scenarios, image_scenarios, point_scenarios, NULL};
    for (const scenario **list = lists; *list; list++)
        for (const scenario *run = *list; *run; run++)
            for (int seed = 0; seed < (timing ? 1 : SEEDS); seed++)
                run_in_every_tier(*run, seed, timing);
    for (int slot = 1; slot < SLOTS; slot++)
        if (!called[slot].name && cpu_has(slot)) {
            fprintf(stderr, "No scenario calls kernel %d of simd_kernels.\n", slot);
            return 1;
        }
    if (timing)
        print_times();
    simd_kernels kernels;
    for (int tier = 1; !timing && simd_tier(tier, &kernels); tier++)
        printf("%s: its kernels agree with the portable tier\n", kernels.name);
    return 0;
}
