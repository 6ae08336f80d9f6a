/* What the optional modules around Assimp and OpenCASCADE offer: each tells the scene of a file in memory. */
#ifndef FORMATS_SCENE_SCENE_MODULE_H
#define FORMATS_SCENE_SCENE_MODULE_H

#include "formats/scene/placement.h"
#include "shapeseek/base.h"

#include <stdbool.h>

typedef enum { SCENE_FBX, SCENE_STEP, SCENE_IGES } scene_format;

/* A mesh that is a group already. What stands for it in the text is named STAND_IN and its number. In FBX
 * that is one triangle, and only `group` is set. In STEP it is a GEOMETRIC_SET with one point, (1, 0, 0),
 * which shows its unit. */
#define STAND_IN "tessellation "
typedef struct {
    size_t group;
    double low[3], high[3];
    bool is_body; /* a solid or a shell, where a bare surface may be only a note */
    bool is_copy; /* of exact geometry in the same file */
} ready_mesh;

/* The calls are those of mesh_store.h and scene.h; the root, group 0, exists. A module passes their failures
 * on.
 */
typedef struct {
    void *user;
    ssk_status (*group)(void *user, size_t *group);
    ssk_status (*vertex)(void *user, const double point[3]);
    ssk_status (*face)(void *user, const uint32_t *corners, size_t count);
    ssk_status (*link)(void *user, size_t parent, size_t child, const placement *where);
    ssk_status (*describe)(void *user, size_t group, const char *name, bool is_part);
    const ready_mesh *ready;
    size_t ready_count;
    bool may_quote; /* the file is known to be of its format */
    /* Set by the module. */
    bool has_up;
    ssk_up up;
    double metres, deflection;
    char cause[200]; /* of its own failure */
} scene_listener;

typedef struct {
    /* Text is UTF-8, with no byte-order mark. It may be changed. Calls come one at a time. */
    ssk_status (*read)(scene_format format, char *bytes, size_t size, scene_listener *listener);
} scene_module;

#endif
