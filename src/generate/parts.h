/* A mesh under construction, and the solids of the basic families. */
#ifndef GENERATE_PARTS_H
#define GENERATE_PARTS_H

#include "base/random.h"
#include "formats/polygon.h"

/* The first failure sticks, so that a family need not check each part. */
typedef struct {
    shape mesh;
    random_stream random;
    polygon_splitter splitter;
    ssk_status status;
} assembly;

enum { PART_MAX_CORNERS = 128, PART_ROUND = 20 };

typedef struct {
    double radius, along;
} profile_point;

uint32_t part_vertex(assembly *work, vector3 vertex);
void part_triangle(assembly *work, uint32_t a, uint32_t b, uint32_t c);
void part_face(assembly *work, const uint32_t *corners, int count);

/* A flat outline of `count` corners, swept along `depth`. */
void part_prism(assembly *work, const vector3 *outline, int count, vector3 depth);
/* Centred on (x, y), from the height `bottom` up. */
void part_box(assembly *work, double x, double y, double bottom, vector3 size);
/* A profile turned about the unit vector `axis` through `base`. A radius of 0 closes an end. */
void part_lathe(assembly *work, vector3 base, vector3 axis, const profile_point *profile, int count,
                int sides);
void part_rod(assembly *work, vector3 from, vector3 to, double radius, int sides);

#endif
