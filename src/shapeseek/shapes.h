/* Shapes and images: their measures, their forms in memory, and pictures of them. */
#ifndef SHAPESEEK_SHAPES_H
#define SHAPESEEK_SHAPES_H

#include "base.h"

typedef struct {
    size_t triangles; /* 0 for a cloud */
    size_t points;    /* a mesh's vertices, or a cloud's points */
    double area;
    double extent[3]; /* in the file's own units and axes */
    int has_up;       /* whether the file's format says which axis points up */
    ssk_up up;        /* that axis */
    double metres;    /* in one of the file's units; 0 where it does not say */
    uint64_t reserved[8];
} ssk_shape_info;

/* The measures are those of the file, also where a huge shape is reduced on reading. */
SSK_API ssk_status ssk_inspect_shape(const char *path, ssk_shape_info *info);

enum { SSK_NAME_SIZE = 128 };

/* A thing in a plate or an assembly. One that is repeated is one part. */
typedef struct {
    char name[SSK_NAME_SIZE]; /* UTF-8; "" where the file gives none */
    size_t count;             /* how often the file holds it */
    double extent[3], volume; /* an open surface has the volume 0 */
    uint64_t reserved[8];
} ssk_part;

typedef struct {
    ssk_part *parts; /* part 1 comes first. None if the shape is one thing */
    size_t count;
    int too_many;  /* the file passes the limit on parts, and so none is listed */
    double volume; /* of the whole */
    uint64_t reserved[4];
} ssk_parts;

/* ssk_inspect_shape(), and also the shape's parts and volume, in the file's own units. */
SSK_API ssk_status ssk_inspect_parts(const char *path, ssk_shape_info *info, ssk_parts *parts);
SSK_API void ssk_parts_free(ssk_parts *parts);

/* The size of a photo or a ready-made view in pixels, once it is upright. */
SSK_API ssk_status ssk_inspect_image(const char *path, int *width, int *height);

/* A picture `side` pixels square: a shape, shaded, or the middle of a photo or a ready-made view. */
SSK_API ssk_status ssk_render_thumbnail(const char *path, int side, const ssk_options *options,
                                        ssk_buffer *png);

/* Writes `count` procedural meshes of `families` classes as FOLDER/class/{train,test}/NAME.off. */
SSK_API ssk_status ssk_generate(const char *folder, size_t count, int families, uint64_t seed,
                                const ssk_options *options);

typedef enum { SSK_FLOAT32, SSK_FLOAT64, SSK_INT32, SSK_UINT32, SSK_INT64 } ssk_type;

/* Rows that each start with three numbers of one type. They need no alignment. */
typedef struct {
    const void *data;
    size_t count;
    ssk_type type;
    size_t stride; /* bytes from one row to the next; 0: three numbers */
} ssk_rows;

typedef struct {
    ssk_rows vertices;  /* x, y and z */
    ssk_rows triangles; /* of an integer type, counting vertices from 0; all zeros for a cloud */
    double metres;      /* in one of the vertices' units; 0 counts as millimetres */
    uint64_t reserved[3];
} ssk_shape;

/* Upright, from the top left, a byte a channel. Transparent parts are laid on white. */
typedef struct {
    const uint8_t *pixels;
    int width, height;
    int channels;  /* 1: grey; 2: grey and alpha; 3: RGB; 4: RGBA */
    size_t stride; /* bytes from one row to the next; 0: width * channels */
    uint64_t reserved[4];
} ssk_image;

/* ---- Previews ---- */

/* A shape as a viewer needs it: +Z is up, and it is centred in the unit sphere, whose radius is 32767. */
typedef struct {
    int16_t (*vertices)[3];
    uint32_t (*triangles)[3];
    size_t vertex_count, triangle_count; /* a cloud has no triangles */
    uint64_t reserved[4];
} ssk_preview;

/* Simplifies a larger shape until it has at most `limit` vertices and as many triangles. `limit` is at least
 * 1,000. */
SSK_API ssk_status ssk_preview_shape(const char *path, size_t limit, const ssk_options *options,
                                     ssk_preview *preview);
SSK_API void ssk_preview_free(ssk_preview *preview);

/* A PNG image `side` pixels square, from 1 to 512: a shape in colour on a transparent ground, or the middle
 * of an image. */
SSK_API ssk_status ssk_preview_picture(const char *path, int side, const ssk_options *options,
                                       ssk_buffer *png);

/* Whether the file would be read as a photo or a ready-made view, and not as a shape. */
SSK_API int ssk_is_image(const char *path);

#endif
