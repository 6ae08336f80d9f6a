/* Procedural shapes in labelled families, Z up. */
#ifndef GENERATE_GENERATE_H
#define GENERATE_GENERATE_H

#include "base/random.h"
#include "shape/shape.h"

int generate_family_count(void);
const char *generate_family_name(int family);
ssk_status generate_shape(int family, random_stream random, shape *result);

#endif
