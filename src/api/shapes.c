/* The public functions that inspect a shape or an image. */
#include "shapeseek/shapes.h"
#include "base/file.h"
#include "base/memory.h"
#include "formats/image/image.h"
#include "items/items.h"

#include <stdlib.h>
#include <string.h>

_Static_assert((int)SSK_NAME_SIZE == (int)SHAPE_NAME_SIZE, "names are copied whole");

static ssk_status list_parts(shape *whole, ssk_parts *parts) {
    item_list found;
    TRY(items_find(whole, &found));
    *parts = (ssk_parts){
        .parts = NEW(ssk_part, found.part_count), .too_many = found.too_many_parts, .volume = found.volume};
    for (; parts->parts && parts->count < found.part_count; parts->count++) {
        const item_part *from = &found.parts[parts->count];
        ssk_part *part = &parts->parts[parts->count];
        *part = (ssk_part){.count = from->count, .volume = from->volume};
        memcpy(part->name, from->name, sizeof part->name);
        memcpy(part->extent, from->extent, sizeof part->extent);
    }
    items_free(&found);
    return parts->parts ? SSK_OK : SSK_NO_MEMORY;
}

/* `parts` may be NULL. */
static ssk_status inspect(const char *path, ssk_shape_info *info, ssk_parts *parts) {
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
    ssk_status status = parts ? error_about(path, list_parts(&loaded, parts)) : SSK_OK;
    shape_free(&loaded);
    return status;
}

ssk_status ssk_inspect_shape(const char *path, ssk_shape_info *info) {
    NOT_NULL(path, info);
    return inspect(path, info, NULL);
}

ssk_status ssk_inspect_parts(const char *path, ssk_shape_info *info, ssk_parts *parts) {
    NOT_NULL(path, info, parts);
    *parts = (ssk_parts){0};
    return inspect(path, info, parts);
}

void ssk_parts_free(ssk_parts *parts) {
    if (!parts)
        return;
    free(parts->parts);
    *parts = (ssk_parts){0};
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
