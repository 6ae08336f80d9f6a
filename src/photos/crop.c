#include "photos/crop.h"

#include "base/memory.h"

enum { MOST_CELLS = 1400 }; /* along a side */

ssk_status summed_create(const image *photo, int left, int top, int width, int height, summed_photo *made) {
    int step = (int)divide_up((size_t)MAX(width, height), MOST_CELLS);
    *made = (summed_photo){.width = MAX(width / step, 1),
                           .height = MAX(height / step, 1),
                           .left = left,
                           .top = top,
                           .step = step};
    size_t stride = (size_t)made->width + 1;
    if (!(made->sums = memory_zeroed(stride * ((size_t)made->height + 1), sizeof *made->sums)))
        return SSK_NO_MEMORY;
    int across = MIN(step, width), down = MIN(step, height);
    for (int y = 0; y < made->height; y++) {
        uint32_t(*above)[3] = made->sums + (size_t)y * stride + 1, (*row)[3] = above + stride;
        uint64_t run[3] = {0};
        for (int x = 0; x < made->width; x++) {
            for (int j = 0; j < down; j++) {
                const uint8_t *pixels =
                    photo->pixels +
                    3 * ((size_t)(top + y * step + j) * (size_t)photo->width + (size_t)(left + x * step));
                for (int i = 0; i < 3 * across; i++)
                    run[i % 3] += pixels[i];
            }
            for (int c = 0; c < 3; c++)
                row[x][c] = above[x][c] + (uint32_t)(step > 1 ? run[c] / (uint64_t)(across * down) : run[c]);
        }
    }
    return SSK_OK;
}

/* A place between two lines of the table. */
typedef struct {
    int line;
    double share; /* of the next */
} table_place;

typedef struct {
    table_place from, to;
    double length;
} table_span;

static table_place place_at(double position, int cells) {
    int line = MIN((int)position, cells - 1);
    return (table_place){line, position - line};
}

/* A span is at least a cell long, which interpolates where the photo is enlarged. */
static void divide(double from, double to, int count, int cells, table_span *spans) {
    double step = (to - from) / count, length = MIN(MAX(step, 1), cells);
    for (int i = 0; i < count; i++) {
        double start = from + (i + 0.5) * step - length / 2;
        start = MIN(MAX(start, 0), cells - length);
        spans[i] = (table_span){place_at(start, cells), place_at(start + length, cells), length};
    }
}

static inline void add_sum(const summed_photo *photo, table_place x, table_place y, double sign,
                           double sum[3]) {
    size_t stride = (size_t)photo->width + 1;
    uint32_t(*upper)[3] = photo->sums + (size_t)y.line * stride + x.line, (*lower)[3] = upper + stride;
    for (int c = 0; c < 3; c++) {
        double first = upper[0][c] + x.share * (upper[1][c] - upper[0][c]),
               second = lower[0][c] + x.share * (lower[1][c] - lower[0][c]);
        sum[c] += sign * (first + y.share * (second - first));
    }
}

void summed_sample(const summed_photo *photo, cell_box box, int columns, int rows, float *planes) {
    table_span across[STUDIO_FINE], down[STUDIO_FINE];
    divide(box.left, box.right, columns, photo->width, across);
    divide(box.top, box.bottom, rows, photo->height, down);
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++) {
            double sum[3] = {0}, share = 1 / (across[x].length * down[y].length);
            add_sum(photo, across[x].to, down[y].to, share, sum);
            add_sum(photo, across[x].from, down[y].to, -share, sum);
            add_sum(photo, across[x].to, down[y].from, -share, sum);
            add_sum(photo, across[x].from, down[y].from, share, sum);
            for (int c = 0; c < 3; c++)
                planes[(c * rows + y) * columns + x] = (float)sum[c];
        }
}
