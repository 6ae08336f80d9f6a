/* Squares of a photo, at the size that the network takes. */
#ifndef PHOTOS_CROP_H
#define PHOTOS_CROP_H

#include "formats/image/image.h"
#include "studio.h"

/* A part of a photo as running sums, from which the mean colour of any box takes a few steps. */
typedef struct {
    uint32_t (*sums)[3]; /* [height + 1][width + 1]. free() releases them */
    int width, height;   /* in cells */
    int left, top, step; /* in the photo's pixels: where the first cell starts, and a cell's side */
} summed_photo;

/* In cells. It may reach beyond them, and the border then repeats. */
typedef struct {
    float left, top, right, bottom;
} cell_box;

static inline float box_side(cell_box box) {
    return box.right - box.left > box.bottom - box.top ? box.right - box.left : box.bottom - box.top;
}

/* Of the pixels from `left` and `top` on, which are within the photo. */
ssk_status summed_create(const image *photo, int left, int top, int width, int height, summed_photo *made);

/* Divides `box` into columns x rows, at most STUDIO_FINE each way, and gives their mean colours as
 * [3][rows][columns]. */
void summed_sample(const summed_photo *photo, cell_box box, int columns, int rows, float *planes);

#endif
