/* Cross-entropy: over a softmax, with ArcFace's margin or with chances for labels, or over a sigmoid a class.
 */
#include "nn/op.h"

typedef struct {
    const float *scores;
    int classes, label;
    nn_loss_controls controls;
    double own, slope; /* the true class's score after the margin, and its derivative */
    double log_sum;
} item_loss;

static double logit(const item_loss *item, int c) {
    return item->controls.scale * (c == item->label ? item->own : item->scores[c]);
}
static double target(const item_loss *item, int c) {
    return (double)item->controls.smoothing / item->classes +
           (c == item->label ? 1.0 - item->controls.smoothing : 0);
}

static item_loss item_of(const nn_node *node, const nn_worker *worker, size_t row) {
    return (item_loss){.scores = nn_row(worker, node->in[0], row),
                       .classes = node->in[0]->shape.channels,
                       .label = ((const int32_t *)nn_at(worker, node->in[1]))[row],
                       .controls = *(const nn_loss_controls *)nn_at(worker, node->in[2]),
                       .slope = 1};
}

static item_loss measure(const nn_node *node, const nn_worker *worker, size_t row) {
    item_loss item = item_of(node, worker, row);
    double cosine = item.scores[item.label], margin = item.controls.margin,
           sine_squared = 1 - cosine * cosine;
    item.own = cosine - margin * sin(margin);
    if (margin > 0 && cosine > -cos(margin)) {
        double sine = sqrt(fmax(sine_squared, 1e-7));
        item.own = cosine * cos(margin) - sine * sin(margin);
        item.slope = cos(margin) + (sine_squared > 1e-7 ? cosine * sin(margin) / sine : 0);
    }
    double top = -INFINITY, sum = 0;
    for (int c = 0; c < item.classes; c++)
        top = MAX(logit(&item, c), top);
    for (int c = 0; c < item.classes; c++)
        sum += expf((float)(logit(&item, c) - top));
    item.log_sum = top + log(sum);
    return item;
}

static void write_result(const nn_node *node, const nn_worker *worker, size_t row, const item_loss *item,
                         double loss) {
    int best = 0;
    for (int c = 0; c < item->classes; c++)
        best = item->scores[c] > item->scores[best] ? c : best;
    float *out = nn_row(worker, node->out, row);
    out[0] = (float)loss;
    out[1] = best == item->label ? 1 : 0;
}

static void softmax_forward(nn_node *node, const nn_worker *worker) {
    NN_EACH_OWN(row, worker, nn_rows(node->out->shape)) {
        item_loss item = measure(node, worker, row);
        double loss = 0;
        for (int c = 0; c < item.classes; c++)
            loss += target(&item, c) * (item.log_sum - logit(&item, c));
        write_result(node, worker, row, &item, loss);
    }
}

static void softmax_backward(nn_node *node, const nn_worker *worker) {
    NN_EACH_OWN(row, worker, nn_rows(node->out->shape)) {
        item_loss item = measure(node, worker, row);
        float *d_scores = nn_row(worker, node->d_in[0], row);
        for (int c = 0; c < item.classes; c++)
            d_scores[c] =
                (float)((expf((float)(logit(&item, c) - item.log_sum)) - target(&item, c)) *
                        item.controls.scale * item.controls.weight * (c == item.label ? item.slope : 1));
    }
}

static nn_value *add_loss(nn_graph *graph, const nn_op *op, nn_value *scores, nn_value *labels,
                          nn_value *controls) {
    nn_shape shape = scores->shape;
    shape.channels = 2;
    nn_node *node = nn_node_create(graph, op, NN_ROOT, scores, shape, SIMD_F32);
    node->in[1] = labels;
    node->in[2] = controls;
    return nn_output(node->out);
}

#define LOSS_OP(title, prefix)                                                                               \
    {                                                                                                        \
        .name = (title), .keeps_inputs = true, .is_loss = true, .forward = prefix##forward,                  \
        .backward = prefix##backward                                                                         \
    }

nn_value *nn_cross_entropy(nn_graph *graph, nn_value *scores, nn_value *labels, nn_value *controls) {
    static const nn_op op = LOSS_OP("cross_entropy", softmax_);
    return add_loss(graph, &op, scores, labels, controls);
}

static item_loss measure_softly(const nn_node *node, const nn_worker *worker, size_t row) {
    item_loss item = {.scores = nn_row(worker, node->in[0], row),
                      .classes = node->in[0]->shape.channels,
                      .controls = *(const nn_loss_controls *)nn_at(worker, node->in[2])};
    float top = -INFINITY, sum = 0;
    for (int c = 0; c < item.classes; c++)
        top = MAX(item.scores[c], top);
    for (int c = 0; c < item.classes; c++)
        sum += expf(item.controls.scale * (item.scores[c] - top));
    item.log_sum = item.controls.scale * top + logf(sum);
    return item;
}

static void soft_forward(nn_node *node, const nn_worker *worker) {
    NN_EACH_OWN(row, worker, nn_rows(node->out->shape)) {
        item_loss item = measure_softly(node, worker, row);
        const float *chances = nn_row(worker, node->in[1], row);
        double loss = 0;
        for (int c = 0; c < item.classes; c++) {
            item.label = chances[c] > chances[item.label] ? c : item.label;
            if (chances[c] > 0)
                loss += chances[c] * (logf(chances[c]) + item.log_sum - item.controls.scale * item.scores[c]);
        }
        write_result(node, worker, row, &item, loss);
    }
}

static void soft_backward(nn_node *node, const nn_worker *worker) {
    NN_EACH_OWN(row, worker, nn_rows(node->out->shape)) {
        item_loss item = measure_softly(node, worker, row);
        const float *chances = nn_row(worker, node->in[1], row);
        float *d_scores = nn_row(worker, node->d_in[0], row), scale = item.controls.scale;
        for (int c = 0; c < item.classes; c++)
            d_scores[c] = (expf(scale * item.scores[c] - (float)item.log_sum) - chances[c]) * scale *
                          item.controls.weight;
    }
}

nn_value *nn_soft_cross_entropy(nn_graph *graph, nn_value *scores, nn_value *chances, nn_value *controls) {
    static const nn_op op = LOSS_OP("soft_cross_entropy", soft_);
    return add_loss(graph, &op, scores, chances, controls);
}

static void binary_forward(nn_node *node, const nn_worker *worker) {
    NN_EACH_OWN(row, worker, nn_rows(node->out->shape)) {
        item_loss item = item_of(node, worker, row);
        double loss = 0;
        for (int c = 0; c < item.classes; c++) {
            double score = item.scores[c];
            loss += MAX(score, 0) - score * target(&item, c) + log1p(exp(-fabs(score)));
        }
        write_result(node, worker, row, &item, loss);
    }
}

static void binary_backward(nn_node *node, const nn_worker *worker) {
    NN_EACH_OWN(row, worker, nn_rows(node->out->shape)) {
        item_loss item = item_of(node, worker, row);
        float *d_scores = nn_row(worker, node->d_in[0], row);
        for (int c = 0; c < item.classes; c++)
            d_scores[c] =
                (float)((1 / (1 + exp(-(double)item.scores[c])) - target(&item, c)) * item.controls.weight);
    }
}

nn_value *nn_binary_cross_entropy(nn_graph *graph, nn_value *scores, nn_value *labels, nn_value *controls) {
    static const nn_op op = LOSS_OP("binary_cross_entropy", binary_);
    return add_loss(graph, &op, scores, labels, controls);
}
