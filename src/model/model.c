#include "model/model.h"

#include "base/file.h"
#include "base/installed.h"
#include "base/memory.h"
#include "base/options.h"
#include "encode/describer.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static ssk_model *model_allocate(void) {
    ssk_model *model = NEW(ssk_model, 1);
    if (model)
        pthread_mutex_init(&model->lock, NULL);
    return model;
}

void model_free(ssk_model *model) {
    if (!model)
        return;
    for (int i = 0; i < 4; i++)
        describer_free(model->describers[i / 2][i % 2]);
    nn_weights_free(&model->weights);
    json_decref(model->metadata);
    json_decref(model->class_names);
    free(model->classes);
    if (model->mapped)
        munmap(model->file.bytes, model->file.size);
    else
        free(model->file.bytes);
    pthread_mutex_destroy(&model->lock);
    free(model);
}

const char *model_metadata(const ssk_model *model, const char *key) {
    const char *text = json_string_value(json_object_get(model->metadata, key));
    return text ? text : "";
}

const char *model_checksum(const ssk_model *model) { return model_metadata(model, "checksum"); }

bool model_is_quantized(const ssk_model *model) {
    for (size_t i = 0; i < model->weights.count; i++)
        if (nn_is_range(model->weights.tensors[i]))
            return true;
    return false;
}

int model_embedding_width(const ssk_model *model) {
    return model->config.class_share < 1 ? net_embedding_width(&model->config) : 0;
}

int model_width(const ssk_model *model) {
    return model_embedding_width(model) + (model->config.class_share > 0 ? model->class_count : 0) +
           (model->config.fingerprint ? FINGERPRINT_SIZE : 0);
}

ssk_status model_classify(const ssk_model *model, const float *descriptors, size_t count, int *classes) {
    int width = model_embedding_width(model);
    bool by_cosine = model->config.network == NETWORK_SCAPVNET, listed = model->config.class_share > 0;
    const nn_tensor *last =
        nn_weights_find(&model->weights, by_cosine ? "arcface.weight" : "classifier.3.weight");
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

ssk_status model_declare(ssk_model *model) {
    const model_config *config = &model->config;
    nn_graph *graph = nn_graph_create(&model->weights, NN_INFERENCE, NN_F32);
    if (!graph)
        return SSK_NO_MEMORY;
    net_inputs inputs = net_make_inputs(graph, config, 1, config->sample.points, config->sample.views);
    net_outputs made = net_describe(graph, config, &inputs, model->class_count);
    if (config->network == NETWORK_SCAPVNET && model->class_count)
        net_cosines(graph, made.embedding, model->class_count);
    ssk_status status = nn_graph_status(graph);
    nn_graph_free(graph);
    return status;
}

static ssk_status list_classes(ssk_model *model) {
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

static ssk_status describe_new(ssk_model *model, const char *const *classes, int class_count) {
    int failed = !(model->class_names = json_array());
    for (int i = 0; i < class_count; i++)
        failed |= json_array_append_new(model->class_names, class_name(classes[i]));
    json_t *settings = config_to_json(&model->config);
    char *texts[] = {config_to_ini(&model->config), json_dumps(settings, JSON_COMPACT),
                     json_dumps(model->class_names, JSON_COMPACT)};
    model->metadata = json_pack(
        "{s:s, s:o, s:o, s:s, s:s, s:s, s:s}", "format", "pt", "shapeseek.format",
        json_sprintf("%d", MODEL_FORMAT), "sampler", json_sprintf("%d", SAMPLE_VERSION), "network",
        network_names[model->config.network], "preset", texts[0], "settings", texts[1], "classes", texts[2]);
    json_decref(settings);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    return failed || !model->metadata ? FAIL(SSK_NO_MEMORY, "out of memory") : list_classes(model);
}

static ssk_status hand_over(ssk_model *model, ssk_status status, ssk_model **result) {
    *result = status == SSK_OK ? model : NULL;
    if (status != SSK_OK)
        model_free(model);
    return status;
}

ssk_status model_create(const model_config *config, const char *const *classes, int class_count,
                        uint64_t seed, const ssk_options *options, ssk_model **created) {
    ssk_model *model = *created = model_allocate();
    if (!model)
        return SSK_NO_MEMORY;
    model->config = *config;
    model->weights = (nn_weights){.growing = true, .random = random_seeded(seed)};
    ssk_status status = options_resolve(options, &model->options);
    return hand_over(model, status == SSK_OK ? describe_new(model, classes, class_count) : status, created);
}

static ssk_status parse_file(ssk_model *model) {
    TRY(safetensors_parse(model->file.bytes, model->file.size, &model->weights, &model->metadata));
    long format = strtol(model_metadata(model, "shapeseek.format"), NULL, 10);
    if (format < 1)
        return FAIL(SSK_UNSUPPORTED, "a safetensors file, but not a Shapeseek model");
    if (format > MODEL_FORMAT || strtol(model_metadata(model, "sampler"), NULL, 10) > SAMPLE_VERSION)
        return FAIL(SSK_UNSUPPORTED, "the model's format is newer than this release of Shapeseek reads");
    TRY(safetensors_verify(&model->weights, model->metadata));
    json_t *settings = json_loads(model_metadata(model, "settings"), 0, NULL);
    ssk_status status = config_from_json(settings, &model->config);
    json_decref(settings);
    if (status != SSK_OK)
        return FAIL(SSK_UNSUPPORTED, "the model needs a newer release of Shapeseek: %s", error_message());
    model->class_names = json_loads(model_metadata(model, "classes"), 0, NULL);
    return settings && model->class_names ? list_classes(model)
                                          : FAIL(SSK_DAMAGED, "its settings or classes are missing");
}

static ssk_status adopt(ssk_model *model, const ssk_options *options, ssk_model **result) {
    ssk_status status = options_resolve(options, &model->options);
    return hand_over(model, status == SSK_OK ? parse_file(model) : status, result);
}

ssk_status model_from_bytes(ssk_buffer file, const ssk_options *options, ssk_model **result) {
    ssk_model *model = *result = model_allocate();
    if (!model) {
        free(file.bytes);
        return SSK_NO_MEMORY;
    }
    model->file = file;
    return adopt(model, options, result);
}

static ssk_status map_file(const char *path, const ssk_options *options, ssk_model **result) {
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
    ssk_model *model = model_allocate();
    if (!model) {
        munmap(bytes, size);
        return SSK_NO_MEMORY;
    }
    model->file = (ssk_buffer){bytes, size};
    model->mapped = size > 0;
    return error_about(path, adopt(model, options, result));
}

ssk_status model_open(const char *path, const ssk_options *options, ssk_model **result) {
    struct stat facts;
    if (path && (strcmp(path, "starter") != 0 || (stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode))))
        return map_file(path, options, result);
    char *installed = installed_file("starter.safetensors");
    *result = NULL;
    ssk_status status = installed ? map_file(installed, options, result) : SSK_NO_MEMORY;
    free(installed);
    return status;
}

ssk_status model_write(const ssk_model *model, const nn_weights *tensors, const char *training,
                       const char *path) {
    json_t *metadata = json_copy(model->metadata);
    json_object_del(metadata, "training");
    bool failed = !metadata || (training && json_object_set_new(metadata, "training", json_string(training)));
    ssk_status status =
        failed ? FAIL(SSK_NO_MEMORY, "out of memory") : safetensors_write(path, tensors, metadata);
    json_decref(metadata);
    return status;
}
