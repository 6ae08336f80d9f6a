/* libheif joins tiles, crops, and turns the image as its container says. That overrides EXIF, in which phones
 * repeat the same turn. */
#include "formats/image/heif_module.h"

#include <libheif/heif.h>
#include <stdio.h>
#include <string.h>

static ssk_status judge(struct heif_error error, heif_listener *listener) {
    if (error.code == heif_error_Ok)
        return SSK_OK;
    bool unsupported = error.code == heif_error_Unsupported_feature ||
                       error.code == heif_error_Unsupported_filetype ||
                       error.code == heif_error_Plugin_loading_error ||
                       error.subcode == heif_suberror_Security_limit_exceeded;
    snprintf(listener->cause, sizeof listener->cause, "%s: %.*s",
             unsupported ? "libheif cannot decode this kind of HEIC or AVIF; convert it to JPEG or PNG"
                         : "a damaged HEIC or AVIF",
             (int)strcspn(error.message, "\r\n"), error.message);
    return unsupported                                        ? SSK_UNSUPPORTED
           : error.code == heif_error_Memory_allocation_error ? SSK_NO_MEMORY
                                                              : SSK_DAMAGED;
}

static ssk_status hand_over(const struct heif_image *image, heif_pixels pixels, heif_listener *listener) {
    pixels.rows = heif_image_get_plane_readonly(image, heif_channel_interleaved, &pixels.stride);
    pixels.width = heif_image_get_width(image, heif_channel_interleaved);
    pixels.height = heif_image_get_height(image, heif_channel_interleaved);
    if (!pixels.rows || pixels.width < 1 || pixels.height < 1)
        return judge((struct heif_error){.code = heif_error_Invalid_input, .message = "it has no pixels"},
                     listener);
    ssk_status status = listener->set_size(listener->user, pixels.width, pixels.height);
    return status == SSK_OK ? listener->take(listener->user, &pixels) : status;
}

static ssk_status decode_primary(const struct heif_image_handle *handle, heif_listener *listener) {
    struct heif_image *image = NULL;
    bool alpha = heif_image_handle_has_alpha_channel(handle);
    heif_pixels pixels = {.channels = alpha ? 4 : 3,
                          .premultiplied = alpha && heif_image_handle_is_premultiplied_alpha(handle)};
    ssk_status status = listener->set_size(listener->user, heif_image_handle_get_width(handle),
                                           heif_image_handle_get_height(handle));
    if (status == SSK_OK)
        status =
            judge(heif_decode_image(handle, &image, heif_colorspace_RGB,
                                    alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB, NULL),
                  listener);
    if (status == SSK_OK)
        status = hand_over(image, pixels, listener);
    heif_image_release(image);
    return status;
}

static ssk_status decode(const uint8_t *bytes, size_t size, heif_listener *listener) {
    static bool ready; /* a worker has one thread */
    if (!ready)
        heif_init(NULL); /* a codec that failed to load is named when a file needs it */
    ready = true;
    struct heif_context *context = heif_context_alloc();
    struct heif_image_handle *handle = NULL;
    heif_context_set_max_decoding_threads(context, 0);
    ssk_status status =
        judge(heif_context_read_from_memory_without_copy(context, bytes, size, NULL), listener);
    if (status == SSK_OK)
        status = judge(heif_context_get_primary_image_handle(context, &handle), listener);
    if (status == SSK_OK)
        status = decode_primary(handle, listener);
    heif_image_handle_release(handle);
    heif_context_free(context);
    return status;
}

SSK_API const heif_module ssk_module = {.decode = decode};
