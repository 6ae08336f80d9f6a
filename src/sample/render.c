#include "sample/render.h"

#include "base/memory.h"
#include "simd.h"

#include <omp.h>
#include <string.h>

/* Triangles beyond the kept blocks are laid out again for each view, which bounds the memory. */
enum { BLOCK = 256, KEPT_BLOCKS = 1024, ROW_PADDING = 16 };
enum { DEPTH_TOLERANCE = 3 }; /* grey levels: a slanting surface changes its depth within a pixel */

#define TIGHT_FILL 0.95

typedef struct triangle_block {
    float corner[3][3][BLOCK], normal[3][BLOCK];
    int count;
} __attribute__((aligned(CACHE_LINE))) triangle_block;

static void lay_out(const sample_settings *settings, const shape *mesh, size_t number,
                    triangle_block *block) {
    size_t first = number * BLOCK;
    block->count = (int)MIN(mesh->triangle_count - first, BLOCK);
    for (int t = 0; t < block->count; t++) {
        float normal[3] = {0};
        if (settings->shading != SHADING_DEPTH)
            vector3_store(normal, vector3_unit(shape_normal(mesh, first + (size_t)t)));
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            block->normal[axis][t] = normal[axis];
#pragma GCC unroll 3
            for (int c = 0; c < 3; c++)
                block->corner[c][axis][t] = mesh->vertices[mesh->triangles[first + (size_t)t][c]][axis];
        }
    }
}

static void draw_block(const triangle_block *block, const simd_camera *camera, float *keys) {
    simd_triangles triangles = {.count = block->count};
    for (int axis = 0; axis < 3; axis++) {
        triangles.normal[axis] = block->normal[axis];
        for (int c = 0; c < 3; c++)
            triangles.corner[c][axis] = block->corner[c][axis];
    }
    simd.rasterise(&triangles, camera, keys);
}

double render_span(const shape *mesh, const vector3 axes[2], double middle[2]) {
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (size_t v = 0; v < mesh->vertex_count; v++)
        for (int a = 0; a < 2; a++) {
            double along = vector3_dot(axes[a], vector3_load(mesh->vertices[v]));
            low[a] = MIN(low[a], along);
            high[a] = MAX(high[a], along);
        }
    for (int a = 0; a < 2; a++)
        middle[a] = (low[a] + high[a]) / 2;
    return MAX(MAX(high[0] - low[0], high[1] - low[1]), 1e-3);
}

#define CORNER_ELEVATION 35.26

static simd_camera aim(const sample_settings *settings, const shape *mesh, int view) {
    static const double faces[CUBE_FACES][2] = {{0, 0}, {180, 0}, {90, 0}, {270, 0}, {90, 90}, {270, -90}};
    double azimuth = 360.0 * view / settings->views, elevation = settings->elevation;
    if (settings->rig == RIG_CUBE) {
        azimuth = view < CUBE_FACES ? faces[view][0] : 45 + 90 * (view % 4);
        elevation = view < CUBE_FACES           ? faces[view][1]
                    : (view + (view >= 10)) % 2 ? -CORNER_ELEVATION
                                                : CORNER_ELEVATION;
    }
    vector3 around = vector3_heading(settings->azimuth + azimuth), tilt = vector3_heading(elevation);
    vector3 toward = {tilt.x * around.x, tilt.x * around.y, tilt.y};
    vector3 axes[2] = {{-around.y, around.x, 0}, {tilt.y * around.x, tilt.y * around.y, -tilt.x}};
    /* The light adds up to less than the white background. */
    simd_camera camera = {
        .ambient = 0.15F, .diffuse = 0.65F, .specular = 0.1F, .side = settings->side * settings->supersample};
    double middle[2] = {0, 0};
    double span = settings->framing == FRAMING_TIGHT ? render_span(mesh, axes, middle) / TIGHT_FILL : 2;
    double scale = camera.side / span;
    for (int a = 0; a < 2; a++) {
        vector3_store(camera.rows[a], vector3_scale(axes[a], scale));
        camera.rows[a][3] = (float)((camera.side - 1) / 2.0 - middle[a] * scale);
    }
    /* The far side of the unit sphere stays well clear of the black background. */
    vector3_store(camera.rows[2], vector3_scale(toward, 0.42));
    camera.rows[2][3] = 0.57F;
    vector3_store(camera.toward, toward);
    return camera;
}

static size_t canvas_stride(const sample_settings *settings) {
    return (size_t)settings->side * (size_t)settings->supersample + ROW_PADDING;
}

static size_t canvas_size(const sample_settings *settings) {
    return round_up(canvas_stride(settings) * (canvas_stride(settings) - ROW_PADDING), CACHE_LINE);
}

static void clear(float *keys, size_t count) {
    for (size_t i = 0; i < count; i += CACHE_LINE)
        for (size_t j = 0; j < CACHE_LINE; j++)
            keys[i + j] = -1;
}

/* Averages each square of rendered pixels. Overwrites the keys. */
static void develop(const sample_settings *settings, float *keys, uint8_t *view) {
    int side = settings->side, factor = settings->supersample;
    size_t stride = canvas_stride(settings);
    for (int y = 0; y < side; y++, keys += stride * (size_t)factor, view += side) {
        simd.resolve(keys, keys, (int)stride * factor, settings->shading == SHADING_DEPTH,
                     sample_background(settings));
        if (factor > 1) {
            simd.weighted_sum(simd_floats(keys, stride), simd_floats(keys, stride), factor, stride, NULL, 1);
            /* The sums are whole numbers, and the small addend keeps a mean off the halves, where tiers may
             * round apart. */
            float share = 1.0F / (float)(factor * factor);
            for (int x = 0; x < side; x++) {
                float sum = 0.25F;
                for (int i = 0; i < factor; i++)
                    sum += keys[x * factor + i];
                keys[x] = sum * share;
            }
        }
        simd.affine((simd_rows){view, 0, SIMD_U8}, simd_floats(keys, 0), 1, side, &(simd_epilogue){0});
    }
}

static ssk_status reserve(renderer *buffers, const sample_settings *settings, size_t blocks, int threads) {
    if (blocks > buffers->block_capacity) {
        free(buffers->blocks);
        buffers->blocks = memory_aligned(blocks * sizeof *buffers->blocks);
        buffers->block_capacity = buffers->blocks ? blocks : 0;
    }
    if (threads > buffers->canvas_count) {
        free(buffers->canvases);
        buffers->canvases = memory_aligned((size_t)threads * canvas_size(settings) * sizeof(float));
        buffers->canvas_count = buffers->canvases ? threads : 0;
    }
    return buffers->blocks && buffers->canvases ? SSK_OK : SSK_NO_MEMORY;
}

static void draw_view(const renderer *buffers, const sample_settings *settings, const shape *mesh,
                      const simd_camera *camera, int thread, uint8_t *view) {
    float *keys = buffers->canvases + (size_t)thread * canvas_size(settings);

    clear(keys, canvas_size(settings));
    for (size_t b = 0; b < divide_up(mesh->triangle_count, BLOCK); b++) {
        triangle_block spare;
        if (b >= KEPT_BLOCKS)
            lay_out(settings, mesh, b, &spare);
        draw_block(b < KEPT_BLOCKS ? buffers->blocks + b : &spare, camera, keys);
    }
    develop(settings, keys, view);
}

ssk_status render_views(renderer *buffers, const sample_settings *settings, const shape *mesh, int threads,
                        uint8_t *views) {
    size_t kept = MIN(divide_up(mesh->triangle_count, BLOCK), KEPT_BLOCKS);
    threads = MAX(1, MIN(threads, settings->views));
    TRY(reserve(buffers, settings, kept, threads));
#pragma omp parallel num_threads(threads) if (threads > 1)
    {
#pragma omp for
        for (size_t b = 0; b < kept; b++)
            lay_out(settings, mesh, b, buffers->blocks + b);
#pragma omp for schedule(dynamic) nowait
        for (int v = 0; v < settings->views; v++) {
            buffers->cameras[v] = aim(settings, mesh, v);
            draw_view(buffers, settings, mesh, &buffers->cameras[v], omp_get_thread_num(),
                      views + (size_t)v * sample_view_bytes(settings));
        }
    }
    return SSK_OK;
}

bool render_shows(const renderer *buffers, const sample_settings *settings, const uint8_t *views,
                  vector3 point) {
    for (int v = 0; v < settings->views; v++, views += sample_view_bytes(settings)) {
        double seen[3];
        int pixel[2];
        for (int a = 0; a < 3; a++)
            seen[a] = vector3_dot(vector3_load(buffers->cameras[v].rows[a]), point) +
                      buffers->cameras[v].rows[a][3];
        for (int a = 0; a < 2; a++)
            pixel[a] = MAX(0, MIN((int)((seen[a] + 0.5) / settings->supersample), settings->side - 1));
        if (256 * seen[2] + DEPTH_TOLERANCE >= views[pixel[1] * settings->side + pixel[0]])
            return true;
    }
    return false;
}

void renderer_free(renderer *buffers) {
    free(buffers->blocks);
    free(buffers->canvases);
}
