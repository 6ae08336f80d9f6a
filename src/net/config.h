/* The settings of a model: all that decides its descriptors, besides its weights. */
#ifndef NET_CONFIG_H
#define NET_CONFIG_H

#include "base/settings.h"
#include "sample/photo.h"
#include "sample/sample.h"

/* Places in the table of networks. A backbone is an imported image network, which describes photos and views
 * as it is. */
enum { NETWORK_SCAPVNET, NETWORK_T3DRN, NETWORK_BACKBONE, NETWORK_SIDES, NETWORK_STUDIO, NETWORK_COUNT };
#define NETWORK_NAMES "sca-pvnet t3drn backbone sides studio"

enum {
    BACKBONE_ALEXNET,
    BACKBONE_RESNET18,
    BACKBONE_RESNET34,
    BACKBONE_RESNET50,
    BACKBONE_RESNET101,
    BACKBONE_RESNET152,
    BACKBONE_SMALL,
    BACKBONE_VIT
};
enum { FUSION_WHOLE, FUSION_POINTS, FUSION_VIEWS, FUSION_JOINED, FUSION_OBJECT_LEVEL, FUSION_VIEW_LEVEL };
enum { VIT_PRE_NORM, VIT_POST_NORM };
enum { POOLING_MAX, POOLING_MEAN };
enum { VIT_MAX_DEPTH = 32, VIT_MAX_BLOCKS = 8, MOST_MEMBERS = 8 };

typedef struct {
    int network, members;
    sample_settings sample;
    photo_settings photo;
    float pixel_mean[3], pixel_deviation[3];

    int neighbours, transform, point_outputs;
    setting_list point_widths;
    int backbone;
    setting_list view_widths;
    struct {
        int width, depth, heads, hidden, patch, form, blocks;
        float epsilon;
    } vit;
    int fusion, width, hidden, heads;
    int descriptor, descriptor_norm, pooling, fingerprint;
    float class_share, class_sharpness;

    /* Training uses these too. `scale` sharpens ArcFace's cosines; T3DRN guides views only if one of its two
     * terms has trained that; and `align_shapes` gives shapes a classifier of their own. */
    float scale;
    struct {
        float lambda, beta, domain_weight;
        int svam;
    } adapt;
    int align_shapes;

    uint64_t given; /* a bit for each key that was set */
} model_config;

#endif
