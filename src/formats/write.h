/* Saving a shape. */
#ifndef FORMATS_WRITE_H
#define FORMATS_WRITE_H

#include "geometry/shape.h"

/* As OFF, to six decimals, the same in every locale. */
ssk_status shape_write_off(const shape *source, const char *path);

#endif
