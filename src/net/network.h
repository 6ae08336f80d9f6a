/* SCA-PVNet's parts. Each builds a piece of graph, for every mode and precision alike. Tensors are named as
 * in bench/scapvnet.py. */
#ifndef NET_NETWORK_H
#define NET_NETWORK_H

#include "net/config.h"
#include "nn/graph.h"

/* ---- layers.c ---- */

nn_value *net_dense(nn_graph *graph, nn_name name, nn_value *x, int outputs); /* with a bias */
/* Linear, batch norm and ReLU, as NAME.0 and NAME.1. */
nn_value *net_dense_unit(nn_graph *graph, nn_name name, nn_value *x, int outputs);
nn_value *net_self_attention(nn_graph *graph, nn_name name, nn_value *tokens, int heads);
/* For a query of one row, with no output projection. */
nn_value *net_one_query_attention(nn_graph *graph, nn_name name, nn_value *query, nn_value *tokens,
                                  int heads);

/* ---- dgcnn.c, view_cnn.c, imam.c, cmam.c ---- */

nn_value *net_dgcnn(nn_graph *graph, nn_name name, const model_config *config, nn_value *points);
nn_value *net_view_cnn(nn_graph *graph, nn_name name, const model_config *config, nn_value *views);
/* `slots`, which may be NULL, picks each token's place among the class token and `tokens` positions. */
nn_value *net_imam(nn_graph *graph, nn_name name, const model_config *config, nn_value *features, int tokens,
                   nn_value *slots);
nn_value *net_cmam(nn_graph *graph, nn_name name, const model_config *config, nn_value *point,
                   nn_value *tokens);

/* Each branch's own classifier. `keys` is dropout's. */
nn_value *net_point_head(nn_graph *graph, nn_name name, const model_config *config, nn_value *point,
                         int classes, nn_value *keys);
nn_value *net_view_head(nn_graph *graph, nn_name name, const model_config *config, nn_value *maps,
                        int classes, nn_value *keys);

/* ---- scapvnet.c ---- */

typedef struct {
    nn_value *points; /* F32 [items, points, 1, 3] */
    nn_value *views;  /* U8 [items * views, side, side, 1] */
    nn_value *slots;  /* S32 [items, 1 + views, 1, 1]: 0, then 1 + each view's camera. NULL with all views */
} net_inputs;

enum { FEATURE_POINT, FEATURE_OBJECT, FEATURE_VIEW, FEATURE_COUNT };

/* What the branches give the aggregation. `maps` is for the view branch's head. */
typedef struct {
    nn_value *levels[FEATURE_COUNT], *maps;
} net_features;

net_inputs net_make_inputs(nn_graph *graph, const model_config *config, int items, int points, int views);
nn_value *net_point_branch(nn_graph *graph, const model_config *config, const net_inputs *inputs);
nn_value *net_view_branch(nn_graph *graph, const model_config *config, const net_inputs *inputs);
net_features net_extract(nn_graph *graph, const model_config *config, const net_inputs *inputs);
/* The descriptor, before it is scaled to unit length. */
nn_value *net_aggregate(nn_graph *graph, const model_config *config, const net_features *features,
                        nn_value *slots);
/* ArcFace's cosines between descriptors and classes. */
nn_value *net_cosines(nn_graph *graph, nn_value *descriptor, int classes);

#endif
