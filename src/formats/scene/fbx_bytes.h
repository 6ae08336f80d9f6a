/* What Assimp does not pass on from an FBX file, found by its bytes, binary or text. */
#ifndef FORMATS_SCENE_FBX_BYTES_H
#define FORMATS_SCENE_FBX_BYTES_H

#include <stdbool.h>
#include <stddef.h>

/* Gives the "Visibility" property the type of a plain number, which Assimp keeps. Lengths stay as they are.
 */
void fbx_expose_visibility(char *bytes, size_t size);

/* Starts as zeros. */
typedef struct {
    struct fbx_name *names;
    size_t count, capacity;
} fbx_models;

/* Adds the names of the models of a class, such as "LodGroup". They point into the bytes. False if memory
 * runs out. The caller frees `names` in any case. */
bool fbx_find_models(const char *bytes, size_t size, const char *class_name, fbx_models *found);
bool fbx_has_model(const fbx_models *models, const char *name);

#endif
