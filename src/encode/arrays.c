#include "encode/arrays.h"

#include "base/memory.h"
#include "formats/builder.h"
#include "formats/image/decode.h"
#include "formats/scalar.h"

/* ---- Shapes ---- */

static const scalar_type scalars[] = {[SSK_FLOAT32] = {SCALAR_REAL, 4, false},
                                      [SSK_FLOAT64] = {SCALAR_REAL, 8, false},
                                      [SSK_INT32] = {SCALAR_SIGNED, 4, false},
                                      [SSK_UINT32] = {SCALAR_UNSIGNED, 4, false},
                                      [SSK_INT64] = {SCALAR_SIGNED, 8, false}};

static size_t packed_stride(const ssk_rows *rows) { return 3 * (size_t)scalars[rows->type].size; }

static ssk_status check_rows(const ssk_rows *rows, const char *name) {
    if ((unsigned)rows->type >= COUNT_OF(scalars))
        return FAIL(SSK_INVALID, "the %s have an unknown type", name);
    if (rows->count && !rows->data)
        return FAIL(SSK_INVALID, "the data of the %s is NULL", name);
    if (rows->stride && rows->stride < packed_stride(rows))
        return FAIL(SSK_INVALID, "the stride of the %s is less than a row's %zu bytes", name,
                    packed_stride(rows));
    if (rows->count > PTRDIFF_MAX / MAX(rows->stride, packed_stride(rows)))
        return FAIL(SSK_INVALID, "the count or the stride of the %s is negative or too large", name);
    return SSK_OK;
}

static void load_row(const ssk_rows *rows, size_t row, double numbers[3]) {
    scalar_decode_point((const char *)rows->data + row * MAX(rows->stride, packed_stride(rows)),
                        scalars[rows->type], numbers);
}

static ssk_status build_shape(const ssk_shape *geometry, builder *build) {
    double row[3];
    for (size_t v = 0; v < geometry->vertices.count; v++) {
        load_row(&geometry->vertices, v, row);
        TRY((geometry->triangles.count ? builder_vertex : builder_point)(build, row));
    }
    for (size_t t = 0; t < geometry->triangles.count; t++) {
        load_row(&geometry->triangles, t, row);
        for (int c = 0; c < 3; c++)
            if (row[c] < 0 || row[c] >= (double)geometry->vertices.count)
                return FAIL(SSK_DAMAGED,
                            "triangles[%zu] names vertex %.0f, but there are %zu, counted from 0", t, row[c],
                            geometry->vertices.count);
        TRY(builder_triangle(build, (size_t)row[0], (size_t)row[1], (size_t)row[2]));
    }
    return builder_finish(build);
}

ssk_status shape_from_arrays(const ssk_shape *geometry, shape *made) {
    *made = (shape){0};
    TRY(check_rows(&geometry->vertices, "vertices"));
    TRY(check_rows(&geometry->triangles, "triangles"));
    if (geometry->triangles.count && scalars[geometry->triangles.type].kind == SCALAR_REAL)
        return FAIL(SSK_INVALID, "the triangles must have an integer type");
    if (!(geometry->metres >= 0 && isfinite(geometry->metres)))
        return FAIL(SSK_INVALID, "a unit of %g metres is not a length", geometry->metres);
    builder build = {.made.metres = geometry->metres};
    ssk_status status = build_shape(geometry, &build);
    builder_free(&build);
    *made = build.made;
    return status;
}

/* ---- Photos ---- */

static ssk_status check_image(const ssk_image *photo) {
    if (!photo->pixels)
        return FAIL(SSK_INVALID, "the pixels are NULL");
    if (photo->width < 1 || photo->height < 1 || photo->channels < 1 || photo->channels > 4)
        return FAIL(SSK_INVALID, "cannot have %d x %d pixels of %d channels", photo->width, photo->height,
                    photo->channels);
    if (photo->stride && photo->stride < (size_t)photo->width * (size_t)photo->channels)
        return FAIL(SSK_INVALID, "the stride is less than a row's bytes");
    if (photo->stride > PTRDIFF_MAX / (size_t)photo->height)
        return FAIL(SSK_INVALID, "the stride is negative or too large");
    return SSK_OK;
}

static ssk_status convert_to_rgb(const ssk_image *photo, size_t stride, decoding *job) {
    bool coloured = photo->channels > 2, has_alpha = photo->channels % 2 == 0;
    TRY(decoding_allocate(job, 3 + has_alpha));
    uint8_t *to = job->made.pixels;
    for (int y = 0; y < photo->height; y++) {
        const uint8_t *from = photo->pixels + (size_t)y * stride;
        for (int x = 0; x < photo->width; x++, from += photo->channels) {
            for (int c = 0; c < 3; c++)
                *to++ = from[coloured ? c : 0];
            if (has_alpha)
                *to++ = from[photo->channels - 1];
        }
    }
    if (has_alpha)
        decoding_lay_on_white(job);
    return SSK_OK;
}

static ssk_status start_decoding(const ssk_image *photo, decoding *job, size_t *stride) {
    TRY(check_image(photo));
    *stride = MAX(photo->stride, (size_t)photo->width * (size_t)photo->channels);
    return decoding_set_size(job, (uint32_t)photo->width, (uint32_t)photo->height, MAX_MEGAPIXELS);
}

ssk_status image_from_pixels(const ssk_image *photo, image *made) {
    decoding job = {0};
    size_t stride;
    TRY(start_decoding(photo, &job, &stride));
    TRY(convert_to_rgb(photo, stride, &job));
    *made = job.made;
    return SSK_OK;
}

ssk_status photo_from_pixels(const ssk_image *photo, const photo_settings *settings, uint8_t *rgb) {
    decoding job = {0};
    size_t stride;
    TRY(start_decoding(photo, &job, &stride));
    bool in_place = photo->channels == 3 && stride == 3 * (size_t)photo->width;
    if (in_place)
        job.made.pixels = (uint8_t *)photo->pixels;
    else
        TRY(convert_to_rgb(photo, stride, &job));
    ssk_status status = photo_from_image(&job.made, settings, rgb);
    if (!in_place)
        free(job.made.pixels);
    return status;
}
