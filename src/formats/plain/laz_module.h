/* What the optional LAZ module offers. */
#ifndef FORMATS_PLAIN_LAZ_MODULE_H
#define FORMATS_PLAIN_LAZ_MODULE_H

#include "shapeseek/base.h"

#include <stdbool.h>

typedef struct {
    double steps[3]; /* whole numbers, before the header's scale and offset */
    int class;
    bool withheld;
} las_point;

typedef ssk_status las_sink(void *user, const las_point *point);

typedef struct {
    /* Stops at a failure of `take`, or at one of its own, for which it sets `cause`. */
    ssk_status (*read)(int descriptor, size_t count, las_sink *take, void *user, const char **cause);
} laz_module;

#endif
