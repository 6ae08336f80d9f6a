/* Showing a result: a shape with a part or a scan marked on it, and two shapes overlaid. */
#ifndef SHAPESEEK_PREVIEWS_H
#define SHAPESEEK_PREVIEWS_H

#include "compare.h"

/* What to show. Strays and a ground plane are left out, as a search leaves them out. */
typedef struct {
    const char *path;
    size_t part;       /* to mark, counted from 1; 0 marks none */
    const char *scan;  /* a query to mark on the shape, or on that part alone; or NULL */
    double pose[4][4]; /* that query's match's */
    /* These are about `scan` or, without one, about `path`. */
    double camera[4]; /* as in ssk_query, for a depth image */
    int has_object;
    size_t object; /* of a scene, as in ssk_match: the one to mark */
    int uncropped; /* a photo is shown whole, with `side` as its longer side, and not as its middle square */
    double box[4]; /* to mark on an uncropped photo, as in ssk_query */
    uint64_t reserved[8];
} ssk_subject;

/* As ssk_preview_picture(), with what is marked in another colour. */
SSK_API ssk_status ssk_subject_picture(const ssk_subject *subject, int side, const ssk_options *options,
                                       ssk_buffer *png);

/* As ssk_preview_shape(), but as binary PLY whose comments tell a viewer more:
 *   view AZIMUTH ELEVATION    from where to look first, in degrees
 *   second VERTEX FACE        where what is marked starts, if anything is. It has a `limit` of its own */
SSK_API ssk_status ssk_subject_ply(const ssk_subject *subject, size_t limit, const ssk_options *options,
                                   ssk_buffer *ply);

/* Both meshes of a comparison in that form. Each vertex has a `distance`, and there are two more comments:
 *   relation WORD MIRRORED SCALE
 *   millimetres RADIUS MAX MEAN   the sphere's radius, and the deviations */
SSK_API ssk_status ssk_comparison_ply(const ssk_comparison *comparison, ssk_buffer *ply);

#endif
