/* One or two shapes, set up to be looked at. */
#ifndef API_DISPLAY_H
#define API_DISPLAY_H

#include "geometry/shape.h"
#include "shapeseek/previews.h"

typedef struct {
    shape layers[2];          /* the shape, and what is marked on it, which may be empty */
    float azimuth, elevation; /* of the camera, in degrees */
    bool is_thin;             /* the first layer is flat, and the camera faces it */
    double radius;            /* of the unit sphere, in the layers' former units */
} display;

/* Whether it is a photo or a view, which cannot be displayed. */
bool subject_is_image(const ssk_subject *subject);

/* Reads the subject and arranges it. After a failure there is nothing to free. */
ssk_status display_load(const ssk_subject *subject, const ssk_options *resolved, display *made);
/* Fits both layers into the unit sphere with `up` at +Z, and aims the camera. */
ssk_status display_arrange(display *shown, ssk_up up);
/* The first layer's vertices and triangles, then the second's. The caller frees it, also after a failure. */
ssk_status display_join(const display *shown, shape *joined);
void display_free(display *unused);

#endif
