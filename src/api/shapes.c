/* The public function that inspects a shape. */
#include "shapeseek/shapes.h"
#include "base/file.h"
#include "geometry/shape.h"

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
