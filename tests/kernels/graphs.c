/* Small graphs that between them use every builder. A layer with weights comes before each operation, so that
 * the operation's input gradient is checked through those weights. */
#include "trial.h"

static nn_value *linear(trial *t, nn_value *x, int outputs) {
    return nn_linear(t->graph, trial_layer(t), x, (nn_linear_spec){outputs, .bias = true});
}

static nn_value *conv(trial *t, nn_value *x, int outputs, int size, int stride) {
    return nn_conv(t->graph, trial_layer(t), x, (nn_conv_spec){outputs, size, stride, .pad = size / 2});
}

static nn_value *norm(trial *t, nn_value *x) { return nn_batch_norm(t->graph, trial_layer(t), x); }

static nn_value *features(trial *t) {
    nn_shape shape = t->spec->shape;
    shape.channels = 7;
    return linear(t, trial_floats(t, shape), t->spec->shape.channels);
}

static nn_value *pixels(trial *t) {
    nn_shape shape = t->spec->shape;
    shape.channels = 1;
    return trial_images(t, shape);
}

/* Unlike features(), these have the precision's type for images. */
static nn_value *maps(trial *t) { return conv(t, pixels(t), t->spec->shape.channels, 3, 1); }

static nn_value *convolution(trial *t) {
    nn_value *x = t->spec->conv.grey_as_rgb ? pixels(t) : maps(t);
    return nn_conv(t->graph, trial_layer(t), x, t->spec->conv);
}

static nn_value *alexnet(trial *t) {
    nn_conv_spec first = {16, 11, 4, 2, .bias = true, .grey_as_rgb = true};
    nn_value *x = nn_relu(t->graph, nn_conv(t->graph, trial_layer(t), pixels(t), first));
    x = nn_relu(t->graph, conv(t, nn_max_pool(t->graph, x, 3, 2, 0), 32, 5, 1));
    return nn_max_pool(t->graph, nn_relu(t->graph, conv(t, x, 16, 3, 1)), 3, 2, 0);
}

static nn_value *residual_block(trial *t, nn_value *x, int outputs, int stride) {
    nn_value *y = nn_relu(t->graph, norm(t, conv(t, x, outputs, 3, stride)));
    y = norm(t, conv(t, y, outputs, 3, 1));
    return nn_relu(t->graph, nn_add(t->graph, y, stride > 1 ? norm(t, conv(t, x, outputs, 1, stride)) : x));
}

static nn_value *resnet(trial *t) {
    nn_value *x = nn_relu(t->graph, norm(t, conv(t, pixels(t), 16, 7, 2)));
    return residual_block(t, residual_block(t, nn_max_pool(t->graph, x, 3, 2, 1), 16, 1), 32, 2);
}

static nn_value *view_means(trial *t) {
    nn_value *x = maps(t);
    nn_value *cells = nn_mean_over_cells(t->graph, x, 3);
    return nn_join_rows(t->graph, nn_mean_over_views(t->graph, x, 3), cells);
}

static nn_value *view_maximum(trial *t) { return nn_max_over_views(t->graph, features(t), 3); }

static nn_value *linear_form(trial *t) {
    return nn_linear(t->graph, trial_layer(t), features(t), t->spec->linear);
}

static nn_value *dense_unit(trial *t) { return nn_relu(t->graph, norm(t, linear_form(t))); }

static nn_value *two_readers(trial *t) {
    nn_value *x = features(t);
    nn_value *gated = nn_relu(t->graph, x);
    nn_value *sum = nn_add(t->graph, gated, nn_gelu(t->graph, x));
    return nn_add(t->graph, nn_relu(t->graph, nn_add(t->graph, norm(t, x), sum)), nn_add(t->graph, x, x));
}

static nn_value *encoder(trial *t) {
    nn_value *x = features(t);
    int width = t->spec->shape.channels;
    nn_value *normed = nn_layer_norm(t->graph, trial_layer(t), x, 1e-5F), *parts[3];
    for (int i = 0; i < 3; i++)
        parts[i] = linear(t, normed, width);
    x = nn_add(t->graph, x, linear(t, nn_attention(t->graph, parts[0], parts[1], parts[2], 2, 0.7F), width));
    return nn_add(t->graph, x, linear(t, nn_gelu(t->graph, linear(t, x, 70)), width));
}

static nn_value *narrow_encoder(trial *t) {
    nn_value *x = nn_add(t->graph, features(t), nn_sinusoids(t->graph, t->spec->shape));
    nn_value *normed = nn_narrow_layer_norm(t->graph, trial_layer(t), x, 1e-5F),
             *keys = linear(t, normed, t->spec->shape.channels);
    x = nn_add(t->graph,
               nn_attention(t->graph, linear(t, normed, t->spec->shape.channels), keys, keys, 2, 0.7F), x);
    nn_value *hidden = nn_linear(t->graph, trial_layer(t), x, (nn_linear_spec){33, .narrow = true});
    return nn_relu(t->graph,
                   nn_add(t->graph, linear(t, nn_gelu(t->graph, hidden), t->spec->shape.channels), x));
}

static nn_value *items(trial *t) {
    nn_value *x = features(t), *rows = nn_embedding(t->graph, trial_layer(t), 3, t->spec->shape.channels,
                                                    trial_indices(t, (nn_shape){4, 1, 1, 1}, 3));
    return nn_join_items(t->graph, nn_scale(t->graph, nn_take_items(t->graph, x, 1, 2), -0.7F),
                         nn_join_items(t->graph, rows, x));
}

static nn_value *one_query(trial *t) {
    nn_value *tokens = features(t);
    nn_value *query = nn_first_row(t->graph, tokens);
    nn_idle_parameter(t->graph, trial_layer(t), (nn_dims){{3}}, (nn_initial){NN_CONSTANT, 0});
    nn_value *mixed = nn_attention(t->graph, nn_split_heads(t->graph, query, 3), tokens, tokens, 1, 0.9F);
    nn_value *parts[] = {query, nn_merge_heads(t->graph, mixed), linear(t, query, 5)};
    return nn_join_channels(t->graph, parts, 3);
}

static nn_value *tables(trial *t) {
    nn_shape shape = t->spec->shape;
    nn_value *token = nn_table(t->graph, trial_layer(t), 1, shape.channels, shape.items, NULL);
    nn_value *x = nn_join_rows(t->graph, token, features(t));
    nn_value *slots = trial_indices(t, (nn_shape){shape.items, shape.height + 1, 1, 1}, 9);
    return nn_add(t->graph, x, nn_table(t->graph, trial_layer(t), 9, shape.channels, shape.items, slots));
}

static nn_value *dropout(trial *t) {
    nn_value *keys = trial_indices(t, (nn_shape){t->spec->shape.items / 2, 1, 1, 2}, 1 << 30);
    nn_value *x = features(t);
    return nn_dropout(t->graph, trial_layer(t), x, keys, 0.4F);
}

/* Neighbours come from fixed points, so that a small change of a weight does not change them. */
static nn_value *neighbours(trial *t) {
    return nn_knn(t->graph, trial_floats(t, (nn_shape){t->spec->shape.items, t->spec->shape.height, 1, 3}),
                  5);
}

static nn_value *edge_maximum(trial *t) {
    nn_value *halves = linear_form(t), *nearest = neighbours(t);
    return nn_edge_max(t->graph, trial_layer(t), halves, nearest);
}

static nn_value *product_maximum_of(trial *t, nn_value *x, int outputs) {
    nn_name name = trial_layer(t);
    return nn_product_max(t->graph, name, nn_child(name, "norm"), x, outputs);
}

static nn_value *edge_layers(trial *t) {
    nn_value *halves = linear_form(t);
    nn_value *edges = nn_edge_sum(t->graph, halves, neighbours(t));
    return product_maximum_of(t, nn_relu(t->graph, norm(t, edges)), 37);
}

static nn_value *product_maximum(trial *t) {
    return product_maximum_of(t, features(t), t->spec->linear.outputs);
}

static nn_value *turned_points(trial *t) {
    nn_value *points = trial_floats(t, (nn_shape){t->spec->shape.items, 37, 1, 3});
    return nn_turn_points(t->graph, points, features(t));
}

static nn_value *cosines(trial *t) {
    nn_value *unit = nn_unit_rows(t->graph, features(t));
    return nn_linear(t->graph, trial_layer(t), unit, t->spec->linear);
}

const graph_case graph_cases[] = {
    {"patches 3x3", convolution, {3, 9, 11, 5}, .conv = {7, 3, 1, 1, .bias = true}},
    {"patches 3x3, stride 2", convolution, {4, 13, 16, 16}, .conv = {32, 3, 2, 1, .bias = false}},
    {"patches 1x1, stride 2, two panels", convolution, {3, 7, 6, 64}, .conv = {270, 1, 2, 0, .bias = true}},
    {"patches, deep", convolution, {3, 6, 7, 33}, .conv = {18, 3, 1, 0, .bias = false}},
    {"patches 7x7, grey", convolution, {3, 29, 23, 1}, .conv = {19, 7, 2, 3, .grey_as_rgb = true}},
    {"Winograd 3x3, four points", convolution, {3, 5, 6, 64}, .conv = {32, 3, 1, 1, .bias = true}},
    {"Winograd 3x3, six points", convolution, {5, 27, 31, 16}, .conv = {32, 3, 1, 1, .bias = true}},
    {"Winograd 3x3, no padding", convolution, {3, 13, 10, 32}, .conv = {16, 3, 1, 0, .bias = false}},
    {"Winograd 5x5", convolution, {3, 13, 11, 16}, .conv = {48, 5, 1, 2, .bias = true}},
    {"AlexNet's layers", alexnet, .shape = {4, 95, 103, 1}, .has_many_kinks = true},
    {"ResNet's layers", resnet, .shape = {5, 61, 70, 1}, .has_many_kinks = true},
    {"means over views and cells", view_means, .shape = {6, 5, 3, 21}},
    {"maximum over views", view_maximum, .shape = {6, 2, 3, 21}},
    {"linear, tiles and panels", linear_form, {3, 91, 1, 67}, .linear = {300, .bias = true}},
    {"linear, gradient in blocks", linear_form, {3, 7, 1, 790}, .linear = {401, .bias = true}},
    {"linear, one row", linear_form, {1, 1, 1, 270}, .linear = {33, .bias = true}},
    {"linear, transposed", linear_form, {2, 9, 1, 65}, .linear = {21, .form = NN_TRANSPOSED}},
    {"linear, flattened", linear_form, {3, 4, 2, 9}, .linear = {17, .flatten = true}},
    {"linear, from zero",
     linear_form,
     {3, 2, 1, 9},
     .linear = {9, .bias = true, .start = (nn_initial[2]){{NN_CONSTANT, 0}}}},
    {"linear, norm and ReLU", dense_unit, {11, 1, 1, 64}, .linear = {.outputs = 35}},
    {"values with two readers", two_readers, .shape = {3, 7, 1, 19}},
    {"encoder layer", encoder, .shape = {3, 19, 1, 22}},
    {"encoder layer, many tokens, narrow types", narrow_encoder, .shape = {2, 67, 1, 18},
     .has_many_kinks = true},
    {"taking and joining items", items, .shape = {5, 1, 1, 19}},
    {"one query", one_query, .shape = {3, 7, 1, 21}},
    {"tables", tables, .shape = {3, 4, 1, 37}},
    {"dropout", dropout, .shape = {4, 9, 1, 19}},
    {"edge maximum",
     edge_maximum,
     {3, 43, 1, 17},
     .linear = {35, .form = NN_EDGE_HALVES},
     .has_many_kinks = true},
    {"edge sum, short segments",
     edge_layers,
     {3, 43, 1, 3},
     .linear = {64, .form = NN_EDGE_HALVES},
     .has_many_kinks = true},
    {"product maximum, long segments",
     product_maximum,
     {3, 301, 1, 65},
     .linear = {.outputs = 270},
     .has_many_kinks = true},
    {"product maximum, whole tiles",
     product_maximum,
     {4, 256, 1, 16},
     .linear = {.outputs = 32},
     .has_many_kinks = true},
    {"product maximum, one tile", product_maximum, {3, 11, 1, 5}, .linear = {.outputs = 9}},
    {"turned points", turned_points, .shape = {3, 1, 1, 9}},
    {"smoothed labels", features, {7, 1, 1, 6}, .smoothing = 0.2F, .gives_scores = true},
    {"chances", features, {7, 1, 1, 6}, .gives_scores = true, .has_chances = true},
    {"ArcFace",
     cosines,
     {9, 1, 1, 19},
     .linear = {6, .form = NN_UNIT_ROWS},
     .margin = 0.5F,
     .smoothing = 0.1F,
     .gives_scores = true},
    {"ArcFace, past the turn",
     cosines,
     {19, 1, 1, 2},
     .linear = {3, .form = NN_UNIT_ROWS},
     .margin = 1.2F,
     .gives_scores = true},
};

const size_t graph_case_count = COUNT_OF(graph_cases);
