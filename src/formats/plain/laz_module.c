#include "formats/plain/laz_module.h"

#include <laszip/laszip_api.h>
#include <stdio.h>

static ssk_status take_points(laszip_POINTER reader, int descriptor, size_t count, las_sink *take, void *user,
                              const char **cause) {
    char path[32];
    laszip_BOOL compressed;
    laszip_point_struct *point;
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    /* LAS 1.4 compresses each field apart, so the others need not be unpacked. */
    laszip_decompress_selective(reader, laszip_DECOMPRESS_SELECTIVE_Z | laszip_DECOMPRESS_SELECTIVE_FLAGS |
                                            laszip_DECOMPRESS_SELECTIVE_CLASSIFICATION);
    if (laszip_open_reader(reader, path, &compressed) || laszip_get_point_pointer(reader, &point)) {
        *cause = "its header does not say how its points are compressed, or names an unknown way";
        return SSK_DAMAGED;
    }
    ssk_status status = SSK_OK;
    for (size_t p = 0; status == SSK_OK && p < count; p++) {
        if (laszip_read_point(reader)) {
            *cause = "its compressed points are cut short or corrupt";
            status = SSK_DAMAGED;
        } else {
            status =
                take(user, &(las_point){.steps = {point->X, point->Y, point->Z},
                                        .class = point->extended_point_type ? point->extended_classification
                                                                            : point->classification,
                                        .withheld = point->withheld_flag});
        }
    }
    laszip_close_reader(reader);
    return status;
}

static ssk_status read_points(int descriptor, size_t count, las_sink *take, void *user, const char **cause) {
    laszip_POINTER reader;
    if (laszip_create(&reader)) {
        *cause = "out of memory";
        return SSK_NO_MEMORY;
    }
    ssk_status status = take_points(reader, descriptor, count, take, user, cause);
    laszip_destroy(reader);
    return status;
}

SSK_API const laz_module ssk_module = {.read = read_points};
