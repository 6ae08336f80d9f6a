/* PNG, with the values as stored: networks were trained on pixels that had no gamma conversion. */
#include "formats/image/decode.h"

#include <png.h>
#include <string.h>

static void fail(png_structp png, png_const_charp message) {
    error_set("a damaged PNG: %s", message);
    png_longjmp(png, 1);
}

static void ignore(png_structp png, png_const_charp message) { (void)png, (void)message; }

static void take_bytes(png_structp png, png_bytep bytes, size_t count) {
    decoding *job = png_get_io_ptr(png);
    if (count > job->size)
        png_error(png, "the file is cut short");
    memcpy(bytes, job->bytes, count);
    job->bytes += count;
    job->size -= count;
}

static ssk_status choose_layout(png_structp png, png_infop info, const decoding *job) {
    if (!job->is_depth) {
        png_set_expand(png);
        png_set_strip_16(png);
        png_set_gray_to_rgb(png);
    } else if (png_get_color_type(png, info) != PNG_COLOR_TYPE_GRAY || png_get_bit_depth(png, info) != 16)
        return FAIL(SSK_UNSUPPORTED, NOT_DEPTH);
    else if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
    return SSK_OK;
}

static ssk_status read_pixels(png_structp png, png_infop info, decoding *job) {
    png_set_read_fn(png, job, take_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    /* Text and colour profiles are not inflated. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "eXIf", 1);
    png_read_info(png, info);
    TRY(decoding_set_size(job, png_get_image_width(png, info), png_get_image_height(png, info),
                          MAX_MEGAPIXELS));
    TRY(choose_layout(png, info, job));
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    int channels = png_get_channels(png, info);
    TRY(decoding_allocate(job, job->is_depth ? 2 : channels));
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < job->made.height; y++)
            png_read_row(png, job->made.pixels + (size_t)y * png_get_rowbytes(png, info), NULL);
    png_read_end(png, info);
    if (channels == 4)
        decoding_lay_on_white(job);
    png_bytep exif;
    png_uint_32 size;
    return png_get_eXIf_1(png, info, &size, &exif) ? decoding_read_exif(job, exif, size) : SSK_OK;
}

static ssk_status read_guarded(png_structp png, png_infop info, decoding *job) {
    if (setjmp(png_jmpbuf(png)))
        return SSK_DAMAGED;
    return read_pixels(png, info, job);
}

ssk_status decode_png(decoding *job) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, fail, ignore);
    png_infop info = png_create_info_struct(png);
    ssk_status status = info ? read_guarded(png, info, job) : FAIL(SSK_NO_MEMORY, "out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}
