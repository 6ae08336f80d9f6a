/* From a scan of things on a table or a floor to each of those things. */
#ifndef SCAN_SCENE_H
#define SCAN_SCENE_H

#include "scan/target.h"

enum { MOST_OBJECTS = 32 };

typedef struct {
    shape cloud;          /* with the scene's origin and units */
    scan_setting setting; /* without a depth image */
    int group;            /* those that share it lie so near that they may be pieces of one thing */
} scan_object;

typedef struct {
    scan_object objects[MOST_OBJECTS]; /* those with the most points first */
    size_t count;                      /* 0 unless something stands on a plane */
} scan_scene;

/* `found` needs scene_objects_free() even after a failure. */
ssk_status scene_split(const shape *cloud, scan_scene *found);
void scene_objects_free(scan_scene *unused);

/* The objects of a group as one. Its cloud needs shape_free() even after a failure. */
ssk_status scene_join(const scan_scene *scene, int group, scan_object *joined);

/* The share of an object's points that lie on a model, which `matrix` lays on the scene. */
double object_share_on(const scan_object *one, const surfel_model *model, double matrix[4][4]);

#endif
