/* What a network sees of a photo: [side][side][3] bytes. */
#ifndef SAMPLE_PHOTO_H
#define SAMPLE_PHOTO_H

#include "base/error.h"
#include "base/random.h"

struct image;

enum { FILTER_BILINEAR, FILTER_BICUBIC };
enum { FIT_CROP, FIT_STRETCH, FIT_CROP_FLOOR };

/* The photo is resized to floor(side / crop) pixels, along its shorter side with FIT_CROP and along both
 * with FIT_STRETCH, and its middle is kept. Half of an odd margin is rounded to even, as by torchvision, or
 * with FIT_CROP_FLOOR down, as by transformers. */
typedef struct {
    int side, filter, fit;
    float crop;
} photo_settings;

ssk_status photo_read(const char *path, const photo_settings *settings, uint8_t *rgb);
/* The same for a picture in memory. It may leave the fields after `height` at 0. */
ssk_status photo_from_image(const struct image *picture, const photo_settings *settings, uint8_t *rgb);

/* For training: the same resizing, then a random part with at least `least_area` of the area and an aspect
 * from 3/4 to 4/3, resized to `side`, and mirrored half of the time. */
ssk_status photo_read_varied(const char *path, const photo_settings *settings, float least_area,
                             random_stream random, uint8_t *rgb);

/* The same random part and mirroring of one grey view, [side][side]. */
ssk_status view_vary(const uint8_t *view, int side, float least_area, random_stream random, uint8_t *varied);

/* A ready-made view, grey and stretched to [side][side]. */
ssk_status view_read(const char *path, int side, uint8_t *view);

/* A box as ssk_query gives it, in shares of the photo's width and height, and within it. */
void photo_box_shares(const struct image *photo, const double box[4], double shares[4]);

#endif
