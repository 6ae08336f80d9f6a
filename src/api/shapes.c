/* The public functions that inspect a shape or an image. */
#include "shapeseek/shapes.h"
#include "base/file.h"
#include "formats/image/image.h"
#include "geometry/shape.h"

#include <stdlib.h>
#include <string.h>

ssk_status ssk_inspect_shape(const char *path, ssk_shape_info *info) {
    NOT_NULL(path, info);
    shape loaded;
    TRY(shape_read(path, &loaded));
    shape_measures measures = shape_measure(&loaded);
    *info = (ssk_shape_info){.triangles = measures.triangles,
                             .points = measures.points,
                             .area = measures.area,
                             .has_up = loaded.has_up,
                             .up = loaded.up,
                             .metres = loaded.metres};
    memcpy(info->extent, measures.extent, sizeof info->extent);
    shape_free(&loaded);
    return SSK_OK;
}

ssk_status ssk_inspect_image(const char *path, int *width, int *height) {
    NOT_NULL(path, width, height);
    image loaded;
    TRY(image_read(path, 1, &loaded));
    *width = (int)lround(loaded.full_width);
    *height = (int)lround(loaded.full_height);
    free(loaded.pixels);
    return SSK_OK;
}
