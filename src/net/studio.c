/* The network that describes a picture of one part. */
#include "net/network.h"

nn_value *net_make_studio_input(nn_graph *graph, int items) {
    return nn_input(graph, (nn_shape){items, STUDIO_PICTURE_SIZE, STUDIO_PICTURE_SIZE, 3}, SIMD_U8);
}

net_outputs net_studio(nn_graph *graph, const model_config *config, nn_value *pictures, int described) {
    nn_value *features = net_image_vectors(graph, config, pictures);
    nn_value *framing = net_dense(graph, (nn_name){"framing"}, features, 1);
    nn_value *x = nn_linear(graph, (nn_name){"descriptor"}, nn_take_items(graph, features, 0, described),
                            (nn_linear_spec){.outputs = config->descriptor});
    return (net_outputs){nn_batch_norm(graph, (nn_name){"descriptor_norm"}, x), framing};
}
