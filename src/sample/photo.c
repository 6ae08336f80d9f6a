#include "sample/photo.h"

#include "base/memory.h"
#include "sample/resample.h"

/* The decoder's own reduction is a poor filter, so it leaves this much to the good one. */
enum { OVERSAMPLING = 2 };

static double resized_side(const photo_settings *settings) {
    /* As a float, a crop such as 0.8 is a little too large. */
    return fmax(floor(settings->side / (double)settings->crop + 1e-3), settings->side);
}

static ssk_status read_for(const char *path, const photo_settings *settings, image *photo) {
    return image_read(path, OVERSAMPLING * (int)resized_side(settings), photo);
}

/* The frame that the photo is resized to, as by torchvision. */
static image_part frame_of(const image *photo, const photo_settings *settings) {
    double shorter = resized_side(settings);
    image_part part = {.frame_width = shorter, .frame_height = shorter};
    if (settings->fit != FIT_STRETCH && photo->full_width > photo->full_height)
        part.frame_width = floor(shorter * photo->full_width / photo->full_height);
    else if (settings->fit != FIT_STRETCH)
        part.frame_height = floor(shorter * photo->full_height / photo->full_width);
    return part;
}

ssk_status photo_from_image(const image *picture, const photo_settings *settings, uint8_t *rgb) {
    image photo = *picture;
    if (!photo.reduction)
        photo = (image){.pixels = photo.pixels,
                        .width = photo.width,
                        .height = photo.height,
                        .full_width = photo.width,
                        .full_height = photo.height,
                        .reduction = 1};
    image_part part = frame_of(&photo, settings);
    part.width = part.height = settings->side;
    double (*whole)(double) = settings->fit == FIT_CROP_FLOOR ? floor : nearbyint;
    part.left = whole((part.frame_width - part.width) / 2);
    part.top = whole((part.frame_height - part.height) / 2);
    return image_resample(&photo, 3, part, settings->filter, settings->side, rgb);
}

ssk_status photo_read(const char *path, const photo_settings *settings, uint8_t *rgb) {
    image photo;
    TRY(read_for(path, settings, &photo));
    ssk_status status = photo_from_image(&photo, settings, rgb);
    free(photo.pixels);
    return status;
}

void photo_box_shares(const image *photo, const double box[4], double shares[4]) {
    bool is_in_pixels = fmax(box[2], box[3]) > 1;
    double sizes[] = {photo->reduction ? photo->full_width : photo->width,
                      photo->reduction ? photo->full_height : photo->height};
    for (int i = 0; i < 4; i++)
        shares[i] = fmin(fmax(is_in_pixels ? box[i] / sizes[i % 2] : box[i], 0), 1);
}

/* In a frame too long for such an area, the part is the largest that the aspects allow. */
static void choose_part(image_part *part, float least_area, random_stream *random) {
    const double widest = 4.0 / 3, width = part->frame_width, height = part->frame_height;
    double largest = fmin(width, height * widest) * fmin(height, width * widest);
    double smallest = fmin(fmax(least_area * width * height, 1), largest);
    double area = smallest + (largest - smallest) * random_unit(random);
    double low = fmax(1 / widest, area / (height * height)), high = fmin(widest, width * width / area);
    double aspect = low * pow(high / low, random_unit(random));
    part->width = fmin(sqrt(area * aspect), width);
    part->height = fmin(sqrt(area / aspect), height);
    part->left = (width - part->width) * random_unit(random);
    part->top = (height - part->height) * random_unit(random);
}

static void mirror(uint8_t *pixels, int channels, int side) {
    ptrdiff_t length = (ptrdiff_t)side * channels;
    for (uint8_t *row = pixels; row < pixels + side * length; row += length)
        for (uint8_t *a = row, *b = row + length - channels; a < b; a += channels, b -= channels)
            for (int c = 0; c < channels; c++) {
                uint8_t kept = a[c];
                a[c] = b[c];
                b[c] = kept;
            }
}

static ssk_status vary(const image *source, int channels, image_part part, int filter, int side,
                       float least_area, random_stream random, uint8_t *varied) {
    choose_part(&part, least_area, &random);
    TRY(image_resample(source, channels, part, filter, side, varied));
    if (random_below(&random, 2))
        mirror(varied, channels, side);
    return SSK_OK;
}

ssk_status photo_read_varied(const char *path, const photo_settings *settings, float least_area,
                             random_stream random, uint8_t *rgb) {
    image photo;
    TRY(read_for(path, settings, &photo));
    image_part part = frame_of(&photo, settings);
    ssk_status status = vary(&photo, 3, part, settings->filter, settings->side, least_area, random, rgb);
    free(photo.pixels);
    return status;
}

ssk_status view_vary(const uint8_t *view, int side, float least_area, random_stream random, uint8_t *varied) {
    image source = {.pixels = (uint8_t *)view,
                    .width = side,
                    .height = side,
                    .full_width = side,
                    .full_height = side,
                    .reduction = 1};
    image_part part = {.frame_width = side, .frame_height = side};
    return vary(&source, 1, part, FILTER_BILINEAR, side, least_area, random, varied);
}

ssk_status view_read(const char *path, int side, uint8_t *view) {
    image picture;
    TRY(image_read(path, OVERSAMPLING * side, &picture));
    uint8_t *pixels = picture.pixels;
    for (size_t i = 0, count = (size_t)picture.width * (size_t)picture.height; i < count; i++) /* Rec. 601 */
        pixels[i] = (uint8_t)((pixels[3 * i] * 19595 + pixels[3 * i + 1] * 38470 + pixels[3 * i + 2] * 7471 +
                               32768) >>
                              16);
    image_part whole = {.frame_width = side, .frame_height = side, .width = side, .height = side};
    ssk_status status = image_resample(&picture, 1, whole, FILTER_BILINEAR, side, view);
    free(pixels);
    return status;
}
