#include "nn/epilogue.h"

static const double norm_epsilon = 1e-5;

void nn_attach_norm(nn_graph *graph, nn_node *node, nn_name name) {
    nn_dims dims = {{node->out->shape.channels}};
    nn_initial zero = {NN_CONSTANT, 0}, one = {NN_CONSTANT, 1};
    node->norm.weight = nn_parameter(graph, nn_child(name, "weight"), dims, one);
    node->norm.bias = nn_parameter(graph, nn_child(name, "bias"), dims, zero);
    node->norm.mean = nn_buffer(graph, nn_child(name, "running_mean"), dims, zero);
    node->norm.variance = nn_buffer(graph, nn_child(name, "running_var"), dims, one);
}

void nn_epilogue_plan(nn_node *node, nn_plan *plan) {
    size_t channels = round_up(node->out->shape.channels, 16);
    nn_plan_keep(plan, &node->vectors, NN_VECTORS * channels * sizeof(float));
    node->totals = nn_plan_scratch(plan, 2 * channels * sizeof(double));
}

static nn_range own_channels(const nn_node *node, const nn_worker *worker) {
    return nn_share_by(worker, node->out->shape.channels, 16);
}

void nn_epilogue_load(const nn_node *node, const nn_worker *worker, const nn_matrix *source) {
    const nn_norm *norm = &node->norm;
    nn_range own = own_channels(node, worker);
    for (size_t c = own.begin; c < own.end; c++) {
        double scale = 1, shift = node->bias ? node->bias->data[c] : 0;
        if (norm->weight) {
            scale = norm->weight->data[c] / sqrt(norm->variance->data[c] + norm_epsilon);
            shift = (shift - norm->mean->data[c]) * scale + norm->bias->data[c];
        }
        if (source && source->out_scale) {
            shift += scale * source->out_shift[c];
            scale *= source->out_scale[c];
        }
        nn_channel_vector(node, NN_SCALE)[c] = (float)scale;
        nn_channel_vector(node, NN_SHIFT)[c] = (float)shift;
        nn_channel_vector(node, NN_SIGN)[c] = scale < 0 ? -1 : 1;
    }
}

simd_epilogue nn_epilogue_at(const nn_node *node, const nn_worker *worker, size_t row) {
    return (simd_epilogue){node->vectors, node->vectors ? nn_channel_vector(node, NN_SHIFT) : NULL,
                           simd_at(nn_matrix_of(worker, node->in[NN_RESIDUAL]), row, 0), node->activation};
}

double *nn_totals_begin(const nn_worker *worker, size_t totals, int channels) {
    return memset(nn_scratch(worker, totals), 0, 2 * sizeof(double) * channels);
}

double nn_team_total(const nn_worker *worker, size_t totals, size_t index) {
    double sum = 0;
    for (int thread = 0; thread < worker->threads; thread++)
        sum += ((const double *)nn_scratch_of(worker, thread, totals))[index];
    return sum;
}

void nn_epilogue_backward(const nn_node *node, const nn_worker *worker) {
    enum { BLOCK = 256 }; /* rows that stay in the cache from one kernel to the next */
    int channels = node->out->shape.channels;
    double *totals = nn_totals_begin(worker, node->totals, channels);
    nn_range rows = nn_share(worker, nn_rows(node->out->shape));
    for (size_t row = rows.begin; row < rows.end; row += BLOCK) {
        simd_rows dy = simd_at(nn_matrix_of(worker, node->out->gradient), row, 0);
        int count = (int)MIN(BLOCK, rows.end - row);
        if (node->activation == SIMD_RELU)
            simd.activation_backward(dy, dy, simd_at(nn_matrix_of(worker, node->out), row, 0), count,
                                     channels, SIMD_RELU);
        if (node->bias)
            simd.moments(dy, count, channels, totals, channels);
    }
    nn_barrier(worker);
    nn_range own = own_channels(node, worker);
    for (size_t c = own.begin; node->bias && c < own.end; c++)
        node->bias->gradient[c] += (float)nn_team_total(worker, node->totals, c);
}

/* After a barrier: leaves the sums over all processes with the first thread, and zeros with the others.
 * Returns the count that they are over. */
static double share_totals(const nn_node *node, const nn_worker *worker, double count) {
    const nn_partners *partners = worker->partners;
    if (!partners || !partners->sum)
        return count;
    size_t size = 2 * (size_t)node->out->shape.channels;
    if (worker->thread == 0) {
        double *totals = nn_scratch(worker, node->totals);
        for (size_t i = 0; i < size; i++)
            totals[i] = nn_team_total(worker, node->totals, i);
        for (int thread = 1; thread < worker->threads; thread++)
            memset(nn_scratch_of(worker, thread, node->totals), 0, size * sizeof *totals);
        partners->sum(partners->user, totals, size);
    }
    nn_barrier(worker);
    return round(count * partners->spread);
}

void nn_norm_from_moments(const nn_node *node, const nn_worker *worker, double count) {
    const nn_norm *norm = &node->norm;
    nn_range own = own_channels(node, worker);
    nn_barrier(worker);
    count = share_totals(node, worker, count);
    for (size_t c = own.begin; c < own.end; c++) {
        double mean = nn_team_total(worker, node->totals, c) / count;
        double square = nn_team_total(worker, node->totals, node->out->shape.channels + c) / count;
        double variance = square < mean * mean ? 0 : square - mean * mean;
        double inverse = 1 / sqrt(variance + norm_epsilon), scale = norm->weight->data[c] * inverse;
        nn_channel_vector(node, NN_MEAN)[c] = (float)mean;
        nn_channel_vector(node, NN_INVERSE_DEVIATION)[c] = (float)inverse;
        nn_channel_vector(node, NN_SCALE)[c] = (float)scale;
        nn_channel_vector(node, NN_SHIFT)[c] = (float)(norm->bias->data[c] - mean * scale);
        if (count > 1) { /* one value says nothing of the spread */
            norm->mean->data[c] += (float)(NN_NORM_MOMENTUM * (mean - norm->mean->data[c]));
            norm->variance->data[c] +=
                (float)(NN_NORM_MOMENTUM * (variance * count / (count - 1) - norm->variance->data[c]));
        }
    }
    nn_barrier(worker);
}

simd_norm_slopes nn_norm_slopes(const nn_node *node, const nn_worker *worker, simd_rows z, double count,
                                simd_norm_gradient *own) {
    int channels = node->out->shape.channels;
    const float *mean = nn_channel_vector(node, NN_MEAN), *scale = nn_channel_vector(node, NN_SCALE);
    nn_range rows = nn_share(worker, nn_rows(node->out->shape));
    *own = (simd_norm_gradient){
        .dy = simd_at(nn_matrix_of(worker, node->out->gradient), rows.begin, 0),
        .z = simd_at(z, rows.begin, 0),
        .y = simd_at(nn_matrix_of(worker, node->in[NN_RESIDUAL] ? node->out : NULL), rows.begin, 0),
        .scale = scale,
        .shift = nn_channel_vector(node, NN_SHIFT),
        .relu = node->activation == SIMD_RELU,
        .rows = nn_length(rows),
        .width = channels};
    simd.norm_gradient_sums(own, mean, nn_totals_begin(worker, node->totals, channels));
    nn_barrier(worker);
    /* The sums cover every process's items, and the gradients will be summed over processes again. */
    double whole = share_totals(node, worker, count), own_part = count / whole;
    float *offset = nn_channel_vector(node, NN_OFFSET), *slope = nn_channel_vector(node, NN_SLOPE);
    nn_range range = own_channels(node, worker);
    for (size_t c = range.begin; c < range.end; c++) {
        double inverse = nn_channel_vector(node, NN_INVERSE_DEVIATION)[c];
        double d_bias = nn_team_total(worker, node->totals, c);
        double d_weight = nn_team_total(worker, node->totals, channels + c) * inverse;
        node->norm.bias->gradient[c] += (float)(d_bias * own_part);
        node->norm.weight->gradient[c] += (float)(d_weight * own_part);
        slope[c] = (float)(-scale[c] * d_weight * inverse / whole);
        offset[c] = (float)(-scale[c] * d_bias / whole - (double)slope[c] * mean[c]);
    }
    nn_barrier(worker);
    return (simd_norm_slopes){scale, offset, slope};
}
