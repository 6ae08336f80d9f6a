/* T3DRN from its parts. Tensors are named as in bench/t3drn.py. */
#include "net/t3drn.h"

#include "base/memory.h"

static nn_value *dense(nn_graph *graph, nn_name name, nn_value *x, int outputs, float deviation, float bias) {
    nn_initial start[] = {{NN_NORMAL, deviation}, {NN_CONSTANT, bias}};
    return nn_linear(graph, name, x, (nn_linear_spec){.outputs = outputs, .bias = true, .start = start});
}

static nn_value *bottleneck(nn_graph *graph, const model_config *config, nn_value *x, net_dropout dropout) {
    x = dense(graph, (nn_name){"bottleneck.0"}, x, config->descriptor, 0.005F, 0.1F);
    x = nn_relu(graph, nn_batch_norm(graph, (nn_name){"bottleneck.1"}, x));
    return nn_dropout(graph, (nn_name){"bottleneck"}, x, dropout.keys, dropout.rate);
}

/* The classifier or the discriminator. */
static net_outputs head(nn_graph *graph, nn_name name, const model_config *config, nn_value *x, int outputs,
                        net_dropout dropout) {
    nn_value *hidden = nn_relu(graph, dense(graph, nn_child(name, "0"), x, config->descriptor, 0.01F, 0));
    x = nn_dropout(graph, name, hidden, dropout.keys, dropout.rate);
    return (net_outputs){hidden, dense(graph, nn_child(name, "3"), x, outputs, 0.01F, 0)};
}

/* The last layer, and what the bottleneck gets. Photos have no `cameras`. */
static nn_value *top(nn_graph *graph, const model_config *config, nn_value *x, nn_value *cameras) {
    bool guided = cameras && config->adapt.svam && t3drn_adapts(config);
    x = net_vit_layer(graph, config, x, config->vit.depth - 1, !guided);
    return guided ? net_svam(graph, config, x, cameras) : x;
}

net_outputs net_t3drn(nn_graph *graph, const model_config *config, const net_inputs *inputs, int classes) {
    nn_value *images = inputs->views, *cameras = inputs->cameras;
    net_dropout none = {0};
    nn_value *x = top(graph, config, net_vit_below(graph, config, images, config->vit.depth - 1), cameras);
    net_outputs each =
        head(graph, (nn_name){"classifier"}, config, bottleneck(graph, config, x, none), classes, none);
    int views = nn_shape_of(images).items;
    nn_value *scores = cameras && config->align_shapes
                           ? dense(graph, (nn_name){SHAPE_CLASSIFIER_PREFIX},
                                   nn_mean_over_views(graph, nn_unit_rows(graph, x), views), classes, 0, 0)
                           : nn_mean_over_views(graph, each.scores, views);
    return (net_outputs){net_pool_views(graph, config, each.embedding), scores};
}

static nn_value *controls(nn_graph *graph, size_t bytes) {
    return nn_input(graph, (nn_shape){1, 1, 1, (int)(bytes / sizeof(float))}, SIMD_F32);
}

static nn_value *each_item(nn_graph *graph, int items, int words) {
    return nn_input(graph, (nn_shape){items, 1, 1, words}, SIMD_S32);
}

nn_value *net_t3drn_images(nn_graph *graph, const model_config *config, int frozen_layers, int items) {
    int side = config->sample.side;
    return frozen_layers
               ? nn_input(graph, (nn_shape){items, net_vit_length(config), 1, config->vit.width}, SIMD_F32)
               : nn_input(graph, (nn_shape){items, side, side, 3}, SIMD_U8);
}

/* From net_t3drn_images to the input of the last layer. With a `step`, its last n items are perturbed. */
static nn_value *lower_layers(nn_graph *graph, const model_config *config, nn_value *images, t3drn_step *step,
                              t3drn_step_spec spec) {
    int first = spec.frozen_layers;
    nn_value *x = first ? images : net_vit_tokens(graph, config, images);
    for (int layer = first; layer < config->vit.depth; layer++) {
        if (step && layer == spec.perturbed_layer)
            x = nn_perturb(graph, x, spec.items, step->alpha = controls(graph, sizeof(float)));
        if (layer + 1 < config->vit.depth)
            x = net_vit_layer(graph, config, x, layer, false);
    }
    return x;
}

nn_value *net_t3drn_feature(nn_graph *graph, const model_config *config, int frozen_layers, nn_value *image,
                            nn_value *camera) {
    nn_value *x = lower_layers(graph, config, image, NULL, (t3drn_step_spec){.frozen_layers = frozen_layers});
    return nn_unit_rows(graph, top(graph, config, x, camera));
}

/* The class token of each photo, then the guided one of each view and each perturbed copy. */
static nn_value *shared_features(nn_graph *graph, const model_config *config, t3drn_step *step,
                                 t3drn_step_spec spec) {
    int n = spec.items;
    bool adapts = t3drn_adapts(config);
    step->images = net_t3drn_images(graph, config, spec.frozen_layers, adapts ? 2 * n : n);
    nn_value *x = lower_layers(graph, config, step->images, adapts ? step : NULL, spec);
    if (adapts && config->adapt.svam) {
        step->cameras = each_item(graph, 2 * n, 1);
        nn_value *photos = top(graph, config, nn_take_items(graph, x, 0, n), NULL);
        return nn_join_items(graph, photos,
                             top(graph, config, nn_take_items(graph, x, n, 2 * n), step->cameras));
    }
    return top(graph, config, x, NULL);
}

t3drn_step net_t3drn_step(nn_graph *graph, const model_config *config, t3drn_step_spec spec) {
    int n = spec.items;
    t3drn_step step = {.labels = each_item(graph, n, 1),
                       .keys = each_item(graph, t3drn_adapts(config) ? 3 * n : n, 2)};
    net_dropout dropout = {step.keys, spec.dropout};
    nn_value *features = bottleneck(graph, config, shared_features(graph, config, &step, spec), dropout);
    nn_value *scores = head(graph, (nn_name){"classifier"}, config, features, spec.classes, dropout).scores;
    step.controls[TERM_CLASS] = controls(graph, sizeof(nn_loss_controls));
    step.terms[TERM_CLASS] = (spec.binary_class_loss ? nn_binary_cross_entropy : nn_cross_entropy)(
        graph, nn_take_items(graph, scores, 0, n), step.labels, step.controls[TERM_CLASS]);
    if (!t3drn_adapts(config))
        return step;

    step.controls[TERM_REFINEMENT] = controls(graph, sizeof(nn_refinement_controls));
    step.terms[TERM_REFINEMENT] =
        nn_refinement(graph, nn_take_items(graph, scores, n, 2 * n), step.controls[TERM_REFINEMENT]);

    step.reversal = controls(graph, sizeof(float));
    step.domains = each_item(graph, 2 * n, 1);
    step.domain_keys = each_item(graph, 2 * n, 2);
    step.controls[TERM_DOMAIN] = controls(graph, sizeof(nn_loss_controls));
    features = nn_reverse_gradient(graph, nn_take_items(graph, features, 0, 2 * n), step.reversal);
    dropout.keys = step.domain_keys;
    step.terms[TERM_DOMAIN] = nn_binary_cross_entropy(
        graph, head(graph, (nn_name){DISCRIMINATOR_PREFIX}, config, features, 1, dropout).scores,
        step.domains, step.controls[TERM_DOMAIN]);
    return step;
}
