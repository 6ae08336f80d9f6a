/* Procedural shapes in labelled families, Z up. The named families come first; every later number is a random
 * family, whose recipe follows from the number alone. */
#ifndef GENERATE_GENERATE_H
#define GENERATE_GENERATE_H

#include "base/random.h"
#include "geometry/shape.h"

enum { GENERATE_NAME_SIZE = 32 };

/* Of named families. */
int generate_family_count(void);

/* Both take any family from 0 up, and are safe in a parallel region. `random` decides the member. */
void generate_family_name(int family, char name[GENERATE_NAME_SIZE]);
ssk_status generate_shape(int family, random_stream random, shape *result);

/* One of an endless series, in which most are of a family of their own. Safe in a parallel region. */
ssk_status generate_machine_part(size_t number, shape *result);

/* Multiplies each axis by a factor whose logarithm has that deviation. Axes of about equal extent are
 * stretched alike, so that what is round stays round. */
void generate_stretch(shape *made, double deviation, random_stream random);

#endif
