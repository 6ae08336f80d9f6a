/* Shapes for the tests of duplicates, and the changes that a copy may go through. */
#ifndef TESTS_DUPLICATES_SOLIDS_H
#define TESTS_DUPLICATES_SOLIDS_H

#include "base/random.h"
#include "geometry/shape.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define OK(call) assert_int_equal(call, SSK_OK)

/* About Z, of radius 1. Teeth take four sides each. A keyway deepens the bore over one side. */
typedef struct {
    int sides;
    double height, bore, tooth, keyway;
} wheel_form;

shape wheel(wheel_form form);

/* Three unit cells by two, with a hole in each that has its bit in `holes`. It may have no thickness. */
shape plate(unsigned holes, double hole_radius, double thickness);

shape box(double x, double y, double z);
/* Three unequal arms at right angles, so it has a hand. */
shape bracket(double thickness);
/* An octahedron with its faces quartered `levels` times, on the unit sphere. */
shape ball(int levels);
shape generated(int family);
/* The centroids of a mesh, which it frees. */
shape cloud_of(shape mesh);

/* Adds `part`, which it frees, with equal vertices as one, as in a face of a CAD file. */
shape joined(shape whole, shape part, double scale, vector3 shift);
shape scaled(shape source, double x, double y, double z);

shape copy_of(const shape *source);
void stretch(shape *target, double x, double y, double z);
void shuffle(shape *target, random_stream *random);
/* Cuts each triangle in two, at a point of an edge that its neighbour does not share. */
void split(shape *target, random_stream *random);
void round_to(shape *target, double step);

#endif
