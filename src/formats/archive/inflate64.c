/* Deflate64, which Windows packs large files with, and which neither zlib, libarchive nor libzip reads. It is
 * RFC 1951 with a window of 64 KiB, two more distance codes, and 16 extra bits after the last length code. */
#include "base/memory.h"
#include "formats/archive/decompress.h"

#include <string.h>

enum { WINDOW = 1 << 16, LONGEST_CODE = 15, LITERAL_CODES = 288, DISTANCE_CODES = 32, END_OF_BLOCK = 256 };
enum { QUICK_BITS = 10 };

typedef struct {
    uint16_t counts[LONGEST_CODE + 1],
        symbols[LITERAL_CODES];      /* of each length; in the order of their codes */
    uint16_t quick[1 << QUICK_BITS]; /* by the next bits: 16 times the symbol, plus its length; or 0 */
} huffman;

typedef struct {
    byte_stream base;
    ssk_status status; /* the first failure; nothing that is decoded after it counts */
    uint64_t bits, written;
    int held;
    size_t used, filled;
    bool in_codes, in_last_block;
    uint32_t stored_left, match_left, distance;
    huffman literals, distances;
    uint8_t block[16 << 10], window[WINDOW];
} inflater;

static void fail(inflater *self, const char *why) {
    if (self->status == SSK_OK)
        self->status = fail_to_unpack(why);
}

static void top_up(inflater *self) {
    for (; self->held <= 56 && self->status == SSK_OK; self->held += 8) {
        if (self->used == self->filled) {
            self->used = 0;
            self->status = stream_read(self->base.inner, self->block, sizeof self->block, &self->filled);
            if (self->status != SSK_OK || !self->filled)
                return;
        }
        self->bits |= (uint64_t)self->block[self->used++] << self->held;
    }
}

static uint32_t take(inflater *self, int count) {
    if (self->held < count)
        top_up(self);
    if (self->held < count) {
        fail(self, "it is cut short");
        return 0;
    }
    uint32_t value = (uint32_t)self->bits & ((1U << count) - 1);
    self->bits >>= count;
    self->held -= count;
    return value;
}

static void build(inflater *self, huffman *code, const uint8_t *lengths, int count) {
    *code = (huffman){0};
    for (unsigned length = 1, next = 0, place = 0; length <= LONGEST_CODE; length++, next *= 2)
        for (int symbol = 0; symbol < count; symbol++) {
            if (lengths[symbol] != length)
                continue;
            if (next >> length) {
                fail(self, "it has too many codes");
                return;
            }
            unsigned reversed = 0;
            for (unsigned bit = 0; bit < length; bit++)
                reversed = reversed << 1 | (next >> bit & 1);
            for (; length <= QUICK_BITS && reversed < COUNT_OF(code->quick); reversed += 1U << length)
                code->quick[reversed] = (uint16_t)(16 * (unsigned)symbol + length);
            code->symbols[place++] = (uint16_t)symbol;
            code->counts[length]++;
            next++;
        }
}

static unsigned decode(inflater *self, const huffman *code) {
    if (self->held < LONGEST_CODE)
        top_up(self);
    unsigned quick = code->quick[self->bits % COUNT_OF(code->quick)];
    if (quick) {
        take(self, (int)(quick % 16));
        return quick / 16;
    }
    /* `rank` is the place of the bits so far among the codes of their length. */
    for (unsigned length = 1, rank = 0, shorter = 0; length <= LONGEST_CODE; length++) {
        rank = 2 * rank + take(self, 1);
        if (rank < code->counts[length])
            return code->symbols[shorter + rank];
        rank -= code->counts[length];
        shorter += code->counts[length];
    }
    fail(self, "it uses a code that it has not defined");
    return 0;
}

static void read_codes(inflater *self) {
    static const uint8_t order[] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    uint8_t lengths[LITERAL_CODES + DISTANCE_CODES] = {0};
    unsigned literals = 257 + take(self, 5), total = literals + 1 + take(self, 5), given = 4 + take(self, 4);
    for (unsigned i = 0; i < given; i++)
        lengths[order[i]] = (uint8_t)take(self, 3);
    build(self, &self->literals, lengths, COUNT_OF(order));
    for (unsigned done = 0, run; done < total && self->status == SSK_OK; done += run) {
        unsigned symbol = decode(self, &self->literals);
        run = symbol < 16 ? 1 : symbol == 18 ? 11 + take(self, 7) : 3 + take(self, (int)symbol - 14);
        if (run > total - done || (symbol == 16 && !done))
            fail(self, "its codes' lengths are wrong");
        else
            memset(lengths + done, symbol < 16 ? (int)symbol : symbol == 16 ? lengths[done - 1] : 0, run);
    }
    build(self, &self->literals, lengths, (int)literals);
    build(self, &self->distances, lengths + literals, (int)(total - literals));
}

static void use_fixed_codes(inflater *self) {
    uint8_t lengths[LITERAL_CODES];
    for (int i = 0; i < LITERAL_CODES; i++)
        lengths[i] = i < 144 || i >= 280 ? 8 : i < 256 ? 9 : 7;
    build(self, &self->literals, lengths, LITERAL_CODES);
    build(self, &self->distances, memset(lengths, 5, DISTANCE_CODES), DISTANCE_CODES);
}

static void begin_block(inflater *self) {
    self->in_last_block = take(self, 1);
    uint32_t kind = take(self, 2);
    self->in_codes = kind != 0;
    if (kind == 0) {
        take(self, self->held % 8);
        self->stored_left = take(self, 16);
        if (take(self, 16) != (self->stored_left ^ 0xffff))
            fail(self, "a block's length is wrong");
    } else if (kind == 1) {
        use_fixed_codes(self);
    } else if (kind == 2) {
        read_codes(self);
    } else {
        fail(self, "a block is of no known kind");
    }
}

/* Lengths come in groups of four codes and distances in groups of two, each with one more extra bit. */
static uint32_t with_extra_bits(inflater *self, unsigned symbol, unsigned group) {
    if (symbol < group)
        return symbol;
    int extra = (int)(symbol / group) - 1;
    return ((group + symbol % group) << extra) + take(self, extra);
}

static void begin_match(inflater *self, unsigned symbol) {
    self->match_left = 3 + (symbol == 285 ? take(self, 16) : with_extra_bits(self, symbol - 257, 4));
    self->distance = 1 + with_extra_bits(self, decode(self, &self->distances), 2);
    if (symbol > 285 || self->distance > self->written)
        fail(self, "it repeats what it has not held");
}

static ssk_status read_inflated(byte_stream *base, void *bytes, size_t most, size_t *got) {
    inflater *self = (inflater *)base;
    for (*got = 0; *got < most && self->status == SSK_OK;) {
        unsigned value;
        if (self->match_left) {
            self->match_left--;
            value = self->window[(self->written - self->distance) % WINDOW];
        } else if (self->stored_left) {
            self->stored_left--;
            value = take(self, 8);
        } else if (!self->in_codes) {
            if (self->in_last_block)
                break;
            begin_block(self);
            continue;
        } else if ((value = decode(self, &self->literals)) >= END_OF_BLOCK) {
            if ((self->in_codes = value > END_OF_BLOCK))
                begin_match(self, value);
            continue;
        }
        ((uint8_t *)bytes)[(*got)++] = self->window[self->written++ % WINDOW] = (uint8_t)value;
    }
    return self->status;
}

ssk_status inflate64_push(byte_stream **top) {
    return stream_push(top, (byte_stream){.read = read_inflated}, sizeof(inflater));
}
