/* Chooses a tier at run time. */
#include "simd.h"

#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

#define FAMILIES(each, tier)                                                                                 \
    each(rows, tier) each(update, tier) each(norm, tier) each(pool, tier) each(winograd, tier)               \
        each(product, tier) each(panels, tier) each(scan, tier) each(knn, tier) each(edge, tier)             \
            each(sample, tier) each(raster, tier) each(attention, tier) each(coding, tier) each(head, tier)  \
                each(studio, tier)
#define DECLARE(family, tier) void simd_##family##_##tier(simd_kernels *kernels);
#define ENTER(family, tier) simd_##family##_##tier(kernels);
#define TIER(tier)                                                                                           \
    FAMILIES(DECLARE, tier)                                                                                  \
    static bool fill_##tier(simd_kernels *kernels) {                                                         \
        *kernels = (simd_kernels){.name = #tier};                                                            \
        FAMILIES(ENTER, tier)                                                                                \
        return true;                                                                                         \
    }

TIER(portable)

#if defined(__x86_64__)
TIER(avx2)
TIER(avx512)
TIER(avx512bf16)

bool simd_tier(int place, simd_kernels *kernels) {
    __builtin_cpu_init();
    bool avx2 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    bool avx512 = avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                  __builtin_cpu_supports("avx512vl");
    return (place == 0 && fill_portable(kernels)) || (place == 1 && avx2 && fill_avx2(kernels)) ||
           (place == 2 && avx512 && fill_avx512(kernels)) ||
           (place == 3 && avx512 && __builtin_cpu_supports("avx512bf16") &&
            __builtin_cpu_supports("avx512vnni") && fill_avx512bf16(kernels));
}

uint64_t simd_flush_subnormals(void) {
    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | 0x8040);
    return mode;
}

void simd_restore_subnormals(uint64_t mode) { _mm_setcsr((unsigned)mode); }

#else
#ifdef __aarch64__
TIER(neon)
DECLARE(packed, neon)
DECLARE(packed, neondot)

/* The dot-product instructions serve packed products alone. */
bool simd_tier(int place, simd_kernels *kernels) {
    if (place == 1) {
        fill_neon(kernels);
        ENTER(packed, neon)
        return true;
    }
    if (place == 2 && getauxval(AT_HWCAP) & HWCAP_ASIMDDP) {
        fill_neon(kernels);
        ENTER(packed, neondot)
        kernels->name = "neondot";
        return true;
    }
    return place == 0 && fill_portable(kernels);
}
#else
bool simd_tier(int place, simd_kernels *kernels) { return place == 0 && fill_portable(kernels); }
#endif

/* Subnormal numbers cost nothing extra on AArch64. */
uint64_t simd_flush_subnormals(void) { return 0; }
void simd_restore_subnormals(uint64_t mode) { (void)mode; }
#endif

simd_kernels simd;

static const char *cap(void) {
    const char *name = getenv("SHAPESEEK_SIMD");
    return name ? name : "";
}

bool simd_cap_is_known(void) {
    static const char *const names[] = {"", "portable", "avx2", "avx512", "avx512bf16", "neon", "neondot"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(cap(), names[i]) == 0)
            return true;
    return false;
}

__attribute__((constructor)) static void choose_tier(void) {
    for (int place = 0; simd_tier(place, &simd) && strcmp(simd.name, cap()) != 0;)
        place++;
}
