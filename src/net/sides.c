/* The network that describes one side of a shape. */
#include "net/network.h"

nn_value *net_make_side_input(nn_graph *graph, int items) {
    return nn_input(graph, (nn_shape){items, SIDE_PICTURE_SIZE, SIDE_PICTURE_SIZE, 3}, SIMD_U8);
}

/* A picture is centred and turned already, so the map is not pooled: where a feature lies tells shapes apart.
 */
nn_value *net_sides(nn_graph *graph, const model_config *config, nn_value *pictures) {
    nn_value *x = nn_linear(graph, (nn_name){"descriptor"}, net_image_maps(graph, config, pictures),
                            (nn_linear_spec){.outputs = config->descriptor, .flatten = true});
    return nn_unit_rows(graph, nn_batch_norm(graph, (nn_name){"descriptor_norm"}, x));
}
