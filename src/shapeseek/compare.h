/* Aligning two shapes, and measuring how they differ. */
#ifndef SHAPESEEK_COMPARE_H
#define SHAPESEEK_COMPARE_H

#include "shapes.h"

typedef enum {
    SSK_RELATION_UNKNOWN, /* the two have not been compared */
    SSK_SAME,             /* in any pose, and perhaps at another scale */
    SSK_MIRROR,           /* the other hand */
    SSK_VARIANT,          /* most of the two surfaces coincides */
    SSK_DIFFERENT
} ssk_relation;

/* "same", "mirror", "variant" or "different"; NULL for any other value. */
SSK_API const char *ssk_relation_name(ssk_relation relation);

/* All zeros, or NULL, gives the defaults. */
typedef struct {
    /* Shapes that lie within this many millimetres of one another are the same. 0 allows for rounding and for
     * the facets of curved faces, as ssk_find_duplicates() does. */
    double tolerance;
    /* Unless 0, the result has meshes of at most this many vertices and triangles each: 1,000 or more. */
    size_t mesh_limit;
    size_t parts[2]; /* for each file, the number of a part, from 1; or 0 for the whole */
    uint64_t reserved[4];
} ssk_compare_settings;

/* A shape for a picture of the differences. Lengths are the first shape's millimetres. */
typedef struct {
    float (*vertices)[3]; /* laid on the first shape, about its centre, with +Z up */
    float *distances;     /* of each vertex from the other shape */
    uint32_t (*triangles)[3];
    size_t vertex_count, triangle_count; /* a cloud has no triangles */
    uint64_t reserved[4];
} ssk_compared_mesh;

/* A file that states no unit counts as millimetres. */
typedef struct {
    ssk_relation relation;
    int mirrored;      /* whether the pose mirrors, as it may for a variant too */
    double pose[4][4]; /* rows: takes the second file's coordinates to the first's, scale included */
    double scale;      /* the second's real size over the first's; 1 unless the pose resizes it */
    double max_deviation, mean_deviation; /* over both surfaces, in the first's millimetres */
    double fit;                           /* the share of both surfaces that nearly coincides, from 0 to 1 */
    int cleaned[2]; /* whether stray geometry, a ground plane or supports of that file were left out */
    ssk_compared_mesh meshes[2];
    uint64_t reserved[8];
} ssk_comparison;

/* Lays the second shape on the first, so that what they share coincides. After a failure, `result` is empty.
 */
SSK_API ssk_status ssk_compare(const char *first, const char *second, const ssk_compare_settings *settings,
                               const ssk_options *options, ssk_comparison *result);
SSK_API void ssk_comparison_free(ssk_comparison *result);

#endif
