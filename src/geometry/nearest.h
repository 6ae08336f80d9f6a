/* Distances from a point to a surface, through a tree of boxes. */
#ifndef GEOMETRY_NEAREST_H
#define GEOMETRY_NEAREST_H

#include "geometry/surface.h"

/* Fills `boxes` and `boxed`. */
ssk_status nearest_prepare(surface *target);

/* A point's gap to a triangle is its distance, less the sag that explains it. */
typedef struct {
    vector3 point;
    bool curved;     /* whether sags count: the point's own, or the triangle's if that is more */
    bool whole_sags; /* a triangle's counts at its corners too */
    double sag;      /* the point's own */
    bool centroid;   /* measure to the triangle's centroid instead */
    double enough;   /* the first gap of this or less ends the search */
    double limit;    /* gaps of this or more are of no interest */
    double haste;    /* a gap that exceeds the least by this share will do. Not with `curved` */
    size_t hint;     /* the triangle to try first; any number is safe */
} nearest_query;

typedef struct {
    double gap; /* the query's limit if nothing was found; the rest is then unset */
    vector3 point;
    size_t triangle;
} nearest_hit;

nearest_hit nearest_find(const surface *target, const nearest_query *query);
/* Its gap is the plain distance. */
nearest_hit nearest_on_triangle(const surface *target, size_t triangle, vector3 point);

/* The distance to the nearest triangle that the line crosses, either way, beyond `least`; or infinity. */
double nearest_along(const surface *target, vector3 point, vector3 direction, double least);

#endif
