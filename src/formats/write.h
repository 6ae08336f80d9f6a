/* Saving a shape. */
#ifndef FORMATS_WRITE_H
#define FORMATS_WRITE_H

#include "geometry/shape.h"

#include <stdio.h>

/* As OFF, to six decimals, the same in every locale. The last line is left open. */
void shape_print_off(const shape *source, FILE *stream);

#endif
