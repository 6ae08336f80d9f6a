/* What the optional E57 module offers. */
#ifndef FORMATS_PLAIN_E57_MODULE_H
#define FORMATS_PLAIN_E57_MODULE_H

#include "shapeseek/base.h"

typedef struct {
    void *user;
    ssk_status (*take)(void *user, const double point[3]); /* in metres, placed by its scan's pose */
    char cause[256];                                       /* of a failure that is the module's own */
} e57_listener;

typedef struct {
    ssk_status (*read)(int descriptor, e57_listener *listener);
} e57_module;

#endif
