#include "looks/cues.h"

#include "base/memory.h"

#include <string.h>

enum { FINE = 2 * CUE_CELLS, VOXELS = 10 };
_Static_assert((int)FINE == (int)CUE_SLICES, "a slice is a fine cell thick");

static const float THINNEST = 0.02F; /* of the longest side: a sheet's box is given this depth */
static const float CONTACT = 0.02F;  /* of the longest side: what lies this near an end touches it */

/* The points in their box, from 0 to just under 1 along each axis. */
typedef float boxed_points[3][SURVEY_POINTS];

static void fit_box(const surface_survey *survey, frame_cues *cues, boxed_points at) {
    float low[3], high[3], longest = 1e-6F;
    for (int a = 0; a < 3; a++) {
        survey_project(*survey->points, SURVEY_POINTS, SURVEY_POINTS, cues->frame.axes[a], at[a]);
        float least = 0, most = 0;
#pragma omp simd reduction(min : least) reduction(max : most)
        for (int i = 0; i < SURVEY_POINTS; i++) {
            least = MIN(least, at[a][i]);
            most = MAX(most, at[a][i]);
        }
        low[a] = least;
        high[a] = most;
        longest = MAX(longest, most - least);
    }
    for (int a = 0; a < 3; a++) {
        float extent = MAX(high[a] - low[a], THINNEST * longest), scale = 0.999F / extent;
        float centre = 0.5F - (low[a] + high[a]) / 2 * scale;
#pragma omp simd
        for (int i = 0; i < SURVEY_POINTS; i++)
            at[a][i] = at[a][i] * scale + centre;
        cues->axes[a].extent = extent / longest;
        cues->axes[a].centre = centre - 0.5F;
        cues->bulk += logf(extent);
    }
}

static void measure_maps(boxed_points at, int a, axis_cues *cues) {
    const float *along = at[a], *across[2] = {at[(a + 1) % 3], at[(a + 2) % 3]};
    float nearest[2][FINE][FINE] = {0}, contact = MIN(CONTACT / cues->extent, 0.25F);
    float low[2][2] = {{1, 1}, {1, 1}}, high[2][2] = {0};
    for (int i = 0; i < SURVEY_POINTS; i++) {
        int u = (int)(across[0][i] * FINE), v = (int)(across[1][i] * FINE), end = along[i] > 0.5F;
        nearest[0][u][v] = MAX(nearest[0][u][v], 1 - along[i]);
        nearest[1][u][v] = MAX(nearest[1][u][v], along[i]);
        cues->slices[(int)(along[i] * CUE_SLICES)] += (float)CUE_SLICES / SURVEY_POINTS;
        if (fabsf(along[i] - 0.5F) < 0.5F - contact)
            continue;
        cues->ends[end].touching += 1.0F / SURVEY_POINTS;
        for (int k = 0; k < 2; k++) {
            low[end][k] = MIN(low[end][k], across[k][i]);
            high[end][k] = MAX(high[end][k], across[k][i]);
        }
    }
    for (int u = 0; u < FINE; u++)
        for (int v = 0; v < FINE; v++) {
            cues->cover[u / 2][v / 2] += nearest[0][u][v] > 0 ? 0.25F : 0;
            for (int end = 0; end < 2; end++) {
                cues->ends[end].nearness[u / 2][v / 2] += nearest[end][u][v] / 4;
                cues->ends[end].fullness += nearest[end][u][v] / (FINE * FINE);
            }
        }
    for (int end = 0; end < 2; end++)
        for (int k = 0; k < 2; k++)
            cues->ends[end].footprint[k] = MAX(0, high[end][k] - low[end][k]);
}

/* The share of the points that a mirror across each axis, and a quarter turn about it, leave in place. */
static void measure_symmetries(boxed_points at, frame_cues *cues) {
    static const int strides[5] = {1, VOXELS, VOXELS * VOXELS, 1, VOXELS};
    int counts[VOXELS * VOXELS * VOXELS] = {0};
    for (int i = 0; i < SURVEY_POINTS; i++)
        counts[(int)(at[0][i] * VOXELS) + (int)(at[1][i] * VOXELS) * strides[1] +
               (int)(at[2][i] * VOXELS) * strides[2]]++;
    for (int a = 0; a < 3; a++) {
        const int *step = strides + a;
        int mirrored = 0, quartered = 0;
        for (int w = 0; w < VOXELS; w++)
            for (int u = 0; u < VOXELS; u++)
                for (int v = 0; v < VOXELS; v++) {
                    int own = counts[w * step[0] + u * step[1] + v * step[2]];
                    mirrored += MIN(own, counts[(VOXELS - 1 - w) * step[0] + u * step[1] + v * step[2]]);
                    quartered += MIN(own, counts[w * step[0] + v * step[1] + (VOXELS - 1 - u) * step[2]]);
                }
        cues->axes[a].mirrored = (float)mirrored / SURVEY_POINTS;
        cues->axes[a].quartered = (float)quartered / SURVEY_POINTS;
    }
}

static void measure_squareness(const surface_survey *survey, const square_frame *frame, int a,
                               axis_cues *cues) {
    float cosines[SURVEY_NORMALS];
    survey_project(*survey->normals, SURVEY_NORMALS, SURVEY_NORMALS, frame->axes[a], cosines);
    for (int i = 0; i < SURVEY_NORMALS; i++) {
        cues->flat += fabsf(cosines[i]) > FLAT_COSINE ? 1.0F / SURVEY_NORMALS : 0;
        cues->upright += fabsf(cosines[i]) < FLAT_SINE ? 1.0F / SURVEY_NORMALS : 0;
    }
    principal_frame spread = survey->principal;
    memcpy(spread.axes, frame->axes, sizeof spread.axes);
    int b = (a + 1) % 3, c = (a + 2) % 3;
    double variances = frame_covariance(&spread, b, b) * frame_covariance(&spread, c, c);
    cues->lean = (float)(fabs(frame_covariance(&spread, b, c)) / sqrt(fabs(variances) + 1e-10));
}

void cues_measure(const surface_survey *survey, const square_frame *frame, frame_cues *cues) {
    boxed_points at;
    *cues = (frame_cues){.frame = *frame};
    fit_box(survey, cues, at);
    measure_symmetries(at, cues);
    for (int a = 0; a < 3; a++) {
        measure_maps(at, a, cues->axes + a);
        measure_squareness(survey, frame, a, cues->axes + a);
    }
}

/* ---- As one stance sees them ---- */

enum { FRONT, SIDE, UP };

/* For the front, the side and up: the frame's axis, and which of its ends. */
typedef struct {
    int axis[3], end[3];
} placement;

/* Appends a map that looks along `role`, with both sides of the shape folded into one. */
static float *add_map(const placement *placed, int role, const float map[CUE_CELLS][CUE_CELLS],
                      float *input) {
    int rows = role == UP ? FRONT : UP, columns = role == SIDE ? FRONT : SIDE;
    bool is_swapped = placed->axis[rows] != (placed->axis[role] + 1) % 3;
    for (int r = 0; r < CUE_CELLS; r++)
        for (int c = 0; c < (columns == SIDE ? CUE_CELLS / 2 : CUE_CELLS); c++) {
            int u = placed->end[rows] ? r : CUE_CELLS - 1 - r;
            int v = placed->end[columns] ? c : CUE_CELLS - 1 - c, w = columns == SIDE ? CUE_CELLS - 1 - v : v;
            *input++ = (is_swapped ? map[v][u] + map[w][u] : map[u][v] + map[u][w]) - 1;
        }
    return input;
}

static float *add_end(const placement *placed, int role, const axis_cues *cues, int end, float *input) {
    bool is_swapped = placed->axis[(role + 1) % 3] != (placed->axis[role] + 1) % 3;
    input = add_map(placed, role, cues->ends[end].nearness, input);
    *input++ = 4 * sqrtf(cues->ends[end].touching) - 1;
    *input++ = 4 * cues->ends[end].footprint[is_swapped] - 2;
    *input++ = 4 * cues->ends[end].footprint[!is_swapped] - 2;
    return input;
}

/* Each is scaled to spread by about 1. */
static float *add_axis(const placement *placed, int role, const axis_cues *cues, float *input) {
    int end = placed->end[role];
    input = add_map(placed, role, cues->cover, input);
    input = add_end(placed, role, cues, end, input);
    if (role != SIDE)
        input = add_end(placed, role, cues, !end, input);
    *input++ = 2 * logf(cues->extent) + 1;
    *input++ = 10 * (role == SIDE ? fabsf(cues->centre) : end ? cues->centre : -cues->centre);
    *input++ = 8 * cues->mirrored - 6;
    *input++ = 6 * cues->quartered - 3;
    *input++ = 6 * sqrtf(cues->flat) - 2;
    *input++ = 6 * cues->upright - 2;
    *input++ = 4 * sqrtf(cues->lean) - 1;
    for (int s = 0; role == UP && s < CUE_SLICES; s++)
        *input++ = 2 * sqrtf(cues->slices[end ? s : CUE_SLICES - 1 - s]) - 2;
    return input;
}

stance cues_of_stance(const frame_cues *cues, int number, float input[CUE_COUNT]) {
    int up = number / 8, front = (up + 1 + number / 2 % 2) % 3, side = 3 - up - front;
    const axis_cues *across = cues->axes + side;
    placement placed = {{front, side, up},
                        {number % 2, across->ends[1].fullness < across->ends[0].fullness, number / 4 % 2}};
    stance made;
    vector3 *directions[3] = {&made.front, &made.side, &made.up};
    memset(input, 0, CUE_COUNT * sizeof *input);
    *input++ = 3 * cues->bulk - 5;
    for (int role = 0; role < 3; role++) {
        input = add_axis(&placed, role, cues->axes + placed.axis[role], input);
        *directions[role] = vector3_scale(cues->frame.axes[placed.axis[role]], placed.end[role] ? 1 : -1);
        made.extents[role] = cues->axes[placed.axis[role]].extent;
    }
    return made;
}
