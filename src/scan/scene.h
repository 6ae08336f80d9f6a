/* From a scan of things on a table or a floor to each of those things. */
#ifndef SCAN_SCENE_H
#define SCAN_SCENE_H

#include "scan/target.h"

enum { MOST_OBJECTS = 32 };

typedef struct {
    shape cloud;          /* with the scene's origin and units */
    scan_setting setting; /* without a depth image */
} scan_object;

typedef struct {
    scan_object objects[MOST_OBJECTS]; /* those with the most points first */
    size_t count;                      /* 0 unless something stands on a plane */
} scan_scene;

/* `found` needs scene_objects_free() even after a failure. */
ssk_status scene_split(const shape *cloud, scan_scene *found);
void scene_objects_free(scan_scene *unused);

/* Whether most of the objects' points lie on a model, which `matrix` lays on the scene. */
bool scene_lies_on(const scan_scene *scene, const surfel_model *model, double matrix[4][4]);

#endif
