/* JPEG, reduced by the decoder itself where the photo is larger than needed. */
#include "base/memory.h"
#include "formats/image/decode.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

/* Each scan is a pass over the whole image, and may take only a few bytes. Encoders write about ten. */
enum { MAX_SCANS = 100 };

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    ssk_status status;
} decoder;

static void leave(j_common_ptr jpeg, ssk_status status) {
    decoder *state = (decoder *)jpeg;
    state->status = status;
    longjmp(state->escape, 1);
}

static void fail(j_common_ptr jpeg) {
    char text[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, text);
    int code = jpeg->err->msg_code;
    if (code == JERR_OUT_OF_MEMORY)
        leave(jpeg, FAIL(SSK_NO_MEMORY, "out of memory"));
    if (code == JERR_BAD_PRECISION || code == JERR_SOF_UNSUPPORTED || code == JERR_IMAGE_TOO_BIG ||
        code == JERR_CONVERSION_NOTIMPL)
        leave(jpeg, FAIL(SSK_UNSUPPORTED, "this kind of JPEG is not supported: %s", text));
    leave(jpeg,
          FAIL(SSK_DAMAGED, "a damaged JPEG: %s", code == JWRN_JPEG_EOF ? "the file is cut short" : text));
}

/* After these warnings libjpeg would make pixels up. Cameras cause the others in sound files. */
static void judge_warning(j_common_ptr jpeg, int level) {
    int code = jpeg->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
                      code == JWRN_MUST_RESYNC))
        fail(jpeg);
}

static void count_scans(j_common_ptr jpeg) {
    if (((j_decompress_ptr)jpeg)->input_scan_number > MAX_SCANS)
        leave(jpeg, FAIL(SSK_UNSUPPORTED, "a JPEG of more than %d scans is not supported", MAX_SCANS));
}

/* Adobe's programs store 255 for no ink. */
static void inks_to_rgb(const uint8_t *inks, size_t count, bool adobe, uint8_t *rgb) {
    unsigned invert = adobe ? 0 : 255;
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < 3; c++)
            rgb[3 * i + c] = (uint8_t)(((inks[4 * i + c] ^ invert) * (inks[4 * i + 3] ^ invert) + 127) / 255);
}

static ssk_status read_pixels(decoder *state, decoding *job) {
    j_decompress_ptr jpeg = &state->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &state->progress;
    jpeg_mem_src(jpeg, job->bytes, job->size);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, UINT16_MAX);
    jpeg_read_header(jpeg, TRUE);
    TRY(decoding_set_size(job, jpeg->image_width, jpeg->image_height, MAX_JPEG_MEGAPIXELS));
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next)
        if (marker->data_length > 4 && memcmp(marker->data, "Exif", 4) == 0)
            TRY(decoding_read_exif(job, marker->data, marker->data_length));

    image *made = &job->made;
    while (made->reduction < 8 && MIN(made->width, made->height) / (2 * made->reduction) >= job->least_side)
        made->reduction *= 2;
    bool inked = jpeg->out_color_space == JCS_CMYK;
    jpeg->out_color_space = inked ? JCS_CMYK : JCS_RGB;
    jpeg->scale_num = 1;
    jpeg->scale_denom = (unsigned)made->reduction;
    jpeg_start_decompress(jpeg);
    made->width = (int)jpeg->output_width;
    made->height = (int)jpeg->output_height;
    TRY(decoding_allocate(job, 3));
    JSAMPARRAY inks = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, 4 * jpeg->output_width, 1);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = made->pixels + (size_t)jpeg->output_scanline * jpeg->output_width * 3;
        jpeg_read_scanlines(jpeg, inked ? inks : &row, 1);
        if (inked)
            inks_to_rgb(*inks, jpeg->output_width, jpeg->saw_Adobe_marker, row);
    }
    return SSK_OK;
}

static ssk_status read_guarded(decoder *state, decoding *job) {
    if (setjmp(state->escape))
        return state->status;
    return read_pixels(state, job);
}

ssk_status decode_jpeg(decoding *job) {
    decoder state = {.progress.progress_monitor = count_scans};
    state.jpeg.err = jpeg_std_error(&state.errors);
    state.errors.error_exit = fail;
    state.errors.emit_message = judge_warning;
    ssk_status status = read_guarded(&state, job);
    jpeg_destroy_decompress(&state.jpeg);
    return status;
}
