#include "photos/blobs.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

enum { SIDE = STUDIO_FINE, PIXELS = SIDE * SIDE, LEAST_SIDE = 6, LEVELS = 7, BINS = 512 };

static const float alike = 0.8F, level_step = 1.6F;

/* A small copy of the photo, and room to work. */
typedef struct {
    int width, height;
    cell_box within;
    float colours[3 * PIXELS], measure[PIXELS];
    uint16_t bins[PIXELS]; /* each pixel's colour, coarsely */
    bool open[PIXELS];
    int stack[PIXELS];
} thumbnail;

typedef struct {
    int left, top, right, bottom;
} pixel_box;

float box_overlap(cell_box a, cell_box b) {
    float common = fmaxf(fminf(a.right, b.right) - fmaxf(a.left, b.left), 0) *
                   fmaxf(fminf(a.bottom, b.bottom) - fmaxf(a.top, b.top), 0);
    return common /
           ((a.right - a.left) * (a.bottom - a.top) + (b.right - b.left) * (b.bottom - b.top) - common);
}

static float colour_at(const thumbnail *small, int channel, int pixel) {
    return small->colours[channel * small->width * small->height + pixel];
}

/* A shadow changes the brightness alone, so hue counts for more. */
static float difference(const float change[3]) {
    float brightness = (change[0] + change[1] + change[2]) / 3, square = 0.25F * brightness * brightness;
    for (int c = 0; c < 3; c++)
        square += (change[c] - brightness) * (change[c] - brightness);
    return sqrtf(square);
}

static void measure_edges(thumbnail *small) {
    for (int y = 0; y < small->height; y++)
        for (int x = 0; x < small->width; x++) {
            float across[3], down[3];
            int row = y * small->width;
            for (int c = 0; c < 3; c++) {
                across[c] = colour_at(small, c, row + MIN(x + 1, small->width - 1)) -
                            colour_at(small, c, row + MAX(x - 1, 0));
                down[c] = colour_at(small, c, MIN(y + 1, small->height - 1) * small->width + x) -
                          colour_at(small, c, MAX(y - 1, 0) * small->width + x);
            }
            small->measure[row + x] = hypotf(difference(across), difference(down));
        }
}

/* From each channel's median, which is the desk's colour while the part is small. */
static void measure_colours(thumbnail *small) {
    int pixels = small->width * small->height, desk[3] = {0};
    for (int c = 0; c < 3; c++) {
        int counts[256] = {0};
        for (int i = 0; i < pixels; i++)
            counts[(uint8_t)(colour_at(small, c, i) + 0.25F)]++;
        for (int below = counts[0]; 2 * below < pixels;)
            below += counts[++desk[c]];
    }
    for (int i = 0; i < pixels; i++) {
        float change[3];
        small->bins[i] = 0;
        for (int c = 0; c < 3; c++) {
            change[c] = colour_at(small, c, i) - (float)desk[c];
            small->bins[i] = (uint16_t)(small->bins[i] << 3 | (uint8_t)(colour_at(small, c, i) + 0.25F) >> 5);
        }
        small->measure[i] = difference(change);
    }
}

/* Closes the pixels that are joined to `seed`, and gives their box. */
static pixel_box flood(thumbnail *small, int seed) {
    pixel_box box = {SIDE, SIDE, 0, 0};
    small->stack[0] = seed;
    small->open[seed] = false;
    for (int waiting = 1; waiting;) {
        int pixel = small->stack[--waiting], x = pixel % small->width, y = pixel / small->width;
        box = (pixel_box){MIN(box.left, x), MIN(box.top, y), MAX(box.right, x + 1), MAX(box.bottom, y + 1)};
        for (int j = MAX(y - 1, 0); j <= MIN(y + 1, small->height - 1); j++)
            for (int i = MAX(x - 1, 0); i <= MIN(x + 1, small->width - 1); i++)
                if (small->open[j * small->width + i]) {
                    small->open[j * small->width + i] = false;
                    small->stack[waiting++] = j * small->width + i;
                }
    }
    return box;
}

/* The share of the box whose colours are rare in a band round it. */
static float salience(const thumbnail *small, pixel_box box) {
    int band = 2 + MAX(box.right - box.left, box.bottom - box.top) / 5, counts[2][BINS] = {{0}},
        totals[2] = {0};
    for (int y = MAX(box.top - band, 0); y < MIN(box.bottom + band, small->height); y++)
        for (int x = MAX(box.left - band, 0); x < MIN(box.right + band, small->width); x++) {
            bool inside = x >= box.left && x < box.right && y >= box.top && y < box.bottom;
            counts[inside][small->bins[y * small->width + x]]++;
            totals[inside]++;
        }
    float shared = 0;
    for (int bin = 0; totals[0] && bin < BINS; bin++)
        shared +=
            fminf((float)counts[1][bin] / (float)totals[1], 3 * (float)counts[0][bin] / (float)totals[0]);
    return 1 - shared;
}

static void offer(blob_list *found, blob fresh) {
    for (int i = 0; i < found->count; i++)
        if (box_overlap(found->members[i].box, fresh.box) > alike)
            return;
    int place = MIN(found->count, MOST_BLOBS - 1);
    if (found->count == MOST_BLOBS && found->members[place].salience >= fresh.salience)
        return;
    for (; place > 0 && found->members[place - 1].salience < fresh.salience; place--)
        found->members[place] = found->members[place - 1];
    found->members[place] = fresh;
    found->count = MIN(found->count + 1, MOST_BLOBS);
}

/* At each of several levels of the measure. An edge's measure spreads by `bleed` pixels. */
static void offer_regions(thumbnail *small, float level, float bleed, blob_list *found) {
    int pixels = small->width * small->height;
    cell_box all = small->within;
    float across = (all.right - all.left) / (float)small->width,
          down = (all.bottom - all.top) / (float)small->height;
    for (int round = 0; round < LEVELS; round++, level /= level_step) {
        for (int i = 0; i < pixels; i++)
            small->open[i] = small->measure[i] > level;
        for (int i = 0; i < pixels; i++) {
            pixel_box box = small->open[i] ? flood(small, i) : (pixel_box){0};
            if (MAX(box.right - box.left, box.bottom - box.top) < LEAST_SIDE ||
                MIN(box.right - box.left, box.bottom - box.top) < 3)
                continue;
            offer(found, (blob){{all.left + ((float)box.left + bleed) * across,
                                 all.top + ((float)box.top + bleed) * down,
                                 all.left + ((float)box.right - bleed) * across,
                                 all.top + ((float)box.bottom - bleed) * down},
                                salience(small, box)});
        }
    }
}

ssk_status blobs_find(const summed_photo *photo, cell_box within, blob_list *found) {
    thumbnail *small = NEW(thumbnail, 1);
    if (!small)
        return SSK_NO_MEMORY;
    float zoom = SIDE / box_side(within);
    small->within = within;
    small->width = MAX((int)lroundf((within.right - within.left) * zoom), 1);
    small->height = MAX((int)lroundf((within.bottom - within.top) * zoom), 1);
    summed_sample(photo, within, small->width, small->height, small->colours);
    found->count = 0;
    measure_colours(small);
    offer_regions(small, 80, 0, found);
    measure_edges(small);
    offer_regions(small, 50, 0.7F, found);
    free(small);
    return SSK_OK;
}
