/* Nearest neighbours with no distance matrix. Closeness is x_i . x_j - |x_j|^2 / 2, made a few rows at a
 * time. The k-th largest of a row's maxima over 64 interleaved groups bounds its k-th closest from below, and
 * only a few more than k points pass that bound. */
#include "tile.h"

enum { GROUPS = SIMD_KNN_MAX_K };

static int padded_total(const simd_knn *cloud) { return (cloud->total + GROUPS - 1) / GROUPS * GROUPS; }

static void knn_prepare(const simd_knn *cloud, float *columns) {
    REQUIRE(cloud->total > 0 && cloud->width > 0 && cloud->column_stride >= (size_t)padded_total(cloud));
    for (int j = 0; j < padded_total(cloud); j += LANES) {
        int left = cloud->total - j;
        vf square = v_zero();
        EACH_VECTOR(c, channels_left, cloud->width) {
            vf block[LANES];
            UNROLL
            for (int i = 0; i < LANES; i++)
                block[i] = i < left
                               ? v_load(cloud->points + (size_t)(j + i) * cloud->width + c, channels_left)
                               : v_zero();
            v_transpose(block);
            UNROLL
            for (int i = 0; i < LANES; i++)
                if (i < channels_left) {
                    square = v_fma(block[i], block[i], square);
                    v_store(columns + (c + i) * cloud->column_stride + j, block[i], LANES);
                }
        }
        v_store(columns + cloud->width * cloud->column_stride + j,
                v_pad(v_mul(square, v_set(-0.5F)), -INFINITY, left), LANES);
    }
}

static void closeness_rows(const simd_knn *cloud, int first, int count, int padded, float *rows) {
    const float *norms = cloud->columns + cloud->width * cloud->column_stride;
    for (int j = 0; j < padded; j += TILE_COLUMNS)
        for (int row = 0; row < count; row += TILE_ROWS) {
            const float *a[TILE_ROWS];
            vf sums[TILE_ROWS][TILE_VECTORS];
            UNROLL
            for (int r = 0; r < TILE_ROWS; r++) {
                a[r] = cloud->points + (size_t)(first + min_int(row + r, count - 1)) * cloud->width;
                UNROLL
                for (int v = 0; v < TILE_VECTORS; v++)
                    sums[r][v] = v_load(norms + j + (size_t)v * LANES, LANES);
            }
            tile_multiply(sums, a, 1, cloud->columns + j, cloud->column_stride, cloud->width, TILE_COLUMNS,
                          TILE_VECTORS, false);
            UNROLL
            for (int r = 0; r < TILE_ROWS; r++) {
                UNROLL
                for (int v = 0; v < TILE_VECTORS; v++)
                    v_store(rows + (row + r) * cloud->column_stride + j + (size_t)v * LANES, sums[r][v],
                            LANES);
            }
        }
}

/* For each of `wide` vectors of `own`, how many of the `count` values exceed it. */
INLINE void count_above(vf above[4], const vf own[4], int wide, const float *values, int count) {
    vf odd[4]; /* a second chain of additions, to hide their latency */
    UNROLL
    for (int v = 0; v < wide; v++)
        above[v] = odd[v] = v_zero();
    for (int j = 0; j < count; j += 2) {
        UNROLL
        for (int v = 0; v < wide; v++) {
            above[v] = v_count(above[v], v_less(own[v], v_set(values[j])));
            odd[v] = v_count(odd[v], v_less(own[v], v_set(values[j + 1])));
        }
    }
    UNROLL
    for (int v = 0; v < wide; v++)
        above[v] = v_add(above[v], odd[v]);
}

/* The k-th largest of `count` values: the least of those that fewer than k exceed. Two vectors of -infinity
 * follow them, unless `count` is a multiple of `wide` vectors. */
INLINE float kth_largest(const float *values, int count, int k, int wide) {
    vf least = v_set(INFINITY);
    for (int first = 0; first < count; first += wide * LANES) {
        vf own[4], above[4];
        UNROLL
        for (int v = 0; v < wide; v++)
            own[v] = v_load(values + first + (size_t)v * LANES, LANES);
        count_above(above, own, wide, values, count);
        UNROLL
        for (int v = 0; v < wide; v++)
            least = v_select(v_less(above[v], v_set((float)k)), v_min(least, own[v]), least);
    }
    return -v_largest(v_sub(v_zero(), least));
}

/* Fewer groups are ranked sooner, but let more points pass. */
INLINE float lower_bound(const float *row, int padded, int k, int groups, float *values) {
    vf tops[GROUPS / LANES];
    UNROLL
    for (int v = 0; v < GROUPS / LANES; v++)
        tops[v] = v_set(-INFINITY);
    for (int j = 0; j < padded; j += GROUPS) {
        UNROLL
        for (int v = 0; v < GROUPS / LANES; v++)
            tops[v] = v_max(tops[v], v_load(row + j + (size_t)v * LANES, LANES));
    }
    UNROLL
    for (int v = 0; v < groups / LANES; v++)
        v_store(values + (size_t)v * LANES, v_max(tops[v], tops[v + (GROUPS - groups) / LANES]), LANES);
    return fmaxf(kth_largest(values, groups, k, min_int(4, groups / LANES)), -3e38F);
}

/* Lists the points that reach the bound, as their closeness and their index. */
INLINE int passing_points(const float *row, int padded, float bound, float *values, int32_t *indices) {
    int count = 0;
    for (int j = 0; j < padded; j += GROUPS) {
        uint64_t bits = 0;
        UNROLL
        for (int i = 0; i < GROUPS; i += LANES)
            bits |= (uint64_t)v_bits(v_at_most(v_set(bound), v_load(row + j + i, LANES))) << i;
        /* Four at a time whether they are there or not, since a branch for each would be mispredicted. */
        int32_t *next = indices + count;
        count += __builtin_popcountll(bits);
        do {
            UNROLL
            for (int i = 0; i < 4; i++, bits &= bits - 1)
                *next++ = j + __builtin_ctzll(bits | 1ULL << 63);
        } while (bits);
    }
    for (int i = 0; i < count; i++)
        values[i] = row[indices[i]];
    return count;
}

static void select_nearest(const float *row, int padded, float bound, int k, int32_t *neighbours,
                           float *values, int32_t *indices) {
    int count = passing_points(row, padded, bound, values, indices), found = 0, ties = k;
    v_store(values + count, v_set(-INFINITY), LANES);
    v_store(values + count + LANES, v_set(-INFINITY), LANES);
    bound = kth_largest(values, count, k, 2);
    EACH_VECTOR(i, left, count)
        ties -= __builtin_popcount(v_bits(v_less(v_set(bound), v_load(values + i, LANES))));
    EACH_VECTOR(i, left, count) {
        vf closeness = v_load(values + i, LANES);
        unsigned taken = v_bits(v_less(v_set(bound), closeness));
        for (unsigned tied = v_bits(v_equal(v_set(bound), closeness)); tied && ties > 0;
             tied &= tied - 1, ties--)
            taken |= tied & -tied;
        for (; taken && found < k; taken &= taken - 1)
            neighbours[found++] = indices[i + __builtin_ctz(taken)];
    }
    while (found < k) /* only when features are not finite */
        neighbours[found++] = 0;
}

static void knn(const simd_knn *cloud, int32_t *neighbours, float *scratch) {
    REQUIRE(cloud->k > 0 && cloud->k <= SIMD_KNN_MAX_K && cloud->k <= cloud->total);
    REQUIRE(cloud->first >= 0 && cloud->count >= 0 && cloud->first + cloud->count <= cloud->total);
    REQUIRE(cloud->column_stride >= simd_knn_stride(cloud->total));
    size_t stride = cloud->column_stride;
    int padded = padded_total(cloud), end = cloud->first + cloud->count;
    float *values = scratch + SIMD_KNN_ROWS * stride, bounds[SIMD_KNN_ROWS];
    int32_t *indices = (int32_t *)(values + stride + LANES);
    for (int first = cloud->first; first < end; first += SIMD_KNN_ROWS) {
        int count = min_int(SIMD_KNN_ROWS, end - first), k = cloud->k;
        closeness_rows(cloud, first, count, padded, scratch);
        for (int r = 0; r < count; r++)
            bounds[r] = k <= GROUPS / 4 ? lower_bound(scratch + r * stride, padded, k, GROUPS / 2, values)
                                        : lower_bound(scratch + r * stride, padded, k, GROUPS, values);
        for (int r = 0; r < count; r++)
            select_nearest(scratch + r * stride, padded, bounds[r], k, neighbours + (size_t)(first + r) * k,
                           values, indices);
    }
}

static void nearest_discs(const float *points, size_t stride, int count, const float *discs, int total,
                          float *nearest) {
    enum { AT_ONCE = 2 };
    REQUIRE(total > 0 && total <= EXACT_FLOATS && stride >= (size_t)count);
    for (int first = 0; first < count; first += AT_ONCE * LANES) {
        vf at[AT_ONCE][3], least[AT_ONCE], chosen[AT_ONCE], number = v_zero();
        UNROLL
        for (int v = 0; v < AT_ONCE; v++) {
            int i = first + v * LANES < count ? first + v * LANES : count;
            UNROLL
            for (size_t axis = 0; axis < 3; axis++)
                at[v][axis] = v_load(points + axis * stride + i, count - i);
            least[v] = v_set(INFINITY);
            chosen[v] = v_zero();
        }
        for (const float *disc = discs; disc < discs + 8 * (size_t)total; disc += 8) {
            UNROLL
            for (int v = 0; v < AT_ONCE; v++) {
                vf cost = v_set(disc[3]), across = v_set(disc[7]);
                UNROLL
                for (int axis = 0; axis < 3; axis++) {
                    cost = v_fma(at[v][axis], v_set(disc[axis]), cost);
                    across = v_fma(at[v][axis], v_set(disc[4 + axis]), across);
                }
                cost = v_fma(across, across, cost);
                chosen[v] = v_select(v_less(cost, least[v]), number, chosen[v]);
                least[v] = v_min(cost, least[v]);
            }
            number = v_add(number, v_set(1));
        }
        UNROLL
        for (int v = 0; v < AT_ONCE; v++) {
            int i = first + v * LANES < count ? first + v * LANES : count;
            v_store(nearest + i, chosen[v], count - i);
        }
    }
}

REGISTER(knn) {
    kernels->nearest_discs = nearest_discs;
    kernels->knn_prepare = knn_prepare;
    kernels->knn = knn;
}
