/* The shared view-guided attentive module: a learned embedding of the view's number queries that view's
 * tokens (equations 4 and 5). Only the class token's row is ever read, so only that is computed. */
#include "net/network.h"

nn_value *net_svam(nn_graph *graph, const model_config *config, nn_value *tokens, nn_value *cameras) {
    nn_name name = {"svam"}, attention = nn_child(name, "attention");
    int width = config->vit.width;
    nn_value *query = nn_embedding(graph, nn_child(name, "dictionary"), config->sample.views, width, cameras);
    nn_value *attended =
        net_dense(graph, nn_child(attention, "output"),
                  net_one_query_attention(graph, attention, query, tokens, config->vit.heads), width);
    nn_value *class_token = nn_first_row(graph, tokens);
    nn_value *guided = net_post_norm(graph, name, attended, class_token, 4 * width, 1e-5F);
    return nn_add(graph, nn_scale(graph, guided, config->adapt.lambda), class_token);
}
