#include "trial.h"

#include "nn/op.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { CLASSES = 5 };

static void require(ssk_status status) {
    if (status != SSK_OK)
        fail_msg("%s", error_message());
}

nn_name trial_layer(trial *t) { return nn_child(NN_ROOT, "layer%d", t->layers++); }

static nn_value *add_input(trial *t, nn_shape shape, simd_type type, void *content_pointer) {
    assert_true(t->input_count < TRIAL_MAX_INPUTS);
    nn_value *value = nn_input(t->graph, shape, type);
    void *content = memory_zeroed(1, nn_value_bytes(value));
    assert_non_null(content);
    t->inputs[t->input_count].value = value;
    t->inputs[t->input_count++].content = content;
    memcpy(content_pointer, &content, sizeof content);
    return value;
}

nn_value *trial_floats(trial *t, nn_shape shape) {
    float *content;
    nn_value *value = add_input(t, shape, SIMD_F32, &content);
    for (size_t i = 0; i < shape.items * nn_item_size(shape); i++)
        content[i] = random_normal(&t->random);
    return value;
}

nn_value *trial_indices(trial *t, nn_shape shape, int limit) {
    int32_t *content;
    nn_value *value = add_input(t, shape, SIMD_S32, &content);
    for (size_t i = 0; i < shape.items * nn_item_size(shape); i++)
        content[i] = (int32_t)random_below(&t->random, limit);
    return value;
}

nn_value *trial_images(trial *t, nn_shape shape) {
    uint8_t *pixel;
    nn_value *value = add_input(t, shape, SIMD_U8, &pixel);
    for (int item = 0; item < shape.items; item++) {
        int centre_y = item == 2 ? 0 : (int)random_below(&t->random, shape.height);
        int centre_x = item == 2 ? shape.width - 1 : (int)random_below(&t->random, shape.width);
        for (int y = 0; y < shape.height; y++)
            for (int x = 0; x < shape.width; x++) {
                bool drawn = item == 1 || (item > 1 && abs(y - centre_y) + abs(x - centre_x) < 6);
                *pixel++ = drawn ? (uint8_t)(1 + random_below(&t->random, 254)) : TRIAL_BACKGROUND;
            }
    }
    return nn_pixels(t->graph, value, t->settings.dense ? 0 : TRIAL_BACKGROUND, (float[]){0, 0, 0},
                     (float[]){1, 1, 1});
}

/* The first is 0, which has no logarithm. */
static nn_value *add_chances(trial *t, nn_shape shape) {
    float *row;
    nn_value *value = add_input(t, shape, SIMD_F32, &row);
    for (int item = 0; item < shape.items; item++, row += shape.channels) {
        float left = 1;
        for (int c = 1; c < shape.channels; c++)
            left -= row[c] = c + 1 < shape.channels ? left * random_unit(&t->random) : left;
    }
    return value;
}

static void add_loss(trial *t) {
    nn_value *scores = t->result;
    if (!t->spec->gives_scores)
        scores = nn_linear(t->graph, trial_layer(t), scores, (nn_linear_spec){CLASSES, .flatten = true});
    nn_value *labels = trial_indices(t, (nn_shape){scores->shape.items, 1, 1, 1}, scores->shape.channels);
    nn_loss_controls *content;
    nn_value *controls = add_input(t, (nn_shape){1, 1, 1, 4}, SIMD_F32, &content);
    *content = (nn_loss_controls){1, t->spec->margin, 3, t->spec->smoothing};
    t->losses = t->spec->has_chances
                    ? nn_soft_cross_entropy(t->graph, scores, add_chances(t, scores->shape), controls)
                    : nn_cross_entropy(t->graph, scores, labels, controls);
}

/* Norms start as the identity, which would hide most mistakes. They get both signs here. */
static void prepare_tensor(trial *t, nn_tensor *tensor, bool trained) {
    for (size_t i = 0; tensor->dims.sizes[1] == 0 && i < tensor->count; i++) {
        bool negative = !strstr(tensor->name.text, "running_var") && random_below(&t->random, 3) == 0;
        float size = strstr(tensor->name.text, "weight") || strstr(tensor->name.text, "var") ? 1 : 0.2F;
        tensor->data[i] = random_between(&t->random, 0.5F, 1.5F) * (negative ? -size : size);
    }
    if (trained)
        assert_non_null(tensor->gradient = NEW(float, tensor->count));
}

static void copy_tensors(nn_weights *to, const nn_weights *from) {
    for (size_t i = 0; i < to->count; i++) {
        const nn_tensor *source = nn_weights_find(from, to->tensors[i]->name.text);
        assert_non_null(source);
        memcpy(to->tensors[i]->data, source->data, sizeof(float) * source->count);
    }
}

trial *trial_open(const graph_case *spec, trial_settings settings) {
    trial *t = NEW(trial, 1);
    assert_non_null(t);
    settings.threads = MAX(settings.threads, 1);
    *t = (trial){spec, settings, {.growing = true, .random = random_seeded(1)}, .random = random_seeded(2)};
    assert_non_null(t->graph = nn_graph_create(&t->weights, settings.mode, settings.precision));
    t->result = nn_output(spec->build(t));
    add_loss(t);
    nn_tensor *tensor;
    bool trained;
    for (int i = 0; (tensor = nn_graph_tensor(t->graph, i, &trained)); i++)
        prepare_tensor(t, tensor, trained);
    for (int i = 0; settings.unfused && i < t->graph->value_count; i++)
        nn_output(&t->graph->values[i]);
    require(nn_compile(t->graph, settings.threads, settings.threading, &t->program));
    if (settings.start)
        copy_tensors(&t->weights, settings.start);
    assert_non_null(t->memory = memory_aligned(nn_memory_needed(t->program)));
    /* These bytes are NaN in every float type, so a use of memory that nothing wrote shows. */
    nn_bind(t->program, memset(t->memory, 0xff, nn_memory_needed(t->program)));
    return t;
}

void trial_close(trial *t) {
    nn_program_free(t->program);
    for (size_t i = 0; i < t->weights.count; i++)
        free(t->weights.tensors[i]->gradient);
    nn_weights_free(&t->weights);
    for (int i = 0; i < t->input_count; i++)
        free(t->inputs[i].content);
    free(t->memory);
    free(t);
}

/* The last lane is the one that loading leaves untouched. */
static int lane_of(const trial *t) {
    return t->settings.threading == NN_ONE_TEAM ? 0 : t->settings.threads - 1;
}

double trial_run(trial *t) {
    for (size_t i = 0; i < t->weights.count; i++)
        if (t->weights.tensors[i]->gradient)
            memset(t->weights.tensors[i]->gradient, 0, sizeof(float) * t->weights.tensors[i]->count);
    require(nn_load(t->program));
    for (int i = 0; i < t->input_count; i++)
        memcpy(nn_data(t->program, lane_of(t), t->inputs[i].value), t->inputs[i].content,
               nn_value_bytes(t->inputs[i].value));
    require(nn_run(t->program, lane_of(t)));
    const float *losses = nn_data(t->program, lane_of(t), t->losses);
    double sum = 0;
    for (size_t i = 0; i < nn_rows(t->losses->shape); i++)
        sum += losses[2 * i];
    return sum;
}

float *trial_result(const trial *t, size_t *count) {
    *count = t->result->shape.items * nn_item_size(t->result->shape);
    float *floats = NEW(float, *count);
    assert_non_null(floats);
    simd.affine(simd_floats(floats, 0),
                (simd_rows){nn_data(t->program, lane_of(t), t->result), 0, t->result->type}, 1, (int)*count,
                NULL);
    return floats;
}
