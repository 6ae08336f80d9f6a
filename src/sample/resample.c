#include "sample/resample.h"

#include "base/memory.h"
#include "sample/photo.h"

enum { WEIGHT_BITS = 22, HALF = 1 << (WEIGHT_BITS - 1) };

/* Along one axis, result pixel i is a weighted sum of counts[i] source pixels, from firsts[i] on. */
typedef struct {
    int *firsts, *counts;
    int32_t *weights; /* [side][most] */
    int most;
} taps;

static double filter_at(int filter, double x) {
    x = fabs(x);
    if (filter == FILTER_BILINEAR)
        return x < 1 ? 1 - x : 0;
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5 : 0;
}

/* Result pixel i covers `step` of the `size` source pixels, from origin + (skipped + i) * step on. */
static ssk_status taps_make(int size, double origin, double skipped, double step, int filter, int side,
                            taps *made) {
    double widening = MAX(step, 1), reach = (filter == FILTER_BILINEAR ? 1 : 2) * widening;
    double narrowing = 1 / widening;
    made->most = (int)ceil(reach) * 2 + 1;
    made->firsts = NEW(int, side);
    made->counts = NEW(int, side);
    made->weights = NEW(int32_t, (size_t)side * (size_t)made->most);
    if (!made->firsts || !made->counts || !made->weights)
        return SSK_NO_MEMORY;
    for (int i = 0; i < side; i++) {
        double centre = origin + (skipped + i + 0.5) * step, sum = 0;
        int first = made->firsts[i] = MAX((int)(centre - reach + 0.5), 0);
        int count = made->counts[i] = MIN((int)(centre + reach + 0.5), size) - first;
        for (int k = 0; k < count; k++)
            sum += filter_at(filter, (first + k - centre + 0.5) * narrowing);
        for (int k = 0; k < count; k++)
            made->weights[i * made->most + k] =
                (int32_t)lround(filter_at(filter, (first + k - centre + 0.5) * narrowing) / sum * (2 * HALF));
    }
    return SSK_OK;
}

static void taps_free(taps *unused) {
    free(unused->firsts);
    free(unused->counts);
    free(unused->weights);
}

static inline uint8_t to_byte(int32_t sum) { return (uint8_t)MIN(MAX(sum, 0) >> WEIGHT_BITS, 255); }

static inline void resize_row(const uint8_t *row, bool colour, const taps *across, int side,
                              uint8_t *result) {
    for (int x = 0; x < side; x++) {
        const uint8_t *pixel = row + (ptrdiff_t)across->firsts[x] * (colour ? 3 : 1);
        const int32_t *weights = across->weights + (ptrdiff_t)x * across->most;
        int32_t sums[3] = {HALF, HALF, HALF};
        for (int k = 0; k < across->counts[x]; k++, pixel += colour ? 3 : 1) {
            sums[0] += pixel[0] * weights[k];
            sums[1] += colour ? pixel[1] * weights[k] : 0;
            sums[2] += colour ? pixel[2] * weights[k] : 0;
        }
        for (int c = 0; c < (colour ? 3 : 1); c++)
            *result++ = to_byte(sums[c]);
    }
}

/* Only the rows under the vertical filter are kept, in a ring, so a very tall image costs no more memory. */
static ssk_status resize(const image *source, int channels, const taps *across, const taps *down, int width,
                         int height, uint8_t *result) {
    size_t length = (size_t)width * (size_t)channels, stride = (size_t)source->width * (size_t)channels;
    uint8_t *ring = NEW(uint8_t, length * (size_t)down->most);
    int32_t *sums = NEW(int32_t, length);
    ssk_status status = ring && sums ? SSK_OK : SSK_NO_MEMORY;
    for (int y = 0, next = 0; status == SSK_OK && y < height; y++) {
        for (size_t i = 0; i < length; i++)
            sums[i] = HALF;
        for (int k = 0; k < down->counts[y]; k++) {
            int row = down->firsts[y] + k;
            uint8_t *narrow = ring + (size_t)(row % down->most) * length;
            if (row >= next && channels == 3)
                resize_row(source->pixels + (size_t)row * stride, true, across, width, narrow);
            else if (row >= next)
                resize_row(source->pixels + (size_t)row * stride, false, across, width, narrow);
            next = MAX(next, row + 1);
            int32_t weight = down->weights[y * down->most + k];
#pragma omp simd
            for (size_t i = 0; i < length; i++)
                sums[i] += narrow[i] * weight;
        }
        for (size_t i = 0; i < length; i++)
            *result++ = to_byte(sums[i]);
    }
    free(ring);
    free(sums);
    return status;
}

static ssk_status resample_part(const image *source, int channels, image_part part, int filter, int width,
                                int height, uint8_t *result) {
    double zoom_x = width / part.width, zoom_y = height / part.height;
    double step_x = source->full_width / source->reduction / (part.frame_width * zoom_x);
    double step_y = source->full_height / source->reduction / (part.frame_height * zoom_y);
    taps across = {0}, down = {0};
    ssk_status status =
        taps_make(source->width, source->left, part.left * zoom_x, step_x, filter, width, &across);
    if (status == SSK_OK)
        status = taps_make(source->height, source->top, part.top * zoom_y, step_y, filter, height, &down);
    if (status == SSK_OK)
        status = resize(source, channels, &across, &down, width, height, result);
    taps_free(&across);
    taps_free(&down);
    return status;
}

ssk_status image_resample(const image *source, int channels, image_part part, int filter, int side,
                          uint8_t *result) {
    return resample_part(source, channels, part, filter, side, side, result);
}

ssk_status image_resize(const image *source, int filter, int width, int height, uint8_t *result) {
    image_part whole = {.frame_width = width, .frame_height = height, .width = width, .height = height};
    return resample_part(source, 3, whole, filter, width, height, result);
}
