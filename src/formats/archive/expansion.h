/* How far packed bytes may grow. Each thing in an archive has its share of the allowance of the file on the
 * disk, so nesting adds nothing to it. */
#ifndef FORMATS_ARCHIVE_EXPANSION_H
#define FORMATS_ARCHIVE_EXPANSION_H

#include "formats/stream.h"

/* Meshes pack about 3 to 20 times, and deflate can reach 1,000. A solid archive also packs a part's variants
 * into almost nothing. */
enum { MAX_EXPANSION = 250, MAX_SOLID_EXPANSION = 1000, FREE_EXPANSION_MIB = 64 };

static inline uint64_t expansion_allowed(footprint packed, int ratio) {
    return (uint64_t)(packed.fraction * FREE_EXPANSION_MIB * 0x1p20 + packed.bytes * ratio);
}

static inline ssk_status expansion_check(footprint packed, int ratio, double unpacked) {
    return unpacked <= (double)expansion_allowed(packed, ratio)
               ? SSK_OK
               : FAIL(SSK_UNSUPPORTED, "it unpacks to more than the limit of %d times its size", ratio);
}

#endif
