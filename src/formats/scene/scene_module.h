/* What the optional modules around Assimp and OpenCASCADE offer: each tells the scene of a file in memory. */
#ifndef FORMATS_SCENE_SCENE_MODULE_H
#define FORMATS_SCENE_SCENE_MODULE_H

#include "formats/scene/placement.h"
#include "shapeseek/base.h"

#include <stdbool.h>

typedef enum { SCENE_FBX, SCENE_STEP, SCENE_IGES } scene_format;

/* The calls are those of stock.h and scene.h; the root, group 0, exists. A module passes their failures on.
 */
typedef struct {
    void *user;
    ssk_status (*group)(void *user, size_t *group);
    ssk_status (*vertex)(void *user, const double point[3]);
    ssk_status (*face)(void *user, const uint32_t *corners, size_t count);
    ssk_status (*link)(void *user, size_t parent, size_t child, const placement *where);
    /* Set by the module. */
    bool has_up;
    ssk_up up;
    double metres;
    char cause[200]; /* of its own failure */
} scene_listener;

typedef struct {
    /* Text is UTF-8, with no byte-order mark. Calls come one at a time. */
    ssk_status (*read)(scene_format format, const char *bytes, size_t size, scene_listener *listener);
} scene_module;

#endif
