#include "train/align.h"

#include "base/memory.h"
#include "nn/op.h"

enum { ROUNDS = 5 };
/* The first is in means of the views' variance. The others scale cosines: in the rounds, and in the result.
 */
static const float metric_floor = 2, round_sharpness = 20, final_sharpness = 10;
static const float shape_share = 0.5F; /* beside the photos' 1 */

typedef struct {
    const alignment *job;
    size_t width;
    float *mean, *spare, *scores; /* two rows, and a score for each class */
    float *factor;                /* the metric's Cholesky factor */
    float *plain, *white;         /* each shape's centred feature, and the same in the metric */
    float *anchors, *centres;     /* for each class: of its photos, and of its shapes in the metric */
} fitting;

static void find_mean(const fitting *f, const float *rows, size_t count) {
    simd.weighted_sum(simd_floats(f->mean, 0), simd_floats(rows, f->width), (int)count, f->width, NULL,
                      1 / (float)count);
}

static void centre_photos(const fitting *f) {
    const alignment *job = f->job;
    find_mean(f, job->photos, (size_t)job->photo_count);
    for (int i = 0; i < job->photo_count; i++) {
        nn_add_scaled(memcpy(f->spare, job->photos + i * f->width, f->width * sizeof(float)), f->mean,
                      f->width, -1);
        nn_unit_row(f->spare, f->spare, job->width);
        nn_add_scaled(f->anchors + job->labels[i] * f->width, f->spare, f->width, 1);
    }
    for (int c = 0; c < job->classes; c++)
        nn_unit_row(f->anchors + c * f->width, f->anchors + c * f->width, job->width);
}

/* Leaves the shapes' mean, and the lower triangle of the scatter of views about their shapes. */
static void centre_shapes(const fitting *f) {
    const alignment *job = f->job;
    for (size_t i = 0; i < (size_t)job->shape_count; i++) {
        const float *views = job->views + i * job->view_count * f->width;
        find_mean(f, views, (size_t)job->view_count);
        memcpy(f->plain + i * f->width, f->mean, f->width * sizeof(float));
        for (int v = 0; v < job->view_count; v++) {
            nn_add_scaled(memcpy(f->spare, views + v * f->width, f->width * sizeof(float)), f->mean, f->width,
                          -1);
            for (size_t row = 0; row < f->width; row++)
                nn_add_scaled(f->factor + row * f->width, f->spare, row + 1, f->spare[row]);
        }
    }
    find_mean(f, f->plain, (size_t)job->shape_count);
    for (int i = 0; i < job->shape_count; i++)
        nn_add_scaled(f->plain + i * f->width, f->mean, f->width, -1);
}

static void factorise(const fitting *f) {
    float trace = 1e-12F, *l = f->factor;
    size_t n = f->width;
    for (size_t i = 0; i < n; i++)
        trace += l[i * n + i];
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++) {
            float rest = l[i * n + j] * (float)n / trace + (i == j ? metric_floor : 0) -
                         simd.dot(l + i * n, l + j * n, (int)j);
            l[i * n + j] = i == j ? sqrtf(rest) : rest / l[j * n + j];
        }
}

/* Solves L y = x, or L' y = x, in place. */
static void solve(const fitting *f, float *x, bool transposed) {
    for (size_t step = 0; step < f->width; step++) {
        size_t i = transposed ? f->width - 1 - step : step;
        const float *row = f->factor + i * f->width;
        x[i] = (x[i] - (transposed ? 0 : simd.dot(row, x, (int)i))) / row[i];
        if (transposed)
            nn_add_scaled(x, row, i, -x[i]);
    }
}

static float inverse_spread(const fitting *f, const float *rows) {
    return 1 / sqrtf(simd.dot(rows, rows, f->job->shape_count * f->job->width) / (float)f->job->shape_count +
                     1e-12F);
}

/* `weights` give the scores so far. */
static void move_centres(const fitting *f, const float *weights) {
    const alignment *job = f->job;
    memset(f->centres, 0, sizeof(float) * job->classes * f->width);
    for (int i = 0; i < job->shape_count; i++) {
        for (int c = 0; c < job->classes; c++)
            f->scores[c] = simd.dot(weights + c * f->width, f->plain + i * f->width, job->width);
        net_soften(f->scores, job->classes, round_sharpness);
        for (int c = 0; c < job->classes; c++)
            nn_add_scaled(f->centres + c * f->width, f->white + i * f->width, f->width, f->scores[c]);
    }
}

static void fit(const fitting *f, float *weights, float *biases) {
    const alignment *job = f->job;
    size_t size = job->classes * f->width;
    centre_photos(f);
    centre_shapes(f);
    factorise(f);
    memcpy(f->white, f->plain, sizeof(float) * job->shape_count * f->width);
    for (int i = 0; i < job->shape_count; i++)
        solve(f, f->white + i * f->width, false);
    float plain_gain = inverse_spread(f, f->plain), white_gain = inverse_spread(f, f->white);
    for (int round = 0; round <= ROUNDS; round++) {
        if (round)
            move_centres(f, weights);
        nn_add_scaled(memset(weights, 0, sizeof(float) * size), f->anchors, size, plain_gain);
        for (size_t at = 0; round && at < size; at += f->width) {
            nn_unit_row(f->spare, f->centres + at, job->width);
            solve(f, f->spare, true);
            nn_add_scaled(weights + at, f->spare, f->width, shape_share * white_gain);
        }
    }
    nn_add_scaled(weights, weights, size, final_sharpness - 1);
    for (int c = 0; c < job->classes; c++)
        biases[c] = -simd.dot(weights + c * f->width, f->mean, job->width);
}

ssk_status align_fit(const alignment *job, float *weights, float *biases) {
    size_t width = (size_t)job->width, rows[] = {1,
                                                 1,
                                                 width,
                                                 job->shape_count,
                                                 job->shape_count,
                                                 job->classes,
                                                 job->classes,
                                                 divide_up(job->classes, width)};
    fitting f = {.job = job, .width = width};
    float **parts[] = {&f.mean, &f.spare, &f.factor, &f.plain, &f.white, &f.anchors, &f.centres, &f.scores};
    ssk_status status = SSK_OK;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (!(*parts[i] = NEW(float, rows[i] * width)))
            status = SSK_NO_MEMORY;
    if (status == SSK_OK)
        fit(&f, weights, biases);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        free(*parts[i]);
    return status;
}
