#include "import/convert.h"

#include "base/memory.h"
#include "base/options.h"
#include "import/family.h"

#include <fnmatch.h>
#include <string.h>

static bool matches(const char *pattern, const foreign_tensor *tensor) {
    return fnmatch(pattern, tensor->name, 0) == 0;
}

/* Only the message depends on this table: any tensor that is left unread is refused in the end. */
static ssk_status refuse_known_variants(const archive *tensors) {
    static const struct {
        const char *pattern, *feature;
    } variants[] = {{"*reg*_token*", "register tokens"},
                    {"*dist*_token", "a distillation token"},
                    {"*norm_pre.*", "a norm before the first block"},
                    {"*fc_norm.*", "pooling of the patch tokens"},
                    {"*attn_pool.*", "attention pooling"},
                    {"*.[qk]_norm.*", "normalised queries and keys"},
                    {"*rel*_pos*", "relative positions"},
                    {"*.mlp.weights_in.*", "a SwiGLU layer"},
                    {"*.mlp.gate_proj.*", "a SwiGLU layer"},
                    {"*.mlp.w12.*", "a SwiGLU layer"},
                    {"*.se.*", "squeeze-and-excitation blocks"},
                    {"conv1.0.*", "a deep stem"},
                    {"*.downsample.2.*", "pooled shortcuts"}};
    for (size_t v = 0; v < COUNT_OF(variants); v++)
        for (size_t i = 0; i < tensors->count; i++)
            if (matches(variants[v].pattern, &tensors->tensors[i]))
                return FAIL(SSK_UNSUPPORTED, "has %s (tensor %.100s), which Shapeseek does not compute",
                            variants[v].feature, tensors->tensors[i].name);
    return SSK_OK;
}

/* Classifiers, and what only training needs. */
static bool is_dispensable(const conversion *job, const foreign_tensor *tensor) {
    static const char *const starts[] = {"head.", "fc.", "classifier.", "pooler.dense."};
    const char *inner = after(tensor->name, job->prefix);
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (after(inner ? inner : tensor->name, starts[i]))
            return true;
    return matches("*.num_batches_tracked", tensor) || matches("*mask_token", tensor);
}

static ssk_status refuse_leftovers(const conversion *job) {
    for (size_t i = 0; i < job->tensors->count; i++) {
        const foreign_tensor *tensor = &job->tensors->tensors[i];
        if (!tensor->read && !is_dispensable(job, tensor))
            return archive_refuse_unread(tensor);
    }
    return SSK_OK;
}

ssk_status convert_check_kind(json_t *config) {
    return timm_architecture(config) ? SSK_OK : expect_word(config, "model_type", "vit dinov2");
}

static ssk_status recognise(conversion *job, const family **found) {
    static const char *const prefixes[] = {"", "vit.", "dinov2.", "module."};
    static const family *const families[] = {&timm_vit_family, &transformers_vit_family, &resnet_family,
                                             &alexnet_family};
    job->architecture = timm_architecture(job->config);
    TRY(convert_check_kind(job->config));
    TRY(refuse_known_variants(job->tensors));
    for (size_t p = 0; p < COUNT_OF(prefixes); p++)
        for (size_t f = 0; f < COUNT_OF(families); f++) {
            job->prefix = prefixes[p];
            *found = families[f];
            if (has_tensor_under(job, (*found)->markers[0]) || has_tensor_under(job, (*found)->markers[1]))
                return SSK_OK;
        }
    if (job->architecture)
        return refuse_architecture(job);
    return FAIL(SSK_UNSUPPORTED, "not a ResNet, AlexNet, ViT or DINOv2 (its first tensor is %.100s)",
                job->tensors->count ? job->tensors->tensors[0].name : "absent");
}

static ssk_status configure(const conversion *job, model_config *config) {
    size_t count = job->derived_count + job->override_count;
    const char **settings = NEW(const char *, count);
    if (!settings)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        settings[i] = i < job->derived_count ? job->derived[i] : job->overrides[i - job->derived_count];
    ssk_status status = config_from_preset("backbone", settings, count, config);
    free(settings);
    return status;
}

ssk_status convert_pretrained(pretrained *network, const char *const *overrides, size_t override_count,
                              const ssk_options *options, neural_model **model) {
    conversion job = {.tensors = &network->tensors,
                      .config = network->config,
                      .preprocessor = network->preprocessor,
                      .overrides = overrides,
                      .override_count = override_count};
    const family *kind;
    model_config config;
    *model = NULL;
    TRY(recognise(&job, &kind));
    TRY(kind->describe(&job));
    TRY(derive_preparation(&job));
    TRY(configure(&job, &config));
    TRY(model_new(&config, NULL, 0, 0, model));
    TRY(model_declare(*model));
    const nn_weights *weights = &(*model)->weights;
    for (size_t i = 0; i < weights->count; i++) {
        TRY(kind->fill(&job, weights->tensors[i]));
        TRY(report_progress(options, "converting", i + 1, weights->count));
    }
    return refuse_leftovers(&job);
}
