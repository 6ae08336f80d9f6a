/* Cross-entropy with label smoothing and ArcFace's margin. */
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

static item_loss measure(const nn_node *node, const nn_worker *worker, size_t row) {
    item_loss item = {nn_row(worker, node->in[0], row),
                      node->in[0]->shape.channels,
                      ((const int32_t *)nn_at(worker, node->in[1]))[row],
                      *(const nn_loss_controls *)nn_at(worker, node->in[2]),
                      0,
                      1,
                      0};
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

static void forward(nn_node *node, const nn_worker *worker) {
    NN_EACH_OWN(row, worker, nn_rows(node->out->shape)) {
        item_loss item = measure(node, worker, row);
        double loss = 0;
        int best = 0;
        for (int c = 0; c < item.classes; c++) {
            loss += target(&item, c) * (item.log_sum - logit(&item, c));
            best = item.scores[c] > item.scores[best] ? c : best;
        }
        float *out = (float *)nn_at(worker, node->out) + 2 * row;
        out[0] = (float)loss;
        out[1] = best == item.label ? 1 : 0;
    }
}

static void backward(nn_node *node, const nn_worker *worker) {
    NN_EACH_OWN(row, worker, nn_rows(node->out->shape)) {
        item_loss item = measure(node, worker, row);
        float *d_scores = nn_row(worker, node->d_in[0], row);
        for (int c = 0; c < item.classes; c++)
            d_scores[c] =
                (float)((expf((float)(logit(&item, c) - item.log_sum)) - target(&item, c)) *
                        item.controls.scale * item.controls.weight * (c == item.label ? item.slope : 1));
    }
}

nn_value *nn_cross_entropy(nn_graph *graph, nn_value *scores, nn_value *labels, nn_value *controls) {
    static const nn_op op = {.name = "cross_entropy",
                             .keeps_inputs = true,
                             .is_loss = true,
                             .forward = forward,
                             .backward = backward};
    nn_shape shape = scores->shape;
    shape.channels = 2;
    nn_node *node = nn_node_create(graph, &op, NN_ROOT, scores, shape, SIMD_F32);
    node->in[1] = labels;
    node->in[2] = controls;
    return nn_output(node->out);
}
