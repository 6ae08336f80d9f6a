/* What the optional modules for compressed glTF offer. */
#ifndef FORMATS_SCENE_GLTF_CODECS_H
#define FORMATS_SCENE_GLTF_CODECS_H

#include "shapeseek/base.h"

/* A buffer view as the meshopt extensions describe it. */
typedef struct {
    const char *mode, *filter;
    size_t count, stride;
} meshopt_view;

typedef struct {
    /* Fills count * stride bytes. SSK_UNSUPPORTED where the codec is newer than the library. */
    ssk_status (*decode)(const meshopt_view *view, ssk_buffer packed, void *bytes);
} meshopt_module;

/* A cloud has no faces. */
typedef struct {
    void *decoded;
    size_t points, faces;
} draco_mesh;

typedef struct {
    ssk_status (*decode)(ssk_buffer packed, draco_mesh *mesh);
    /* These read a range that exists. Whole numbers come as they are stored, not normalised. */
    ssk_status (*read_attribute)(const draco_mesh *mesh, size_t id, size_t width, size_t first, size_t count,
                                 double *values);
    void (*read_corners)(const draco_mesh *mesh, size_t first, size_t count, double *values);
    void (*release)(draco_mesh *mesh);
} draco_module;

#endif
