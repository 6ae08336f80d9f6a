/* Keyed random numbers: a stream depends on its keys alone, never on threads or on what ran before. */
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} random_stream;

/* SplitMix64. */
static inline uint64_t random_bits(random_stream *stream) {
    uint64_t z = stream->state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

/* An independent stream for `key`; the parent does not advance. */
static inline random_stream random_branch(random_stream parent, uint64_t key) {
    random_stream mixed = {random_bits(&parent) ^ key};
    return (random_stream){random_bits(&mixed)};
}

static inline random_stream random_seeded(uint64_t seed) { return random_branch((random_stream){0}, seed); }

/* In [0, 1). */
static inline float random_unit(random_stream *stream) {
    return (float)(random_bits(stream) >> 40) * 0x1p-24F;
}

static inline float random_between(random_stream *stream, float low, float high) {
    return low + (high - low) * random_unit(stream);
}

static inline size_t random_below(random_stream *stream, size_t limit) { return random_bits(stream) % limit; }

static inline float random_normal(random_stream *stream) {
    float radius = sqrtf(-2 * logf(1 - random_unit(stream)));
    return radius * cosf(2 * (float)M_PI * random_unit(stream));
}

/* Fills `order` with a permutation of 0 .. count - 1. */
static inline void random_order(random_stream *stream, int *order, int count) {
    for (int i = 0; i < count; i++) {
        int j = (int)random_below(stream, (size_t)i + 1);
        order[i] = i;
        order[i] = order[j];
        order[j] = i;
    }
}

#endif
