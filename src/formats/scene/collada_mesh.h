/* A COLLADA geometry's vertices and faces, as they are or as a skin poses them. */
#ifndef FORMATS_SCENE_COLLADA_MESH_H
#define FORMATS_SCENE_COLLADA_MESH_H

#include "formats/scene/collada_tree.h"
#include "formats/scene/mesh_store.h"

/* The rows of a <source>. */
typedef struct {
    const collada_value *values;
    size_t count, stride;
    size_t columns[3]; /* where in a row its first values are */
} collada_rows;

typedef struct {
    const collada_element *weights; /* <vertex_weights> */
    placement bind_shape;
    const placement *joints;
    size_t joint_count;
} collada_skin;

/* Fails with "its <NAME> is missing or wrong". */
ssk_status collada_wrong(const char *name);
/* The rows, of `width` values or more, that the <input> of `owner` with this semantic refers to. */
ssk_status collada_find_rows(collada_tree *tree, const collada_element *owner, const char *semantic,
                             size_t width, collada_rows *rows);
/* Adds a group for it. `skin` may be NULL. */
ssk_status collada_add_geometry(collada_tree *tree, const collada_element *geometry, const collada_skin *skin,
                                mesh_store *store, size_t *group);

#endif
