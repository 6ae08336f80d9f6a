#include "looks/frames.h"

#include "base/memory.h"

enum { FLAT_FACES = 2, SEEDS = 96, QUARTER_TURN = 90, BOX_STEP = 3 };

static const double SAME_AXIS = 0.9976; /* 4 degrees */

static vector3 normal_at(const surface_survey *survey, int i) {
    return (vector3){survey->normals[0][i], survey->normals[1][i], survey->normals[2][i]};
}

ssk_status survey_take(const shape *mesh, point_pool *pool, surface_survey *survey) {
    TRY(pool_reset(pool, SURVEY_POINTS));
    TRY(pool_draw_surface(pool, mesh, SURVEY_POINTS));
    const principal_frame *principal = &survey->principal;
    survey->principal = principal_frame_of(mesh, (vector3){0});
    double square = principal->covariance[0].x + principal->covariance[1].y + principal->covariance[2].z;
    double scale = square > 1e-12 ? 1 / sqrt(square) : 1;
    for (int i = 0; i < SURVEY_POINTS; i++) {
        float point[3];
        vector3_store(point, vector3_scale(vector3_sub(pool_point(pool, i), principal->centre), scale));
        for (int a = 0; a < 3; a++)
            survey->points[a][i] = point[a];
    }
    size_t triangle = 0, last = mesh->triangle_count - 1;
    for (int i = 0; i < SURVEY_NORMALS; i++) {
        /* An even step would meet the same face of every tooth or slat. */
        double place = (i + fmod(i * 0.6180339887, 1)) / SURVEY_NORMALS * pool->passed[last];
        while (triangle < last && pool->passed[triangle] <= place)
            triangle++;
        float normal[3];
        vector3_store(normal, vector3_unit(shape_normal(mesh, triangle)));
        for (int a = 0; a < 3; a++)
            survey->normals[a][i] = normal[a];
    }
    return SSK_OK;
}

void survey_project(const float *columns, int stride, int count, vector3 axis, float *along) {
    float x = (float)axis.x, y = (float)axis.y, z = (float)axis.z;
#pragma omp simd
    for (int i = 0; i < count; i++)
        along[i] = x * columns[i] + y * columns[stride + i] + z * columns[2 * stride + i];
}

/* The commonest normal that is none of the `known`, or zero. */
static vector3 largest_flat(const surface_survey *survey, const vector3 *known, int known_count) {
    float cosines[SURVEY_NORMALS];
    vector3 best = {0};
    int most = SURVEY_NORMALS / 50;
    for (int s = 0; s < SEEDS; s++) {
        vector3 seed = normal_at(survey, s * SURVEY_NORMALS / SEEDS);
        bool is_new = true;
        for (int k = 0; k < known_count; k++)
            is_new &= fabs(vector3_dot(seed, known[k])) < SAME_AXIS;
        if (!is_new)
            continue;
        survey_project(*survey->normals, SURVEY_NORMALS, SURVEY_NORMALS, seed, cosines);
        int count = 0;
#pragma omp simd reduction(+ : count)
        for (int i = 0; i < SURVEY_NORMALS; i++)
            count += fabsf(cosines[i]) > FLAT_COSINE;
        if (count > most) {
            most = count;
            best = seed;
        }
    }
    survey_project(*survey->normals, SURVEY_NORMALS, SURVEY_NORMALS, best, cosines);
    vector3 sum = {0};
    for (int i = 0; i < SURVEY_NORMALS; i++)
        if (fabsf(cosines[i]) > FLAT_COSINE)
            sum = vector3_step(sum, normal_at(survey, i), cosines[i]);
    return vector3_unit(sum);
}

/* The turn of the first two axes that puts most faces square to them. */
static double flattest_angle(const surface_survey *survey, const vector3 axes[3]) {
    float x[SURVEY_NORMALS], y[SURVEY_NORMALS], weights[QUARTER_TURN] = {0}, offsets[QUARTER_TURN] = {0};
    survey_project(*survey->normals, SURVEY_NORMALS, SURVEY_NORMALS, axes[0], x);
    survey_project(*survey->normals, SURVEY_NORMALS, SURVEY_NORMALS, axes[1], y);
    for (int i = 0; i < SURVEY_NORMALS; i++) {
        float degrees = atan2f(y[i], x[i]) * (float)(180 / M_PI) + 360.5F, weight = x[i] * x[i] + y[i] * y[i];
        int bin = (int)degrees;
        weights[bin % QUARTER_TURN] += weight;
        offsets[bin % QUARTER_TURN] += weight * (degrees - (float)bin - 0.5F);
    }
    double best = 0, most = 1e-3;
    for (int bin = 0; bin < QUARTER_TURN; bin++) {
        double weight = 0, offset = 0;
        for (int step = -1; step <= 1; step++) {
            int near = (bin + step + QUARTER_TURN) % QUARTER_TURN;
            weight += weights[near];
            offset += offsets[near] + (double)step * weights[near];
        }
        if (weight > most) {
            most = weight;
            best = bin + offset / weight;
        }
    }
    return best * M_PI / 180;
}

static float box_area(const float *x, const float *y, int degrees) {
    vector3 heading = vector3_heading(degrees);
    float c = (float)heading.x, s = (float)heading.y, left = 0, right = 0, low = 0, high = 0;
#pragma omp simd reduction(min : left, low) reduction(max : right, high)
    for (int i = 0; i < SURVEY_POINTS; i++) {
        float along = c * x[i] + s * y[i], across = c * y[i] - s * x[i];
        left = MIN(left, along);
        right = MAX(right, along);
        low = MIN(low, across);
        high = MAX(high, across);
    }
    return (right - left) * (high - low);
}

/* The turn of the first two axes that gives the smallest box. */
static double tightest_angle(const surface_survey *survey, const vector3 axes[3]) {
    float x[SURVEY_POINTS], y[SURVEY_POINTS], least = INFINITY;
    survey_project(*survey->points, SURVEY_POINTS, SURVEY_POINTS, axes[0], x);
    survey_project(*survey->points, SURVEY_POINTS, SURVEY_POINTS, axes[1], y);
    int best = 0;
    for (int degrees = 0; degrees < QUARTER_TURN; degrees += BOX_STEP) {
        float area = box_area(x, y, degrees);
        if (area < least) {
            least = area;
            best = degrees;
        }
    }
    return best * M_PI / 180;
}

/* How near a direction comes to any of a frame's axes. */
static double nearest_axis(const square_frame *frame, vector3 direction) {
    vector3 along = vector3_transform(frame->axes, direction);
    return fmax(fabs(along.x), fmax(fabs(along.y), fabs(along.z)));
}

static void add_turned(principal_frame start, double angle, square_frame *frames, int *count) {
    frame_turn(&start, 0, 1, angle);
    for (int f = 0; f < *count; f++)
        if (nearest_axis(frames + f, start.axes[0]) > SAME_AXIS &&
            nearest_axis(frames + f, start.axes[2]) > SAME_AXIS)
            return;
    frames[(*count)++] = (square_frame){{start.axes[0], start.axes[1], start.axes[2]}};
}

int frames_propose(const surface_survey *survey, square_frame frames[MOST_FRAMES]) {
    _Static_assert(MOST_FRAMES == 3 * (FLAT_FACES + 3), "three turns about each pivot");
    vector3 pivots[FLAT_FACES + 3];
    int pivot_count = 0, count = 0;
    for (int p = 0; p < FLAT_FACES + 3; p++) {
        vector3 pivot = p < FLAT_FACES ? largest_flat(survey, pivots, pivot_count)
                                       : survey->principal.axes[p - FLAT_FACES];
        bool is_new = vector3_length(pivot) > 0;
        for (int k = 0; k < pivot_count; k++)
            is_new &= fabs(vector3_dot(pivot, pivots[k])) < SAME_AXIS;
        if (!is_new)
            continue;
        principal_frame about = survey->principal;
        about.axes[2] = pivots[pivot_count++] = pivot;
        about.axes[0] = vector3_across(pivot);
        about.axes[1] = vector3_cross(pivot, about.axes[0]);
        /* From here on, nothing depends on the file's axes. */
        frame_turn(&about, 0, 1, frame_principal_angle(&about, 0, 1));
        add_turned(about, flattest_angle(survey, about.axes), frames, &count);
        add_turned(about, 0, frames, &count);
        add_turned(about, tightest_angle(survey, about.axes), frames, &count);
    }
    return count;
}
