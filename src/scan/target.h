/* A query, prepared once for all the models that are laid on it. */
#ifndef SCAN_TARGET_H
#define SCAN_TARGET_H

#include "geometry/pose.h"
#include "scan/depth.h"
#include "scan/halo.h"

enum { SCAN_LEAST_POINTS = 60 };

/* What is known of how a shape was seen, in the coordinates of its vertices. All zeros is nothing. */
typedef struct {
    const depth_image *depth; /* that the points came from */
    vector3 ground, up;       /* a point and the normal of the table that it was on; `up` is 0 without one */
    double clearance;         /* what was lower went with the table */
} scan_setting;

/* Lengths are in its own frame, where the discs have their centre at 0 and a deviation of 1/2 from it. */
typedef struct {
    disc_set discs;
    scan_halo halo;
    surfel_moments moments;
    pose to_vertices;
    double origin[3], metres; /* the shape's */
    scan_setting setting;     /* in its own frame */

    double shown;    /* the most of it that one direction shows */
    bool is_partial; /* it is one side of something */
    vector3 toward;  /* the direction of its camera; without a depth image, an estimate */
    bool is_signed;  /* `toward` is surely not reversed */
} scan_target;

/* Of a cloud. `setting` may be NULL. free() releases the result. */
ssk_status scan_target_create(const shape *source, const scan_setting *setting, scan_target **made);

/* About the greatest distance between two of its points, in the shape's units. */
double scan_target_size(const scan_target *target);

#endif
