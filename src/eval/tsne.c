#include "eval/tsne.h"

#include "base/memory.h"
#include "base/options.h"
#include "base/random.h"
#include "vectors/panels.h"

#include <stdbool.h>

enum { PERPLEXITY = 30, STEPS = 500, EARLY_STEPS = 150, EXAGGERATION = 12, BISECTIONS = 24, AXES = 2 };

typedef struct {
    int count;
    size_t stride;
    float *affinities; /* [count][stride]: symmetric, and their sum is 1 */
    float *at[AXES], *speed[AXES], *gain[AXES], *pull[AXES], *push[AXES];
} layout;

/* Fills `weights` with exp(sharpness * cosine), scaled to a sum of 1, and returns their entropy. */
static float soften(const float *cosines, int count, int self, float sharpness, float *weights) {
    float best = -INFINITY, sum = 0, energy = 0;
    for (int j = 0; j < count; j++)
        best = j == self ? best : MAX(best, cosines[j]);
    for (int j = 0; j < count; j++) {
        float exponent = sharpness * (cosines[j] - best);
        weights[j] = j == self || exponent < -30 ? 0 : expf(exponent);
        sum += weights[j];
        energy -= weights[j] * exponent;
    }
    for (int j = 0; j < count; j++)
        weights[j] /= sum;
    return logf(sum) + energy / sum;
}

/* Turns the cosines in `affinities` into what they are named for. */
static void find_affinities(const layout *map, float *weights) {
    int count = map->count;
    float entropy = logf(fminf(PERPLEXITY, fmaxf((float)count / 4, 1)));
    for (int i = 0; i < count; i++) {
        float *row = map->affinities + i * map->stride, low = -4, high = 28; /* powers of 2 */
        for (int step = 0; step < BISECTIONS; step++) {
            float middle = (low + high) / 2;
            *(soften(row, count, i, exp2f(middle), weights) > entropy ? &low : &high) = middle;
        }
        for (int j = 0; j < count; j++)
            row[j] = weights[j] / (2 * (float)count);
    }
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++)
            map->affinities[i * map->stride + j] = map->affinities[j * map->stride + i] +=
                map->affinities[i * map->stride + j];
}

/* Returns the sum of all pairs' nearness, which the pushes are still to be divided by. */
static float find_forces(const layout *map) {
    const float *x = map->at[0], *y = map->at[1];
    float total = 0;
    for (int i = 0; i < map->count; i++) {
        const float *affinities = map->affinities + i * map->stride;
        float pull_x = 0, pull_y = 0, push_x = 0, push_y = 0, sum = 0;
#pragma omp simd reduction(+ : pull_x, pull_y, push_x, push_y, sum)
        for (int j = 0; j < map->count; j++) {
            float dx = x[j] - x[i], dy = y[j] - y[i], nearness = 1 / (1 + dx * dx + dy * dy);
            pull_x += affinities[j] * nearness * dx;
            pull_y += affinities[j] * nearness * dy;
            push_x += nearness * nearness * dx;
            push_y += nearness * nearness * dy;
            sum += nearness;
        }
        map->pull[0][i] = pull_x;
        map->pull[1][i] = pull_y;
        map->push[0][i] = push_x;
        map->push[1][i] = push_y;
        total += sum - 1;
    }
    return fmaxf(total, 1e-6F);
}

static void take_step(const layout *map, bool early) {
    float total = find_forces(map), rate = (float)map->count / EXAGGERATION;
    for (int axis = 0; axis < AXES; axis++)
        for (int i = 0; i < map->count; i++) {
            float force = (early ? EXAGGERATION : 1) * map->pull[axis][i] - map->push[axis][i] / total;
            float *speed = &map->speed[axis][i], *gain = &map->gain[axis][i];
            *gain = force * *speed > 0 ? *gain + 0.2F : fmaxf(*gain * 0.8F, 0.01F);
            *speed = (early ? 0.5F : 0.8F) * *speed + rate * *gain * force;
            map->at[axis][i] += *speed;
        }
}

static void shake(const layout *map, random_stream *random) {
    for (int axis = 0; axis < AXES; axis++)
        for (int i = 0; i < map->count; i++)
            map->at[axis][i] += 1e-4F * random_normal(random);
}

static void stretch_to_unit(float *values, int count) {
    float low = INFINITY, high = -INFINITY;
    for (int i = 0; i < count; i++) {
        low = MIN(low, values[i]);
        high = MAX(high, values[i]);
    }
    for (int i = 0; i < count; i++)
        values[i] = high > low ? (values[i] - low) / (high - low) : 0.5F;
}

static ssk_status settle(layout *map, float *memory, uint64_t seed, const ssk_options *options) {
    find_affinities(map, memory);
    random_stream random = random_seeded(seed);
    for (int axis = 0; axis < AXES; axis++) {
        float **arrays[] = {map->at, map->speed, map->gain, map->pull, map->push};
        for (size_t a = 0; a < COUNT_OF(arrays); a++, memory += map->count)
            arrays[a][axis] = memory;
        for (int i = 0; i < map->count; i++)
            map->gain[axis][i] = 1;
    }
    for (size_t step = 0; step < STEPS; step++) {
        if (step < EARLY_STEPS) /* the exaggerated pull can draw a small set into one point, for good */
            shake(map, &random);
        take_step(map, step < EARLY_STEPS);
        TRY(report_progress(options, "mapping", step + 1, STEPS));
    }
    for (int axis = 0; axis < AXES; axis++)
        stretch_to_unit(map->at[axis], map->count);
    return SSK_OK;
}

ssk_status tsne_place(const float *descriptors, int count, int width, uint64_t seed,
                      const ssk_options *options, ssk_place *places) {
    enum { ARRAYS = 5 * AXES };
    layout map = {.count = count, .stride = panels_stride(count)};
    map.affinities = NEW(float, map.stride *(size_t)count);
    float *memory = NEW(float, ARRAYS *(size_t)count);
    panels columns = panels_create(count, width);
    ssk_status status = SSK_NO_MEMORY;
    if (map.affinities && memory && columns.floats) {
        panels_fill(&columns, descriptors, count);
        panels_score(&columns, descriptors, count, map.affinities);
        status = settle(&map, memory, seed, options);
    }
    for (int i = 0; status == SSK_OK && i < count; i++) {
        places[i].x = map.at[0][i];
        places[i].y = map.at[1][i];
    }
    free(map.affinities);
    free(memory);
    free(columns.floats);
    return status;
}
