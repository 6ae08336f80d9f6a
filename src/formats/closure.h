/* Whether triangles close a solid, in one pass and no memory. A file that has lost faces does not. */
#ifndef FORMATS_CLOSURE_H
#define FORMATS_CLOSURE_H

#include "geometry/shape.h"

/* Starts as zeros. */
typedef struct {
    uint64_t edges; /* an edge adds a hash, and the same edge walked the other way takes it off */
    double volume, unsigned_volume;
} closure;

void closure_add(closure *seams, const shape *mesh);
bool closure_is_solid(const closure *seams);

#endif
