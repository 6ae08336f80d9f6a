#include "train/clusters.h"

#include "base/memory.h"
#include "nn/op.h"

enum { NEIGHBOURS = 11, SMOOTHINGS = 2, ROUNDS = 12, BLOCK = 48, PANEL = 256 };
static const float temperature = 0.2F;

typedef struct {
    float score;
    int place;
} neighbour;

/* `best` is sorted, highest first. */
static void offer(neighbour *best, int k, neighbour candidate) {
    int at = k - 1;
    for (; at > 0 && best[at - 1].score < candidate.score; at--)
        best[at] = best[at - 1];
    best[at] = candidate;
}

/* The `k` nearest of `count` keys to each descriptor. `columns` has room for the keys, transposed. */
static void find_nearest(const clustering *job, const float *keys, int count, int k, float *columns,
                         neighbour *nearest) {
    size_t width = (size_t)job->width;
    for (int key = 0; key < count; key += PANEL)
        simd.transpose(columns + key * width, PANEL, keys + key * width, width, MIN(PANEL, count - key),
                       job->width);
#pragma omp parallel for schedule(dynamic) num_threads(job->threads)
    for (int first = 0; first < job->count; first += BLOCK) {
        int rows = MIN(BLOCK, job->count - first);
        float scores[BLOCK][PANEL];
        neighbour *best = nearest + (size_t)first * k;
        for (int i = 0; i < rows * k; i++)
            best[i] = (neighbour){-INFINITY, 0};
        for (int key = 0; key < count; key += PANEL) {
            int size = MIN(PANEL, count - key);
            simd.product(&(simd_product){job->descriptors + first * width, columns + key * width, scores[0],
                                         width, 1, PANEL, PANEL, rows, job->width, size, 1, NULL});
            for (int row = 0; row < rows; row++)
                for (int i = 0; i < size; i++)
                    if (scores[row][i] > best[row * k + k - 1].score)
                        offer(best + (size_t)row * k, k, (neighbour){scores[row][i], key + i});
        }
    }
}

static void add_row(float *sum, const float *row, int width, float weight) {
    for (int c = 0; c < width; c++)
        sum[c] += weight * row[c];
}

static void smooth(const clustering *job, float *spare, neighbour *nearest) {
    size_t width = (size_t)job->width;
    int k = MIN(NEIGHBOURS, MAX(job->count / job->clusters / 2, 1));
    find_nearest(job, job->descriptors, job->count, k, spare, nearest);
    memset(spare, 0, sizeof *spare * width * job->count);
    for (size_t i = 0; i < (size_t)job->count * k; i++)
        add_row(spare + i / k * width, job->descriptors + nearest[i].place * width, job->width,
                expf((nearest[i].score - 1) / temperature));
    for (size_t i = 0; i < (size_t)job->count; i++)
        nn_unit_row(job->descriptors + i * width, spare + i * width, job->width);
}

static void k_means(const clustering *job, float *spare, neighbour *nearest, int *labels, float *centres) {
    size_t width = (size_t)job->width;
    random_stream random = job->random;
    random_order(&random, labels, job->count);
    for (size_t c = 0; c < (size_t)job->clusters; c++)
        memcpy(centres + c * width, job->descriptors + labels[c] * width, width * sizeof *centres);
    for (int round = 0; round < ROUNDS; round++) {
        find_nearest(job, centres, job->clusters, 1, spare, nearest);
        /* The old centre stays in the sum, so that an empty cluster keeps its place. */
        for (size_t i = 0; i < (size_t)job->count; i++)
            add_row(centres + (labels[i] = nearest[i].place) * width, job->descriptors + i * width,
                    job->width, 1);
        for (size_t c = 0; c < (size_t)job->clusters; c++)
            nn_unit_row(centres + c * width, centres + c * width, job->width);
    }
}

ssk_status find_clusters(const clustering *job, int *labels, float *centres) {
    float *spare = NEW(float, round_up(job->count, PANEL) * job->width);
    neighbour *nearest = NEW(neighbour, (size_t)job->count * NEIGHBOURS);
    ssk_status status = spare && nearest ? SSK_OK : SSK_NO_MEMORY;
    for (int i = 0; status == SSK_OK && i < SMOOTHINGS; i++)
        smooth(job, spare, nearest);
    if (status == SSK_OK)
        k_means(job, spare, nearest, labels, centres);
    free(spare);
    free(nearest);
    return status;
}
