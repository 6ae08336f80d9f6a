#include "sample/sample.h"

#include "base/memory.h"
#include "geometry/axes.h"
#include "items/items.h"
#include "sample/fingerprint.h"
#include "sample/patches.h"
#include "sample/render.h"

enum { MAX_CANDIDATES = 1024, MAX_SUPERSAMPLE = 4 };

struct sampler {
    sample_settings settings;
    point_pool pool;
    shape patches;
    renderer canvas;
};

static bool within(int value, int low, int high) { return value >= low && value <= high; }

ssk_status sampler_create(const sample_settings *settings, sampler **created) {
    *created = NULL;
    bool points_fit = !settings->points || (within(settings->points, 1, SAMPLE_MAX_POINTS) &&
                                            within(settings->candidates, 1, MAX_CANDIDATES));
    bool views_fit =
        !settings->views ||
        (within(settings->views, 1, SAMPLE_MAX_VIEWS) && within(settings->side, 1, SAMPLE_MAX_SIDE) &&
         within(settings->supersample, 1, MAX_SUPERSAMPLE) && fabsf(settings->elevation) <= 90);
    if (!points_fit || !views_fit)
        return FAIL(SSK_INVALID, "the settings of the %s are out of range", points_fit ? "views" : "points");
    if (!(*created = NEW(sampler, 1)))
        return SSK_NO_MEMORY;
    (*created)->settings = *settings;
    return SSK_OK;
}

void sampler_free(sampler *unused) {
    if (!unused)
        return;
    pool_free(&unused->pool);
    shape_free(&unused->patches);
    renderer_free(&unused->canvas);
    free(unused);
}

/* Moves `centre` to the origin and the farthest point onto the unit sphere. */
static void fit_unit_sphere(float (*points)[3], size_t count, vector3 centre, ssk_up up) {
    double square = 0;
    for (size_t i = 0; i < count; i++) {
        vector3 p = vector3_sub(vector3_load(points[i]), centre);
        square = MAX(square, vector3_dot(p, p));
    }
    double scale = square > 0 ? 1 / sqrt(square) : 0;
    for (size_t i = 0; i < count; i++) {
        vector3 p = vector3_scale(vector3_sub(vector3_load(points[i]), centre), scale);
        vector3_store(points[i], up == SSK_UP_Y   ? (vector3){p.x, -p.z, p.y}
                                 : up == SSK_UP_X ? (vector3){p.y, p.z, p.x}
                                                  : p);
    }
}

void shape_normalise(shape *target, ssk_up up) {
    float low[3], high[3];
    shape_bounds(target, low, high);
    vector3 centre = vector3_scale(vector3_add(vector3_load(low), vector3_load(high)), 0.5);
    fit_unit_sphere(target->vertices, target->vertex_count, centre, up);
}

typedef struct {
    const renderer *canvas;
    const sample_settings *settings;
    const uint8_t *views;
} sight;

static bool is_seen(const void *user, vector3 point) {
    const sight *from = user;
    return render_shows(from->canvas, from->settings, from->views, point);
}

/* `views`, unless NULL, hide what they do not see. */
static int choose_visible(sampler *buffers, const uint8_t *views, int wanted) {
    if (views && buffers->settings.visible)
        pool_filter(&buffers->pool, is_seen, &(sight){&buffers->canvas, &buffers->settings, views}, wanted);
    return pool_choose(&buffers->pool, wanted);
}

static ssk_status choose_points(sampler *buffers, const shape *source, const uint8_t *views) {
    point_pool *pool = &buffers->pool;
    int wanted = buffers->settings.points, candidates = wanted * buffers->settings.candidates;
    int own = source->triangle_count ? 0 : (int)MIN(source->vertex_count, (size_t)candidates);
    if (own >= wanted) {
        TRY(pool_reset(pool, own));
        pool_draw_vertices(pool, source, own);
        if (choose_visible(buffers, views, wanted) == wanted)
            return SSK_OK;
    }
    /* A cloud that has too few distinct points is filled up from its patches. */
    if (own)
        TRY(patches_build(source, pool, &buffers->patches));
    TRY(pool_reset(pool, own + candidates));
    pool_draw_vertices(pool, source, own);
    TRY(pool_draw_surface(pool, own ? &buffers->patches : source, candidates));
    choose_visible(buffers, views, wanted);
    return SSK_OK;
}

ssk_status sample_points(sampler *buffers, const shape *source, const uint8_t *views, float *points) {
    int count = buffers->settings.points;
    if (!count)
        return SSK_OK;
    TRY(choose_points(buffers, source, views));
    float(*rows)[3] = (float(*)[3])points;
    vector3 sum = {0};
    for (int i = 0; i < count; i++) {
        vector3_store(rows[i], pool_chosen(&buffers->pool, i));
        sum = vector3_add(sum, vector3_load(rows[i]));
    }
    fit_unit_sphere(rows, (size_t)count, vector3_scale(sum, 1.0 / count), SSK_UP_Z);
    return SSK_OK;
}

ssk_status sample_views(sampler *buffers, const shape *source, int threads, uint8_t *views) {
    if (!buffers->settings.views)
        return SSK_OK;
    if (!source->triangle_count) {
        TRY(patches_build(source, &buffers->pool, &buffers->patches));
        source = &buffers->patches;
    }
    return render_views(&buffers->canvas, &buffers->settings, source, threads, views);
}

void sample_pose(const sample_settings *settings, shape *target, ssk_up up) {
    shape_normalise(target, up);
    if (settings->pose == POSE_PRINCIPAL) {
        shape_pose_principal(target);
        shape_normalise(target, SSK_UP_Z);
    }
}

ssk_status sample_posed(sampler *buffers, const shape *source, int threads, float *points, uint8_t *views) {
    if (views)
        TRY(sample_views(buffers, source, threads, views));
    return points ? sample_points(buffers, source, views, points) : SSK_OK;
}

ssk_status sample_shape(sampler *buffers, shape *source, ssk_up up, int threads, float *points,
                        uint8_t *views) {
    sample_pose(&buffers->settings, source, up);
    return sample_posed(buffers, source, threads, points, views);
}

ssk_status sample_file(sampler *buffers, const char *path, ssk_up up, int threads, float *points,
                       uint8_t *views) {
    shape loaded;
    TRY(shape_read(path, &loaded));
    ssk_status status = items_clean(&loaded, NULL);
    if (status == SSK_OK)
        status = sample_shape(buffers, &loaded, up, threads, points, views);
    shape_free(&loaded);
    return error_about(path, status);
}

ssk_status sample_fingerprint(sampler *buffers, const shape *source, float *fingerprint) {
    return fingerprint_take(source, &buffers->pool, fingerprint);
}

static ssk_status keep_one_side(sampler *buffers, const shape *mesh) {
    sample_settings one = buffers->settings;
    one.views = 1;
    one.shading = SHADING_DEPTH;
    uint8_t *view = memory_aligned(sample_view_bytes(&one));
    ssk_status status = view ? render_views(&buffers->canvas, &one, mesh, 1, view) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        pool_filter(&buffers->pool, is_seen, &(sight){&buffers->canvas, &one, view},
                    buffers->pool.count / 16 + 1);
    free(view);
    return status;
}

ssk_status sample_cloud(sampler *buffers, const shape *mesh, int count, bool one_sided, shape *cloud) {
    TRY(pool_reset(&buffers->pool, count));
    TRY(pool_draw_surface(&buffers->pool, mesh, count));
    if (one_sided)
        TRY(keep_one_side(buffers, mesh));
    for (int i = 0; i < buffers->pool.count; i++)
        TRY(shape_add_vertex(cloud, pool_point(&buffers->pool, i)));
    return SSK_OK;
}
