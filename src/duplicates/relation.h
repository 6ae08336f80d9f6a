/* Comparing two files, and saying how they differ. */
#ifndef DUPLICATES_RELATION_H
#define DUPLICATES_RELATION_H

#include "duplicates/specimen.h"
#include "geometry/align.h"

typedef struct {
    match_kind kind;
    unsigned relations; /* ssk_copy_relation bits */
    double scale;
} verdict;

/* How the second stands to the first. */
ssk_status relate(const specimen *first, const surface *first_surface, const specimen *second,
                  const surface *second_surface, verdict *result);

#endif
