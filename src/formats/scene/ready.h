/* The meshes that are read from a file's text before a module is given the rest. */
#ifndef FORMATS_SCENE_READY_H
#define FORMATS_SCENE_READY_H

#include "formats/scene/mesh_store.h"
#include "formats/scene/scene_module.h"

#include <stdio.h>

/* Starts as zeros. The caller frees the meshes in any case. */
typedef struct {
    ready_mesh *meshes;
    size_t count, capacity;
} ready_list;

ssk_status ready_add(ready_list *list, ready_mesh added);
/* Replaces `text` by what `write` makes of it. */
ssk_status ready_rewrite(ssk_buffer *text, void (*write)(const void *user, ssk_buffer text, FILE *out),
                         const void *user);

#endif
