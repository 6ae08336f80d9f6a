/* The networks' parts. Each builds a piece of graph, for every mode and precision alike. Tensors are named as
 * in bench/scapvnet.py and bench/t3drn.py. */
#ifndef NET_NETWORK_H
#define NET_NETWORK_H

#include "net/config.h"
#include "nn/graph.h"

/* Without `keys`, as in describing, nothing is dropped. */
typedef struct {
    nn_value *keys;
    float rate;
} net_dropout;

/* ---- layers.c ---- */

nn_value *net_dense(nn_graph *graph, nn_name name, nn_value *x, int outputs); /* with a bias */
/* Linear, batch norm and ReLU, as NAME.0 and NAME.1. */
nn_value *net_dense_unit(nn_graph *graph, nn_name name, nn_value *x, int outputs);
nn_value *net_self_attention(nn_graph *graph, nn_name name, nn_value *tokens, int heads);
/* For a query of one row, with no output projection. */
nn_value *net_one_query_attention(nn_graph *graph, nn_name name, nn_value *query, nn_value *tokens,
                                  int heads);

/* NAME.mlp.0, the activation, and NAME.mlp.2 back to the input's width. */
nn_value *net_mlp(nn_graph *graph, nn_name name, nn_value *x, int hidden,
                  nn_value *(*activation)(nn_graph *, nn_value *));
/* What follows attention in a post-norm layer: add and norm, a ReLU MLP, add and norm. */
nn_value *net_post_norm(nn_graph *graph, nn_name name, nn_value *attended, nn_value *x, int hidden,
                        float epsilon);
nn_value *net_pixels(nn_graph *graph, const model_config *config, nn_value *images);

/* ---- vit.c, positions.c, svam.c ---- */

static inline int net_vit_length(const model_config *config) {
    int side = config->sample.side / config->vit.patch;
    return 1 + side * side;
}

nn_value *net_vit_tokens(nn_graph *graph, const model_config *config, nn_value *images);
/* The last layer includes the final norm. With `class_only`, it gives the class token alone. */
nn_value *net_vit_layer(nn_graph *graph, const model_config *config, nn_value *x, int layer, bool class_only);
nn_value *net_vit_below(nn_graph *graph, const model_config *config, nn_value *images, int layers);
nn_value *net_vit(nn_graph *graph, const model_config *config, nn_value *images, bool class_only);

/* Both tables start with the class token's position. Sides are at most SAMPLE_MAX_SIDE. */
void net_resample_positions(float *to, int to_side, const float *from, int from_side, int width,
                            bool antialiased);

/* Each view's class token, with the guided one added. */
nn_value *net_svam(nn_graph *graph, const model_config *config, nn_value *tokens, nn_value *cameras);

/* ---- dgcnn.c, view_cnn.c, imam.c, cmam.c ---- */

nn_value *net_dgcnn(nn_graph *graph, nn_name name, const model_config *config, nn_value *points);
#define VIEW_HEAD_PREFIX "view_head"
enum { ALEXNET_HIDDEN = 4096 };
/* A feature map for each image, and the one vector that the image network makes of it. */
nn_value *net_image_maps(nn_graph *graph, const model_config *config, nn_value *images);
nn_value *net_image_vectors(nn_graph *graph, const model_config *config, nn_value *images);
/* `slots`, which may be NULL, picks each token's place among the class token and `tokens` positions. */
nn_value *net_imam(nn_graph *graph, nn_name name, const model_config *config, nn_value *features, int tokens,
                   nn_value *slots);
nn_value *net_cmam(nn_graph *graph, nn_name name, const model_config *config, nn_value *point,
                   nn_value *tokens);

/* Each branch's own classifier. */
nn_value *net_point_head(nn_graph *graph, nn_name name, nn_value *point, int classes, net_dropout dropout);
nn_value *net_view_head(nn_graph *graph, const model_config *config, nn_value *maps, int classes,
                        net_dropout dropout);

/* ---- network.c ---- */

typedef struct {
    int items;
    nn_value *points;  /* F32 [items, points, 1, 3] */
    nn_value *views;   /* U8 [items * views, side, side, 1]; a photo has three channels */
    nn_value *slots;   /* S32 [items, 1 + views, 1, 1]: 0, then 1 + each view's camera. NULL with all views */
    nn_value *cameras; /* T3DRN's: S32 [items * views, 1, 1, 1] */
} net_inputs;

typedef struct {
    nn_value *embedding; /* not yet of unit length */
    nn_value *scores;    /* for each class; may be NULL where descriptor.classes is 0 */
} net_outputs;

typedef enum {
    TRAINS_NEVER,
    TRAINS_IN_STAGES,
    TRAINS_ON_PHOTOS,
    TRAINS_ON_SCANS,
    TRAINS_IN_STUDIO,
    TRAINING_WAYS
} net_training;

/* What a network takes, besides a shape's views, and what it gives. */
typedef struct {
    const char *name, *title; /* in presets, and in messages */
    bool takes_points, takes_photos;
    bool takes_cameras, takes_slots; /* how it learns which views it has: see net_inputs */
    bool takes_sides;                /* and nothing else: see net_sides() */
    bool takes_crops;                /* of photos, and nothing else: see net_studio() */
    bool needs_vit;
    /* For one shape or photo. */
    net_outputs (*describe)(nn_graph *graph, const model_config *config, const net_inputs *inputs,
                            int classes);
    int (*embedding_width)(const model_config *config);
    const char *class_weights; /* the tensor with a row for each class, or NULL */
    bool cosine_scores;        /* a class's score is the cosine with its row, which loss.scale sharpens */
    net_training training;
} network_kind;

const network_kind *net_kind(const model_config *config);

static inline bool config_reads_points(const model_config *config) {
    return net_kind(config)->takes_points && config->fusion != FUSION_VIEWS;
}
static inline bool config_reads_views(const model_config *config) { return config->fusion != FUSION_POINTS; }

net_inputs net_make_inputs(nn_graph *graph, const model_config *config, int items, int points, int views);
net_inputs net_make_photo_input(nn_graph *graph, const model_config *config);
/* Replaces scores with the softmax of `sharpness` times them. */
void net_soften(float *scores, int count, float sharpness);
/* From a row an image to one row. */
nn_value *net_pool_views(nn_graph *graph, const model_config *config, nn_value *x);

/* ---- sides.c, matching.c ---- */

enum { SIDE_PICTURE_SIZE = 32 };
nn_value *net_make_side_input(nn_graph *graph, int items);
/* A vector of unit length for each picture of a side. */
nn_value *net_sides(nn_graph *graph, const model_config *config, nn_value *pictures);
/* `vectors` are n scans and then their n sides, and `labels` give each pair's shape. Each scan must pick a
 * side of its shape, and each side a scan. Controls and results are those of nn_cross_entropy(), without
 * margin or smoothing. The scale is at most 40. */
nn_value *net_matching_loss(nn_graph *graph, nn_value *vectors, nn_value *labels, nn_value *controls);

/* ---- studio.c ---- */

enum { STUDIO_PICTURE_SIZE = 80 };
nn_value *net_make_studio_input(nn_graph *graph, int items);
/* The embeddings of the first `described` pictures. The one score of each picture is the logit that it frames
 * a part. */
net_outputs net_studio(nn_graph *graph, const model_config *config, nn_value *pictures, int described);

/* ---- t3drn.c ---- */

net_outputs net_t3drn(nn_graph *graph, const model_config *config, const net_inputs *inputs, int classes);

/* ---- scapvnet.c ---- */

enum { FEATURE_POINT, FEATURE_OBJECT, FEATURE_VIEW, FEATURE_COUNT };

/* What the branches give the aggregation. `maps` is for the view branch's head. What
 * aggregate.form leaves out is NULL. */
typedef struct {
    nn_value *levels[FEATURE_COUNT], *maps;
} net_features;

nn_value *net_point_branch(nn_graph *graph, const model_config *config, const net_inputs *inputs);

net_features net_extract(nn_graph *graph, const model_config *config, const net_inputs *inputs);
/* The descriptor, before it is scaled to unit length. */
nn_value *net_aggregate(nn_graph *graph, const model_config *config, const net_features *features,
                        nn_value *slots);
net_outputs net_scapvnet(nn_graph *graph, const model_config *config, const net_inputs *inputs, int classes);
/* ArcFace's cosines between descriptors and classes. */
nn_value *net_cosines(nn_graph *graph, nn_value *descriptor, int classes);

#endif
