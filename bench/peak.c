/* Prints, as JSON, the multiply-adds and the bytes of memory that all threads together get through in a
 * second. The compiler's -march decides which instructions are used. */
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

typedef uint64_t vector __attribute__((vector_size(VECTOR_BYTES)));
enum { CHAINS = 12, ROUNDS = 4000000, TRIES = 7, STREAMS = 4, HUGE_PAGE = 2 << 20 };
static const size_t memory_bytes = (size_t)1 << 30;

/* Assembly, so that the compiler can neither drop nor merge the steps. `products` is for each four bytes. */
#define RATE(name, products, instructions)                                                                   \
    static double name(void) {                                                                               \
        vector sums[CHAINS] = {{0}}, factor = {0}, spare;                                                    \
        for (int round = 0; round < ROUNDS; round++) {                                                       \
            _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++) __asm__ volatile(                      \
                instructions /* NOLINT(bugprone-macro-parentheses) */ : "+" REGISTER(sums[i]),               \
                "=&" REGISTER(spare) : REGISTER(factor));                                                    \
        }                                                                                                    \
        return (double)ROUNDS * CHAINS * (products)*VECTOR_BYTES / 4;                                        \
    }

#if defined(__aarch64__)
#define REGISTER "w"
RATE(f32, 1, "fmla %0.4s, %2.4s, %2.4s")
#ifdef __ARM_FEATURE_DOTPROD
#define HAS_INT8
RATE(int8, 4, "sdot %0.4s, %2.16b, %2.16b")
#endif
#elif defined(__AVX2__)
#define REGISTER "x"
#define HAS_INT8
RATE(f32, 1, "vfmadd231ps %2, %2, %0")
#if defined(__AVX512VNNI__)
RATE(int8, 4, "vpdpbusd %2, %2, %0")
#elif defined(__AVXVNNI__)
RATE(int8, 4, "%{vex%} vpdpbusd %2, %2, %0")
#else
RATE(int8, 4, "vpmaddubsw %2, %2, %1; vpmaddwd %2, %1, %1; vpaddd %1, %0, %0")
#endif
#ifdef __AVX512BF16__
RATE(bf16, 2, "vdpbf16ps %2, %2, %0")
#endif
#else
#define REGISTER "x"
RATE(f32, 1, "movaps %2, %1; mulps %2, %1; addps %1, %0")
#endif

static vector *memory;

/* Several streams, and prefetching, keep more cache misses in flight. */
static double read_memory(void) {
    size_t length = memory_bytes / sizeof(vector) / STREAMS / (size_t)omp_get_num_threads() - 33;
    const vector *own = memory + (size_t)omp_get_thread_num() * STREAMS * length;
    vector sum = {0};
    for (size_t i = 0; i < length; i++) {
        for (size_t stream = 0; stream < STREAMS; stream++)
            __builtin_prefetch(own + stream * length + i + 1024 / sizeof(vector));
        sum += (own[i] + own[length + i]) + (own[2 * length + i] + own[3 * length + i]);
    }
    __asm__ volatile("" : : REGISTER(sum));
    return (double)(STREAMS * length * sizeof(vector));
}

static double best_rate(double (*work)(void)) {
    double best = 0;
    for (int i = 0; i < TRIES; i++) {
        double done = 0, start = omp_get_wtime();
#pragma omp parallel reduction(+ : done)
        done += work();
        double rate = done / (omp_get_wtime() - start);
        best = rate > best ? rate : best;
    }
    return best;
}

int main(void) {
    if (!(memory = aligned_alloc(HUGE_PAGE, memory_bytes))) {
        perror("peak");
        return 1;
    }
    madvise(memory, memory_bytes, MADV_HUGEPAGE);
    memset(memory, 1, memory_bytes);
    printf("{\"f32\": %.4g", best_rate(f32));
#ifdef __AVX512BF16__
    printf(", \"bf16\": %.4g", best_rate(bf16));
#endif
#ifdef HAS_INT8
    printf(", \"int8\": %.4g", best_rate(int8));
#endif
    printf(", \"memory\": %.4g}\n", best_rate(read_memory));
    free(memory);
    return 0;
}
