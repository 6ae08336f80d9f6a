/* Many points are drawn, and a few of them become discs. The many, thrown on a depth buffer, hide the few. */
#include "scan/surfels.h"

#include "base/memory.h"
#include "base/random.h"
#include "geometry/moments.h"
#include "sample/points.h"
#include "scan/median.h"
#include "simd.h"

#include <pthread.h>
#include <string.h>

enum {
    MESH_POINTS = 16384,
    POINTS_A_DISC = 8,
    MOST_NEIGHBOURS = 20,
    LEAST_NEIGHBOURS = 10,
    MOST_PIXELS = 64
};

/* Neighbours are sought on a grid so coarse that every product is exact, which makes all tiers agree. */
static const double grid_steps = 1024;
/* A camera loses a surface whose normal has a smaller cosine with its direction. */
static const double least_facing = 0.15;

typedef struct {
    float points[MESH_POINTS][3], normals[MESH_POINTS][3];
    int point_count;
    double area, roughness; /* how far a cloud's points lie from their discs */
    vector3 places[SURFEL_COUNT], disc_normals[SURFEL_COUNT];
    int count;
    float depths[MOST_PIXELS * MOST_PIXELS][2]; /* the nearest to a view, and to its opposite */
    float facing[SURFEL_COUNT][2];              /* how well each face of a disc is seen, over all views */
    uint64_t seen[SURFEL_COUNT][2];
    float shown[SURFEL_COUNT][3];
    point_pool pool;
} workspace;

static vector3 view_directions[SURFEL_VIEWS];

static void spread_views(void) {
    enum { HALF = SURFEL_VIEWS / 2 };
    for (int view = 0; view < HALF; view++) {
        double z = (view + 0.5) / HALF;
        vector3 way = vector3_scale(vector3_heading(view * 137.50776405), sqrt(1 - z * z));
        way.z = z;
        view_directions[view] = way;
        view_directions[view + HALF] = vector3_scale(way, -1);
    }
}

const vector3 *surfel_views(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, spread_views);
    return view_directions;
}

/* ---- Drawing points ---- */

/* Within a triangle they form a lattice, which leaves smaller gaps than chance would. */
static void draw_surface(const shape *mesh, workspace *work) {
    work->area = shape_area(mesh);
    work->point_count = MESH_POINTS;
    double stratum = 2 * work->area / MESH_POINTS, passed = 0, size = 0;
    vector3 normal = {0};
    size_t next = 0;
    for (int i = 0; i < MESH_POINTS; i++) {
        double target = (i + 0.5) * stratum;
        while (passed <= target && next < mesh->triangle_count)
            passed += size = vector3_length(normal = shape_normal(mesh, next++));
        double along = sqrt(fmin(fmax(1 - (passed - target) / size, 0), 1));
        double across = (uint32_t)((uint32_t)i * 0x9e3779b9U) * 0x1p-32;
        vector3 first = shape_corner(mesh, next - 1, 0), second = shape_corner(mesh, next - 1, 1);
        vector3 far = vector3_step(second, vector3_sub(shape_corner(mesh, next - 1, 2), second), across);
        vector3_store(work->points[i], vector3_step(first, vector3_sub(far, first), along));
        vector3_store(work->normals[i], vector3_unit(normal));
    }
}

static ssk_status draw_cloud(const shape *cloud, int discs, workspace *work) {
    work->point_count = (int)MIN(cloud->vertex_count, (size_t)discs * POINTS_A_DISC);
    TRY(pool_reset(&work->pool, work->point_count));
    pool_draw_vertices(&work->pool, cloud, work->point_count);
    for (int i = 0; i < work->point_count; i++)
        vector3_store(work->points[i], pool_point(&work->pool, i));
    return SSK_OK;
}

static void normalise(const shape *source, workspace *work, surfel_model *made) {
    float low[3], high[3];
    shape_bounds(&(shape){.vertices = work->points, .vertex_count = (size_t)work->point_count}, low, high);
    vector3 centre = vector3_scale(vector3_add(vector3_load(low), vector3_load(high)), 0.5);
    for (int i = 0; i < work->point_count; i++)
        made->radius = MAX(made->radius, vector3_length(vector3_sub(vector3_load(work->points[i]), centre)));
    made->radius = made->radius > 0 ? made->radius : 1;
    for (int i = 0; i < work->point_count; i++)
        vector3_store(work->points[i],
                      vector3_scale(vector3_sub(vector3_load(work->points[i]), centre), 1 / made->radius));
    work->area /= made->radius * made->radius;
    made->centre[0] = source->origin[0] + centre.x;
    made->centre[1] = source->origin[1] + centre.y;
    made->centre[2] = source->origin[2] + centre.z;
    made->metres = source->metres;
}

/* ---- Choosing discs ---- */

/* Chooses among every `step`th point. A mesh's are lifted along their normals, so that both faces of a thin
 * wall get discs. */
static ssk_status choose_discs(workspace *work, int wanted, int step, double lift, float *spacing) {
    point_pool *pool = &work->pool;
    TRY(pool_reset(pool, work->point_count));
    for (int i = 0; i < work->point_count; i += step, pool->count++)
        for (size_t axis = 0; axis < 3; axis++)
            pool->columns[axis * pool->stride + (size_t)pool->count] =
                work->points[i][axis] + (float)lift * work->normals[i][axis];
    work->count = pool_choose(pool, MIN(wanted, pool->count));
    double least = 4;
    for (int i = 0; i < work->count; i++) {
        int place = pool->chosen[i] * step;
        work->places[i] = vector3_load(work->points[place]);
        work->disc_normals[i] = vector3_load(work->normals[place]);
        vector3 gap = vector3_sub(pool_chosen(pool, i), pool_chosen(pool, work->count - 1));
        least = i < work->count - 1 ? MIN(least, vector3_length(gap)) : least;
    }
    *spacing = (float)least;
    return SSK_OK;
}

/* Lays each disc in the plane of its neighbours, and drops those whose neighbours are far: flying pixels. */
static void fit_discs(workspace *work, const int32_t *neighbours, int k) {
    float spreads[SURFEL_COUNT], sorted[SURFEL_COUNT], errors[SURFEL_COUNT], near[MOST_NEIGHBOURS][3];
    for (int i = 0; i < work->count; i++) {
        for (int n = 0; n < k; n++)
            memcpy(near[n], work->points[neighbours[i * k + n]], sizeof *near);
        principal_frame frame =
            principal_frame_of(&(shape){.vertices = near, .vertex_count = (size_t)k}, work->places[i]);
        vector3 offset = vector3_sub(frame.centre, work->places[i]);
        work->disc_normals[i] = frame.axes[2];
        work->places[i] = vector3_step(work->places[i], frame.axes[2], vector3_dot(offset, frame.axes[2]));
        errors[i] = (float)frame_covariance(&frame, 2, 2);
        sorted[i] = spreads[i] = (float)(frame_covariance(&frame, 0, 0) + frame_covariance(&frame, 1, 1) +
                                         vector3_dot(offset, offset));
    }
    float usual = median_of(sorted, (size_t)work->count);
    work->roughness = sqrt(fmax(median_of(errors, (size_t)work->count), 0));
    work->area = 2 * M_PI * usual * work->point_count / k;
    int kept = 0;
    for (int i = 0; i < work->count; i++)
        if (spreads[i] <= 6 * usual) {
            work->places[kept] = work->places[i];
            work->disc_normals[kept++] = work->disc_normals[i];
        }
    work->count = kept;
}

static ssk_status fit_to_cloud(workspace *work) {
    int total = work->point_count;
    int k = MIN(total, MAX(LEAST_NEIGHBOURS, MIN(3 * total / work->count, MOST_NEIGHBOURS)));
    size_t stride = simd_knn_stride(total);
    float(*grid)[3] = work->normals; /* a cloud has none */
    float *columns = memory_aligned((4 * stride + simd_knn_scratch(total)) * sizeof *columns);
    int32_t *neighbours = NEW(int32_t, (size_t)work->count * (size_t)k);
    ssk_status status = columns && neighbours ? SSK_OK : SSK_NO_MEMORY;
    if (status == SSK_OK) {
        for (int i = 0; i < total; i++)
            for (int axis = 0; axis < 3; axis++)
                grid[i][axis] = (float)(int)(work->points[i][axis] * grid_steps);
        simd_knn search = {.points = (const float *)grid,
                           .columns = columns,
                           .column_stride = stride,
                           .total = total,
                           .width = 3,
                           .k = k,
                           .count = work->count};
        simd.knn_prepare(&search, columns);
        for (int i = 0; i < work->count; i++)
            memcpy(work->shown[i], grid[work->pool.chosen[i]], sizeof *grid);
        search.points = (const float *)work->shown;
        simd.knn(&search, neighbours, columns + 4 * stride);
        fit_discs(work, neighbours, k);
    }
    free(columns);
    free(neighbours);
    return status;
}

/* ---- Visibility ---- */

typedef struct {
    float rows[3][3], middle;
    int pixels;
} depth_camera;

static inline int pixel_of(const depth_camera *camera, const float p[3], float *nearness) {
    const float(*r)[3] = camera->rows;
    *nearness = r[2][0] * p[0] + r[2][1] * p[1] + r[2][2] * p[2];
    return (int)(r[0][0] * p[0] + r[0][1] * p[1] + r[0][2] * p[2] + camera->middle) * camera->pixels +
           (int)(r[1][0] * p[0] + r[1][1] * p[1] + r[1][2] * p[2] + camera->middle);
}

/* Looks along a view and along its opposite. `slack` is how far behind the nearest point a disc may lie. */
static void look_along(workspace *work, int view, int pixels, double slack) {
    vector3 toward = surfel_views()[view], across = vector3_across(toward);
    double zoom = pixels / 2.02;
    depth_camera camera = {.middle = (float)pixels / 2, .pixels = pixels};
    vector3_store(camera.rows[0], vector3_scale(across, zoom));
    vector3_store(camera.rows[1], vector3_scale(vector3_cross(toward, across), zoom));
    vector3_store(camera.rows[2], toward);
    for (int i = 0; i < pixels * pixels; i++)
        work->depths[i][0] = work->depths[i][1] = -2;
    float nearness, place[3];
    for (int i = 0; i < work->point_count; i++) {
        float *depths = work->depths[pixel_of(&camera, work->points[i], &nearness)];
        depths[0] = MAX(depths[0], nearness);
        depths[1] = MAX(depths[1], -nearness);
    }
    for (int i = 0; i < work->count; i++) {
        double cosine = vector3_dot(work->disc_normals[i], toward), square = cosine * cosine;
        if (fabs(cosine) < least_facing)
            continue;
        vector3_store(place, work->places[i]);
        const float *depths = work->depths[pixel_of(&camera, place, &nearness)];
        double allowed = slack + 1.2 / zoom * sqrt(MAX(1 - square, 0) / square);
        for (int back = 0; back < 2; back++) {
            int face = (cosine < 0) != back;
            bool shows = depths[back] - (back ? -nearness : nearness) <= allowed;
            work->seen[i][face] |= (uint64_t)shows << (view + back * SURFEL_VIEWS / 2);
            work->facing[i][face] += (float)(shows * square * square);
        }
    }
}

static void keep_visible(workspace *work, bool is_mesh, surfel_model *made) {
    double pixel = sqrt((is_mesh ? 3 : 5) * work->area / work->point_count);
    int pixels = (int)fmax(8, fmin(2 / pixel, MOST_PIXELS));
    for (int i = 0; i < work->count; i++)
        if (vector3_length(work->places[i]) > 1)
            work->places[i] = vector3_unit(work->places[i]);
    for (int view = 0; view < SURFEL_VIEWS / 2; view++)
        look_along(work, view, pixels, is_mesh ? 0.004 : MIN(0.015 + 4 * work->roughness, 0.06));
    for (int i = 0; i < work->count; i++) {
        /* The back of a thin wall seems to show at a slant. */
        const float *facing = work->facing[i];
        uint64_t views = 0;
        for (int face = 0; face < 2; face++)
            views |= is_mesh && facing[face] < 0.7 * facing[!face] ? 0 : work->seen[i][face];
        if (!views && is_mesh)
            continue;
        float place[3], normal[3];
        vector3_store(place, vector3_scale(work->places[i], SURFEL_UNIT));
        vector3_store(normal, vector3_scale(work->disc_normals[i], INT8_MAX));
        for (int axis = 0; axis < 3; axis++) {
            made->places[made->count][axis] = (int16_t)lrintf(place[axis]);
            made->normals[made->count][axis] = (int8_t)lrintf(normal[axis]);
        }
        made->views[made->count++] = views;
    }
}

static void measure_views(workspace *work, surfel_model *made) {
    for (int view = 0; view <= SURFEL_VIEWS; view++) {
        shape shown = {.vertices = work->shown};
        for (size_t i = 0; i < MIN(made->count, SCAN_SURFELS); i++)
            if (view == SURFEL_VIEWS ||
                (made->views[i] >> view & 1 &&
                 fabs(vector3_dot(surfel_normal(made, i), view_directions[view])) > 0.25))
                vector3_store(work->shown[shown.vertex_count++], surfel_place(made, i));
        principal_frame frame = principal_frame_of(&shown, (vector3){0});
        surfel_moments *moments = &made->moments[view];
        vector3_store(moments->centre, frame.centre);
        for (int axis = 0; axis < 3; axis++)
            moments->spreads[axis] = (float)sqrt(MAX(frame_covariance(&frame, axis, axis), 0));
        for (int axis = 0; axis < 2; axis++)
            vector3_store(moments->axes[axis], frame.axes[axis]);
    }
}

static ssk_status make(const shape *source, int count, workspace *work, surfel_model *made) {
    bool is_mesh = source->triangle_count && shape_area(source) > 0;
    if (is_mesh)
        draw_surface(source, work);
    else
        TRY(draw_cloud(source, count, work));
    normalise(source, work, made);
    TRY(choose_discs(work, count, is_mesh ? 3 : 1, is_mesh ? 0.02 : 0, &made->spacing));
    if (!is_mesh)
        TRY(fit_to_cloud(work));
    keep_visible(work, is_mesh, made);
    measure_views(work, made);
    return SSK_OK;
}

ssk_status surfels_make_few(const shape *source, int count, surfel_model *made) {
    memset(made, 0, sizeof *made);
    if (!source->vertex_count)
        return SSK_OK;
    workspace *work = NEW(workspace, 1);
    if (!work)
        return SSK_NO_MEMORY;
    ssk_status status = make(source, MIN(count, SURFEL_COUNT), work, made);
    pool_free(&work->pool);
    free(work);
    return status;
}

ssk_status surfels_make(const shape *source, surfel_model *made) {
    return surfels_make_few(source, SURFEL_COUNT, made);
}
