/* Scenarios for the kernels that work on images. */
#include "checker.h"
#include "studio.h"

#include <string.h>

static int windows_along(int length, simd_window w) { return (length + 2 * w.pad - w.size) / w.stride + 1; }

static simd_window draw_window(probe *p, int largest, int channels) {
    simd_window w = {.channels = channels, .size = draw_size(p, largest)};
    w.stride = draw_size(p, 2);
    w.pad = draw_choice(p, w.size / 2 + 1);
    w.height = w.size + draw_size(p, 6);
    w.width = w.size + draw_size(p, 12);
    w.out_width = windows_along(w.width, w);
    return w;
}

static void max_pool(probe *p) {
    simd_window w = draw_window(p, 3, draw_size(p, 64));
    int out_height = windows_along(w.height, w), cells = out_height * w.out_width;
    simd_rows image = draw_packed(p, w.height * w.width, w.channels, draw_type(p, SIMD_BF16), EXACT);
    simd_rows out = draw_rows(p, cells, w.channels, image.type, EXACT);
    simd_rows chosen = draw_packed(p, cells, w.channels, SIMD_U8, EXACT);
    for (int y = 0; y < out_height; y++) {
        int x = draw_choice(p, w.out_width), first = y * w.out_width + x;
        CALL(p, max_pool, simd_at(out, first - x, 0), NULL, image, &w, y, 0, x);
        CALL(p, max_pool, simd_at(out, first, 0), simd_at(chosen, first, 0).data, image, &w, y, x,
             w.out_width - x);
    }
    simd_rows dy = draw_rows(p, cells, w.channels, image.type, EXACT);
    for (int y = 0; y < w.height; y++) {
        simd_rows dx = draw_rows(p, w.width, w.channels, image.type, EXACT);
        CALL(p, max_pool_backward, dx, dy, chosen.data, &w, out_height, y);
    }
}

static void patches(probe *p) {
    simd_window w = draw_window(p, 7, draw_choice(p, 2) ? 1 : draw_size(p, 19));
    int y = draw_choice(p, windows_along(w.height, w)), x = draw_choice(p, w.out_width);
    int count = w.out_width - x, depth = w.size * w.size * w.channels + draw_choice(p, 12);
    simd_rows image = draw_packed(p, w.height * w.width, w.channels, draw_type(p, SIMD_BF16), EXACT);
    simd_rows gathered = draw_packed(p, count, depth, image.type, EXACT);
    CALL(p, gather_patches, gathered, image, &w, y, x, count);
    simd_rows gradients = draw_rows(p, count, depth, draw_type(p, SIMD_BF16), EXACT);
    CALL(p, scatter_patches, image, gradients, &w, y, x, count);
}

/* A run from a random place to the right edge, with the image but not yet the planes. */
static simd_tiles draw_tiles(probe *p, int pad, double tolerance) {
    int form = draw_choice(p, 3);
    simd_tiles t = {.points = 4 + 2 * form, .step = form == 0 ? 2 : 4};
    t.height = draw_size(p, 12);
    t.width = draw_size(p, 16);
    t.channels = 16 * draw_size(p, 3);
    t.y = draw_choice(p, t.height) - pad;
    t.x = draw_choice(p, t.width) - pad;
    t.count = (t.width - t.x - pad + t.step - 1) / t.step;
    t.image = draw_packed(p, t.height * t.width, t.channels, draw_type(p, SIMD_BF16), tolerance);
    t.scale = draw_floats(p, t.points * t.points * t.channels, EXACT);
    t.shift = draw_floats(p, t.points * t.points * t.channels, EXACT);
    return t;
}

static void draw_planes(probe *p, simd_tiles *t, simd_type type, double tolerance) {
    t->planes = draw_rows(p, t->points * t->points, t->count * t->channels, type, tolerance);
    t->plane_stride = t->planes.stride;
    t->planes.stride = t->channels;
}

static void winograd_input(probe *p) {
    simd_tiles t = draw_tiles(p, draw_choice(p, 3), EXACT);
    draw_planes(p, &t, draw_choice(p, 2) && t.points <= 6 ? SIMD_U8 : t.image.type, ROUNDING);
    CALL(p, winograd_input, &t);
}

static void winograd_gradient(probe *p) {
    simd_tiles t = draw_tiles(p, 0, EXACT);
    draw_planes(p, &t, t.image.type, ROUNDING);
    CALL(p, winograd_gradient, &t);
}

static void winograd_output(probe *p) {
    simd_tiles t = draw_tiles(p, 0, ROUNDING);
    draw_planes(p, &t, draw_choice(p, 2) && t.points <= 6 ? SIMD_S32 : SIMD_F32, EXACT);
    simd_epilogue epilogue = {.activation = draw_choice(p, 2) ? SIMD_IDENTITY : SIMD_RELU};
    epilogue.scale = draw_floats_or_null(p, t.channels);
    epilogue.shift = draw_floats_or_null(p, t.channels);
    if (draw_choice(p, 2))
        epilogue.residual = draw_packed(p, t.height * t.width, t.channels, t.image.type, EXACT);
    CALL(p, winograd_output, &t, &epilogue);
}

static void rasterise(probe *p) {
    simd_triangles triangles = {.count = draw_size(p, 48)};
    for (int axis = 0; axis < 3; axis++) {
        float *normals = draw_floats(p, triangles.count, EXACT);
        for (int t = 0; t < triangles.count; t++)
            normals[t] /= 4;
        triangles.normal[axis] = normals;
        for (int corner = 0; corner < 3; corner++)
            triangles.corner[corner][axis] = draw_floats(p, triangles.count, EXACT);
    }
    int side = draw_size(p, 64), pixels = side * (side + 16);
    float zoom = (float)side / 3, middle = (float)side / 2; /* some corners fall outside the picture */
    simd_camera camera = {
        {{0.8F * zoom, 0.6F * zoom, 0, middle}, {0, 0, zoom, middle}, {0.1F, -0.13F, 0, 0.5F}},
        {0.6F, -0.8F, 0},
        20,
        180,
        30,
        side};
    float *keys = draw_floats(p, pixels, EXACT), *values = draw_floats(p, pixels, EXACT);
    for (int i = 0; i < pixels; i++)
        keys[i] = -1;
    CALL(p, rasterise, &triangles, &camera, keys);
    CALL(p, resolve, values, keys, pixels, p->seed % 2, 255);
}

static simd_scene draw_scene(probe *p) {
    simd_scene scene = {
        .camera = {{{1, 0, 0}, {0, 0.6F, -0.8F}, {0, 0.8F, 0.6F}}, {70, 85}, 95, 0.2F, {0, -0.8F, 0.6F}, 1},
        .light = {.ambient = 0.4F,
                  .sky = {0.1F},
                  .hollows = 3,
                  .bevel = 0.3F,
                  .edges = 0.2F,
                  .sheen = 0.1F,
                  .thickness = 90},
        .finish = {{0.3F, 0.4F, 0.5F},
                   {0.8F, 0.3F, 0.2F},
                   {1, 0.9F, 1},
                   .mark_count = 3,
                   .blurs = {0.1F, 0.05F},
                   .noise = 2}};
    for (int i = 0; i < STUDIO_GLINTS; i++)
        scene.light.glints[i] = (studio_glint){{0.6F, 0, 0.8F}, (float)draw_size(p, 50), 0.1F};
    for (int i = 0; i < 2 * STUDIO_HOLLOW_TAPS; i++)
        scene.light.hollow_taps[i % 2][i / 2] =
            (studio_tap){draw_size(p, STUDIO_REACH), -draw_size(p, STUDIO_REACH)};
    for (studio_lamp *lamp = scene.light.lamps; lamp < scene.light.lamps + STUDIO_LAMPS; lamp++) {
        *lamp =
            (studio_lamp){{-0.6F, 0, 0.8F}, .strength = 0.3F, .slope = 0.5F, .hardness = 1, .darkness = 0.7F};
        for (int i = 0; i < 2 * STUDIO_SHADOW_TAPS; i++)
            lamp->taps[i % 2][i / 2] = (studio_tap){-draw_size(p, STUDIO_REACH), draw_size(p, STUDIO_REACH)};
    }
    for (int i = 0; i < 3; i++)
        scene.finish.marks[i] = (studio_mark){(studio_layer)i,
                                              {0.1F, 0.02F, -4},
                                              {0, 0.03F, -1},
                                              {0.5F, 0.1F, 0.9F},
                                              0.5F,
                                              3,
                                              (float)(5 * draw_choice(p, 2)),
                                              0.2F,
                                              draw_choice(p, 2)};
    return scene;
}

static void photograph(probe *p) {
    if (p->seed % 15) /* a picture is slow in the portable tier, and has no sizes to vary */
        return;
    int count = draw_size(p, 40);
    simd_facets facets = {draw_floats(p, 9 * count, EXACT), draw_packed(p, 9, count, SIMD_U8, EXACT).data,
                          count};
    for (int i = 0; i < 9 * count; i++)
        facets.corners[i] = random_between(&p->random, -0.57F, 0.57F);
    simd_scene scene = draw_scene(p);
    simd_film *film = draw_scratch(p, sizeof *film);
    for (int i = 0; i < 2 * STUDIO_PIXELS; i++)
        film->grain[i] = random_unit(&p->random);
    CALL(p, photograph, &facets, &scene, film);
    memcpy(draw_floats(p, 3 * STUDIO_PIXELS, TWO_DIGITS), film->colours, sizeof film->colours);
    uint8_t *rgb = draw_packed(p, STUDIO_PIXELS, 3, SIMD_U8, TWO_DIGITS).data;
    CALL(p, even_contrast, film, rgb);
}

const scenario image_scenarios[] = {max_pool,        patches,   winograd_input, winograd_gradient,
                                    winograd_output, rasterise, photograph,     NULL};
