/* Vision transformers, as timm and transformers spell them. */
#include "base/memory.h"
#include "import/family.h"
#include "net/network.h"

#include <string.h>

enum { NORM1, QUERY, KEY, VALUE, OUTPUT, NORM2, EXPAND, CONTRACT, PART_COUNT };
enum { USUAL_HEAD_WIDTH = 64, DINOV2_PATCH = 14, DINOV2_GRID = 37 };

static const char *const our_parts[PART_COUNT] = {
    "norm1.", "attention.query.", "attention.key.", "attention.value.", "attention.output.",
    "norm2.", "mlp.0.",           "mlp.2."};

typedef struct vit_spelling {
    const char *class_token, *positions, *patches, *layers, *norm;
    const char *parts[PART_COUNT];
    const char *scales[2]; /* LayerScale after the attention and after the MLP */
} vit_spelling;

static const vit_spelling timm = {
    .class_token = "cls_token",
    .positions = "pos_embed",
    .patches = "patch_embed.proj",
    .layers = "blocks.",
    .norm = "norm",
    .parts = {"norm1", "attn.qkv", "attn.qkv", "attn.qkv", "attn.proj", "norm2", "mlp.fc1", "mlp.fc2"},
    .scales = {"ls1.gamma", "ls2.gamma"}};

#define TRANSFORMERS(layer_list, ...)                                                                        \
    {                                                                                                        \
        .class_token = "embeddings.cls_token", .positions = "embeddings.position_embeddings",                \
        .patches = "embeddings.patch_embeddings.projection", .layers = (layer_list), .norm = "layernorm",    \
        .parts = {__VA_ARGS__}, .scales = {"layer_scale1.lambda1", "layer_scale2.lambda1"},                  \
    }
#define ATTENTION_4                                                                                          \
    "attention.attention.query", "attention.attention.key", "attention.attention.value",                     \
        "attention.output.dense"
#define ATTENTION_5 "attention.q_proj", "attention.k_proj", "attention.v_proj", "attention.o_proj"

/* As transformers 4 names them, and as transformers 5 does in a state_dict. */
static const vit_spelling google[] = {
    TRANSFORMERS("encoder.layer.", "layernorm_before", ATTENTION_4, "layernorm_after", "intermediate.dense",
                 "output.dense"),
    TRANSFORMERS("layers.", "layernorm_before", ATTENTION_5, "layernorm_after", "mlp.fc1", "mlp.fc2")};
static const vit_spelling dinov2[] = {
    TRANSFORMERS("encoder.layer.", "norm1", ATTENTION_4, "norm2", "mlp.fc1", "mlp.fc2"),
    TRANSFORMERS("encoder.layer.", "norm1", ATTENTION_5, "norm2", "mlp.fc1", "mlp.fc2")};

typedef struct {
    int width, depth, hidden, patch;
    int grid;  /* patches a side, in the stored positions */
    int heads; /* 0 if unknown */
    double epsilon;
    bool is_dinov2;
} vit_sizes;

/* `kind` is "weight" or "bias". */
static nn_name part_name(const conversion *job, int layer, int part, const char *kind) {
    return source_name(job, "%s%d.%s.%s", job->spelling->layers, layer, job->spelling->parts[part], kind);
}

static nn_name scale_name(const conversion *job, int layer, int part) {
    return source_name(job, "%s%d.%s", job->spelling->layers, layer, job->spelling->scales[part == CONTRACT]);
}

static int side_of_square(int cells) {
    int side = (int)lround(sqrt(cells));
    return (int64_t)side * side == cells ? side : 0;
}

static ssk_status stored_grid(const conversion *job, int *grid) {
    nn_name name = source_name(job, "%s", job->spelling->positions);
    int tokens;
    TRY(archive_extent(job->tensors, name.text, 3, 1, &tokens));
    if (!(*grid = side_of_square(tokens - 1)))
        return FAIL(SSK_UNSUPPORTED, "tensor %s has %d positions, not the class token's and a square grid's",
                    name.text, tokens);
    return SSK_OK;
}

static ssk_status measure(conversion *job, vit_sizes *sizes) {
    const vit_spelling *spelling = job->spelling;
    nn_name patches = source_name(job, "%s.weight", spelling->patches);
    TRY(archive_extent(job->tensors, patches.text, 4, 0, &sizes->width));
    TRY(archive_extent(job->tensors, patches.text, 4, 2, &sizes->patch));
    TRY(archive_extent(job->tensors, part_name(job, 0, EXPAND, "weight").text, 2, 0, &sizes->hidden));
    sizes->depth = count_numbered(job, spelling->layers);
    for (size_t i = 0; i < job->tensors->count; i++)
        job->layer_scale |= strstr(job->tensors->tensors[i].name, spelling->scales[0]) != NULL;
    return stored_grid(job, &sizes->grid);
}

/* A header must not make us build a network far larger than the file. */
static ssk_status check_layers(const conversion *job, const vit_sizes *sizes) {
    for (int layer = 0; layer < sizes->depth; layer++) {
        TRY(archive_expect(job->tensors, part_name(job, layer, OUTPUT, "weight").text,
                           (nn_dims){{sizes->width, sizes->width}}));
        TRY(archive_expect(job->tensors, part_name(job, layer, EXPAND, "weight").text,
                           (nn_dims){{sizes->hidden, sizes->width}}));
    }
    return SSK_OK;
}

/* The published ViTs have heads of 64 channels up to ViT-L, and 16 heads from ViT-H on. */
static int usual_heads(int width) {
    if (width == 1280 || width == 1408 || width == 1664)
        return 16;
    return width <= 1024 && width % USUAL_HEAD_WIDTH == 0 ? width / USUAL_HEAD_WIDTH : 0;
}

/* Google's ViTs take pixels from -1 to 1, and DeiT, DINO and MAE take ImageNet's, with the very same tensors.
 */
static ssk_status require_normalisation(const conversion *job, const vit_sizes *sizes) {
    if (sizes->is_dinov2 || job->architecture || job->preprocessor ||
        (is_overridden(job, "pixels.mean") && is_overridden(job, "pixels.deviation")))
        return SSK_OK;
    return FAIL(SSK_INVALID,
                "nothing says how its pixels are normalised; put its %s beside it, or give the settings "
                "pixels.mean and pixels.deviation",
                job->spelling == &timm ? CONFIG_FILE : PREPROCESSOR_FILE);
}

static ssk_status derive_sizes(conversion *job, const vit_sizes *sizes) {
    TRY(check_layers(job, sizes));
    int heads = sizes->heads ? sizes->heads : usual_heads(sizes->width);
    if (!heads && !is_overridden(job, "vit.heads"))
        return FAIL(SSK_INVALID,
                    "nothing says how many attention heads it has; give the setting vit.heads=N");
    TRY(require_normalisation(job, sizes));
    /* DINOv2 learned at 224 pixels, and at 518 only briefly. */
    int grid = sizes->is_dinov2 ? USUAL_SIDE / sizes->patch : sizes->grid;
    derive(job, "views.backbone=vit");
    derive(job, "views.size=%ld", (long)grid * sizes->patch);
    derive(job, "vit.width=%d", sizes->width);
    derive(job, "vit.depth=%d", sizes->depth);
    derive(job, "vit.heads=%d", MAX(heads, 1));
    derive(job, "vit.hidden=%d", sizes->hidden);
    derive(job, "vit.patch=%d", sizes->patch);
    if (sizes->is_dinov2) {
        job->photos = imagenet_preparation;
        job->photos.bicubic = true;
    }
    job->photos.floor_margin = job->spelling != &timm;
    return derive_numbers(job, "vit.epsilon", &sizes->epsilon, 1);
}

/* Others share these tensors' names and differ in activation, pooling or norm. */
static bool is_plain_timm_vit(const char *architecture) {
    char kind[8], size[16], variant[16];
    int end = 0;
    sscanf(architecture, "%7[a-z]_%15[a-z]_patch%*[0-9]_%15s%n", kind, size, variant, &end);
    return end && !architecture[end] && is_among(kind, "vit deit") &&
           is_among(size, "tiny small base large huge giant gigantic") &&
           is_among(variant, "224 384 224_miil plus_240 plus_256 36x1_224 dinov2");
}

static ssk_status describe_timm(conversion *job) {
    if (job->architecture && !is_plain_timm_vit(job->architecture))
        return refuse_architecture(job);
    TRY(refuse_transformers_config(job));
    TRY(expect_word(job->config, "global_pool", "token"));
    TRY(check_timm_arguments(job, "img_size dynamic_img_size patch_size embed_dim depth num_heads mlp_ratio "
                                  "init_values qkv_bias"));
    job->spelling = &timm;
    job->photos =
        (preparation){.mean = {0.5, 0.5, 0.5}, .deviation = {0.5, 0.5, 0.5}, .crop = 0.9, .bicubic = true};
    vit_sizes sizes = {.epsilon = 1e-6};
    TRY(measure(job, &sizes));
    sizes.is_dinov2 = job->architecture
                          ? strstr(job->architecture, "_dinov2") != NULL
                          : job->layer_scale && sizes.patch == DINOV2_PATCH && sizes.grid == DINOV2_GRID;
    json_t *arguments = json_object_get(job->config, "model_args");
    bool biased = !(job->architecture && strstr(job->architecture, "_miil"));
    TRY(read_flag(arguments, "qkv_bias", &biased));
    job->unbiased_qkv = !biased;
    TRY(read_count(arguments, "num_heads", &sizes.heads));
    if (!sizes.heads && job->architecture && json_object_get(arguments, "embed_dim") &&
        !is_overridden(job, "vit.heads"))
        return FAIL(SSK_INVALID, "model_args sets embed_dim without num_heads; give the setting vit.heads=N");
    return derive_sizes(job, &sizes);
}

static ssk_status describe_transformers(conversion *job) {
    if (job->architecture)
        return refuse_architecture(job);
    TRY(expect_word(job->config, "hidden_act", "gelu gelu_python"));
    bool is_dinov2 = has_tensor_under(job, "encoder.layer.0.norm"), biased = true;
    bool renamed = has_tensor_under(job, is_dinov2 ? "encoder.layer.0.attention.q_proj" : "layers.");
    job->spelling = is_dinov2 ? &dinov2[renamed] : &google[renamed];
    job->photos =
        (preparation){.mean = {0.5, 0.5, 0.5}, .deviation = {0.5, 0.5, 0.5}, .crop = 1, .stretch = true};
    vit_sizes sizes = {.epsilon = is_dinov2 ? 1e-6 : 1e-12, .is_dinov2 = is_dinov2};
    TRY(measure(job, &sizes));
    job->layer_scale = is_dinov2;
    /* Where the configuration and the tensors disagree, the tensor that does not fit gets named. */
    TRY(read_count(job->config, "hidden_size", &sizes.width));
    TRY(read_count(job->config, "num_hidden_layers", &sizes.depth));
    TRY(read_count(job->config, "num_attention_heads", &sizes.heads));
    TRY(read_number(job->config, "layer_norm_eps", &sizes.epsilon));
    TRY(read_flag(job->config, "qkv_bias", &biased));
    job->unbiased_qkv = !biased;
    return derive_sizes(job, &sizes);
}

static ssk_status fill_positions(conversion *job, nn_tensor *tensor) {
    int stored, grid = side_of_square(tensor->dims.sizes[1] - 1), width = tensor->dims.sizes[2];
    TRY(stored_grid(job, &stored));
    nn_name name = source_name(job, "%s", job->spelling->positions);
    nn_dims dims = {{1, stored * stored + 1, width}};
    if (stored == grid)
        return archive_read(job->tensors, name.text, dims, tensor->data);
    TRY(archive_expect(job->tensors, name.text, dims));
    float *table = NEW(float, nn_dims_count(dims));
    ssk_status status = table ? archive_read(job->tensors, name.text, dims, table) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        net_resample_positions(tensor->data, grid, table, stored, width, job->spelling == &timm);
    free(table);
    return status;
}

/* LayerScale multiplies each output, so it scales a row of the weights and an element of the bias. */
static ssk_status fold_scale(conversion *job, const char *name, nn_tensor *tensor) {
    int outputs = tensor->dims.sizes[0];
    size_t inputs = tensor->count / (size_t)outputs;
    float *scale = NEW(float, outputs);
    ssk_status status = scale ? archive_read(job->tensors, name, (nn_dims){{outputs}}, scale) : SSK_NO_MEMORY;
    for (size_t row = 0; status == SSK_OK && row < (size_t)outputs; row++)
        for (size_t i = 0; i < inputs; i++)
            tensor->data[row * inputs + i] *= scale[row];
    free(scale);
    return status;
}

static ssk_status fill_part(conversion *job, int layer, int part, const char *kind, nn_tensor *tensor) {
    bool is_qkv = part >= QUERY && part <= VALUE;
    if (is_qkv && job->unbiased_qkv && strcmp(kind, "bias") == 0) {
        memset(tensor->data, 0, tensor->count * sizeof(float));
        return SSK_OK;
    }
    nn_name name = part_name(job, layer, part, kind);
    nn_dims dims = tensor->dims;
    if (is_qkv && job->spelling == &timm) {
        dims.sizes[0] *= 3;
        return archive_read_part(job->tensors, name.text, dims, part - QUERY, 3, tensor->data);
    }
    TRY(archive_read(job->tensors, name.text, dims, tensor->data));
    return job->layer_scale && (part == OUTPUT || part == CONTRACT)
               ? fold_scale(job, scale_name(job, layer, part).text, tensor)
               : SSK_OK;
}

static ssk_status fill(conversion *job, nn_tensor *tensor) {
    const vit_spelling *spelling = job->spelling;
    const char *ours = tensor->name.text, *rest, *kind;
    nn_name name = NN_ROOT;
    if (strcmp(ours, "vit.positions") == 0)
        return fill_positions(job, tensor);
    if (strcmp(ours, "vit.class_token") == 0)
        name = source_name(job, "%s", spelling->class_token);
    else if ((kind = after(ours, "vit.patches.")))
        name = source_name(job, "%s.%s", spelling->patches, kind);
    else if ((kind = after(ours, "vit.norm.")))
        name = source_name(job, "%s.%s", spelling->norm, kind);
    else if ((rest = after(ours, "vit.layers.")))
        for (int part = 0; part < PART_COUNT; part++)
            if ((kind = after(strchr(rest, '.') + 1, our_parts[part])))
                return fill_part(job, (int)strtol(rest, NULL, 10), part, kind, tensor);
    return *name.text
               ? archive_read(job->tensors, name.text, tensor->dims, tensor->data)
               : FAIL(SSK_INVALID, "these settings need tensor %s, which a pretrained ViT lacks", ours);
}

const family timm_vit_family = {{"cls_token", "patch_embed."}, describe_timm, fill};
const family transformers_vit_family = {
    {"embeddings.cls_token", "embeddings.patch_embeddings."}, describe_transformers, fill};
