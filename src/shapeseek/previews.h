/* Showing a result: a shape with a part marked, two shapes overlaid, and the file itself. */
#ifndef SHAPESEEK_PREVIEWS_H
#define SHAPESEEK_PREVIEWS_H

#include "compare.h"
#include "index.h"

/* What to show. Strays and a ground plane are left out, as a search leaves them out. */
typedef struct {
    const char *path;
    size_t part; /* to mark, counted from 1; 0 marks none */
    uint64_t reserved[24];
} ssk_subject;

/* As ssk_preview_picture(), with the marked part in another colour. */
SSK_API ssk_status ssk_subject_picture(const ssk_subject *subject, int side, const ssk_options *options,
                                       ssk_buffer *png);

/* As ssk_preview_shape(), but as binary PLY whose comments tell a viewer more:
 *   view AZIMUTH ELEVATION    from where to look first, in degrees
 *   second VERTEX FACE        where the marked part starts, if there is one. It has a `limit` of its own */
SSK_API ssk_status ssk_subject_ply(const ssk_subject *subject, size_t limit, const ssk_options *options,
                                   ssk_buffer *ply);

/* Both meshes of a comparison in that form. Each vertex has a `distance`, and there are two more comments:
 *   relation WORD MIRRORED SCALE
 *   millimetres RADIUS MAX MEAN   the sphere's radius, and the deviations */
SSK_API ssk_status ssk_comparison_ply(const ssk_comparison *comparison, ssk_buffer *ply);

/* The bytes of an entry's file, which may be a member of an archive. Fails unless they are those that were
 * indexed. */
SSK_API ssk_status ssk_read_entry(const ssk_entry *entry, const ssk_options *options, ssk_buffer *content);

#endif
