/* Has a worker decode an image. */
#include "formats/image/image.h"

#include "base/file.h"
#include "formats/image/formats.h"
#include "worker/worker.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A file of a few kilobytes may hold a hundred megapixels. */
enum { IMAGE_SECONDS = 60, IMAGE_SECONDS_PER_MB = 5 };

bool image_is_recognised(const char *path) {
    int descriptor;
    size_t size;
    if (image_has_extension(path))
        return true;
    if (file_open_regular(path, &descriptor, &size) != SSK_OK)
        return false;
    bool recognised = image_has_signature(descriptor);
    close(descriptor);
    return recognised;
}

/* The picture must lie within the pixels, and leave less than one of them over. */
static bool is_sound_axis(int pixels, double start, double full, int reduction) {
    double spare = pixels - full / reduction;
    return pixels > 0 && pixels <= UINT16_MAX && full >= 1 && spare >= 0 && spare < 1 && start >= 0 &&
           start <= spare;
}

static bool assemble(const ssk_buffer parts[WORKER_PARTS], size_t pixel_size, image *made) {
    if (parts[0].size != sizeof *made)
        return false;
    memcpy(made, parts[0].bytes, sizeof *made);
    made->pixels = parts[1].bytes;
    return made->reduction >= 1 && made->reduction <= 8 &&
           is_sound_axis(made->width, made->left, made->full_width, made->reduction) &&
           is_sound_axis(made->height, made->top, made->full_height, made->reduction) &&
           parts[1].size == pixel_size * (size_t)made->width * (size_t)made->height;
}

static ssk_status have_decoded(worker_job job, const char *path, int least_side, image *result) {
    worker_task task = {.job = job,
                        .path = path,
                        .least_side = least_side,
                        .limits = {.seconds = IMAGE_SECONDS, .seconds_per_mb = IMAGE_SECONDS_PER_MB}};
    int descriptor;
    size_t size;
    *result = (image){0};
    /* Opened here, since a name such as /dev/stdin means another file to the worker. A path through a file
     * may be that of an archive's member. */
    errno = 0;
    ssk_status status = file_open_regular(path, &descriptor, &size);
    if (status == SSK_OK)
        task.file = &descriptor;
    else if (errno != ENOTDIR)
        return status;
    worker_result answer;
    status = error_about(path, worker_run(&task, &answer));
    if (task.file)
        close(descriptor);
    TRY(status);
    image made;
    if (!assemble(answer.parts, job == JOB_DEPTH ? 2 : 3, &made))
        return error_about(path, worker_reject(&answer));
    made.pixels = worker_result_take(&answer, 1).bytes;
    worker_result_free(&answer);
    *result = made;
    return SSK_OK;
}

ssk_status image_read(const char *path, int least_side, image *result) {
    return have_decoded(JOB_IMAGE, path, least_side, result);
}

ssk_status image_read_depth(const char *path, image *result) {
    return have_decoded(JOB_DEPTH, path, 0, result);
}
