/* Saving a shape. */
#ifndef SHAPE_WRITE_H
#define SHAPE_WRITE_H

#include "shape/shape.h"

/* As OFF, to six decimals, the same in every locale. */
ssk_status shape_write_off(const shape *source, const char *path);

#endif
