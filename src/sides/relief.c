#include "sides/relief.h"

#include "base/memory.h"

#include <string.h>

enum { MOST_POINTS = 40000, COARSEST = 10 };

static const double points_a_pixel = 1.8;
static const double farthest_point = 3.2; /* in root-mean-square distances; any beyond is a stray */
static const float layer = 3;             /* pixels of height within which points are one surface */

/* The ball becomes `across` pixels wide, in the relief's middle. */
static pose place_ball(bounding_ball ball, vector3 toward, double across) {
    pose placing = {.scale = across / 2 / ball.radius};
    canvas_axes(toward, placing.turn);
    double middle = (RELIEF_STRIDE - 1) / 2.0;
    placing.shift = vector3_sub((vector3){middle, middle, 0}, pose_apply(&placing, ball.centre));
    return placing;
}

static void clear(relief *made) {
    for (int y = 0; y < RELIEF_STRIDE; y++)
#pragma omp simd
        for (int x = 0; x < RELIEF_STRIDE; x++)
            made->heights[y][x] = RELIEF_EMPTY;
}

static simd_camera camera_for(const pose *placing) {
    simd_camera camera = {.side = RELIEF_SIDE};
    double shifts[] = {placing->shift.x - 1, placing->shift.y - 1, placing->shift.z / RELIEF_SIDE + 0.5};
    for (int a = 0; a < 3; a++) {
        vector3_store(camera.rows[a],
                      vector3_scale(placing->turn[a], placing->scale / (a < 2 ? 1 : RELIEF_SIDE)));
        camera.rows[a][3] = (float)shifts[a];
    }
    return camera;
}

void reliefs_of_mesh(const shape *mesh, bounding_ball ball, const vector3 *towards, int count,
                     relief_scratch *scratch, relief *made) {
    simd_camera cameras[RELIEFS_AT_ONCE] = {0};
    for (int i = 0; i < count; i++) {
        made[i].placing = place_ball(ball, towards[i], RELIEF_SIDE - 1);
        cameras[i] = camera_for(&made[i].placing);
    }
    canvas_draw(mesh, cameras, count, scratch->canvases);
    for (int i = 0; i < count; i++) {
        const float *canvas = scratch->canvases + (size_t)i * canvas_floats(RELIEF_SIDE);
        clear(made + i);
        for (int y = 0; y < RELIEF_SIDE; y++)
            for (int x = 0; x < RELIEF_SIDE; x++) {
                float nearness = canvas_nearness(canvas, RELIEF_SIDE, x, y);
                if (nearness >= 0)
                    made[i].heights[y + 1][x + 1] = (nearness - 0.5F) * RELIEF_SIDE;
            }
    }
}

static size_t step_through(const shape *cloud) { return divide_up(cloud->vertex_count, MOST_POINTS); }

static bounding_ball ball_without_strays(const shape *cloud) {
    vector3 mean = {0};
    double squares = 0, most = 0, share = 1 / (double)cloud->vertex_count;
    for (size_t v = 0; v < cloud->vertex_count; v++)
        mean = vector3_step(mean, vector3_load(cloud->vertices[v]), share);
    for (size_t v = 0; v < cloud->vertex_count; v++) {
        vector3 offset = vector3_sub(vector3_load(cloud->vertices[v]), mean);
        squares += share * vector3_dot(offset, offset);
        most = MAX(most, vector3_dot(offset, offset));
    }
    return (bounding_ball){mean, most > 0 ? MIN(sqrt(most), farthest_point * sqrt(squares)) : 1};
}

/* False for a point outside the relief. */
static bool locate(const relief *within, const float point[3], int *x, int *y, float *height) {
    vector3 at = pose_apply(&within->placing, vector3_load(point));
    if (!(at.x >= 0.5 && at.x < RELIEF_SIDE + 0.5 && at.y >= 0.5 && at.y < RELIEF_SIDE + 0.5 &&
          fabs(at.z) < RELIEF_SIDE))
        return false;
    *x = (int)(at.x + 0.5);
    *y = (int)(at.y + 0.5);
    *height = (float)at.z;
    return true;
}

/* Keeps each pixel's highest point, and returns how many points a filled pixel got on average. */
static double take_highest(const shape *cloud, relief *made) {
    int x, y, points = 0, filled = 0;
    float height;
    clear(made);
    for (size_t v = 0, step = step_through(cloud); v < cloud->vertex_count; v += step)
        if (locate(made, cloud->vertices[v], &x, &y, &height)) {
            points++;
            filled += made->heights[y][x] == RELIEF_EMPTY;
            made->heights[y][x] = MAX(made->heights[y][x], height);
        }
    return (double)points / MAX(filled, 1);
}

static bool are_one_surface(float a, float b) {
    return a != RELIEF_EMPTY && b != RELIEF_EMPTY && fabsf(a - b) < 2 * layer;
}

/* Averages each pixel's top layer of points, and closes gaps of one pixel. */
static void smooth(const shape *cloud, relief_scratch *scratch, relief *made) {
    float(*sums)[RELIEF_STRIDE] = (float(*)[RELIEF_STRIDE])scratch->canvases;
    float(*counts)[RELIEF_STRIDE] = sums + RELIEF_STRIDE, height;
    memset(sums, 0, 2 * sizeof made->heights);
    int x, y;
    for (size_t v = 0, step = step_through(cloud); v < cloud->vertex_count; v += step)
        if (locate(made, cloud->vertices[v], &x, &y, &height) && height > made->heights[y][x] - layer) {
            sums[y][x] += height;
            counts[y][x]++;
        }
    for (y = 0; y < RELIEF_STRIDE; y++)
        for (x = 0; x < RELIEF_STRIDE; x++)
            made->heights[y][x] = sums[y][x] = counts[y][x] > 0 ? sums[y][x] / counts[y][x] : RELIEF_EMPTY;
    for (y = 1; y <= RELIEF_SIDE; y++)
        for (x = 1; x <= RELIEF_SIDE; x++) {
            if (counts[y][x] > 0)
                continue;
            if (are_one_surface(sums[y][x - 1], sums[y][x + 1]))
                made->heights[y][x] = (sums[y][x - 1] + sums[y][x + 1]) / 2;
            else if (are_one_surface(sums[y - 1][x], sums[y + 1][x]))
                made->heights[y][x] = (sums[y - 1][x] + sums[y + 1][x]) / 2;
        }
}

void relief_of_cloud(const shape *cloud, vector3 toward, relief_scratch *scratch, relief *made) {
    bounding_ball ball = ball_without_strays(cloud);
    double across = RELIEF_SIDE - 1;
    for (;;) {
        made->placing = place_ball(ball, toward, across);
        double density = take_highest(cloud, made);
        if (density >= points_a_pixel || across <= COARSEST)
            break;
        across *= MIN(0.9, sqrt(MAX(density, 1) / points_a_pixel));
    }
    smooth(cloud, scratch, made);
}
