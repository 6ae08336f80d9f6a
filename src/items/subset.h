/* Shapes made of some of another's facets. */
#ifndef ITEMS_SUBSET_H
#define ITEMS_SUBSET_H

#include "geometry/shape.h"

/* All of it, with its parts. */
ssk_status shape_copy(const shape *source, shape *copy);

/* The facets in the order given, where they stand, with the source's origin and units but no parts.
 * `places` has a zero for each of the source's vertices, and is left so. */
ssk_status subset_copy(const shape *source, const uint32_t *facets, size_t count, uint32_t *places,
                       shape *result);

/* All but the marked facets, with the placings that are left. */
ssk_status subset_without(const shape *source, const bool *marks, shape *result);

#endif
