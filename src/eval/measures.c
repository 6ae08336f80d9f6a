#include "eval/measures.h"

#include "base/memory.h"

#include <math.h>

enum { PVRNET_LIST = 1000, PSB_E_RANK = 32, MI3DOR_F_RANK = 20 };

double discount(int rank) { return rank == 1 ? 1 : 1 / log2(rank); }

static int hits_within(const ranked_query *q, int rank) {
    int hits = 0;
    while (hits < q->classmates && q->ranks[hits] <= rank)
        hits++;
    return hits;
}

/* The harmonic mean of precision and recall. */
static double f_at(const ranked_query *q, int rank) {
    rank = MIN(rank, q->listed);
    return 2.0 * hits_within(q, rank) / (rank + q->classmates);
}

static double dcg_within(const ranked_query *q, int rank) {
    double gained = 0, ideal = 0;
    for (int i = 0; i < q->classmates; i++) {
        gained += q->ranks[i] <= rank ? discount(q->ranks[i]) : 0;
        ideal += discount(i + 1);
    }
    return gained / ideal;
}

/* The query leads its own list, which moves each classmate down by one. */
static double pvrnet_precision(const ranked_query *q) {
    double sum = 1, interpolated = 0;
    int found = hits_within(q, PVRNET_LIST - 1);
    for (int i = found - 1; i >= 0; i--) {
        interpolated = fmax(interpolated, (i + 2.0) / (q->ranks[i] + 1));
        sum += interpolated;
    }
    return sum / (found + 1);
}

static void measure_tiers(const ranked_query *q, int second_tier, double *values) {
    double precisions = 0;
    for (int i = 0; i < q->classmates; i++)
        precisions += (i + 1.0) / q->ranks[i];
    values[MEASURE_MAP] = precisions / q->classmates;
    values[MEASURE_NN] = q->ranks[0] == 1;
    values[MEASURE_FT] = (double)hits_within(q, q->classmates) / q->classmates;
    values[MEASURE_ST] = (double)hits_within(q, second_tier) / q->classmates;
}

void measure_modelnet(const ranked_query *ranked, double *values) {
    measure_tiers(ranked, 2 * ranked->classmates, values);
    values[MEASURE_MAP_PVRNET] = pvrnet_precision(ranked);
}

void measure_psb(const ranked_query *ranked, double *values) {
    if (ranked->classmates < 2)
        return;
    measure_modelnet(ranked, values);
    values[MEASURE_E] = f_at(ranked, PSB_E_RANK);
    values[MEASURE_DCG] = dcg_within(ranked, ranked->listed);
}

static double mi3dor_nmrr(const ranked_query *q) {
    int hits = hits_within(q, q->classmates);
    double size = q->classmates, limit = fmin(4 * size, 2.0 * q->largest_class);
    double sum = (size - hits) * (limit + 1);
    for (int i = 0; i < hits; i++)
        sum += q->ranks[i];
    return (sum / size - size / 2 - 0.5) / (limit - size / 2 + 0.5);
}

void measure_mi3dor(const ranked_query *ranked, double *values) {
    measure_tiers(ranked, 2 * ranked->classmates - 1, values);
    values[MEASURE_F] = f_at(ranked, MI3DOR_F_RANK); /* its mean within one class is the pooled F */
    values[MEASURE_DCG] = dcg_within(ranked, ranked->classmates);
    values[MEASURE_ANMRR] = mi3dor_nmrr(ranked);
}

void measure_pooled(const size_t *hits, size_t shapes, size_t queries, double *values) {
    double relevant = 0, found = 0, precision = 0;
    for (size_t i = 0; i < shapes; i++)
        relevant += (double)hits[i];
    values[MEASURE_AUC] = 0;
    for (size_t rank = 1; rank <= shapes; rank++) {
        double previous = precision, returned = (double)rank * (double)queries;
        found += (double)hits[rank - 1];
        precision = found / returned;
        if (rank > 1)
            values[MEASURE_AUC] += (double)hits[rank - 1] / relevant * (previous + precision) / 2;
        if (rank <= MI3DOR_F_RANK)
            values[MEASURE_F] = 2 * found / (returned + relevant);
    }
}
