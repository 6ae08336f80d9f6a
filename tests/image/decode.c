#include "pictures.h"

#include "formats/image/image.h"

#ifdef HAVE_WEBP
#include <webp/encode.h>
#endif

#define BYTES(...) ((const uint8_t[]){__VA_ARGS__})

static void expect_image(const char *path, int width, int height, const uint8_t *rgb, int tolerance) {
    image read;
    expect_ok(image_read(path, 1000, &read));
    assert_int_equal(read.width, width);
    assert_int_equal(read.height, height);
    for (int i = 0; i < width * height * 3; i++)
        if (abs(read.pixels[i] - rgb[i]) > tolerance)
            fail_msg("%s: byte %d is %d, not %d", path, i, read.pixels[i], rgb[i]);
    free(read.pixels);
}

static void expect_failure(const char *path, ssk_status status, const char *cause) {
    image read;
    assert_int_equal(image_read(path, 1, &read), status);
    if (strncmp(error_message(), path, strlen(path)) != 0 || !strstr(error_message(), cause))
        fail_msg("wanted \"%s\", got \"%s\"", cause, error_message());
    assert_null(read.pixels);
}

static void every_kind_of_png_gives_its_stored_values(void **state) {
    const struct {
        png_form form;
        uint8_t rgb[9];
    } cases[] = {
        {{.type = PNG_COLOR_TYPE_RGB,
          .depth = 8,
          .bytes = BYTES(1, 2, 3, 64, 128, 192, 7, 8, 9),
          .linear = true},
         {1, 2, 3, 64, 128, 192, 7, 8, 9}},
        {{.type = PNG_COLOR_TYPE_GRAY, .depth = 2, .bytes = BYTES(0x1c)},
         {0, 0, 0, 85, 85, 85, 255, 255, 255}},
        {{.type = PNG_COLOR_TYPE_GRAY, .depth = 8, .bytes = BYTES(16, 17, 18), .keyed = true},
         {16, 16, 16, 255, 255, 255, 18, 18, 18}},
        {{.type = PNG_COLOR_TYPE_GRAY, .depth = 16, .bytes = BYTES(1, 255, 128, 0, 255, 1)},
         {1, 1, 1, 128, 128, 128, 255, 255, 255}},
        {{.type = PNG_COLOR_TYPE_GRAY_ALPHA, .depth = 8, .bytes = BYTES(9, 255, 9, 0, 0, 51)},
         {9, 9, 9, 255, 255, 255, 204, 204, 204}},
        {{.type = PNG_COLOR_TYPE_PALETTE, .depth = 4, .bytes = BYTES(0x01, 0x20)},
         {255, 0, 0, 0, 255, 0, 0, 0, 255}},
        {{.type = PNG_COLOR_TYPE_PALETTE, .depth = 8, .bytes = BYTES(0, 1, 2), .keyed = true},
         {255, 255, 255, 0, 255, 0, 204, 204, 255}},
        {{.type = PNG_COLOR_TYPE_RGBA, .depth = 8, .bytes = BYTES(1, 2, 3, 255, 4, 5, 6, 0, 0, 100, 255, 51)},
         {1, 2, 3, 255, 255, 255, 204, 224, 255}},
    };
    (void)state;
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        png_form form = cases[i / 2].form;
        form.width = 3;
        form.height = 1;
        form.interlaced = i % 2;
        write_png("named wrongly.JPG", form);
        expect_image("named wrongly.JPG", 3, 1, cases[i / 2].rgb, 0);
    }
}

static void every_kind_of_jpeg_gives_its_colour(void **state) {
    const struct {
        jpeg_form form;
        uint8_t rgb[3];
    } cases[] = {
        {{.channels = 1, .bytes = BYTES(77)}, {77, 77, 77}},
        {{.channels = 3, .bytes = BYTES(200, 100, 50)}, {200, 100, 50}},
        {{.channels = 3, .bytes = BYTES(200, 100, 50), .stored = JCS_RGB}, {200, 100, 50}},
        {{.channels = 4, .bytes = BYTES(250, 100, 50, 204)}, {200, 80, 40}},
        {{.channels = 4, .bytes = BYTES(250, 100, 50, 204), .stored = JCS_YCCK}, {200, 80, 40}},
        {{.channels = 4, .bytes = BYTES(5, 155, 205, 51), .no_adobe = true}, {200, 80, 40}},
    };
    (void)state;
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        jpeg_form form = cases[i / 2].form;
        form.width = form.height = 1;
        form.progressive = i % 2;
        write_jpeg("photo", form);
        assert_true(image_is_recognised("photo") && !image_has_extension("photo"));
        expect_image("photo", 1, 1, cases[i / 2].rgb, 1);
    }
}

#ifdef HAVE_WEBP
/* An extended file: the header that announces alpha and EXIF, the image, and the EXIF. */
static void write_webp(const char *path, const uint8_t *rgba, int width, int height, int orientation) {
    uint8_t *plain, file[512] = "RIFF\0\0\0\0WEBPVP8X\12\0\0\0\30";
    size_t size = WebPEncodeLosslessRGBA(rgba, width, height, 4 * width, &plain) - 12;
    assert_in_range(size, 8, 160);
    file[24] = (uint8_t)(width - 1);
    file[27] = (uint8_t)(height - 1);
    memcpy(file + 30, plain + 12, size);
    WebPFree(plain);
    memcpy(file + 30 + size, BYTES('E', 'X', 'I', 'F', EXIF_SIZE), 5);
    make_exif(orientation, file + 38 + size);
    file[4] = (uint8_t)(30 + size + EXIF_SIZE);
    expect_ok(file_write(path, file, file[4] + 8U, false));
}

static void webp_is_laid_on_white_and_turned(void **state) {
    ssk_buffer file;
    (void)state;
    write_webp("a.webp", BYTES(1, 2, 3, 255, 4, 5, 6, 0, 0, 100, 255, 51), 3, 1, 8);
    expect_image("a.webp", 1, 3, BYTES(204, 224, 255, 255, 255, 255, 1, 2, 3), 0);
    expect_ok(file_read("a.webp", 512, &file));
    expect_ok(file_write("a.webp", file.bytes, 46, false));
    expect_failure("a.webp", SSK_DAMAGED, "a damaged WebP");
    free(file.bytes);
}
#else
static void webp_is_refused_by_name(void **state) {
    (void)state;
    write_text("a.webp", "RIFF1234WEBPVP8 ");
    expect_failure("a.webp", SSK_UNSUPPORTED, "does not read WebP");
}
#endif

static void all_eight_orientations_come_upright(void **state) {
    static const char *const upright[] = {"123456", "321654", "654321", "456123",
                                          "142536", "415263", "635241", "362514"};
    const uint8_t *grey = BYTES(30, 60, 90, 120, 150, 180);
    (void)state;
    for (int orientation = 1; orientation <= 8; orientation++) {
        uint8_t rgb[18];
        int width = orientation <= 4 ? 3 : 2;
        for (int i = 0; i < 18; i++)
            rgb[i] = (uint8_t)(30 * (upright[orientation - 1][i / 3] - '0'));
        write_png("a.png", (png_form){3, 2, PNG_COLOR_TYPE_GRAY, 8, grey, .orientation = orientation});
        write_jpeg("a.jpg", (jpeg_form){3, 2, 1, grey, .orientation = orientation});
        expect_image("a.png", width, 6 / width, rgb, 0);
        expect_image("a.jpg", width, 6 / width, rgb, 2);
    }
}

#ifdef HAVE_HEIF
/* libheif wrote the files of heif/ from one picture of 80 x 66 pixels. Its quarters are red, green, blue and
 * grey; with alpha, the blue is 40% opaque and the grey is clear. turned.heic has its turn in EXIF too. */
static void heif_is_upright_and_laid_on_white(void **state) {
    enum { RED, GREEN, BLUE, GREY, PALE_BLUE, WHITE };
    static const uint8_t colours[][3] = {{200, 40, 40},   {40, 200, 40},   {40, 40, 200},
                                         {120, 120, 120}, {169, 169, 233}, {255, 255, 255}};
    static const struct {
        const char *name;
        int width, quarters[4];
    } cases[] = {{"turned.heic", 66, {BLUE, RED, GREY, GREEN}},
                 {"mirrored.avif", 80, {GREEN, RED, GREY, BLUE}},
                 {"10-bit.heic", 80, {RED, GREEN, BLUE, GREY}},
                 {"alpha.heic", 80, {RED, GREEN, PALE_BLUE, WHITE}},
                 {"12-bit-alpha.avif", 80, {RED, GREEN, PALE_BLUE, WHITE}},
                 {"premultiplied.avif", 80, {RED, GREEN, PALE_BLUE, WHITE}}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *path = text_format("%s/tests/image/heif/%s", getenv("SOURCE_DIR"), cases[i].name);
        ssk_buffer file;
        image read;
        expect_ok(image_read(path, 1000, &read));
        assert_int_equal(read.width, cases[i].width);
        assert_int_equal(read.height, 80 + 66 - cases[i].width);
        for (int quarter = 0; quarter < 4; quarter++) {
            int x = read.width * (1 + quarter % 2 * 2) / 4, y = read.height * (1 + quarter / 2 * 2) / 4;
            for (int c = 0; c < 3; c++)
                if (abs(read.pixels[(y * read.width + x) * 3 + c] - colours[cases[i].quarters[quarter]][c]) >
                    6)
                    fail_msg("%s: quarter %d has %d in channel %d", path, quarter,
                             read.pixels[(y * read.width + x) * 3 + c], c);
        }
        expect_ok(file_read(path, 4096, &file));
        expect_ok(file_write("cut.jpg", file.bytes, file.size - 20, false));
        expect_failure("cut.jpg", SSK_DAMAGED, "a damaged HEIC or AVIF");
        free(file.bytes);
        free(read.pixels);
        free(path);
    }
}

static void a_vast_heif_is_refused_from_its_header(void **state) {
    char *path = text_format("%s/tests/image/heif/10-bit.heic", getenv("SOURCE_DIR"));
    ssk_buffer file;
    (void)state;
    expect_ok(file_read(path, 4096, &file));
    memcpy((char *)memmem(file.bytes, file.size, "ispe", 4) + 8, BYTES(0, 0, 64, 0, 0, 0, 64, 0), 8);
    expect_ok(file_write("vast.heic", file.bytes, file.size, false));
    expect_failure("vast.heic", SSK_UNSUPPORTED, "limit of 120 megapixels");
    free(file.bytes);
    free(path);
}
#else
static void heif_is_refused_by_name(void **state) {
    (void)state;
    expect_ok(file_write("phone.jpg", "\0\0\0\30ftypheic", 12, false));
    expect_failure("phone.jpg", SSK_UNSUPPORTED, "heif-convert");
}
#endif

static void other_formats_are_named(void **state) {
    static const struct {
        const char *path, start[24], *name;
    } cases[] = {{"a.png", "GIF89a", "GIF"},
                 {"scan", "MM\0*", "TIFF"},
                 {"a.NEF", "MM\0*", "camera raw"},
                 {"a", "BM1234\0\0\0\0006\0\0\0(", "BMP"},
                 {"b", "\xff\n", "JPEG XL"}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_ok(file_write(cases[i].path, cases[i].start, sizeof cases->start, false));
        assert_true(image_is_recognised(cases[i].path));
        expect_failure(cases[i].path, SSK_UNSUPPORTED, cases[i].name);
        assert_non_null(strstr(error_message(), "convert"));
    }
    write_text("car.stl", "BMW wheel, exported as a binary STL");
    assert_false(image_is_recognised("car.stl"));
    write_text("a.png", "");
    expect_failure("a.png", SSK_DAMAGED, "empty");
    write_text("a.png", "<html>");
    expect_failure("a.png", SSK_DAMAGED, "not a PNG, JPEG, WebP");
    expect_failure("absent.png", SSK_IO, "No such file");
}

static void limits_are_checked_before_decoding(void **state) {
    ssk_buffer file;
    (void)state;
    write_png("a.png", (png_form){11000, 11000, .depth = 8});
    expect_failure("a.png", SSK_UNSUPPORTED, "limit of 120 megapixels");
    write_png("a.png", (png_form){1, 70000, .depth = 8});
    expect_failure("a.png", SSK_UNSUPPORTED, "limit of 65535 a side");
    write_jpeg("a.jpg", (jpeg_form){1, 1, 1, BYTES(9), .many_scans = true});
    expect_failure("a.jpg", SSK_UNSUPPORTED, "100 scans");

    write_jpeg("a.jpg", (jpeg_form){1, 1, 1, .bytes = BYTES(9)});
    expect_ok(file_read("a.jpg", 4096, &file));
    uint8_t *size = (uint8_t *)memmem(file.bytes, file.size, "\xff\xc0", 2) + 5;
    memcpy(size, BYTES(64, 0, 64, 0), 4);
    expect_ok(file_write("a.jpg", file.bytes, file.size, false));
    expect_failure("a.jpg", SSK_UNSUPPORTED, "limit of 250 megapixels");
    size[0] = 48; /* 201 megapixels pass the limit, and are found to be missing */
    expect_ok(file_write("a.jpg", file.bytes, file.size, false));
    expect_failure("a.jpg", SSK_DAMAGED, "a damaged JPEG");
    free(file.bytes);
}

static void a_harmless_warning_is_no_failure(void **state) {
    ssk_buffer file;
    (void)state;
    write_jpeg("a.jpg", (jpeg_form){1, 1, 1, .bytes = BYTES(9)});
    expect_ok(file_read("a.jpg", 4096, &file));
    ((uint8_t *)file.bytes)[5] -= 2; /* the first segment's end becomes stray bytes */
    expect_ok(file_write("a.jpg", file.bytes, file.size, false));
    expect_image("a.jpg", 1, 1, BYTES(9, 9, 9), 0);
    free(file.bytes);
}

static void a_cut_file_is_damaged_and_a_changed_one_does_no_harm(void **state) {
    static const char *const paths[] = {"a.png", "a.jpg", "b.jpg"};
    random_stream random = random_seeded(1);
    uint8_t noise[24 * 24 * 3];
    (void)state;
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (uint8_t)random_bits(&random);
    write_png(paths[0], (png_form){24, 24, PNG_COLOR_TYPE_RGB, 8, noise, .orientation = 6});
    write_jpeg(paths[1], (jpeg_form){24, 24, 3, noise, .orientation = 6});
    write_jpeg(paths[2], (jpeg_form){24, 24, 3, noise, .progressive = true});
    for (size_t i = 0; i < 100 * COUNT_OF(paths); i++) {
        ssk_buffer file;
        image read;
        expect_ok(file_read(paths[i % COUNT_OF(paths)], 1 << 16, &file));
        expect_ok(file_write("cut", file.bytes, random_below(&random, file.size - 2), false));
        expect_failure("cut", SSK_DAMAGED, "");
        assert_null(strstr(error_message(), "its reader")); /* as after a crash */
        ((uint8_t *)file.bytes)[random_below(&random, 400)] = (uint8_t)random_bits(&random);
        expect_ok(file_write("changed", file.bytes, file.size, false));
        ssk_status status = image_read("changed", 8, &read);
        assert_true(read.pixels ? status == SSK_OK : status == SSK_DAMAGED || status == SSK_UNSUPPORTED);
        assert_true(status == SSK_OK || !strstr(error_message(), "its reader"));
        free(read.pixels);
        free(file.bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_png_gives_its_stored_values),
        cmocka_unit_test(every_kind_of_jpeg_gives_its_colour),
#ifdef HAVE_WEBP
        cmocka_unit_test(webp_is_laid_on_white_and_turned),
#else
        cmocka_unit_test(webp_is_refused_by_name),
#endif
#ifdef HAVE_HEIF
        cmocka_unit_test(heif_is_upright_and_laid_on_white),
        cmocka_unit_test(a_vast_heif_is_refused_from_its_header),
#else
        cmocka_unit_test(heif_is_refused_by_name),
#endif
        cmocka_unit_test(all_eight_orientations_come_upright),
        cmocka_unit_test(other_formats_are_named),
        cmocka_unit_test(limits_are_checked_before_decoding),
        cmocka_unit_test(a_harmless_warning_is_no_failure),
        cmocka_unit_test(a_cut_file_is_damaged_and_a_changed_one_does_no_harm),
    };
    return RUN_IN_SCRATCH(tests);
}
