/* The index scan over sketches and 8-bit codes, and the exact dot product that re-scores its best. */
#include "vector.h"

/* No sum of products with 8-bit codes then overflows. */
INLINE bool is_within_limit(const int16_t *query, int width) {
    for (int c = 0; c < width; c++)
        if (max_int(query[c], -query[c]) > simd_query_limit(width))
            return false;
    return true;
}

enum { STREAMS = 4 }; /* distant rows read side by side keep more cache misses in flight */
enum { AHEAD = 1024 };

/* Scores `streams` rows that lie `share` apart. */
INLINE void scan_streams(const int8_t *codes, const float *scales, int first, int share, int streams,
                         int width, const int16_t *query, float *scores) {
    int whole = width / CODE_LANES * CODE_LANES;
    vsum sums[STREAMS];
    UNROLL
    for (int s = 0; s < streams; s++)
        sums[s] = v_codes_zero();
    for (int c = 0; c < whole; c += CODE_LANES) {
        UNROLL
        for (int s = 0; s < streams; s++) {
            const int8_t *row = codes + (size_t)(first + s * share) * width;
            if (streams > 1)
                v_prefetch(row + c, AHEAD);
            sums[s] = v_codes_dot(sums[s], row + c, query + c);
        }
    }
    UNROLL
    for (int s = 0, row = first; s < streams; s++, row += share) {
        int32_t total = v_codes_total(sums[s]);
        for (int c = whole; c < width; c++)
            total += codes[(size_t)row * width + c] * query[c];
        scores[row] = (float)total * scales[row];
    }
}

static void scan(const int8_t *codes, const float *scales, int rows, int width, const int16_t *query,
                 float *scores) {
    REQUIRE(rows >= 0 && width > 0 && is_within_limit(query, width));
    int share = rows / STREAMS;
    for (int r = 0; r < share; r++)
        scan_streams(codes, scales, r, share, STREAMS, width, query, scores);
    for (int r = STREAMS * share; r < rows; r++)
        scan_streams(codes, scales, r, 0, 1, width, query, scores);
}

static int sift(const simd_sketch *sketches, int rows, const simd_sketch *query, int limit, int32_t *passed) {
    REQUIRE(rows >= 0);
    const simd_sketch own = *query;
    int count = 0;
    for (int r = 0; r < rows; r++) {
        int differing = 0;
        v_prefetch(sketches + r, AHEAD);
        UNROLL
        for (int w = 0; w < 4; w++)
            differing += __builtin_popcountll(sketches[r].words[w] ^ own.words[w]);
        if (differing <= limit)
            passed[count++] = r;
    }
    return count;
}

static float dot(const float *a, const float *b, int width) {
    REQUIRE(width >= 0);
    vf sum = v_zero();
    EACH_VECTOR(c, left, width)
        sum = v_fma(v_load(a + c, left), v_load(b + c, left), sum);
    return v_sum(sum);
}

REGISTER(scan) {
    kernels->scan = scan;
    kernels->sift = sift;
    kernels->dot = dot;
}
