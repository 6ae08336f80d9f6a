/* Numbers as binary files store them. */
#ifndef FORMATS_SCALAR_H
#define FORMATS_SCALAR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    enum { SCALAR_SIGNED, SCALAR_UNSIGNED, SCALAR_REAL } kind;
    unsigned size;
    bool big_endian;
} scalar_type;

static inline double scalar_decode(const char *bytes, scalar_type type) {
    uint64_t bits = 0;
    if (type.size == 4 && type.big_endian == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)) {
        uint32_t word;
        memcpy(&word, bytes, sizeof word);
        bits = word;
    } else {
        for (unsigned i = 0; i < type.size; i++)
            bits = bits << 8 | (unsigned char)bytes[type.big_endian ? i : type.size - 1 - i];
    }
    if (type.kind == SCALAR_REAL) {
        union {
            uint32_t bits;
            float value;
        } narrow = {(uint32_t)bits};
        union {
            uint64_t bits;
            double value;
        } wide = {bits};
        return type.size == 4 ? narrow.value : wide.value;
    }
    uint64_t sign = (uint64_t)1 << ((8 * type.size - 1) & 63);
    return type.kind == SCALAR_SIGNED ? (double)(int64_t)((bits ^ sign) - sign) : (double)bits;
}

/* Four bytes, little-endian and unsigned. */
static inline size_t scalar_word(const char *bytes) {
    return (size_t)scalar_decode(bytes, (scalar_type){SCALAR_UNSIGNED, 4, false});
}

static inline void scalar_decode_point(const char *bytes, scalar_type type, double point[3]) {
    for (size_t axis = 0; axis < 3; axis++)
        point[axis] = scalar_decode(bytes + axis * type.size, type);
}

#endif
