/* Shapes and photos that lie in the caller's memory. They pass the checks that files do. */
#ifndef ENCODE_ARRAYS_H
#define ENCODE_ARRAYS_H

#include "geometry/shape.h"
#include "sample/photo.h"
#include "shapeseek/shapes.h"

/* `made` needs shape_free() even after a failure. */
ssk_status shape_from_arrays(const ssk_shape *geometry, shape *made);
/* As image_read(), at full size. */
ssk_status image_from_pixels(const ssk_image *photo, struct image *made);
/* As photo_read(). */
ssk_status photo_from_pixels(const ssk_image *photo, const photo_settings *settings, uint8_t *rgb);

#endif
