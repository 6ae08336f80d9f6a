#include "sides/sensor.h"

#include "base/memory.h"
#include "sides/canvas.h"

#include <string.h>

enum { MARGIN = 3 };         /* pixels around a scanned thing, for its outline to grow into */
static const float jump = 6; /* pixels of depth between neighbours: more is an edge, and is not smoothed */

static float sometimes(random_stream *random, float chance, float most) {
    return random_unit(random) < chance ? most * random_unit(random) : 0;
}

sensor_setup sensor_draw_setup(random_stream *random) {
    float harm = MIN(1.4F * random_unit(random), 1);
    sensor_setup setup = {.pixels = (int)random_between(random, 44, 110 - 20 * harm)};
    setup.distance = 1 / random_between(random, 0.04F, 0.4F);
    setup.missing_end = sometimes(random, 0.4F * harm, 0.25F);
    setup.table = sometimes(random, 0.5F, 0.04F + 0.14F * harm);
    sensor_flaws *flaws = &setup.flaws;
    flaws->noise = sometimes(random, 0.6F, 0.7F);
    flaws->waves = sometimes(random, 1, 0.7F * harm);
    flaws->rounding = (int)sometimes(random, 1, 11 * harm * harm);
    flaws->fattening = (int)lroundf(harm * random_between(random, -1, 2));
    flaws->ragged = sometimes(random, 1, 0.9F * harm);
    flaws->steep = sometimes(random, 1, 0.45F * harm);
    flaws->dark = sometimes(random, 0.4F * harm, 0.15F);
    flaws->flying = sometimes(random, 0.5F * harm, 0.3F);
    return setup;
}

/* Of deviation 1, and far quicker than random_normal(). */
static float roughly_normal(random_stream *random) {
    uint64_t bits = random_bits(random);
    return (float)((int)((bits & 1023) + (bits >> 10 & 1023) + (bits >> 20 & 1023)) - 1534) / 512;
}

/* Each step reads `from` and writes `to`; then they change places. */
typedef struct {
    int width, height;
    float pixel; /* its width at depth 1 */
    float *from, *to, *fields[2];
    random_stream random;
} exposure;

static size_t pixel_count(const exposure *image) { return (size_t)image->width * (size_t)image->height; }

static void advance(exposure *image) {
    float *written = image->to;
    image->to = image->from;
    image->from = written;
}

/* Smooth noise of a deviation near 1, between random values that lie `period` pixels apart. */
static void make_field(exposure *image, int period, float *field) {
    int width = image->width;
    float *last = image->to, *next = last + width, share = 1 / (float)period;
    for (int y = -period; y < image->height; y += period) {
        memcpy(last, next, (size_t)width * sizeof *last);
        float right = 1.5F * roughly_normal(&image->random);
        for (int x = 0; x < width; x += period) {
            float left = right;
            right = 1.5F * roughly_normal(&image->random);
            for (int i = 0; i < MIN(period, width - x); i++)
                next[x + i] = left + (right - left) * (float)i * share;
        }
        for (int row = MAX(y, 0); row < MIN(y + period, image->height); row++)
#pragma omp simd
            for (int x = 0; x < width; x++)
                field[row * width + x] = last[x] + (next[x] - last[x]) * (float)(row - y) * share;
    }
}

/* Perspective keeps a triangle flat in (x / z, y / z, 1 / z), which the rasteriser then draws. */
static ssk_status draw(const shape *mesh, const sensor_camera *camera, float *depth) {
    simd_camera flat = {.rows = {{1}, {0, 1}, {0, 0, 1}}, .side = MAX(camera->width, camera->height)};
    float low[3], high[3];
    shape_bounds(mesh, low, high);
    if (!(low[2] > 0))
        return FAIL(SSK_INVALID, "the shape does not lie wholly before the camera");
    float *canvas = memory_aligned((canvas_floats(flat.side) + 3 * mesh->vertex_count) * sizeof(float));
    if (!canvas)
        return SSK_NO_MEMORY;
    shape seen = *mesh;
    seen.vertices = (float(*)[3])(canvas + canvas_floats(flat.side));
    float far = 1 / high[2], span = MAX(1 / low[2] - far, 1e-6F * far);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const float *p = mesh->vertices[v];
        double near = 1.0 / p[2];
        vector3_store(seen.vertices[v],
                      (vector3){camera->fx * p[0] * near + camera->cx, camera->fy * p[1] * near + camera->cy,
                                (near - far) / span});
    }
    canvas_draw(&seen, &flat, 1, canvas);
    for (int y = 0; y < camera->height; y++)
        for (int x = 0; x < camera->width; x++) {
            float nearness = canvas_nearness(canvas, flat.side, x, y);
            *depth++ = nearness < 0 ? 0 : 1 / (far + span * nearness);
        }
    free(canvas);
    return SSK_OK;
}

/* Replaces each pixel with what `rule` makes of it and its four neighbours: left, right, above and below. */
static inline void filter(exposure *image, float setting,
                          float (*rule)(exposure *image, float setting, float here, const float around[4])) {
    int width = image->width;
    for (int y = 0; y < image->height; y++) {
        const float *row = image->from + (size_t)y * (size_t)width, *above = y ? row - width : row,
                    *below = y + 1 < image->height ? row + width : row;
        for (int x = 0; x < width; x++)
            image->to[y * width + x] =
                rule(image, setting, row[x],
                     (float[]){row[MAX(x - 1, 0)], row[MIN(x + 1, width - 1)], above[x], below[x]});
    }
    advance(image);
}

/* An edge is steep to one side only, and stays. */
static inline float lose_if_steep(exposure *image, float slope, float here, const float around[4]) {
    float across = MIN(fabsf(around[0] - here), fabsf(around[1] - here)),
          down = MIN(fabsf(around[2] - here), fabsf(around[3] - here)), limit = slope * here * image->pixel;
    across = across < here ? across : 0;
    down = down < here ? down : 0;
    return across * across + down * down > limit * limit ? 0 : here;
}

/* Stereo matching gives a pixel beside an edge the depth of the nearer side. */
static inline float fatten(exposure *image, float outward, float here, const float around[4]) {
    float result = here;
    for (int i = 0; i < 4; i++)
        if (outward < 0 ? around[i] == 0
                        : around[i] > 0 && (result == 0 || around[i] < result * (1 - jump * image->pixel)))
            result = around[i];
    return result;
}

/* At an outline, the surface bends away toward what lies behind. */
static inline float round_off(exposure *image, float droop, float here, const float around[4]) {
    float sum = 0, pixel = here * image->pixel;
    if (here == 0)
        return 0;
    for (int i = 0; i < 4; i++)
        sum += around[i] == 0                               ? droop * pixel
               : fabsf(around[i] - here) < 2 * jump * pixel ? around[i] - here
                                                            : 0;
    return here + sum / 5;
}

static inline float let_fly(exposure *image, float share, float here, const float around[4]) {
    float pixel = here * image->pixel, gap = 0;
    if (here == 0)
        return 0;
    for (int i = 0; i < 4; i++)
        gap = MAX(gap, around[i] == 0 ? 2 * jump * pixel : around[i] - here);
    return gap > jump * pixel && random_unit(&image->random) < share
               ? here + gap * random_unit(&image->random)
               : here;
}

/* Moves outlines, and leaves the depth within a surface. */
static void fray(exposure *image, float deviation) {
    for (int a = 0; a < 2; a++)
        make_field(image, 5, image->fields[a]);
    for (int y = 0, i = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++, i++) {
            int column = (int)((float)x + 0.5F + deviation * image->fields[0][i]),
                row = (int)((float)y + 0.5F + deviation * image->fields[1][i]);
            float here = image->from[i],
                  there = image->from[MAX(0, MIN(row, image->height - 1)) * image->width +
                                      MAX(0, MIN(column, image->width - 1))];
            image->to[i] = fabsf(there - here) > jump * here * image->pixel ? there : here;
        }
    advance(image);
}

static void darken(exposure *image, float share) {
    make_field(image, 10, image->fields[0]);
    float limit = logf((1 - share) / share) / 1.7F; /* nearly the normal distribution's quantile */
    for (size_t i = 0; i < pixel_count(image); i++)
        image->from[i] = image->fields[0][i] > limit ? 0 : image->from[i];
}

static void add_noise(exposure *image, const sensor_flaws *flaws) {
    make_field(image, 8, image->fields[0]);
    for (size_t i = 0; i < pixel_count(image); i++)
        if (image->from[i] > 0)
            image->from[i] *= 1 + image->pixel * (flaws->waves * image->fields[0][i] +
                                                  flaws->noise * roughly_normal(&image->random));
}

static void spoil(exposure *image, const sensor_flaws *flaws) {
    if (flaws->steep > 0)
        filter(image, sqrtf(1 - flaws->steep * flaws->steep) / flaws->steep, lose_if_steep);
    for (int pass = 0; pass < abs(flaws->fattening); pass++)
        filter(image, (float)flaws->fattening, fatten);
    if (flaws->ragged > 0)
        fray(image, flaws->ragged);
    for (int pass = 0; pass < flaws->rounding; pass++)
        filter(image, 1.5F, round_off);
    if (flaws->flying > 0)
        filter(image, flaws->flying, let_fly);
    if (flaws->dark > 0)
        darken(image, flaws->dark);
    add_noise(image, flaws);
}

ssk_status sensor_depth(const shape *mesh, const sensor_camera *camera, const sensor_flaws *flaws,
                        random_stream random, float *depth) {
    if (MIN(camera->width, camera->height) < 2)
        return FAIL(SSK_INVALID, "a sensor needs at least 2 x 2 pixels");
    exposure image = {
        .width = camera->width, .height = camera->height, .pixel = (float)(1 / camera->fx), .random = random};
    size_t count = pixel_count(&image);
    float *memory = NEW(float, 4 * count);
    ssk_status status = memory ? draw(mesh, camera, memory) : SSK_NO_MEMORY;
    if (status == SSK_OK) {
        image.from = memory;
        image.to = memory + count;
        image.fields[0] = memory + 2 * count;
        image.fields[1] = memory + 3 * count;
        spoil(&image, flaws);
        memcpy(depth, image.from, count * sizeof *depth);
    }
    free(memory);
    return status;
}

static void extent_along(const shape *source, vector3 direction, double *low, double *high) {
    *low = INFINITY;
    *high = -INFINITY;
    for (size_t v = 0; v < source->vertex_count; v++) {
        double along = vector3_dot(direction, vector3_load(source->vertices[v]));
        *low = MIN(*low, along);
        *high = MAX(*high, along);
    }
}

static void keep_above(shape *cloud, vector3 direction, double level) {
    size_t kept = 0;
    for (size_t v = 0; v < cloud->vertex_count; v++)
        if (vector3_dot(direction, vector3_load(cloud->vertices[v])) >= level)
            memmove(cloud->vertices[kept++], cloud->vertices[v], sizeof *cloud->vertices);
    cloud->vertex_count = kept;
}

/* The thing lies as flat as it can on one of its axes, with the camera above the table. */
static void remove_table(const shape *mesh, vector3 toward, double thickness, shape *cloud) {
    double least = INFINITY, bottom = 0, low, high;
    vector3 up = {0};
    for (int a = 0; a < 3; a++) {
        double rise = vector3_dot(unit_axes[a], toward);
        vector3 axis = vector3_scale(unit_axes[a], rise < 0 ? -1 : 1);
        extent_along(mesh, axis, &low, &high);
        if (fabs(rise) > 0.3 && high - low < least) {
            least = high - low;
            bottom = low;
            up = axis;
        }
    }
    if (least > 2 * thickness)
        keep_above(cloud, up, bottom + thickness);
}

static void cut_end(const vector3 axes[3], double share, random_stream random, shape *cloud) {
    vector3 heading = vector3_heading(360.0 * random_unit(&random)),
            direction = vector3_step(vector3_scale(axes[0], heading.x), axes[1], heading.y);
    double low, high;
    extent_along(cloud, direction, &low, &high);
    keep_above(cloud, direction, low + share * (high - low));
}

ssk_status sensor_scan(const shape *mesh, vector3 toward, const sensor_setup *setup, random_stream random,
                       shape *cloud) {
    int side = setup->pixels + 2 * MARGIN;
    double focus = setup->pixels / 2.0 * sqrt((double)setup->distance * setup->distance - 1),
           middle = (side - 1) / 2.0;
    sensor_camera camera = {
        .width = side, .height = side, .fx = focus, .fy = focus, .cx = middle, .cy = middle};
    bounding_ball ball = ball_around(mesh);
    vector3 axes[3];
    canvas_axes(vector3_scale(toward, -1), axes);
    vector3 eye = vector3_step(ball.centre, axes[2], -setup->distance * ball.radius);
    size_t pixels = (size_t)side * (size_t)side;
    cloud->vertex_count = cloud->triangle_count = 0;
    TRY(RESERVE(cloud->vertices, cloud->vertex_capacity, pixels));
    float *depth = memory_aligned((pixels + 3 * mesh->vertex_count) * sizeof(float));
    if (!depth)
        return SSK_NO_MEMORY;
    shape moved = *mesh;
    moved.vertices = (float(*)[3])(depth + pixels);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        vector3_store(moved.vertices[v],
                      vector3_transform(axes, vector3_sub(vector3_load(mesh->vertices[v]), eye)));
    ssk_status status = sensor_depth(&moved, &camera, &setup->flaws, random_branch(random, 0), depth);
    for (int y = 0; status == SSK_OK && y < side; y++) {
        vector3 row = vector3_step(axes[2], axes[1], (y - middle) / focus);
        for (int x = 0; x < side; x++)
            if (depth[y * side + x] > 0)
                vector3_store(
                    cloud->vertices[cloud->vertex_count++],
                    vector3_step(eye, vector3_step(row, axes[0], (x - middle) / focus), depth[y * side + x]));
    }
    free(depth);
    if (setup->table > 0)
        remove_table(mesh, vector3_unit(toward), setup->table * ball.radius, cloud);
    if (setup->missing_end > 0)
        cut_end(axes, setup->missing_end, random_branch(random, 1), cloud);
    return status;
}
