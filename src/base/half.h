/* Floats from their bits, as files store them. */
#ifndef BASE_HALF_H
#define BASE_HALF_H

#include <math.h>
#include <stdint.h>
#include <string.h>

static inline float float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float float_of_half(uint16_t half) {
    uint32_t exponent = half >> 10 & 31, fraction = half & 1023;
    float magnitude = exponent == 0    ? (float)fraction * 0x1p-24F
                      : exponent == 31 ? INFINITY
                                       : float_of_bits((exponent + 127 - 15) << 23 | fraction << 13);
    return half & 0x8000 ? -magnitude : magnitude;
}

#endif
