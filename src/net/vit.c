/* The vision transformer: pre-norm with GELU and learned positions, as pretrained weights need it, or the
 * paper's post-norm form with ReLU and sinusoids (equations 1 to 3). */
#include "net/network.h"

static const nn_name vit = {"vit"};

static bool is_post_norm(const model_config *config) { return config->vit.form == VIT_POST_NORM; }

nn_value *net_vit_tokens(nn_graph *graph, const model_config *config, nn_value *images) {
    int width = config->vit.width, patch = config->vit.patch, items = nn_shape_of(images).items;
    nn_value *patches = nn_conv(
        graph, nn_child(vit, "patches"), net_pixels(graph, config, images),
        (nn_conv_spec){.outputs = width, .size = patch, .stride = patch, .bias = true, .grey_as_rgb = true});
    nn_value *x =
        nn_join_rows(graph, nn_table(graph, nn_child(vit, "class_token"), 1, width, items, NULL), patches);
    if (is_post_norm(config))
        return x;
    return nn_add(graph, x,
                  nn_table(graph, nn_child(vit, "positions"), net_vit_length(config), width, items, NULL));
}

/* With `class_only`, the other tokens are keys and values, and give no output. */
static nn_value *attend(nn_graph *graph, nn_name name, nn_value *tokens, int heads, bool class_only) {
    name = nn_child(name, "attention");
    if (!class_only)
        return net_self_attention(graph, name, tokens, heads);
    return net_dense(graph, nn_child(name, "output"),
                     net_one_query_attention(graph, name, nn_first_row(graph, tokens), tokens, heads),
                     nn_shape_of(tokens).channels);
}

static nn_value *pre_norm_layer(nn_graph *graph, nn_name name, const model_config *config, nn_value *x,
                                bool class_only) {
    nn_value *normed = (class_only ? nn_layer_norm : nn_narrow_layer_norm)(graph, nn_child(name, "norm1"), x,
                                                                           config->vit.epsilon);
    x = nn_add(graph, attend(graph, name, normed, config->vit.heads, class_only),
               class_only ? nn_first_row(graph, x) : x);
    normed = nn_narrow_layer_norm(graph, nn_child(name, "norm2"), x, config->vit.epsilon);
    return nn_add(graph, net_mlp(graph, name, normed, config->vit.hidden, nn_gelu), x);
}

static bool starts_block(const model_config *config, int layer) {
    for (int block = 0; block < config->vit.blocks; block++)
        if (layer == block * config->vit.depth / config->vit.blocks)
            return true;
    return false;
}

nn_value *net_vit_layer(nn_graph *graph, const model_config *config, nn_value *x, int layer,
                        bool class_only) {
    nn_name name = nn_child(vit, "layers.%d", layer);
    if (!is_post_norm(config)) {
        x = pre_norm_layer(graph, name, config, x, class_only);
        return layer + 1 < config->vit.depth
                   ? x
                   : nn_layer_norm(graph, nn_child(vit, "norm"), x, config->vit.epsilon);
    }
    if (starts_block(config, layer))
        x = nn_add(graph, x, nn_sinusoids(graph, nn_shape_of(x)));
    nn_value *attended = attend(graph, name, x, config->vit.heads, class_only);
    return net_post_norm(graph, name, attended, class_only ? nn_first_row(graph, x) : x, config->vit.hidden,
                         config->vit.epsilon);
}

nn_value *net_vit_below(nn_graph *graph, const model_config *config, nn_value *images, int layers) {
    nn_value *x = net_vit_tokens(graph, config, images);
    for (int layer = 0; layer < layers; layer++)
        x = net_vit_layer(graph, config, x, layer, false);
    return x;
}

nn_value *net_vit(nn_graph *graph, const model_config *config, nn_value *images, bool class_only) {
    int last = config->vit.depth - 1;
    return net_vit_layer(graph, config, net_vit_below(graph, config, images, last), last, class_only);
}
