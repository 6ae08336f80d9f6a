/* A surface as points, and the few sets of axes on which it might stand squarely. */
#ifndef LOOKS_FRAMES_H
#define LOOKS_FRAMES_H

#include "geometry/moments.h"
#include "sample/points.h"

enum { SURVEY_POINTS = 8192, SURVEY_NORMALS = 1024, MOST_FRAMES = 15 };

/* Normals within 3 degrees of one another belong to one flat face. */
#define FLAT_COSINE 0.9986F
#define FLAT_SINE 0.052F

/* Both are spread evenly over the area. */
typedef struct {
    float points[3][SURVEY_POINTS]; /* about their centre, with a root mean square of 1 */
    float normals[3][SURVEY_NORMALS];
    principal_frame principal;
} surface_survey;

ssk_status survey_take(const shape *mesh, point_pool *pool, surface_survey *survey);

/* The dot product of `axis` with each of the first `count` points or normals. */
void survey_project(const float *columns, int stride, int count, vector3 axis, float *along);

typedef struct {
    vector3 axes[3];
} square_frame;

/* Proposes frames from the largest flat faces, the principal axes, which hold any plane of symmetry, and the
 * tightest boxes, which rest on what sticks out. Returns their number, which is at least 1. */
int frames_propose(const surface_survey *survey, square_frame frames[MOST_FRAMES]);

#endif
