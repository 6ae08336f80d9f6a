/* Shapes for the tests of items, put together from cubes. */
#ifndef TESTS_ITEMS_SCENES_H
#define TESTS_ITEMS_SCENES_H

#include "base/memory.h"
#include "base/random.h"
#include "items/items.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define OK(call) assert_int_equal(call, SSK_OK)

/* All are loose triangles, as an STL file gives them. */
void add_triangle(shape *target, vector3 a, vector3 b, vector3 c);
void add_box(shape *target, vector3 low, vector3 size);
/* A square about `centre`, of `cells` by `cells`. */
void add_sheet(shape *target, vector3 centre, double half, int cells);
/* The outside of unit cubes, as one surface. `rows` has a line for each y and a digit for each x: the cubes
 * stacked there, as bits from the lowest. */
void add_cubes(shape *target, const char *rows, vector3 low, vector3 cell);
/* A plate of 5 by 3 by 2 with two holes and a lug. It has a hand. */
void add_bracket(shape *target, vector3 low);
/* Frees `more`. */
void add_shape(shape *target, shape more, vector3 shift);

shape generated(int family);
shape cloud_on(shape mesh, int points, random_stream *random);
vector3 random_point(random_stream *random, double reach);

/* Leaves `target` as it is for way 0. Later ways turn, scale and move it; way 2 also shuffles its triangles,
 * and way 3 cuts them. */
enum { DISGUISES = 4 };
void disguise(shape *target, int way);

#endif
