/* What the kernels in studio.c work on: one part on a desk, as a camera might see it.
 *
 * A view has x to the right, y down and z toward the camera, all in fine pixels. Four of those make a pixel.
 */
#ifndef SIMD_STUDIO_H
#define SIMD_STUDIO_H

#include <stdbool.h>
#include <stdint.h>

enum {
    STUDIO_SIDE = 80,
    STUDIO_PIXELS = STUDIO_SIDE * STUDIO_SIDE,
    STUDIO_FINE = 2 * STUDIO_SIDE,
    STUDIO_REACH = 48, /* the farthest that a tap may lie, along each axis */
    STUDIO_PADDED = STUDIO_FINE + 2 * STUDIO_REACH,
    STUDIO_LAMPS = 2,
    STUDIO_GLINTS = 4,
    STUDIO_SHADOW_TAPS = 7,
    STUDIO_HOLLOW_TAPS = 14,
    STUDIO_MOST_MARKS = 16
};

/* Triangles within the unit ball. Each array is [corner][axis][count]. A normal's byte is 127.5 (n + 1), and
 * it points to the side from which the corners run anticlockwise. */
typedef struct simd_facets {
    float *corners;
    uint8_t *normals;
    int count;
} simd_facets;

/* A point p is seen at centre + scale q / (1 - convergence q.z), where q = axes p. */
typedef struct {
    float axes[3][3], centre[2], scale, convergence;
    float up[3], drop; /* the desk is where up . q = -drop. It faces the camera */
} studio_camera;

typedef struct {
    int x, y; /* not both 0 */
} studio_tap;

typedef struct {
    float toward[3], strength;
    float slope, hardness, darkness;        /* of its rays over the picture, and of its shadows */
    studio_tap taps[2][STUDIO_SHADOW_TAPS]; /* toward the lamp: for even rows, and for odd ones */
} studio_lamp;

typedef struct {
    float normal[3], sharpness, strength; /* a surface with this normal shines most */
} studio_glint;

typedef struct {
    studio_lamp lamps[STUDIO_LAMPS];
    studio_glint glints[STUDIO_GLINTS]; /* the first are the lamps', and share their shadows */
    studio_tap hollow_taps[2][STUDIO_HOLLOW_TAPS];
    float ambient, sky[3]; /* light from all round is ambient + sky . normal */
    float hollows;         /* how much nearby surface darkens */
    float bevel, edges;    /* how far edges are rounded, and brightened */
    float sheen;           /* of surfaces that are seen at a slant */
    float bulge[2];        /* how much a flat face's reflection changes from pixel to pixel */
    float thickness;       /* what is farther than this above a ray casts no shadow */
} studio_light;

typedef enum { STUDIO_DESK, STUDIO_PART, STUDIO_FRONT } studio_layer;

/* Paint wherever |u| and |v| are below 1, or u^2 + v^2 if `round`. Each is its row . (x, y, 1), in pixels. */
typedef struct {
    studio_layer layer;
    float u[3], v[3], colour[3], opacity, sharpness;
    float period; /* of u, or 0 for a single mark */
    float waver;  /* how much v bends u */
    bool round;
} studio_mark;

typedef struct {
    float desk[3], part[3], tint[3]; /* in linear light */
    float falloff[2];                /* of the light, from pixel to pixel */
    studio_mark marks[STUDIO_MOST_MARKS];
    int mark_count;
    float blurs[2]; /* the weights of pixels one and two away; below 0 sharpens */
    float curve;    /* 0 for the square root of the light, and 1 for the light itself */
    float noise;    /* its deviation, in levels */
    int grains[3];  /* where each channel starts in `grain`: below STUDIO_PIXELS */
} studio_finish;

typedef struct simd_scene {
    studio_camera camera;
    studio_light light;
    studio_finish finish;
} simd_scene;

typedef float studio_plane[STUDIO_SIDE][STUDIO_SIDE];

enum { STUDIO_ON_PART, STUDIO_ON_DESK, STUDIO_GLOSS, STUDIO_OPEN, STUDIO_TERMS };

/* Starts on a cache line. Only `grain`, which is normal noise, is kept between pictures. */
typedef struct simd_film {
    float heights[STUDIO_PADDED][STUDIO_PADDED];
    float normals[3][STUDIO_FINE + 2][STUDIO_FINE + 32]; /* with a margin of one row, and of 16 columns */
    studio_plane terms[STUDIO_TERMS], spare[6];
    studio_plane colours[3]; /* the picture, from 0 to 255 */
    float grain[2 * STUDIO_PIXELS];
} simd_film;

#endif
