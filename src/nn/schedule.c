#include "nn/schedule.h"

static void touch(nn_value *value, int step) {
    if (value) {
        value->first_step = MIN(value->first_step, step);
        value->last_step = MAX(value->last_step, step);
    }
}

static void schedule_forward(nn_graph *graph, nn_node *node, int step) {
    bool upstream = node->weight || node->bias || node->norm.weight;
    for (int i = 0; i < NN_INPUTS; i++) {
        touch(node->in[i], step);
        upstream |= node->in[i] && node->in[i]->needs_gradient;
    }
    touch(node->out, step);
    touch(node->saved, step);
    node->out->needs_gradient = upstream && node->op->backward;

    const nn_value *residual = node->in[NN_RESIDUAL];
    if (node->op->follows_spans && node->in[0]->spans && (!residual || residual->spans))
        node->out->spans =
            nn_input(graph, (nn_shape){node->out->shape.items, node->out->shape.height, 1, 1}, SIMD_S32);
}

static bool keeps(const nn_node *node, int input) {
    return node->in[input] && input != NN_RESIDUAL &&
           (node->op->keeps_inputs || node->activation == SIMD_GELU);
}

/* A layer norm or a GELU keeps its input anyway, so its output is made again just before the backward pass
 * first reads it, and its memory serves others meanwhile. */
static int schedule_reruns(nn_graph *graph, const nn_node *reader, nn_step *steps, int step) {
    for (int i = 0; i < NN_INPUTS; i++) {
        nn_value *value = keeps(reader, i) ? reader->in[i] : NULL;
        nn_node *maker = value ? nn_producer(graph, value, (int)(reader - graph->nodes)) : NULL;
        if (maker && (maker->op->reruns || maker->activation == SIMD_GELU) && !value->pinned &&
            !value->gap_end) {
            step = schedule_reruns(graph, maker, steps, step);
            value->gap_begin = value->last_step + 1;
            value->gap_end = step;
            touch(value, step);
            touch(maker->in[0], step);
            steps[step++] = (nn_step){NN_STEP_RERUN, maker, 0, NULL};
        }
    }
    return step;
}

/* An operation always overwrites its inputs' gradients. A value's second reader therefore gets a buffer of
 * its own, and a step that adds it to the first. */
static int schedule_backward(nn_graph *graph, nn_node *node, nn_step *steps, int step) {
    int count = step;
    steps[count++] = (nn_step){NN_STEP_BACKWARD, node, 0, NULL};
    touch(node->out->gradient, step);
    touch(node->saved, step);
    if (node->activation == SIMD_RELU && (!node->op->regates || node->in[NN_RESIDUAL]))
        touch(node->out, step);
    for (int i = 0; i < NN_INPUTS; i++) {
        nn_value *input = node->in[i];
        if (keeps(node, i))
            touch(input, step);
        if (!input || !input->needs_gradient)
            continue;
        node->d_in[i] = i == NN_RESIDUAL && node->op->passes_gradient
                            ? node->out->gradient
                            : nn_value_create(graph, input->shape, input->type);
        touch(node->d_in[i], step);
        if (input->gradient) {
            touch(node->d_in[i], count);
            touch(input->gradient, count);
            steps[count++] = (nn_step){NN_STEP_ACCUMULATE, node, i, NULL};
        } else {
            input->gradient = node->d_in[i];
        }
    }
    return count;
}

int nn_schedule(nn_graph *graph, nn_step *steps) {
    int count = 0;
    for (nn_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        if (node->op) {
            schedule_forward(graph, node, count);
            steps[count++] = (nn_step){NN_STEP_FORWARD, node, 0, NULL};
        }
    for (int i = count - 1; graph->mode == NN_TRAINING && i >= 0; i--) {
        nn_node *node = steps[i].node;
        if (node->out->needs_gradient && (node->out->gradient || node->op->is_loss))
            count = schedule_backward(graph, node, steps, schedule_reruns(graph, node, steps, count));
    }
    return count;
}

void nn_find_pending(nn_step *steps, int count) {
    const float *pending = NULL;
    for (nn_step *step = steps + count; step-- > steps;) {
        const nn_tensor *written[] = {step->node->weight, step->node->bias, step->node->norm.weight,
                                      step->node->norm.bias};
        step->pending = pending;
        for (size_t i = 0; step->kind == NN_STEP_BACKWARD && i < COUNT_OF(written); i++)
            if (written[i] && (!pending || written[i]->gradient + written[i]->count > pending))
                pending = written[i]->gradient + written[i]->count;
    }
}
