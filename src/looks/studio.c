#include "looks/studio.h"

#include "base/memory.h"
#include "sample/render.h"

/* A pixel is the mean of FINE x FINE drawn ones, whose rows the rasteriser wants padded. */
enum { FINE = 2, PADDING = 16, BLOCK = 256 };

static const double FILL = 0.93;
static const vector3 LAMP = {0.5, 0.7, 0.6}; /* right, up and toward the camera */
static const double AMBIENT = 0.16, LAMP_LIGHT = 0.29, HEAD_LIGHT = 0.1, GLOSS = 0.3;
static const double WRAP = 0.3; /* the lamp is large, and reaches this far round to the dark side */
/* A line starts where the surface's slope changes by this much from one pixel to the next, and is at its
 * darkest from 2.7 times that. */
static const float CREASE = 0.3F, ROUGH_CREASE = 12, LINE_DARKNESS = 0.6F;

size_t studio_floats(int side) { return (size_t)side * FINE * (size_t)(side * FINE + PADDING); }

/* Returns the pixels in a unit of length. */
static double aim(const shape *mesh, const viewpoint *from, simd_camera *camera) {
    vector3 axes[2] = {from->right, vector3_scale(from->up, -1)};
    double middle[2], scale = camera->side * FILL / render_span(mesh, axes, middle);
    for (int a = 0; a < 2; a++) {
        vector3_store(camera->rows[a], vector3_scale(axes[a], scale));
        camera->rows[a][3] = (float)((camera->side - 1) / 2.0 - middle[a] * scale);
    }
    vector3_store(camera->rows[2], vector3_scale(from->toward, 0.5));
    camera->rows[2][3] = 0.5F;
    return scale;
}

typedef struct {
    vector3 toward, lamp, glint;
} lighting;

static lighting light(const viewpoint *from) {
    vector3 lamp = vector3_step(vector3_scale(from->right, LAMP.x), from->up, LAMP.y);
    lamp = vector3_unit(vector3_step(lamp, from->toward, LAMP.z));
    return (lighting){from->toward, lamp, vector3_unit(vector3_add(lamp, from->toward))};
}

/* Whichever way the triangle is wound. */
static float shade(const lighting *lights, vector3 normal) {
    normal = vector3_unit(normal);
    double facing = vector3_dot(normal, lights->toward), sign = copysign(1, facing);
    double lit = (sign * vector3_dot(normal, lights->lamp) + WRAP) / (1 + WRAP);
    double glint = MAX(0, sign * vector3_dot(normal, lights->glint));
    for (int i = 0; i < 5; i++)
        glint *= glint;
    return (float)(AMBIENT + LAMP_LIGHT * MAX(0, lit) + HEAD_LIGHT * fabs(facing) + GLOSS * glint);
}

/* The camera passes on a normal's first value as the shade. */
static void rasterise(const shape *mesh, const lighting *lights, const simd_camera *camera, float *keys) {
    _Alignas(CACHE_LINE) float corners[9][BLOCK], shades[BLOCK];
    simd_triangles block = {.normal = {shades, shades, shades}};
    for (int i = 0; i < 9; i++)
        block.corner[i / 3][i % 3] = corners[i];
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        for (int i = 0; i < 9; i++)
            corners[i][block.count] = mesh->vertices[mesh->triangles[t][i / 3]][i % 3];
        shades[block.count++] = shade(lights, shape_normal(mesh, t));
        if (block.count == BLOCK || t + 1 == mesh->triangle_count) {
            simd.rasterise(&block, camera, keys);
            block.count = 0;
        }
    }
}

/* From a key to a grey level. The steps to its neighbours are 0 at the edge of the picture. */
static float develop(const float *key, ptrdiff_t across, ptrdiff_t down, float per_crease) {
    if (*key < 0)
        return 255;
    float bend = MAX(fabsf(2 * *key - key[-across] - key[across]), fabsf(2 * *key - key[-down] - key[down]));
    float line = MIN(1, MAX(0, bend * per_crease - 1) / 1.7F);
    return (float)((int)*key & 255) * (1 - LINE_DARKNESS * line);
}

void studio_draw(const shape *mesh, bool rough, const viewpoint *from, int side, float *scratch,
                 uint8_t *grey) {
    simd_camera camera = {.toward = {1}, .diffuse = 1, .side = side * FINE};
    lighting lights = light(from);
    double keys_a_pixel = 0.5 * 256 * SIMD_DEPTH_LEVELS / aim(mesh, from, &camera);
    float per_crease = (float)(1 / (keys_a_pixel * (rough ? ROUGH_CREASE : CREASE)));
    size_t floats = studio_floats(side);
#pragma omp simd
    for (size_t i = 0; i < floats; i++)
        scratch[i] = -1;
    rasterise(mesh, &lights, &camera, scratch);

    ptrdiff_t stride = camera.side + PADDING;
    for (int pixel = 0; pixel < side * side; pixel++) {
        float sum = 0;
        for (int part = 0; part < FINE * FINE; part++) {
            int x = pixel % side * FINE + part % FINE, y = pixel / side * FINE + part / FINE;
            sum += develop(scratch + y * stride + x, x > 0, y > 0 && y + 1 < camera.side ? stride : 0,
                           per_crease);
        }
        grey[pixel] = (uint8_t)lrintf(sum / (FINE * FINE));
    }
}
