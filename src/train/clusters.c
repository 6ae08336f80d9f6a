#include "train/clusters.h"

#include "base/memory.h"
#include "nn/op.h"
#include "vectors/panels.h"
#include "vectors/shortlist.h"

enum { NEIGHBOURS = 11, SMOOTHINGS = 2, ROUNDS = 12, BLOCK = 48 };
static const float temperature = 0.2F;

/* The `k` nearest of `count` keys to each descriptor. `room` is overwritten. */
static void find_nearest(const clustering *job, const float *keys, int count, int k, panels *room,
                         scored_slot *nearest) {
    panels_fill(room, keys, count);
#pragma omp parallel for schedule(dynamic) num_threads(job->threads)
    for (int first = 0; first < job->count; first += BLOCK) {
        int rows = MIN(BLOCK, job->count - first);
        float scores[BLOCK * PANELS_PART_STRIDE];
        shortlist best[BLOCK];
        for (int row = 0; row < rows; row++)
            best[row] = (shortlist){.items = nearest + (size_t)(first + row) * k, .limit = (size_t)k};
        for (int key = 0; key < count; key += PANELS_PART) {
            panels part = panels_part(room, key);
            panels_score(&part, job->descriptors + (size_t)first * job->width, rows, scores);
            const float *score = scores;
            for (int row = 0; row < rows; row++, score += panels_stride(part.count))
                for (int i = 0; i < part.count; i++)
                    if (score[i] > shortlist_floor(&best[row]))
                        shortlist_offer(&best[row], (scored_slot){score[i], key + i});
        }
        for (int row = 0; row < rows; row++)
            shortlist_sort(&best[row]);
    }
}

static void smooth(const clustering *job, panels *room, scored_slot *nearest) {
    size_t width = (size_t)job->width;
    int k = MIN(NEIGHBOURS, MAX(job->count / job->clusters / 2, 1));
    find_nearest(job, job->descriptors, job->count, k, room, nearest);
    float *sums = memset(room->floats, 0, sizeof *sums * width * job->count);
    for (size_t i = 0; i < (size_t)job->count * k; i++)
        nn_add_scaled(sums + i / k * width, job->descriptors + nearest[i].slot * width, job->width,
                      expf((nearest[i].score - 1) / temperature));
    for (size_t i = 0; i < (size_t)job->count; i++)
        nn_unit_row(job->descriptors + i * width, sums + i * width, job->width);
}

static void k_means(const clustering *job, panels *room, scored_slot *nearest, int *labels, float *centres) {
    size_t width = (size_t)job->width;
    random_stream random = job->random;
    random_order(&random, labels, job->count);
    for (size_t c = 0; c < (size_t)job->clusters; c++)
        memcpy(centres + c * width, job->descriptors + labels[c] * width, width * sizeof *centres);
    for (int round = 0; round < ROUNDS; round++) {
        find_nearest(job, centres, job->clusters, 1, room, nearest);
        /* The old centre stays in the sum, so that an empty cluster keeps its place. */
        for (size_t i = 0; i < (size_t)job->count; i++)
            nn_add_scaled(centres + (labels[i] = nearest[i].slot) * width, job->descriptors + i * width,
                          job->width, 1);
        for (size_t c = 0; c < (size_t)job->clusters; c++)
            nn_unit_row(centres + c * width, centres + c * width, job->width);
    }
}

ssk_status find_clusters(const clustering *job, int *labels, float *centres) {
    panels room = panels_create(job->count, job->width);
    scored_slot *nearest = NEW(scored_slot, (size_t)job->count * NEIGHBOURS);
    ssk_status status = room.floats && nearest ? SSK_OK : SSK_NO_MEMORY;
    for (int i = 0; status == SSK_OK && i < SMOOTHINGS; i++)
        smooth(job, &room, nearest);
    if (status == SSK_OK)
        k_means(job, &room, nearest, labels, centres);
    free(room.floats);
    free(nearest);
    return status;
}
