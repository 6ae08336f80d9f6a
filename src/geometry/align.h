/* Whether two surfaces are one: whether some pose lays every part of each on the other. */
#ifndef GEOMETRY_ALIGN_H
#define GEOMETRY_ALIGN_H

#include "geometry/proposals.h"

typedef enum { MATCH_NONE, MATCH_COPY, MATCH_MIRROR } match_kind;

typedef struct {
    match_kind kind;
    pose found;
    double error; /* how far the surfaces lie apart in that pose, and so how far it may be out */
    bool turned, same_triangles;
    bool same_size; /* in millimetres, or else in the files' own numbers */
} alignment;

/* The `still` poses count as not turned. They are tried first, for the sake of symmetric shapes. */
ssk_status align_surfaces(const surface *a, const surface *b, const pose *still, size_t still_count,
                          alignment *result);

#endif
