/* Windows over channels-last images, and maxima. The first of equal maxima wins, as in PyTorch. */
#include "vector.h"

#define UNROLL_THREE _Pragma("GCC unroll 3")

enum { LARGEST_POOL = 16 }; /* pixels a side, since a place in the window must fit a byte */

/* Every window meets the image. */
INLINE bool is_window(const simd_window *w) { return w->stride > 0 && w->pad >= 0 && w->pad < w->size; }

/* The rows and columns of a window that lie inside the image. `corner` is the pixel of its place 0. */
typedef struct {
    ptrdiff_t corner;
    int first_row, end_row, first, end;
} pool_window;

/* Asks for what the window below that of output pixel (y, x) adds to it. */
INLINE void prefetch_below(simd_rows image, simd_window w, int y, int x) {
    size_t pixel = w.channels * simd_size(image.type), line = w.width * pixel;
    size_t at = (y * w.stride - w.pad + w.size) * line + x * pixel * w.stride;
    for (int i = 0; i < w.stride; i++, at += line)
        for (size_t byte = 0; byte < w.stride * pixel; byte += 64)
            v_prefetch_far(image.data, at + byte);
}

INLINE void pool_vector(simd_rows out, uint8_t *chosen, simd_rows image, simd_window w, pool_window p, int x,
                        int c, int left) {
    vf best = v_set(-INFINITY), place = v_zero();
    UNROLL_THREE
    for (int i = p.first_row; i < p.end_row; i++) {
        UNROLL_THREE
        for (int j = p.first; j < p.end; j++) {
            vf value = v_get(image, p.corner + (ptrdiff_t)i * w.width + j, c, left);
            if (chosen)
                place = v_select(v_less(best, value), v_set((float)(i * w.size + j)), place);
            best = v_max(best, value);
        }
    }
    v_put(out, x, c, best, left);
    if (chosen)
        v_store_as(chosen, (size_t)x * w.channels + c, SIMD_U8, place, left);
}

INLINE void max_pool_typed(simd_rows out, uint8_t *chosen, simd_rows image, simd_type type, simd_window w,
                           int y, int start, int count) {
    out.type = image.type = type;
    int top = y * w.stride - w.pad;
    for (int x = 0; x < count; x++) {
        int side = (start + x) * w.stride - w.pad;
        pool_window p = {.corner = (ptrdiff_t)top * w.width + side,
                         .first_row = max_int(0, -top),
                         .end_row = min_int(w.size, w.height - top),
                         .first = max_int(0, -side),
                         .end = min_int(w.size, w.width - side)};
        prefetch_below(image, w, y, start + x);
        int c = 0;
        if (w.size == 3 && p.end_row - p.first_row == 3 && p.end - p.first == 3)
            for (; c + LANES <= w.channels; c += LANES)
                pool_vector(out, chosen, image,
                            (simd_window){.width = w.width, .channels = w.channels, .size = 3},
                            (pool_window){p.corner, 0, 3, 0, 3}, x, c, LANES);
        for (; c < w.channels; c += LANES)
            pool_vector(out, chosen, image, w, p, x, c, w.channels - c);
    }
}

static void max_pool(simd_rows out, uint8_t *chosen, simd_rows image, const simd_window *window, int y, int x,
                     int count) {
    REQUIRE(is_real(image.type) && out.type == image.type);
    REQUIRE(is_window(window) && window->size <= LARGEST_POOL && x >= 0 && y >= 0);
    if (image.type == SIMD_F32)
        chosen ? max_pool_typed(out, chosen, image, SIMD_F32, *window, y, x, count)
               : max_pool_typed(out, NULL, image, SIMD_F32, *window, y, x, count);
    else
        chosen ? max_pool_typed(out, chosen, image, SIMD_BF16, *window, y, x, count)
               : max_pool_typed(out, NULL, image, SIMD_BF16, *window, y, x, count);
}

/* The first window that covers an input coordinate. */
INLINE int first_window(int at, simd_window w) {
    return max_int(0, at + w.pad - w.size + w.stride) / w.stride;
}

INLINE void unpool_vector(simd_rows dx, simd_rows dy, const uint8_t *chosen, int channels,
                          const size_t *cells, const float *places, int count, int x, int c, int left) {
    vf sum = v_zero();
    for (int i = 0; i < count; i++) {
        vmask hit = v_equal(v_load_as(chosen, cells[i] * channels + c, SIMD_U8, left), v_set(places[i]));
        sum = v_select(hit, v_add(sum, v_get(dy, cells[i], c, left)), sum);
    }
    v_put(dx, x, c, sum, left);
}

INLINE void unpool_typed(simd_rows dx, simd_rows dy, simd_type type, const uint8_t *chosen, simd_window w,
                         int out_height, int y) {
    dx.type = dy.type = type;
    int first_row = first_window(y, w), last_row = min_int(out_height - 1, (y + w.pad) / w.stride);
    for (int x = 0, first = 0, last = w.pad / w.stride; x < w.width; x++) {
        first += first * w.stride - w.pad + w.size <= x;
        last += (last + 1) * w.stride - w.pad <= x;
        size_t cells[LARGEST_POOL * LARGEST_POOL];
        float places[LARGEST_POOL * LARGEST_POOL];
        int count = 0;
        for (int i = first_row; i <= last_row; i++)
            for (int j = first; j <= last && j < w.out_width; j++) {
                cells[count] = (size_t)i * w.out_width + j;
                places[count++] = (float)((y + w.pad - i * w.stride) * w.size + x + w.pad - j * w.stride);
            }
        WHOLE_THEN_TAIL(c, left, w.channels,
                        unpool_vector(dx, dy, chosen, w.channels, cells, places, count, x, c, left));
    }
}

static void max_pool_backward(simd_rows dx, simd_rows dy, const uint8_t *chosen, const simd_window *window,
                              int out_height, int y) {
    REQUIRE(is_real(dy.type) && dx.type == dy.type && chosen);
    REQUIRE(is_window(window) && window->size <= LARGEST_POOL && y >= 0 && y < window->height);
    dy.type == SIMD_F32 ? unpool_typed(dx, dy, SIMD_F32, chosen, *window, out_height, y)
                        : unpool_typed(dx, dy, SIMD_BF16, chosen, *window, out_height, y);
}

INLINE void column_extreme_typed(simd_rows x, simd_type type, int rows, int width, const float *sign,
                                 int first, float *best, float *where) {
    enum { WIDE = 4 }; /* independent chains, to hide the latency of a maximum */
    x.type = type;
    for (int c = 0; c < width; c += WIDE * LANES) {
        vf signs[WIDE], top[WIDE], place[WIDE];
        UNROLL
        for (int v = 0; v < WIDE; v++) {
            int at = c + v * LANES;
            signs[v] = v_load_or(sign, at, 1, width - at);
            top[v] = first ? v_mul(signs[v], v_load(best + at, width - at)) : v_set(-INFINITY);
            place[v] = first && where ? v_load(where + at, width - at) : v_zero();
        }
        for (int r = 0; r < rows; r++) {
            UNROLL
            for (int v = 0; v < WIDE; v++) {
                int at = c + v * LANES;
                vf value = v_mul(signs[v], v_get(x, r, at, width - at));
                if (where)
                    place[v] = v_select(v_less(top[v], value), v_set((float)(first + r)), place[v]);
                top[v] = v_max(top[v], value);
            }
        }
        UNROLL
        for (int v = 0; v < WIDE; v++) {
            int at = c + v * LANES;
            v_store(best + at, v_mul(signs[v], top[v]), width - at);
            if (where)
                v_store(where + at, place[v], width - at);
        }
    }
}

static void column_extreme(simd_rows x, int rows, int width, const float *sign, int first, float *best,
                           float *where) {
    REQUIRE(first >= 0 && rows >= 0 && (!where || first + rows <= EXACT_FLOATS));
    if (x.type == SIMD_F32 && !where)
        column_extreme_typed(x, SIMD_F32, rows, width, sign, first, best, NULL);
    else if (x.type == SIMD_S32 && !where)
        column_extreme_typed(x, SIMD_S32, rows, width, sign, first, best, NULL);
    else if (x.type == SIMD_F32)
        column_extreme_typed(x, SIMD_F32, rows, width, sign, first, best, where);
    else
        column_extreme_typed(x, x.type, rows, width, sign, first, best, where);
}

/* Copies a few bytes as two overlapping moves of a fixed size, which a call to memcpy would dwarf. */
INLINE void copy_short(char *to, const char *from, size_t size) {
#define COPY_ENDS(chunk)                                                                                     \
    do {                                                                                                     \
        memcpy(to, from, chunk);                                                                             \
        memcpy(to + size - (chunk), from + size - (chunk), chunk);                                           \
    } while (0)
    if (size > 64 || size < 4)
        memcpy(to, from, size);
    else if (size >= 32)
        COPY_ENDS(32);
    else if (size >= 16)
        COPY_ENDS(16);
    else if (size >= 8)
        COPY_ENDS(8);
    else
        COPY_ENDS(4);
#undef COPY_ENDS
}

/* The part of output pixel (y, x)'s window that lies inside the image. */
typedef struct {
    int first_row, end_row, first, count; /* `first` and `count` are elements of a window's row */
    size_t pixel;                         /* the image's pixel at the part's top left */
} clipped_window;

INLINE clipped_window clip(simd_window w, int y, int x) {
    int top = y * w.stride - w.pad, side = x * w.stride - w.pad;
    int first_row = max_int(0, -top), first = max_int(0, -side);
    return (clipped_window){.first_row = first_row,
                            .end_row = min_int(w.size, w.height - top),
                            .first = first * w.channels,
                            .count = (min_int(w.size, w.width - side) - first) * w.channels,
                            .pixel = (size_t)(top + first_row) * w.width + side + first};
}

static void gather_patches(simd_rows patches, simd_rows image, const simd_window *window, int y, int x,
                           int count) {
    REQUIRE(patches.type == image.type);
    REQUIRE(is_window(window) && patches.stride >= (size_t)window->size * window->size * window->channels);
    simd_window w = *window;
    size_t size = simd_size(image.type), line = (size_t)w.size * w.channels * size;
    size_t patch_bytes = patches.stride * size, image_line = (size_t)w.width * w.channels * size;
    size_t spare = patch_bytes - w.size * line;
    static const char zeros[16];
    for (int i = 0; i < count; i++) {
        clipped_window part = clip(w, y, x + i);
        char *to = simd_address(patches, i, 0);
        const char *from = simd_address(image, part.pixel, 0);
        size_t bytes = part.count * size;
        if (bytes < line || part.end_row - part.first_row < w.size || spare > sizeof zeros ||
            patch_bytes < sizeof zeros)
            memset(to, 0, patch_bytes);
        else
            memcpy(to + patch_bytes - sizeof zeros, zeros, sizeof zeros);
        to += part.first_row * line + part.first * size;
        for (int r = part.first_row; r < part.end_row; r++, to += line, from += image_line)
            copy_short(to, from, bytes);
    }
}

static void scatter_patches(simd_rows image, simd_rows patches, const simd_window *window, int y, int x,
                            int count) {
    REQUIRE(is_real(image.type));
    REQUIRE(is_window(window) && patches.stride >= (size_t)window->size * window->size * window->channels);
    simd_window w = *window;
    for (int i = 0; i < count; i++) {
        clipped_window part = clip(w, y, x + i);
        for (int r = part.first_row; r < part.end_row; r++) {
            size_t pixel = part.pixel + (size_t)(r - part.first_row) * w.width;
            size_t start = (size_t)r * w.size * w.channels + part.first;
            EACH_VECTOR(c, left, part.count)
                v_put(image, pixel, c,
                      v_add(v_get(image, pixel, c, left), v_get(patches, i, start + c, left)), left);
        }
    }
}

REGISTER(pool) {
    kernels->max_pool = max_pool;
    kernels->max_pool_backward = max_pool_backward;
    kernels->column_extreme = column_extreme;
    kernels->gather_patches = gather_patches;
    kernels->scatter_patches = scatter_patches;
}
