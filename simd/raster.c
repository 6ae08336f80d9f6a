/* A z-buffer rasteriser. Triangles are set up a vector at a time, their spans are found a vector of rows at a
 * time, and a span is filled with a maximum, so that the order of the triangles does not matter. Both
 * neighbours of an edge compute the same crossings, which leaves no gaps. No multiply-add is fused.
 *
 * Pixel centres are at whole coordinates. A row of `keys` has side + 16 floats. */
#include "vector.h"

typedef struct {
    vf x, y, z;
} corner;

/* The fields of a triangle whose corners are sorted from the top. */
enum {
    TOP_X,
    TOP_Y,
    TOP_Z,
    MID_X,
    MID_Y,
    LONG,
    UPPER,
    LOWER,
    Z_BY_X,
    Z_BY_Y,
    Z_LOW,
    Z_HIGH,
    SHADE,
    FIRST,
    END,
    FIELDS
};

INLINE vf mul_add(vf a, vf b, vf c) { return v_add(v_mul(a, b), c); }
INLINE vf v_ceil(vf x) { return v_sub(v_zero(), v_floor(v_sub(v_zero(), x))); }
INLINE vf clamp(vf x, vf low, vf high) { return v_min(v_max(x, low), high); }

INLINE vf along(const float direction[3], const float *const point[3], int t, int left) {
    vf sum = v_mul(v_set(direction[0]), v_load(point[0] + t, left));
    sum = mul_add(v_set(direction[1]), v_load(point[1] + t, left), sum);
    return mul_add(v_set(direction[2]), v_load(point[2] + t, left), sum);
}

INLINE vf project(const float row[4], const float *const point[3], int t, int left) {
    return v_add(along(row, point, t, left), v_set(row[3]));
}

INLINE void order(corner *a, corner *b) {
    vmask swap = v_less(b->y, a->y);
    corner first = {v_select(swap, b->x, a->x), v_select(swap, b->y, a->y), v_select(swap, b->z, a->z)};
    *b = (corner){v_select(swap, a->x, b->x), v_select(swap, a->y, b->y), v_select(swap, a->z, b->z)};
    *a = first;
}

INLINE vf slope(corner from, corner to) {
    return v_div(v_sub(to.x, from.x), v_max(v_sub(to.y, from.y), v_set(1e-12F)));
}

INLINE vf shade(const simd_triangles *triangles, const simd_camera *camera, int t, int left) {
    vf facing = v_abs(along(camera->toward, triangles->normal, t, left));
    vf glint = v_relu(mul_add(v_add(facing, facing), facing, v_set(-1)));
    UNROLL
    for (int i = 0; i < 4; i++)
        glint = v_mul(glint, glint);
    vf light = mul_add(glint, v_set(camera->specular),
                       mul_add(facing, v_set(camera->diffuse), v_set(camera->ambient)));
    return v_floor(clamp(mul_add(light, v_set(255), v_set(0.5F)), v_zero(), v_set(255)));
}

/* Returns a bit for each triangle that may cover a pixel centre. */
INLINE unsigned set_up(const simd_triangles *triangles, const simd_camera *camera, int t, int left,
                       float fields[FIELDS][LANES]) {
    corner p[3];
    UNROLL
    for (int c = 0; c < 3; c++) {
        p[c].x = project(camera->rows[0], triangles->corner[c], t, left);
        p[c].y = project(camera->rows[1], triangles->corner[c], t, left);
    }
    vf side = v_set((float)camera->side);
    vf first = clamp(v_ceil(v_min(p[0].y, v_min(p[1].y, p[2].y))), v_zero(), side);
    vf end = clamp(v_ceil(v_max(p[0].y, v_max(p[1].y, p[2].y))), v_zero(), side);
    unsigned live = v_bits(v_less(first, end)) & v_bits(v_less(v_ceil(v_min(p[0].x, v_min(p[1].x, p[2].x))),
                                                               v_ceil(v_max(p[0].x, v_max(p[1].x, p[2].x)))));
    if (!live)
        return 0;
    UNROLL
    for (int c = 0; c < 3; c++) {
        vf nearness = clamp(project(camera->rows[2], triangles->corner[c], t, left), v_zero(), v_set(1));
        p[c].z = v_mul(nearness, v_set(SIMD_DEPTH_LEVELS));
    }
    order(p, p + 1);
    order(p + 1, p + 2);
    order(p, p + 1);
    corner u = {v_sub(p[1].x, p[0].x), v_sub(p[1].y, p[0].y), v_sub(p[1].z, p[0].z)};
    corner v = {v_sub(p[2].x, p[0].x), v_sub(p[2].y, p[0].y), v_sub(p[2].z, p[0].z)};
    vf area = v_sub(v_mul(u.x, v.y), v_mul(v.x, u.y));
    vf per_area = v_select(v_less(v_set(1e-9F), v_abs(area)), v_div(v_set(1), area), v_zero());
    vf values[FIELDS] = {p[0].x,
                         p[0].y,
                         p[0].z,
                         p[1].x,
                         p[1].y,
                         slope(p[0], p[2]),
                         slope(p[0], p[1]),
                         slope(p[1], p[2]),
                         v_mul(v_sub(v_mul(u.z, v.y), v_mul(v.z, u.y)), per_area),
                         v_mul(v_sub(v_mul(v.z, u.x), v_mul(u.z, v.x)), per_area),
                         v_min(p[0].z, v_min(p[1].z, p[2].z)),
                         v_max(p[0].z, v_max(p[1].z, p[2].z)),
                         shade(triangles, camera, t, left),
                         first,
                         end};
    UNROLL
    for (int f = 0; f < FIELDS; f++)
        v_store(fields[f], values[f], LANES);
    return live;
}

INLINE void draw(float fields[FIELDS][LANES], int lane, int side, float *keys) {
#define FIELD(name) v_set(fields[name][lane])
    int first = (int)fields[FIRST][lane];
    EACH_VECTOR(offset, rows_left, (int)fields[END][lane] - first) {
        vf y = v_add(v_set((float)(first + offset)), v_iota()), down = v_sub(y, FIELD(TOP_Y));
        vf one = mul_add(down, FIELD(LONG), FIELD(TOP_X));
        vf other = v_select(v_less(y, FIELD(MID_Y)), mul_add(down, FIELD(UPPER), FIELD(TOP_X)),
                            mul_add(v_sub(y, FIELD(MID_Y)), FIELD(LOWER), FIELD(MID_X)));
        vf begin = v_max(v_ceil(v_min(one, other)), v_zero());
        vf end = v_min(v_ceil(v_max(one, other)), v_set((float)side));
        float begins[LANES], ends[LANES], depths[LANES];
        v_store(begins, begin, LANES);
        v_store(ends, end, LANES);
        v_store(depths, mul_add(down, FIELD(Z_BY_Y), FIELD(TOP_Z)), LANES);
        for (unsigned bits = v_bits(v_less(begin, v_pad(end, 0, rows_left))); bits; bits &= bits - 1) {
            int row = __builtin_ctz(bits), column = (int)begins[row], stop = (int)ends[row];
            float *line = keys + (size_t)(first + offset + row) * (side + 16);
            vf x = v_add(v_set(begins[row]), v_iota());
            do {
                vf z = mul_add(v_sub(x, FIELD(TOP_X)), FIELD(Z_BY_X), v_set(depths[row]));
                vf key = mul_add(v_floor(clamp(z, FIELD(Z_LOW), FIELD(Z_HIGH))), v_set(256), FIELD(SHADE));
                vf old = v_load(line + column, LANES);
                v_store(line + column, v_select(v_less(x, v_set(ends[row])), v_max(old, key), old), LANES);
                x = v_add(x, v_set(LANES));
            } while ((column += LANES) < stop);
        }
    }
#undef FIELD
}

/* A large mesh leaves the cache between views. */
INLINE void prefetch_triangles(const simd_triangles *triangles, int t) {
    enum { AHEAD = 128 };
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        v_prefetch(triangles->normal[axis] + t, AHEAD);
        UNROLL
        for (int c = 0; c < 3; c++)
            v_prefetch(triangles->corner[c][axis] + t, AHEAD);
    }
}

static void rasterise(const simd_triangles *triangles, const simd_camera *camera, float *keys) {
    REQUIRE(triangles->count >= 0 && camera->side > 0);
    float fields[FIELDS][LANES];
    EACH_VECTOR(t, left, triangles->count) {
        if (ASKS_AHEAD)
            prefetch_triangles(triangles, t);
        for (unsigned live = set_up(triangles, camera, t, left, fields); live; live &= live - 1)
            draw(fields, __builtin_ctz(live), camera->side, keys);
    }
}

static void resolve(float *values, const float *keys, int count, bool depth, float background) {
    REQUIRE(count >= 0);
    EACH_VECTOR(i, left, count) {
        vf key = v_load(keys + i, left);
        vf value = depth ? v_floor(v_mul(key, v_set(1.0F / 65536)))
                         : mul_add(v_floor(v_mul(key, v_set(1.0F / 256))), v_set(-256), key);
        v_store(values + i, v_select(v_less(key, v_zero()), v_set(background), value), left);
    }
}

REGISTER(raster) {
    kernels->rasterise = rasterise;
    kernels->resolve = resolve;
}
