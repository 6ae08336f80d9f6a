#include "net/siglip.h"

static nn_value *dense(nn_graph *graph, nn_name name, nn_value *x, int outputs) {
    return nn_compact_linear(graph, name, x, (nn_compact_spec){.outputs = outputs});
}

/* x + MLP(norm(x)) */
static nn_value *add_mlp(nn_graph *graph, nn_name name, const siglip_encoder *sizes, nn_value *x) {
    nn_value *y = nn_narrow_layer_norm(graph, nn_child(name, "norm2"), x, (float)sizes->epsilon);
    y = nn_compact_linear(graph, nn_child(name, "mlp.0"), y,
                          (nn_compact_spec){.outputs = sizes->hidden, .narrow = true, .gelu = true});
    return nn_add(graph, dense(graph, nn_child(name, "mlp.2"), y, sizes->width), x);
}

/* With `last_only`, the other rows are keys and values, and give no output. */
static nn_value *layer(nn_graph *graph, nn_name name, const siglip_encoder *sizes, nn_value *x,
                       bool last_only) {
    nn_value *y = nn_narrow_layer_norm(graph, nn_child(name, "norm1"), x, (float)sizes->epsilon);
    y = nn_compact_linear(graph, nn_child(name, "joint"), y,
                          (nn_compact_spec){.outputs = 3 * sizes->width, .narrow = true});
    y = nn_joint_attention(graph, y, sizes->heads, last_only ? 1 : nn_item_rows(nn_shape_of(x)));
    y = dense(graph, nn_child(name, "output"), y, sizes->width);
    return add_mlp(graph, name, sizes, nn_add(graph, y, last_only ? nn_last_row(graph, x) : x));
}

static nn_value *encode(nn_graph *graph, nn_name tower, const siglip_encoder *sizes, nn_value *embedded,
                        bool last_only) {
    int rows = nn_item_rows(nn_shape_of(embedded));
    nn_value *x =
        nn_add(graph, embedded, nn_table(graph, nn_child(tower, "positions"), rows, sizes->width, 1, NULL));
    for (int i = 0; i < sizes->depth; i++)
        x = layer(graph, nn_child(tower, "layers.%d", i), sizes, x, last_only && i + 1 == sizes->depth);
    return nn_layer_norm(graph, nn_child(tower, "norm"), x, (float)sizes->epsilon);
}

/* One learned query attends to the patches. Importing has folded the query, key and scale into a probe for
 * each head, and the value matrix meets each head's mean patch, as in net_one_query_attention(). */
static nn_value *pool(nn_graph *graph, nn_name name, const siglip_encoder *sizes, nn_value *patches) {
    nn_value *probes = nn_table(graph, nn_child(name, "probes"), sizes->heads, sizes->width, 1, NULL);
    nn_value *means = nn_attention(graph, probes, patches, patches, 1, 1);
    nn_value *x = nn_merge_heads(graph, dense(graph, nn_child(name, "value"), means, sizes->width));
    return add_mlp(graph, name, sizes, dense(graph, nn_child(name, "output"), x, sizes->width));
}

nn_value *net_siglip_picture(nn_graph *graph, const siglip_config *config, nn_value *rgb) {
    const nn_name tower = {SIGLIP_PICTURES};
    const siglip_encoder *sizes = &config->pictures;
    float mean[3], deviation[3];
    for (int c = 0; c < 3; c++) {
        mean[c] = (float)config->mean[c];
        deviation[c] = (float)config->deviation[c];
    }
    nn_value *x =
        nn_conv(graph, nn_child(tower, "patches"), nn_pixels(graph, rgb, 0, mean, deviation),
                (nn_conv_spec){
                    .outputs = sizes->width, .size = config->patch, .stride = config->patch, .bias = true});
    x = encode(graph, tower, sizes, nn_scale(graph, x, 1), false); /* the residual stream is F32 */
    return nn_unit_rows(graph, pool(graph, nn_child(tower, "pool"), sizes, x));
}

/* The padding is not masked, and the last token stands for the text. */
nn_value *net_siglip_text(nn_graph *graph, const siglip_config *config, nn_value *tokens) {
    const nn_name tower = {SIGLIP_TEXTS};
    const siglip_encoder *sizes = &config->texts;
    nn_value *x =
        nn_compact_embedding(graph, nn_child(tower, "tokens"), config->vocabulary, sizes->width, tokens);
    x = encode(graph, tower, sizes, x, true);
    return nn_unit_rows(graph, dense(graph, nn_child(tower, "head"), x, config->pictures.width));
}
