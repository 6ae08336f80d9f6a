/* Draws a mesh so that SigLIP recognises it: dark grey on white, filling the picture, lit from the upper
 * right, with a gloss and with lines along its creases and outlines. */
#ifndef LOOKS_STUDIO_H
#define LOOKS_STUDIO_H

#include "geometry/shape.h"

typedef struct {
    vector3 right, up, toward; /* orthonormal. If they are left-handed, the picture is mirrored */
} viewpoint;

/* Of scratch, for pictures of `side` pixels. */
size_t studio_floats(int side);

/* `mesh` is normalised, and `grey` is [side][side]. A `rough` mesh, such as a cloud's patches, gets lines at
 * its outlines alone. */
void studio_draw(const shape *mesh, bool rough, const viewpoint *from, int side, float *scratch,
                 uint8_t *grey);

#endif
