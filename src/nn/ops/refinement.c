/* Self-refinement: the KL divergence between a sample's prediction and its perturbed copy's, where the
 * leading one of the two is confident. Both get a gradient. */
#include "nn/op.h"

typedef struct {
    const float *lead, *other;
    double lead_log_sum, other_log_sum, divergence;
    bool confident;
} pair;

static double log_sum(const float *scores, int classes, int *best) {
    *best = 0;
    for (int c = 1; c < classes; c++)
        *best = scores[c] > scores[*best] ? c : *best;
    double sum = 0;
    for (int c = 0; c < classes; c++)
        sum += exp((double)scores[c] - scores[*best]);
    return scores[*best] + log(sum);
}

static const nn_refinement_controls *controls_of(const nn_node *node, const nn_worker *worker) {
    return nn_at(worker, node->in[1]);
}

static size_t row_of(const nn_node *node, const nn_worker *worker, size_t item, bool lead) {
    return item +
           ((controls_of(node, worker)->clean_leads != 0) == lead ? 0 : (size_t)node->out->shape.items);
}

static double log_ratio(const pair *p, int c) {
    return (p->lead[c] - p->lead_log_sum) - (p->other[c] - p->other_log_sum);
}

static pair measure(const nn_node *node, const nn_worker *worker, size_t item) {
    int classes = node->in[0]->shape.channels, best;
    pair p = {.lead = nn_row(worker, node->in[0], row_of(node, worker, item, true)),
              .other = nn_row(worker, node->in[0], row_of(node, worker, item, false))};
    p.other_log_sum = log_sum(p.other, classes, &best);
    p.lead_log_sum = log_sum(p.lead, classes, &best);
    p.confident = exp(p.lead[best] - p.lead_log_sum) > controls_of(node, worker)->threshold;
    for (int c = 0; c < classes; c++)
        p.divergence += exp(p.lead[c] - p.lead_log_sum) * log_ratio(&p, c);
    return p;
}

static void forward(nn_node *node, const nn_worker *worker) {
    NN_EACH_OWN(item, worker, node->out->shape.items) {
        pair p = measure(node, worker, item);
        int best;
        log_sum(nn_row(worker, node->in[0], item), node->in[0]->shape.channels, &best);
        *(nn_refinement_result *)nn_row(worker, node->out, item) =
            (nn_refinement_result){p.confident ? (float)p.divergence : 0, p.confident, (float)best};
    }
}

static void backward(nn_node *node, const nn_worker *worker) {
    NN_EACH_OWN(item, worker, node->out->shape.items) {
        pair p = measure(node, worker, item);
        double weight = p.confident ? controls_of(node, worker)->weight : 0;
        float *d_lead = nn_row(worker, node->d_in[0], row_of(node, worker, item, true));
        float *d_other = nn_row(worker, node->d_in[0], row_of(node, worker, item, false));
        for (int c = 0; c < node->in[0]->shape.channels; c++) {
            double lead = exp(p.lead[c] - p.lead_log_sum);
            d_lead[c] = (float)(weight * lead * (log_ratio(&p, c) - p.divergence));
            d_other[c] = (float)(weight * (exp(p.other[c] - p.other_log_sum) - lead));
        }
    }
}

nn_value *nn_refinement(nn_graph *graph, nn_value *scores, nn_value *controls) {
    static const nn_op op = {.name = "refinement",
                             .keeps_inputs = true,
                             .is_loss = true,
                             .forward = forward,
                             .backward = backward};
    nn_shape shape = {scores->shape.items / 2, 1, 1, sizeof(nn_refinement_result) / sizeof(float)};
    nn_node *node = nn_node_create(graph, &op, NN_ROOT, scores, shape, SIMD_F32);
    node->in[1] = controls;
    return nn_output(node->out);
}
