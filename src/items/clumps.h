/* The connected pieces of a cloud. */
#ifndef ITEMS_CLUMPS_H
#define ITEMS_CLUMPS_H

#include "geometry/shape.h"

/* Joins the sets of facets that lie within a few times their usual spacing, which `link` becomes. A
 * triangle stands at its centre. Facets whose parent is NOWHERE take no part; the others start as roots. */
ssk_status clumps_join(const shape *source, uint32_t *parents, double *link);

#endif
