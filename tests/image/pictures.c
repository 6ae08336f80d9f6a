#include "pictures.h"

void make_exif(int orientation, uint8_t exif[EXIF_SIZE]) {
    static const uint8_t one_tag[EXIF_SIZE] = "Exif\0\0MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1";
    memcpy(exif, one_tag, EXIF_SIZE);
    exif[25] = (uint8_t)orientation;
}

void write_png(const char *path, png_form form) {
    FILE *file = fopen(path, "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    uint8_t exif[EXIF_SIZE];
    assert_non_null(file);
    png_init_io(png, file);
    png_set_IHDR(png, info, (png_uint_32)form.width, (png_uint_32)form.height, form.depth, form.type,
                 form.interlaced, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (form.type == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, (png_color[]){{255, 0, 0}, {0, 255, 0}, {0, 0, 255}}, 3);
    if (form.keyed && form.type == PNG_COLOR_TYPE_PALETTE)
        png_set_tRNS(png, info, (png_byte[]){0, 255, 51}, 3, NULL);
    else if (form.keyed)
        png_set_tRNS(png, info, NULL, 0, &(png_color_16){.gray = 17});
    if (form.linear)
        png_set_gAMA(png, info, 1.0);
    make_exif(form.orientation, exif);
    if (form.orientation)
        png_set_eXIf_1(png, info, EXIF_SIZE - EXIF_PREFIX, exif + EXIF_PREFIX);
    png_write_info(png, info);
    if (form.bytes) {
        for (int passes = png_set_interlace_handling(png); passes--;)
            for (int y = 0; y < form.height; y++)
                png_write_row(png, form.bytes + (size_t)y * png_get_rowbytes(png, info));
        png_write_end(png, NULL);
    } else {
        png_write_chunk(png, (png_const_bytep) "IDAT", NULL, 0);
    }
    png_destroy_write_struct(&png, &info);
    assert_int_equal(fclose(file), 0);
}

void write_jpeg(const char *path, jpeg_form form) {
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    jpeg.err = jpeg_std_error(&errors);
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = (JDIMENSION)form.width;
    jpeg.image_height = (JDIMENSION)form.height;
    jpeg.input_components = form.channels;
    jpeg.in_color_space = form.channels == 1 ? JCS_GRAYSCALE : form.channels == 3 ? JCS_RGB : JCS_CMYK;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 100, TRUE);
    if (form.stored)
        jpeg_set_colorspace(&jpeg, form.stored);
    jpeg.write_Adobe_marker &= !form.no_adobe;
    if (form.progressive)
        jpeg_simple_progression(&jpeg);
    jpeg_scan_info scans[128]; /* each coefficient alone, in two steps */
    for (int i = 0; i < 128; i++)
        scans[i] = (jpeg_scan_info){1, {0}, i % 64, i % 64, i / 64, 1 - i / 64};
    if (form.many_scans) {
        jpeg.scan_info = scans;
        jpeg.num_scans = 128;
    }
    jpeg_start_compress(&jpeg, TRUE);
    uint8_t exif[EXIF_SIZE];
    make_exif(form.orientation, exif);
    if (form.orientation)
        jpeg_write_marker(&jpeg, JPEG_APP0 + 1, exif, EXIF_SIZE);
    for (int y = 0; y < form.height; y++)
        jpeg_write_scanlines(
            &jpeg, &(JSAMPROW){(JSAMPROW)form.bytes + (ptrdiff_t)y * form.width * form.channels}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    assert_int_equal(fclose(file), 0);
}
