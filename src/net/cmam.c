/* The cross-modality aggregation module: the point feature queries itself and IMAM's tokens (equations 9 to
 * 13). */
#include "net/network.h"

nn_value *net_cmam(nn_graph *graph, nn_name name, const model_config *config, nn_value *point,
                   nn_value *tokens) {
    nn_value *query = net_dense(graph, nn_child(name, "align"), point, config->width);
    nn_value *hybrid = nn_join_rows(graph, query, tokens);
    return nn_add(graph,
                  net_one_query_attention(graph, nn_child(name, "attention"), query, hybrid, config->heads),
                  query);
}
