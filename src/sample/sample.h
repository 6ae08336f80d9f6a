/* What a network sees of a shape: points and grey views. The result depends on nothing but the shape and the
 * settings: not on the kernel tier, the thread count or the run. */
#ifndef SAMPLE_SAMPLE_H
#define SAMPLE_SAMPLE_H

#include "geometry/shape.h"

/* Part of a model and of an index's entries: raise it whenever the same shape and settings would give other
 * items, points or pixels. Version 1 kept strays, found no parts, and posed some symmetric shapes by chance.
 */
enum { SAMPLE_VERSION = 2 };

enum { SHADING_PHONG, SHADING_DEPTH };
enum { FRAMING_SPHERE, FRAMING_TIGHT };
enum { RIG_RING, RIG_CUBE, CUBE_FACES = 6, CUBE_VIEWS = 14 };
enum { POSE_UPRIGHT, POSE_PRINCIPAL };
enum { SAMPLE_MAX_VIEWS = 80, SAMPLE_MAX_SIDE = 1024, SAMPLE_MAX_POINTS = 16384 };

/* On the ring, view v looks at the shape from 360 v / views degrees past `azimuth` about +Z, counted from +X
 * toward +Y, with +Z up in the image. So, from azimuth 0, mirroring y turns view v into view
 * (views - v) % views, flipped left to right. On the cube, the views are from its six faces, then its
 * corners. */
typedef struct {
    int points;
    int candidates; /* points drawn by area for each one that farthest-point sampling keeps */
    int views, side;
    int supersample; /* 1 to 4 rendered pixels along each side of an output pixel */
    int shading;
    int framing; /* the bounding sphere fills every view, or each view is centred and scaled on its own */
    float elevation, azimuth; /* in degrees */
    int rig, pose;
    int visible; /* points are drawn only from what the views see */
} sample_settings;

static inline uint8_t sample_background(const sample_settings *settings) {
    return settings->shading == SHADING_PHONG ? 255 : 0;
}

static inline size_t sample_view_bytes(const sample_settings *settings) {
    return (size_t)settings->side * (size_t)settings->side;
}

/* Buffers that are kept from one shape to the next. One serves one thread at a time. */
typedef struct sampler sampler;

ssk_status sampler_create(const sample_settings *settings, sampler **created);
void sampler_free(sampler *unused);

/* Turns `up` to +Z, and centres and scales the shape, in place. Call it once before the two below. */
void shape_normalise(shape *target, ssk_up up);

/* [points][3], centred on their mean, inside the unit sphere, in farthest-point order: any first n of them
 * cover the shape evenly. `views`, which may be NULL, come from sample_views, and hide what they do not see
 * if the settings say `visible`. */
ssk_status sample_points(sampler *buffers, const shape *source, const uint8_t *views, float *points);

/* [views][side][side]. With `threads` above 1 it opens a parallel region. */
ssk_status sample_views(sampler *buffers, const shape *source, int threads, uint8_t *views);

/* Normalises the shape, and poses it as the settings say. */
void sample_pose(const sample_settings *settings, shape *target, ssk_up up);
/* Samples a shape that is posed. Either output may be NULL. */
ssk_status sample_posed(sampler *buffers, const shape *source, int threads, float *points, uint8_t *views);
/* Both, in place. */
ssk_status sample_shape(sampler *buffers, shape *source, ssk_up up, int threads, float *points,
                        uint8_t *views);
/* The same for a file, without its strays. */
ssk_status sample_file(sampler *buffers, const char *path, ssk_up up, int threads, float *points,
                       uint8_t *views);

/* Of a posed shape: see fingerprint.h. */
ssk_status sample_fingerprint(sampler *buffers, const shape *source, float *fingerprint);

/* Draws `count` points on a normalised mesh. With `one_sided`, keeps those that the first camera sees. */
ssk_status sample_cloud(sampler *buffers, const shape *mesh, int count, bool one_sided, shape *cloud);

#endif
