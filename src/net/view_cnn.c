/* The networks that turn each view into a feature map, numbered as torchvision's are. */
#include "net/network.h"

static nn_value *alexnet(nn_graph *graph, nn_name name, nn_value *x) {
    static const struct {
        int number;
        nn_conv_spec conv;
        bool pooled;
    } layers[] = {
        {0, {.outputs = 64, .size = 11, .stride = 4, .pad = 2, .bias = true, .grey_as_rgb = true}, true},
        {3, {.outputs = 192, .size = 5, .stride = 1, .pad = 2, .bias = true}, true},
        {6, {.outputs = 384, .size = 3, .stride = 1, .pad = 1, .bias = true}, false},
        {8, {.outputs = 256, .size = 3, .stride = 1, .pad = 1, .bias = true}, false},
        {10, {.outputs = 256, .size = 3, .stride = 1, .pad = 1, .bias = true}, true}};
    for (size_t i = 0; i < sizeof layers / sizeof *layers; i++) {
        x = nn_relu(graph, nn_conv(graph, nn_child(name, "%d", layers[i].number), x, layers[i].conv));
        if (layers[i].pooled)
            x = nn_max_pool(graph, x, 3, 2, 0);
    }
    return x;
}

static nn_value *conv_norm(nn_graph *graph, nn_name conv, nn_name norm, nn_value *x, int outputs, int size,
                           int stride) {
    return nn_batch_norm(
        graph, norm,
        nn_conv(graph, conv, x,
                (nn_conv_spec){.outputs = outputs, .size = size, .stride = stride, .pad = size / 2}));
}

static nn_value *unit(nn_graph *graph, nn_name block, int number, nn_value *x, int outputs, int size,
                      int stride) {
    return conv_norm(graph, nn_child(block, "conv%d", number), nn_child(block, "bn%d", number), x, outputs,
                     size, stride);
}

/* A bottleneck block strides in its 3x3 convolution, and gives four times `width`. */
static nn_value *residual_block(nn_graph *graph, nn_name name, nn_value *x, int width, int stride,
                                bool bottleneck) {
    int outputs = bottleneck ? 4 * width : width;
    nn_value *shortcut = nn_shape_of(x).channels == outputs
                             ? x
                             : conv_norm(graph, nn_child(name, "downsample.0"),
                                         nn_child(name, "downsample.1"), x, outputs, 1, stride);
    if (bottleneck)
        x = nn_relu(graph, unit(graph, name, 1, x, width, 1, 1));
    x = nn_relu(graph, unit(graph, name, 1 + bottleneck, x, width, 3, stride));
    x = unit(graph, name, 2 + bottleneck, x, outputs, bottleneck ? 1 : 3, 1);
    return nn_relu(graph, nn_add(graph, x, shortcut));
}

static nn_value *resnet(nn_graph *graph, nn_name name, nn_value *x, int backbone) {
    static const int blocks[][4] = {[BACKBONE_RESNET18] = {2, 2, 2, 2},
                                    [BACKBONE_RESNET34] = {3, 4, 6, 3},
                                    [BACKBONE_RESNET50] = {3, 4, 6, 3},
                                    [BACKBONE_RESNET101] = {3, 4, 23, 3},
                                    [BACKBONE_RESNET152] = {3, 8, 36, 3}};
    x = nn_conv(graph, nn_child(name, "0"), x,
                (nn_conv_spec){.outputs = 64, .size = 7, .stride = 2, .pad = 3, .grey_as_rgb = true});
    x = nn_max_pool(graph, nn_relu(graph, nn_batch_norm(graph, nn_child(name, "1"), x)), 3, 2, 1);
    for (int stage = 0; stage < 4; stage++)
        for (int block = 0; block < blocks[backbone][stage]; block++)
            x = residual_block(graph, nn_child(name, "%d.%d", 4 + stage, block), x, 64 << stage,
                               stage && !block ? 2 : 1, backbone >= BACKBONE_RESNET50);
    return x;
}

/* A unit for each width: 5x5 first, then 3x3, with stride 2 wherever the width changes. */
static nn_value *small_cnn(nn_graph *graph, nn_name name, nn_value *x, const setting_list *widths) {
    for (int i = 0; i < widths->count; i++) {
        int stride = i > 0 && widths->values[i] == widths->values[i - 1] ? 1 : 2;
        x = conv_norm(graph, nn_child(name, "%d.0", i), nn_child(name, "%d.1", i), x, widths->values[i],
                      i ? 3 : 5, stride);
        x = nn_relu(graph, x);
    }
    return x;
}

nn_value *net_image_maps(nn_graph *graph, const model_config *config, nn_value *images) {
    nn_name name = {"view_net"};
    if (config->backbone == BACKBONE_VIT)
        return net_vit(graph, config, images, false);
    nn_value *x = net_pixels(graph, config, images);
    return config->backbone == BACKBONE_ALEXNET ? alexnet(graph, name, x)
           : config->backbone == BACKBONE_SMALL ? small_cnn(graph, name, x, &config->view_widths)
                                                : resnet(graph, name, x, config->backbone);
}

/* The backbone's own last layers. */
static nn_value *summarise(nn_graph *graph, const model_config *config, nn_value *x, net_dropout dropout) {
    if (config->backbone != BACKBONE_ALEXNET)
        return nn_mean_over_cells(graph, x, 1);
    for (int i = 0; i < 2; i++) {
        nn_name layer = nn_child((nn_name){VIEW_HEAD_PREFIX}, "%d", i);
        x = nn_dropout(graph, layer, x, dropout.keys, dropout.rate);
        x = nn_relu(graph,
                    nn_linear(graph, layer, x,
                              (nn_linear_spec){.outputs = ALEXNET_HIDDEN, .bias = true, .flatten = true}));
    }
    return x;
}

nn_value *net_image_vectors(nn_graph *graph, const model_config *config, nn_value *images) {
    return config->backbone == BACKBONE_VIT
               ? net_vit(graph, config, images, true)
               : summarise(graph, config, net_image_maps(graph, config, images), (net_dropout){0});
}

/* MVCNN: the maximum over views. */
nn_value *net_view_head(nn_graph *graph, const model_config *config, nn_value *maps, int classes,
                        net_dropout dropout) {
    int views = nn_shape_of(maps).items / nn_shape_of(dropout.keys).items;
    return net_dense(graph, (nn_name){VIEW_HEAD_PREFIX ".2"},
                     nn_max_over_views(graph, summarise(graph, config, maps, dropout), views), classes);
}
