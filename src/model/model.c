#include "model/model.h"

#include "base/file.h"
#include "base/installed.h"
#include "base/memory.h"
#include "model/keys.h"
#include "model/starters.h"
#include "sample/fingerprint.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static neural_model *model_allocate(void) {
    neural_model *model = NEW(neural_model, 1);
    if (model)
        model->references = 1;
    return model;
}

neural_model *model_retain(neural_model *model) {
    model->references++;
    return model;
}

void model_release(neural_model *model) {
    if (!model || --model->references > 0)
        return;
    nn_weights_free(&model->weights);
    json_decref(model->metadata);
    json_decref(model->class_names);
    free(model->classes);
    if (model->mapped)
        munmap(model->file.bytes, model->file.size);
    else
        free(model->file.bytes);
    free(model);
}

const char *model_metadata(const neural_model *model, const char *key) {
    const char *text = json_string_value(json_object_get(model->metadata, key));
    return text ? text : "";
}

const char *model_checksum(const neural_model *model) { return model_metadata(model, "checksum"); }

bool model_is_quantized(const neural_model *model) {
    for (size_t i = 0; i < model->weights.count; i++)
        if (nn_is_range(model->weights.tensors[i]))
            return true;
    return false;
}

int model_embedding_width(const neural_model *model) {
    return model->config.class_share < 1 ? net_kind(&model->config)->embedding_width(&model->config) : 0;
}

int model_width(const neural_model *model) {
    return model_embedding_width(model) + (model->config.class_share > 0 ? model->class_count : 0) +
           (model->config.fingerprint ? FINGERPRINT_SIZE : 0);
}

ssk_status model_classify(const neural_model *model, const float *descriptors, size_t count, int *classes) {
    int width = model_embedding_width(model);
    const network_kind *kind = net_kind(&model->config);
    bool by_cosine = kind->cosine_scores, listed = model->config.class_share > 0;
    const nn_tensor *last =
        kind->class_weights ? nn_weights_find(&model->weights, kind->class_weights) : NULL;
    if (!model->class_count || !last || (!listed && last->count != (size_t)model->class_count * width))
        return FAIL(SSK_UNSUPPORTED, "the model has no classes");
    for (size_t i = 0; i < count; i++, descriptors += model_width(model)) {
        float best = -INFINITY;
        for (int c = 0; c < model->class_count; c++) {
            const float *row = last->data + (size_t)c * width;
            float score = listed ? descriptors[width + c]
                                 : simd.dot(row, descriptors, width) /
                                       (by_cosine ? sqrtf(simd.dot(row, row, width)) : 1);
            classes[i] = !c || score > best ? c : classes[i];
            best = fmaxf(best, score);
        }
    }
    return SSK_OK;
}

ssk_status model_declare(neural_model *model) {
    const model_config *config = &model->config;
    nn_graph *graph = nn_graph_create(&model->weights, NN_INFERENCE, NN_F32);
    if (!graph)
        return SSK_NO_MEMORY;
    if (net_kind(config)->takes_sides) {
        net_sides(graph, config, net_make_side_input(graph, 1));
    } else if (net_kind(config)->takes_crops) {
        net_studio(graph, config, net_make_studio_input(graph, 1), 1);
    } else {
        net_inputs inputs = net_make_inputs(graph, config, 1, config->sample.points, config->sample.views);
        net_outputs made = net_kind(config)->describe(graph, config, &inputs, model->class_count);
        if (net_kind(config)->cosine_scores && model->class_count && !made.scores)
            net_cosines(graph, made.embedding, model->class_count);
    }
    ssk_status status = nn_graph_status(graph);
    nn_graph_free(graph);
    return status;
}

static ssk_status list_classes(neural_model *model) {
    model->class_count = (int)json_array_size(model->class_names);
    if (!(model->classes = NEW(const char *, model->class_count)))
        return SSK_NO_MEMORY;
    for (int i = 0; i < model->class_count; i++)
        if (!(model->classes[i] = json_string_value(json_array_get(model->class_names, i))))
            return FAIL(SSK_DAMAGED, "a class name is not text");
    return SSK_OK;
}

/* A folder's name need not be UTF-8, and JSON must be. */
static json_t *class_name(const char *name) {
    json_t *text = json_string(name);
    char *plain = text ? NULL : text_copy(name);
    for (char *c = plain; c && *c; c++)
        *c = (char)(*c & 0x80 ? '?' : *c);
    text = plain ? json_string(plain) : text;
    free(plain);
    return text;
}

static ssk_status describe_new(neural_model *model, const char *const *classes, int class_count) {
    int failed = !(model->class_names = json_array());
    for (int i = 0; i < class_count; i++)
        failed |= json_array_append_new(model->class_names, class_name(classes[i]));
    json_t *settings = config_to_json(&model->config);
    char *texts[] = {settings_to_ini(settings), json_dumps(settings, JSON_COMPACT),
                     json_dumps(model->class_names, JSON_COMPACT)};
    model->metadata = json_pack("{s:s, s:o, s:o, s:s, s:s, s:s, s:s}", "format", "pt", "shapeseek.format",
                                json_sprintf("%d", MODEL_FORMAT), "sampler",
                                json_sprintf("%d", SAMPLE_VERSION), "network", net_kind(&model->config)->name,
                                "preset", texts[0], "settings", texts[1], "classes", texts[2]);
    json_decref(settings);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    return failed || !model->metadata ? FAIL(SSK_NO_MEMORY, "out of memory") : list_classes(model);
}

static ssk_status hand_over(neural_model *model, ssk_status status, neural_model **result) {
    *result = status == SSK_OK ? model : NULL;
    if (status != SSK_OK)
        model_release(model);
    return status;
}

ssk_status model_new(const model_config *config, const char *const *classes, int class_count, uint64_t seed,
                     neural_model **created) {
    neural_model *model = *created = model_allocate();
    if (!model)
        return SSK_NO_MEMORY;
    model->config = *config;
    model->weights = (nn_weights){.growing = true, .random = random_seeded(seed)};
    return hand_over(model, describe_new(model, classes, class_count), created);
}

ssk_status model_note_recipe(neural_model *model, json_t *recipe) {
    json_t *all = config_to_json(&model->config);
    char *texts[] = {json_dumps(recipe, JSON_COMPACT),
                     json_object_update(all, recipe) ? NULL : settings_to_ini(all)};
    bool failed = json_object_set_new(model->metadata, "recipe", json_string(texts[0])) ||
                  json_object_set_new(model->metadata, "preset", json_string(texts[1]));
    json_decref(all);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    return failed ? FAIL(SSK_NO_MEMORY, "out of memory") : SSK_OK;
}

/* A file without a recipe of its own may have training's keys among its settings. */
static ssk_status assign_unless_training(void *config, const char *key, const char *value) {
    static const char *const starts[] = {"data.",    "loss.",  "refine.", "domain.",    "safe.",
                                         "augment.", "train.", "stage.",  "vit.trained"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(key, starts[i], strlen(starts[i])) == 0 && !keys_find(&model_keys, key))
            return SSK_OK;
    return config_assign(config, key, value);
}

static ssk_status read_settings(neural_model *model) {
    TRY(config_set_defaults(&model->config));
    TRY(settings_read_json(model_metadata(model, "settings"),
                           *model_metadata(model, "recipe") ? config_assign : assign_unless_training,
                           &model->config));
    return config_check(&model->config);
}

static ssk_status parse_file(neural_model *model) {
    ssk_status parsed =
        safetensors_parse(model->file.bytes, model->file.size, &model->weights, &model->metadata);
    if (*model_metadata(model, "siglip"))
        return FAIL(SSK_INVALID, "SigLIP serves only 'index --with words'; name it in SHAPESEEK_WORDS_MODEL");
    TRY(parsed);
    long format = strtol(model_metadata(model, "shapeseek.format"), NULL, 10);
    if (format < 1)
        return FAIL(SSK_UNSUPPORTED, "a safetensors file, but not a Shapeseek model");
    if (format > MODEL_FORMAT || strtol(model_metadata(model, "sampler"), NULL, 10) > SAMPLE_VERSION)
        return FAIL(SSK_UNSUPPORTED, "the model's format is newer than this release of Shapeseek reads");
    TRY(safetensors_verify(&model->weights, model->metadata));
    ssk_status status = read_settings(model);
    if (status == SSK_INVALID)
        return FAIL(SSK_UNSUPPORTED, "the model needs a newer release of Shapeseek: %s", error_message());
    TRY(status);
    model->class_names = json_loads(model_metadata(model, "classes"), 0, NULL);
    return model->class_names ? list_classes(model) : FAIL(SSK_DAMAGED, "its classes are missing");
}

ssk_status model_parse(ssk_buffer file, neural_model **result) {
    neural_model *model = *result = model_allocate();
    if (!model) {
        free(file.bytes);
        return SSK_NO_MEMORY;
    }
    model->file = file;
    return hand_over(model, parse_file(model), result);
}

static ssk_status map_file(const char *path, neural_model **result) {
    int descriptor;
    size_t size;
    *result = NULL;
    TRY(file_open_regular(path, &descriptor, &size));
    void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
    ssk_status status = bytes != MAP_FAILED ? SSK_OK
                        : errno == ENOMEM   ? FAIL(SSK_NO_MEMORY, "%s: out of memory", path)
                                            : FAIL_ERRNO(path);
    close(descriptor);
    TRY(status);
    neural_model *model = model_allocate();
    if (!model) {
        munmap(bytes, size);
        return SSK_NO_MEMORY;
    }
    model->file = (ssk_buffer){bytes, size};
    model->mapped = size > 0;
    return error_about(path, hand_over(model, parse_file(model), result));
}

static ssk_status map_installed(const char *name, neural_model **result) {
    char *installed = installed_file(name);
    *result = NULL;
    ssk_status status = installed ? map_file(installed, result) : SSK_NO_MEMORY;
    free(installed);
    return status;
}

ssk_status model_load_sides(neural_model **result) { return map_installed("sides.safetensors", result); }

ssk_status model_load_studio(neural_model **result) { return map_installed("studio.safetensors", result); }

ssk_status model_load(const char *path, neural_model **result) {
    return names_starter(path) ? map_installed("starter.safetensors", result) : map_file(path, result);
}

ssk_status model_write(const neural_model *model, const nn_weights *tensors, const char *training,
                       const char *path) {
    json_t *metadata = json_copy(model->metadata);
    json_object_del(metadata, "training");
    bool failed = !metadata || (training && json_object_set_new(metadata, "training", json_string(training)));
    ssk_status status =
        failed ? FAIL(SSK_NO_MEMORY, "out of memory") : safetensors_write(path, tensors, metadata);
    json_decref(metadata);
    return status;
}
