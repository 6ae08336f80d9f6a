#include "base/memory.h"
#include "base/options.h"
#include "photos/describer.h"
#include "photos/lesson.h"

#include <string.h>

enum { FEWEST_SHAPES = 20, MOST_SHAPES = 4000, STEPS_A_SHAPE = 50, MOST_STEPS = 12000, FIRST_PICTURES = 8 };

static const stage_config settings = {.batch = 64,
                                      .optimizer = OPTIMIZER_ADAMW,
                                      .schedule = SCHEDULE_COSINE,
                                      .learning_rate = 0.003F,
                                      .backbone_rate = 1,
                                      .weight_decay = 0.05F,
                                      .momentum = 0.9F,
                                      .warmup = 0.03F};
static const float contrast = 16;

int photos_adapting_steps(size_t count, ssk_precision precision) {
    int most = precision != SSK_F32 && nn_has_bf16() ? MOST_STEPS : MOST_STEPS / 2;
    return count < FEWEST_SHAPES ? 0 : (int)MIN(count * STEPS_A_SHAPE, (size_t)most);
}

static ssk_status copy_model(const neural_model *base, neural_model **copy) {
    TRY(model_new(&base->config, NULL, 0, 0, copy));
    for (size_t i = 0; i < base->weights.count; i++)
        TRY(nn_weights_copy(&(*copy)->weights, base->weights.tensors[i]->name.text,
                            base->weights.tensors[i]));
    return SSK_OK;
}

/* Each class starts where the network puts its shape already, so that the first steps undo nothing. */
static ssk_status place_classes(neural_model *base, const lesson *taught, const ssk_options *options) {
    const subject_list *subjects = taught->subjects;
    float *rows = nn_weights_find(&taught->model->weights, LESSON_CLASSES ".weight")->data;
    error_slot failure = {0};
#pragma omp parallel num_threads(options->threads)
    {
        photo_describer *own;
        ssk_status status = photo_describer_create(base, taught->precision, &own);
#pragma omp for schedule(dynamic)
        for (size_t i = 0; i < subjects->count; i++) {
            picture_view views[FIRST_PICTURES];
            if (status == SSK_OK &&
                (status = describe_subject(own, subjects->members + i, FIRST_PICTURES, views)) == SSK_OK)
                views_mean(views, FIRST_PICTURES, NULL, 0, rows + i * PHOTO_WIDTH);
        }
        error_keep(&failure, status);
        photo_describer_free(own);
    }
    return error_raise(&failure);
}

static ssk_status teach(neural_model *base, lesson *taught, int steps, const ssk_options *options) {
    TRY(copy_model(base, &taught->model));
    TRY(lesson_begin(taught));
    TRY(place_classes(base, taught, options));
    for (int step = 0; step < steps; step++) {
        lesson_marks marks;
        TRY(lesson_step(taught, step, steps, random_branch(random_seeded(0), (uint64_t)step), &marks));
        TRY(report_progress(options, "adapting", (size_t)step + 1, (size_t)steps));
    }
    return SSK_OK;
}

static bool is_for_training(const nn_tensor *tensor) {
    return nn_is_under(tensor, LESSON_CLASSES) || nn_is_under(tensor, OPTIMIZER_PREFIX);
}

static ssk_status finish(neural_model *trained, neural_model **adapted) {
    ssk_buffer file;
    nn_weights_remove(&trained->weights, is_for_training);
    if (json_object_set_new(trained->metadata, "adapted", json_string("yes")))
        return FAIL(SSK_NO_MEMORY, "out of memory");
    TRY(safetensors_encode(&trained->weights, trained->metadata, &file));
    return model_parse(file, adapted);
}

ssk_status photos_adapt(neural_model *base, const shape_supply *shapes, int steps, const ssk_options *options,
                        neural_model **adapted) {
    subject_list subjects = {0};
    lesson taught = {.subjects = &subjects,
                     .settings = &settings,
                     .contrast = contrast,
                     .precision = options->precision == SSK_INT8 ? SSK_PRECISION_AUTO : options->precision,
                     .threads = options->threads};
    *adapted = NULL;
    ssk_status status = steps > 0 ? subjects_gather(shapes, MOST_SHAPES, options, &subjects) : SSK_OK;
    if (status == SSK_OK && subjects.count < 2)
        *adapted = model_retain(base);
    else if (status == SSK_OK)
        status = teach(base, &taught, steps, options);
    lesson_free(&taught);
    subjects_free(&subjects);
    if (status == SSK_OK && !*adapted)
        status = finish(taught.model, adapted);
    model_release(taught.model);
    return status;
}
