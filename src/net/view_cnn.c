/* The networks that turn each view into a feature map, numbered as torchvision's are. */
#include "net/network.h"

static nn_value *alexnet(nn_graph *graph, nn_name name, nn_value *x) {
    static const struct {
        int number;
        nn_conv_spec conv;
        bool pooled;
    } layers[] = {{0, {64, 11, 4, 2, true, true}, true},
                  {3, {192, 5, 1, 2, true, false}, true},
                  {6, {384, 3, 1, 1, true, false}, false},
                  {8, {256, 3, 1, 1, true, false}, false},
                  {10, {256, 3, 1, 1, true, false}, true}};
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
        graph, norm, nn_conv(graph, conv, x, (nn_conv_spec){outputs, size, stride, size / 2, false, false}));
}

static nn_value *residual_block(nn_graph *graph, nn_name name, nn_value *x, int width) {
    int stride = nn_shape_of(x).channels == width ? 1 : 2;
    nn_value *shortcut = stride == 1 ? x
                                     : conv_norm(graph, nn_child(name, "downsample.0"),
                                                 nn_child(name, "downsample.1"), x, width, 1, 2);
    x = nn_relu(graph, conv_norm(graph, nn_child(name, "conv1"), nn_child(name, "bn1"), x, width, 3, stride));
    x = conv_norm(graph, nn_child(name, "conv2"), nn_child(name, "bn2"), x, width, 3, 1);
    return nn_relu(graph, nn_add(graph, x, shortcut));
}

static nn_value *resnet(nn_graph *graph, nn_name name, nn_value *x, const int blocks[4]) {
    x = nn_conv(graph, nn_child(name, "0"), x, (nn_conv_spec){64, 7, 2, 3, false, true});
    x = nn_max_pool(graph, nn_relu(graph, nn_batch_norm(graph, nn_child(name, "1"), x)), 3, 2, 1);
    for (int stage = 0; stage < 4; stage++)
        for (int block = 0; block < blocks[stage]; block++)
            x = residual_block(graph, nn_child(name, "%d.%d", 4 + stage, block), x, 64 << stage);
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

nn_value *net_view_cnn(nn_graph *graph, nn_name name, const model_config *config, nn_value *views) {
    nn_value *x = nn_pixels(graph, views, sample_background(&config->sample));
    switch (config->backbone) {
    case BACKBONE_ALEXNET:
        return alexnet(graph, name, x);
    case BACKBONE_RESNET18:
        return resnet(graph, name, x, (const int[]){2, 2, 2, 2});
    case BACKBONE_RESNET34:
        return resnet(graph, name, x, (const int[]){3, 4, 6, 3});
    default:
        return small_cnn(graph, name, x, &config->view_widths);
    }
}

/* MVCNN: the backbone's own last layers on each view, then the maximum over views. */
nn_value *net_view_head(nn_graph *graph, nn_name name, const model_config *config, nn_value *maps,
                        int classes, nn_value *keys) {
    int views = nn_shape_of(maps).items / nn_shape_of(keys).items;
    nn_value *x = config->backbone == BACKBONE_ALEXNET ? maps : nn_mean_over_cells(graph, maps, 1);
    for (int i = 0; config->backbone == BACKBONE_ALEXNET && i < 2; i++) {
        nn_name layer = nn_child(name, "%d", i);
        x = nn_dropout(graph, layer, x, keys, config->dropout);
        x = nn_relu(graph, nn_linear(graph, layer, x,
                                     (nn_linear_spec){.outputs = 4096, .bias = true, .flatten = true}));
    }
    return net_dense(graph, nn_child(name, "2"), nn_max_over_views(graph, x, views), classes);
}
