/* timm's and torchvision's ResNets, and torchvision's AlexNet. */
#include "base/memory.h"
#include "import/family.h"

#include <string.h>

enum { STAGES = 4, FIRST_STAGE_NUMBER = 4, ALEXNET_CELLS = 36, ALEXNET_CHANNELS = 256 };

static ssk_status describe_cnn(conversion *job, const char *name) {
    if (job->architecture && strcmp(job->architecture, name) != 0)
        return FAIL(SSK_UNSUPPORTED,
                    "the tensors are named as %s's, but " CONFIG_FILE
                    " says %.100s, which computes otherwise",
                    name, job->architecture);
    TRY(refuse_transformers_config(job));
    TRY(expect_word(job->config, "global_pool", "avg"));
    TRY(check_timm_arguments(job, "zero_init_last"));
    job->photos = imagenet_preparation;
    derive(job, "views.backbone=%s", name);
    derive(job, "views.size=%d", USUAL_SIDE);
    return SSK_OK;
}

static ssk_status describe_resnet(conversion *job) {
    static const struct {
        const char *name;
        bool bottleneck;
        int blocks[STAGES];
    } resnets[] = {{"resnet18", false, {2, 2, 2, 2}},
                   {"resnet34", false, {3, 4, 6, 3}},
                   {"resnet50", true, {3, 4, 6, 3}},
                   {"resnet101", true, {3, 4, 23, 3}},
                   {"resnet152", true, {3, 8, 36, 3}}};
    bool bottleneck = has_tensor_under(job, "layer1.0.conv3.") || has_tensor_under(job, "layer1.0.bn3.");
    int blocks[STAGES];
    for (int i = 0; i < STAGES; i++)
        blocks[i] = count_numbered(job, nn_child(NN_ROOT, "layer%d.", i + 1).text);
    for (size_t i = 0; i < COUNT_OF(resnets); i++)
        if (resnets[i].bottleneck == bottleneck && memcmp(resnets[i].blocks, blocks, sizeof blocks) == 0)
            return describe_cnn(job, resnets[i].name);
    return FAIL(SSK_UNSUPPORTED,
                "layer1 to layer4 have %d, %d, %d and %d %s blocks, unlike ResNet-18, 34, 50, 101 and 152",
                blocks[0], blocks[1], blocks[2], blocks[3], bottleneck ? "bottleneck" : "basic");
}

/* Splits our "view_net.4.0.conv1.weight" into 4 and ".0.conv1.weight". */
static int layer_number(const nn_tensor *tensor, char **rest) {
    return (int)strtol(strchr(tensor->name.text, '.') + 1, rest, 10);
}

static ssk_status fill_resnet(conversion *job, nn_tensor *tensor) {
    char *rest;
    int number = layer_number(tensor, &rest);
    nn_name name = number >= FIRST_STAGE_NUMBER
                       ? source_name(job, "layer%d%s", number - FIRST_STAGE_NUMBER + 1, rest)
                       : source_name(job, "%s%s", number == 0 ? "conv1" : "bn1", rest);
    return archive_read(job->tensors, name.text, tensor->dims, tensor->data);
}

static ssk_status describe_alexnet(conversion *job) {
    TRY(describe_cnn(job, "alexnet"));
    /* VGG and others name their layers in the same way. */
    return error_about(
        "read as AlexNet",
        archive_expect(job->tensors, source_name(job, "features.0.weight").text, (nn_dims){{64, 3, 11, 11}}));
}

static void put_channels_last(nn_tensor *weight) {
    float row[ALEXNET_CHANNELS][ALEXNET_CELLS];
    for (float *to = weight->data; to < weight->data + weight->count;) {
        memcpy(row, to, sizeof row);
        for (int cell = 0; cell < ALEXNET_CELLS; cell++)
            for (int channel = 0; channel < ALEXNET_CHANNELS; channel++)
                *to++ = row[channel][cell];
    }
}

static ssk_status fill_alexnet(conversion *job, nn_tensor *tensor) {
    char *rest;
    int number = layer_number(tensor, &rest);
    nn_name name = after(tensor->name.text, "view_head.")
                       ? source_name(job, "classifier.%d%s", number == 0 ? 1 : 4, rest)
                       : source_name(job, "features.%d%s", number, rest);
    bool flattens = strcmp(tensor->name.text, "view_head.0.weight") == 0;
    if (flattens && tensor->dims.sizes[1] != ALEXNET_CELLS * ALEXNET_CHANNELS)
        return FAIL(SSK_INVALID, "AlexNet's dense layers need a views.size from 223 to 254");
    TRY(archive_read(job->tensors, name.text, tensor->dims, tensor->data));
    if (flattens)
        put_channels_last(tensor);
    return SSK_OK;
}

const family resnet_family = {{"layer1.", "layer4."}, describe_resnet, fill_resnet};
const family alexnet_family = {{"features.0.", "features.10."}, describe_alexnet, fill_alexnet};
