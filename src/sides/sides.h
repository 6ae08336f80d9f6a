/* Vectors for the sides of a whole shape, and for a scan that shows one side. A shape scores the largest dot
 * product between any of its vectors and any of the scan's. Position, turn and scale do not matter, but
 * mirroring does. */
#ifndef SIDES_SIDES_H
#define SIDES_SIDES_H

#include "geometry/pose.h"
#include "model/model.h"

enum { SIDE_COUNT = 72, SIDE_WIDTH = 64, SIDE_MOST_QUERIES = 12 };

typedef struct {
    int count;                             /* 0 for a shape that shows no surface, such as a line */
    uint8_t numbers[SIDE_COUNT];           /* of the sides that are left when repeats are dropped; rising */
    float vectors[SIDE_COUNT][SIDE_WIDTH]; /* of unit length */
} shape_sides;

typedef struct {
    int count; /* 0 for a scan of too few points */
    float vectors[SIDE_MOST_QUERIES][SIDE_WIDTH];
} scan_queries;

/* Serves one thread at a time, and starts none. */
typedef struct side_describer side_describer;

/* Takes a reference of its own to `model`, which usually comes from model_load_sides(). */
ssk_status side_describer_create(neural_model *model, ssk_precision precision, side_describer **created);
void side_describer_free(side_describer *unused);

/* Of a mesh or a whole cloud, in any units. */
ssk_status sides_of_shape(side_describer *self, const shape *whole, shape_sides *sides);

/* `toward` points from the scan to its camera. It may be some 20 degrees off, but not reversed. */
ssk_status sides_of_scan(side_describer *self, const shape *cloud, vector3 toward, scan_queries *queries);

typedef struct {
    float score;       /* -1 if either has no vector */
    int number, query; /* the side and the query that give it */
} side_match;

side_match sides_match(const shape_sides *sides, const scan_queries *queries);

/* The unit vector from a shape toward the camera of a side, in the shape's own axes. */
vector3 side_direction(int number);

#endif
