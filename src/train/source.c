#include "train/source.h"

#include "base/memory.h"
#include "cluster/cluster.h"
#include "import/convert.h"
#include "import/hub.h"

#include <string.h>
#include <unistd.h>

static ssk_status read_preset(training_run *run, const char *name, const neural_model *source) {
    return preset_read(name, source ? &source->config : NULL, run->request->overrides,
                       run->request->override_count, &run->context.preset);
}

static ssk_status note_source(training_run *run, const char *mark) {
    return json_object_set_new(run->identity, IDENTITY_SOURCE, json_string(mark))
               ? FAIL(SSK_NO_MEMORY, "out of memory")
               : SSK_OK;
}

/* Only the first rank asks the hub. The others read its cache. */
static ssk_status fetch_once(const char *name, const ssk_options *options, path_text *folder) {
    *folder = (path_text){0};
    if (cluster_leads(options->cluster))
        TRY(hub_fetch(name, options, folder));
    cluster_merge(options->cluster, folder, sizeof *folder);
    return SSK_OK;
}

static ssk_status import_from_hub(const char *name, const ssk_options *options, neural_model **model) {
    path_text folder;
    TRY(fetch_once(name, options, &folder));
    pretrained network;
    ssk_status status = pretrained_open(&network, folder.text);
    if (status == SSK_OK)
        status = error_about(name, convert_pretrained(&network, NULL, 0, options, model));
    pretrained_close(&network);
    return status;
}

static ssk_status ask_for_weights(const char *preset, const model_config *config) {
    if (config->backbone != BACKBONE_ALEXNET)
        return FAIL(SSK_INVALID, "%s: needs a model of `shapeseek import` to start from, or 'none'", preset);
    return FAIL(
        SSK_INVALID,
        "%s: starts from ImageNet's AlexNet, which torchvision publishes only as a pickle. Convert it: "
        "python3 -c 'import torchvision.models as m, safetensors.torch as s; "
        "s.save_file(m.alexnet(weights=\"DEFAULT\").state_dict(), \"torch.safetensors\")' && "
        "shapeseek import torch.safetensors -o alexnet.safetensors. Then start from "
        "alexnet.safetensors, or from 'none' for random weights",
        preset);
}

static bool is_same_image_network(const model_config *a, const model_config *b) {
    return a->backbone == b->backbone && a->vit.width == b->vit.width && a->vit.depth == b->vit.depth &&
           a->vit.heads == b->vit.heads && a->vit.hidden == b->vit.hidden && a->vit.patch == b->vit.patch &&
           a->vit.form == b->vit.form;
}

/* The preset's weights are for its own image network, and not for one that the overrides put there. */
static ssk_status choose_source(training_run *run, const char *preset) {
    const training_preset *given = &run->context.preset;
    training_preset plain;
    TRY(read_preset(run, preset, NULL));
    TRY(preset_read(preset, NULL, NULL, 0, &plain));
    bool applies = config_reads_views(&given->model) && (strcmp(given->run.from, plain.run.from) != 0 ||
                                                         is_same_image_network(&given->model, &plain.model));
    snprintf(run->source_name, sizeof run->source_name, "%s", applies ? given->run.from : FROM_NOTHING);
    return SSK_OK;
}

ssk_status run_open_source(training_run *run, const char *preset) {
    if (!run->request->from)
        TRY(choose_source(run, preset));
    const char *name = run_source_name(run);
    if (strcmp(name, FROM_NOTHING) == 0) {
        TRY(note_source(run, ""));
        return read_preset(run, preset, NULL);
    }
    if (strcmp(name, FROM_USER) == 0)
        return ask_for_weights(preset, &run->context.preset.model);
    if (access(name, F_OK) == 0 || !is_hub_name(name)) {
        TRY(model_load(name, &run->source));
        TRY(note_source(run, model_checksum(run->source)));
        return read_preset(run, preset, run->source);
    }
    TRY(note_source(run, name));
    if (!run->saved)
        TRY(import_from_hub(name, &run->context.options, &run->source));
    return read_preset(run, preset, run->saved ? run->saved : run->source);
}
