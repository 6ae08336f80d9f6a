#include "import/siglip.h"

#include "base/file.h"
#include "base/options.h"
#include "import/family.h"
#include "nn/compact.h"
#include "siglip/file.h"
#include "siglip/tokenizer.h"

#include <unistd.h>

enum { TOKENIZER_LIMIT = 64 << 20 };

bool is_siglip(json_t *config) {
    const char *type = json_string_value(json_object_get(config, "model_type"));
    return type && strcmp(type, "siglip") == 0;
}

typedef struct {
    archive *tensors;
    const ssk_options *options;
    bool coded;
    siglip_config config;
    siglip_draft draft;
    float *floats; /* the tensor in hand */
    size_t capacity;
    ssk_buffer tokenizer;
} siglip_job;

/* ---- Settings. What the JSON files leave out is as in transformers. ---- */

static ssk_status read_overrides(const char *const *overrides, size_t count, bool *coded) {
    *coded = true;
    for (size_t i = 0; i < count; i++) {
        *coded = strcmp(overrides[i], "weights.bits=8") == 0;
        if (!*coded && strcmp(overrides[i], "weights.bits=32") != 0)
            return FAIL(SSK_INVALID, "%.100s: SigLIP's only setting is weights.bits=8 or 32", overrides[i]);
    }
    return SSK_OK;
}

static ssk_status read_encoder(json_t *config, siglip_encoder *sizes) {
    *sizes = (siglip_encoder){.width = 768, .hidden = 3072, .depth = 12, .heads = 12, .epsilon = 1e-6};
    TRY(read_count(config, "hidden_size", &sizes->width));
    TRY(read_count(config, "intermediate_size", &sizes->hidden));
    TRY(read_count(config, "num_hidden_layers", &sizes->depth));
    TRY(read_count(config, "num_attention_heads", &sizes->heads));
    TRY(read_number(config, "layer_norm_eps", &sizes->epsilon));
    return expect_word(config, "hidden_act", "gelu_pytorch_tanh");
}

static ssk_status read_preparation(const pretrained *network, siglip_config *config) {
    conversion job = {.preprocessor = network->preprocessor,
                      .photos = {{0.5, 0.5, 0.5}, {0.5, 0.5, 0.5}, 1, .bicubic = true, .stretch = true}};
    TRY(derive_preparation(&job));
    if (!job.photos.stretch || job.photos.crop != 1)
        return FAIL(SSK_UNSUPPORTED, PREPROCESSOR_FILE " crops photos, which SigLIP's own does not");
    config->filter = job.photos.bicubic ? FILTER_BICUBIC : FILTER_BILINEAR;
    memcpy(config->mean, job.photos.mean, sizeof config->mean);
    memcpy(config->deviation, job.photos.deviation, sizeof config->deviation);
    return SSK_OK;
}

static ssk_status read_config(pretrained *network, siglip_config *config) {
    json_t *vision = json_object_get(network->config, "vision_config");
    json_t *text = json_object_get(network->config, "text_config");
    float scale, bias;
    *config = (siglip_config){.side = 224, .patch = 16, .length = 64, .vocabulary = 32000};
    TRY(read_encoder(vision, &config->pictures));
    TRY(read_count(vision, "image_size", &config->side));
    TRY(read_count(vision, "patch_size", &config->patch));
    TRY(read_encoder(text, &config->texts));
    TRY(read_count(text, "max_position_embeddings", &config->length));
    TRY(read_count(text, "vocab_size", &config->vocabulary));
    TRY(read_preparation(network, config));
    TRY(archive_read(&network->tensors, "logit_scale", (nn_dims){{1}}, &scale));
    TRY(archive_read(&network->tensors, "logit_bias", (nn_dims){{1}}, &bias));
    config->scale = exp(fmin(scale, 20));
    config->bias = bias;
    return siglip_config_check(config);
}

static ssk_status check_tokenizer_config(path_text path) {
    if (access(path.text, F_OK) != 0)
        return SSK_OK;
    json_t *config;
    ssk_status status = file_read_object(path.text, &config);
    const char *padding = json_string_value(json_object_get(config, "pad_token"));
    if (json_is_false(json_object_get(config, "do_lower_case")) || (padding && strcmp(padding, "</s>") != 0))
        status = FAIL(SSK_UNSUPPORTED, TOKENIZER_CONFIG_FILE " keeps capitals or pads unlike SigLIP's own");
    json_decref(config);
    return status;
}

/* An installation that cannot tokenize finds out now, and not after it has filled an index. */
static ssk_status read_tokenizer(siglip_job *job, const char *folder) {
    TRY(check_tokenizer_config(path_inside(folder, TOKENIZER_CONFIG_FILE)));
    TRY(file_read(path_inside(folder, TOKENIZER_FILE).text, TOKENIZER_LIMIT, &job->tokenizer));
    tokenizer trial = {0};
    ssk_status status =
        tokenizer_open(&trial, job->tokenizer.bytes, job->tokenizer.size, job->config.vocabulary);
    tokenizer_close(&trial);
    return status;
}

/* ---- Tensors ---- */

/* Into `floats`, from place `at` on. The shape is checked before anything is allocated for it. */
static ssk_status take(siglip_job *job, size_t at, nn_name source, nn_dims dims) {
    TRY(archive_expect(job->tensors, source.text, dims));
    TRY(RESERVE(job->floats, job->capacity, at + nn_dims_count(dims)));
    TRY(archive_read(job->tensors, source.text, dims, job->floats + at));
    size_t done = 0;
    for (size_t i = 0; i < job->tensors->count; i++)
        done += job->tensors->tensors[i].read;
    return report_progress(job->options, "converting", done, job->tensors->count);
}

static ssk_status put(siglip_job *job, nn_name name, nn_dims dims, const float *values) {
    void *data;
    TRY(siglip_draft_add(&job->draft, name, dims, &data));
    memcpy(data, values, nn_dims_count(dims) * sizeof *values);
    return SSK_OK;
}

static ssk_status put_matrix(siglip_job *job, nn_name name, int outputs, int depth, float *weights) {
    nn_dims dims = nn_compact_dims(outputs, depth);
    void *panels, *scales = NULL;
    TRY(siglip_draft_add(&job->draft, nn_child(name, job->coded ? NN_CODES_NAME : "panels"), dims, &panels));
    if (job->coded) {
        TRY(siglip_draft_add(&job->draft, nn_child(name, "scales"), (nn_dims){{dims.sizes[0] * NN_PANEL}},
                             &scales));
        panels = (char *)scales - nn_dims_count(dims); /* the draft may have moved */
    }
    return nn_compact_store(weights, outputs, depth, panels, scales);
}

/* A module's weight, of the shape `dims`, and its bias. */
static ssk_status copy_module(siglip_job *job, nn_name name, nn_name source, nn_dims dims) {
    nn_dims bias = {{dims.sizes[0]}};
    TRY(take(job, 0, nn_child(source, "weight"), dims));
    TRY(put(job, nn_child(name, "weight"), dims, job->floats));
    TRY(take(job, 0, nn_child(source, "bias"), bias));
    return put(job, nn_child(name, "bias"), bias, job->floats);
}

/* One layer that gives the outputs of `count` side by side. */
static ssk_status join_linears(siglip_job *job, nn_name name, const nn_name *sources, int count, int outputs,
                               int depth) {
    for (size_t i = 0; i < (size_t)count; i++)
        TRY(take(job, i * outputs * depth, nn_child(sources[i], "weight"), (nn_dims){{outputs, depth}}));
    TRY(put_matrix(job, name, count * outputs, depth, job->floats));
    for (size_t i = 0; i < (size_t)count; i++)
        TRY(take(job, i * outputs, nn_child(sources[i], "bias"), (nn_dims){{outputs}}));
    return put(job, nn_child(name, "bias"), (nn_dims){{count * outputs}}, job->floats);
}

static ssk_status convert_linear(siglip_job *job, nn_name name, nn_name source, int outputs, int depth) {
    return join_linears(job, name, &source, 1, outputs, depth);
}

static ssk_status convert_mlp(siglip_job *job, nn_name name, nn_name source, const char *norm,
                              const siglip_encoder *sizes) {
    int width = sizes->width, hidden = sizes->hidden;
    TRY(copy_module(job, nn_child(name, "norm2"), nn_child(source, "%s", norm), (nn_dims){{width}}));
    TRY(convert_linear(job, nn_child(name, "mlp.0"), nn_child(source, "mlp.fc1"), hidden, width));
    return convert_linear(job, nn_child(name, "mlp.2"), nn_child(source, "mlp.fc2"), width, hidden);
}

static ssk_status convert_layer(siglip_job *job, nn_name name, nn_name source, const siglip_encoder *sizes) {
    int width = sizes->width;
    nn_name attention = nn_child(source, "self_attn");
    nn_name parts[] = {nn_child(attention, "q_proj"), nn_child(attention, "k_proj"),
                       nn_child(attention, "v_proj")};
    TRY(copy_module(job, nn_child(name, "norm1"), nn_child(source, "layer_norm1"), (nn_dims){{width}}));
    TRY(join_linears(job, nn_child(name, "joint"), parts, 3, width, width));
    TRY(convert_linear(job, nn_child(name, "output"), nn_child(attention, "out_proj"), width, width));
    return convert_mlp(job, name, source, "layer_norm2", sizes);
}

static ssk_status convert_encoder(siglip_job *job, nn_name tower, nn_name source, const char *norm,
                                  const siglip_encoder *sizes, int rows) {
    TRY(take(job, 0, nn_child(source, "embeddings.position_embedding.weight"),
             (nn_dims){{rows, sizes->width}}));
    TRY(put(job, nn_child(tower, "positions"), (nn_dims){{1, rows, sizes->width}}, job->floats));
    for (int i = 0; i < sizes->depth; i++)
        TRY(convert_layer(job, nn_child(tower, "layers.%d", i), nn_child(source, "encoder.layers.%d", i),
                          sizes));
    return copy_module(job, nn_child(tower, "norm"), nn_child(source, "%s", norm), (nn_dims){{sizes->width}});
}

/* A head's score of the patch z is q . (K z) / sqrt(size), which is (K' q / sqrt(size)) . z. The key's bias
 * adds the same to every score. `weights` are the query's and then the key's. */
static void fold_probes(float *probes, const float *probe, const float *weights, const float *bias,
                        const siglip_encoder *sizes) {
    size_t width = (size_t)sizes->width, size = width / sizes->heads;
    memset(probes, 0, sizes->heads * width * sizeof *probes);
    for (size_t row = 0; row < width; row++) {
        double query = bias[row];
        for (size_t c = 0; c < width; c++)
            query += (double)weights[row * width + c] * probe[c];
        nn_add_scaled(probes + row / size * width, weights + (width + row) * width, width,
                      (float)(query / sqrt((double)size)));
    }
}

static ssk_status convert_pool(siglip_job *job, nn_name name, nn_name source, const siglip_encoder *sizes) {
    int width = sizes->width;
    size_t matrix = (size_t)width * width, bias = 3 * matrix, probe = bias + 3 * (size_t)width;
    void *probes;
    TRY(take(job, 0, nn_child(source, "attention.in_proj_weight"), (nn_dims){{3 * width, width}}));
    TRY(take(job, bias, nn_child(source, "attention.in_proj_bias"), (nn_dims){{3 * width}}));
    TRY(take(job, probe, nn_child(source, "probe"), (nn_dims){{1, 1, width}}));
    TRY(siglip_draft_add(&job->draft, nn_child(name, "probes"), (nn_dims){{1, sizes->heads, width}},
                         &probes));
    fold_probes(probes, job->floats + probe, job->floats, job->floats + bias, sizes);
    TRY(put_matrix(job, nn_child(name, "value"), width, width, job->floats + 2 * matrix));
    TRY(put(job, nn_child(name, "value.bias"), (nn_dims){{width}}, job->floats + probe - width));
    TRY(convert_linear(job, nn_child(name, "output"), nn_child(source, "attention.out_proj"), width, width));
    return convert_mlp(job, name, source, "layernorm", sizes);
}

static ssk_status convert_pictures(siglip_job *job) {
    const nn_name tower = {SIGLIP_PICTURES}, source = {"vision_model"};
    const siglip_config *config = &job->config;
    TRY(copy_module(job, nn_child(tower, "patches"), nn_child(source, "embeddings.patch_embedding"),
                    (nn_dims){{config->pictures.width, 3, config->patch, config->patch}}));
    TRY(convert_encoder(job, tower, source, "post_layernorm", &config->pictures, siglip_patches(config)));
    return convert_pool(job, nn_child(tower, "pool"), nn_child(source, "head"), &config->pictures);
}

static ssk_status convert_texts(siglip_job *job) {
    const nn_name tower = {SIGLIP_TEXTS}, source = {"text_model"};
    const siglip_config *config = &job->config;
    int width = config->texts.width;
    void *bytes;
    TRY(take(job, 0, nn_child(source, "embeddings.token_embedding.weight"),
             (nn_dims){{config->vocabulary, width}}));
    TRY(put_matrix(job, nn_child(tower, "tokens"), config->vocabulary, width, job->floats));
    TRY(convert_encoder(job, tower, source, "final_layer_norm", &config->texts, config->length));
    TRY(convert_linear(job, nn_child(tower, "head"), nn_child(source, "head"), config->pictures.width,
                       width));
    TRY(siglip_draft_add(&job->draft, (nn_name){SIGLIP_TOKENIZER}, (nn_dims){{(int)job->tokenizer.size}},
                         &bytes));
    memcpy(bytes, job->tokenizer.bytes, job->tokenizer.size);
    return SSK_OK;
}

static ssk_status convert(siglip_job *job, pretrained *network, ssk_buffer *file) {
    size_t parameters = 0;
    TRY(read_config(network, &job->config));
    TRY(read_tokenizer(job, network->folder.text));
    TRY(convert_pictures(job));
    TRY(convert_texts(job));
    for (size_t i = 0; i < job->tensors->count; i++) {
        const foreign_tensor *tensor = &job->tensors->tensors[i];
        if (!tensor->read)
            return archive_refuse_unread(tensor);
        parameters += nn_dims_count(tensor->dims);
    }
    return siglip_draft_finish(&job->draft, &job->config, parameters, file);
}

ssk_status convert_siglip(pretrained *network, const char *const *overrides, size_t override_count,
                          const ssk_options *options, ssk_buffer *file) {
    siglip_job job = {.tensors = &network->tensors, .options = options};
    *file = (ssk_buffer){0};
    TRY(read_overrides(overrides, override_count, &job.coded));
    ssk_status status = convert(&job, network, file);
    siglip_draft_free(&job.draft);
    free(job.floats);
    free(job.tokenizer.bytes);
    return status;
}
