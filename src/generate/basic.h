/* The ten default families, whose bytes for a seed never change. */
#ifndef GENERATE_BASIC_H
#define GENERATE_BASIC_H

#include "generate/parts.h"

enum { BASIC_FAMILIES = 10 };

typedef struct {
    const char *name;
    void (*assemble)(assembly *work);
} basic_family;

extern const basic_family basic_families[BASIC_FAMILIES];

#endif
