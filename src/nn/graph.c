#include "nn/members.h"
#include "nn/op.h"

#include <limits.h>

nn_graph *nn_graph_create(nn_weights *weights, nn_mode mode, nn_precision precision) {
    nn_graph *graph = NEW(nn_graph, 1);
    if (graph) {
        graph->weights = weights;
        graph->mode = mode;
        graph->precision = precision;
        graph->image_type =
            precision == NN_BF16 || (precision == NN_INT8 && nn_has_bf16()) ? SIMD_BF16 : SIMD_F32;
    }
    return graph;
}

void nn_graph_free(nn_graph *graph) { free(graph); }
void nn_graph_name_ranges(nn_graph *graph, nn_name prefix) { graph->range_prefix = prefix; }
void nn_graph_enter_member(nn_graph *graph, int member) { graph->member = member; }
ssk_status nn_graph_status(const nn_graph *graph) { return error_raise(&graph->failure); }
void nn_graph_fail(nn_graph *graph, ssk_status status) { error_keep(&graph->failure, status); }
nn_shape nn_shape_of(const nn_value *value) { return value->shape; }

/* The next free place of a pool. A full pool fails the graph and hands out its last place again. */
static int take_place(nn_graph *graph, int *count, int limit) {
    if (*count < limit)
        return (*count)++;
    nn_graph_fail(graph, FAIL(SSK_UNSUPPORTED, "the network has too many layers"));
    return limit - 1;
}

nn_value *nn_value_create(nn_graph *graph, nn_shape shape, simd_type type) {
    double rows = (double)shape.items * shape.height * shape.width;
    if (shape.items < 1 || shape.height < 1 || shape.width < 1 || shape.channels < 1 || rows > INT_MAX / 2) {
        nn_graph_fail(graph, FAIL(SSK_INVALID, rows > 1 ? "a layer of the network would be too large"
                                                        : "the views are too small for this network"));
        shape = (nn_shape){1, 1, 1, 1};
    }
    nn_value *value = &graph->values[take_place(graph, &graph->value_count, NN_MAX_VALUES)];
    *value = (nn_value){.shape = shape, .type = type, .first_step = INT_MAX, .last_step = -1};
    return value;
}

nn_value *nn_input(nn_graph *graph, nn_shape shape, simd_type type) {
    return nn_output(nn_value_create(graph, shape, type));
}

nn_value *nn_output(nn_value *value) {
    value->pinned = true;
    return value;
}

nn_node *nn_node_create(nn_graph *graph, const nn_op *op, nn_name name, nn_value *x, nn_shape shape,
                        simd_type type) {
    nn_node *node = &graph->nodes[take_place(graph, &graph->node_count, NN_MAX_NODES)];
    *node = (nn_node){.op = op, .name = name, .in = {x}, .out = nn_value_create(graph, shape, type)};
    return node;
}

nn_name nn_in_member(nn_name name, int member) {
    int first = (int)strcspn(name.text, ".");
    return member ? nn_child(NN_ROOT, "%.*s.member%d%s", first, name.text, member, name.text + first) : name;
}

static nn_tensor *use_tensor(nn_graph *graph, nn_name name, nn_dims dims, nn_initial initial, bool trained) {
    nn_tensor *tensor = NULL;
    if (graph->failure.status == SSK_OK)
        nn_graph_fail(graph, nn_weights_require(graph->weights, nn_in_member(name, graph->member).text, dims,
                                                initial, &tensor));
    int place = 0;
    while (place < graph->tensor_count && graph->tensors[place].tensor != tensor)
        place++;
    if (tensor && place == graph->tensor_count) {
        place = take_place(graph, &graph->tensor_count, NN_MAX_TENSORS);
        graph->tensors[place].tensor = tensor;
        graph->tensors[place].trained = trained;
    }
    return tensor;
}

nn_tensor *nn_parameter(nn_graph *graph, nn_name name, nn_dims dims, nn_initial initial) {
    return use_tensor(graph, name, dims, initial, true);
}

nn_tensor *nn_buffer(nn_graph *graph, nn_name name, nn_dims dims, nn_initial initial) {
    return use_tensor(graph, name, dims, initial, false);
}

void nn_idle_parameter(nn_graph *graph, nn_name name, nn_dims dims, nn_initial initial) {
    nn_parameter(graph, name, dims, initial);
}

nn_tensor *nn_graph_tensor(const nn_graph *graph, int place, bool *trained) {
    if (place >= graph->tensor_count)
        return NULL;
    *trained = graph->tensors[place].trained;
    return graph->tensors[place].tensor;
}
