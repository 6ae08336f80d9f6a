/* Farthest-point sampling. No multiply-add is fused and ties go to the lower index, so all tiers agree. */
#include "vector.h"

INLINE void visit(const float *columns, size_t stride, const vf last[3], float *nearest, int i, int left,
                  vf *top, vf *place) {
    vf square = v_zero();
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        vf gap = v_sub(v_load(columns + axis * stride + i, left), last[axis]);
        square = axis ? v_add(square, v_mul(gap, gap)) : v_mul(gap, gap);
    }
    square = v_min(v_load(nearest + i, left), square);
    v_store(nearest + i, square, left);
    *place = v_select(v_less(*top, square), v_set((float)i), *place);
    *top = v_max(*top, square);
}

static void farthest_points(const float *columns, size_t stride, int total, int count, int32_t *chosen,
                            float *nearest) {
    REQUIRE(total > 0 && total <= EXACT_FLOATS && stride >= (size_t)total);
    REQUIRE(chosen[0] >= 0 && chosen[0] < total);
    EACH_VECTOR(i, left, total)
        v_store(nearest + i, v_set(INFINITY), left);
    for (int n = 1; n < count; n++) {
        const float *from = columns + chosen[n - 1];
        vf last[3] = {v_set(from[0]), v_set(from[stride]), v_set(from[2 * stride])};
        vf top = v_zero(), place = v_zero();
        int i = 0;
        for (; i + LANES <= total; i += LANES)
            visit(columns, stride, last, nearest, i, LANES, &top, &place);
        if (i < total)
            visit(columns, stride, last, nearest, i, total - i, &top, &place);
        vf lowered = v_sub(v_zero(), v_add(place, v_iota()));
        chosen[n] =
            (int32_t)-v_largest(v_select(v_equal(top, v_set(v_largest(top))), lowered, v_set(-INFINITY)));
    }
}

REGISTER(sample) { kernels->farthest_points = farthest_points; }
