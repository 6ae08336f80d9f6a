/* T3DRN's trial, through the trainer and the describers that the commands use. */
#include "record.h"

#include "base/memory.h"
#include "encode/describer.h"
#include "train/t3drn_step.h"

typedef struct {
    trial_state *state;
    nn_tensor *images[2];     /* by domain: RGB photos and grey views */
    describer *describers[3]; /* of shapes, of photos and of frozen tokens */
    t3drn_trainer trainer;
} t3drn_trial;

/* Noise around a level and a slope that differ from image to image. */
static ssk_status make_images(t3drn_trial *self) {
    const sample_settings *settings = &self->state->context.model->config.sample;
    int counts[] = {self->state->setup->batch, MAX(self->state->setup->batch, settings->views)};
    random_stream random = random_seeded(5);
    for (int domain = 0; domain < 2; domain++) {
        TRY(record_tensor(self->state, (nn_name[]){{"photos"}, {"views"}}[domain],
                          (nn_dims){{counts[domain], settings->side, settings->side, domain ? 1 : 3}}, NULL,
                          &self->images[domain]));
        size_t size = self->images[domain]->count / (size_t)counts[domain];
        for (float *image = self->images[domain]->data; counts[domain]--; image += size) {
            float top = random_between(&random, 0, 200), bottom = random_between(&random, 0, 200);
            for (size_t i = 0; i < size; i++)
                image[i] = floorf(top + (bottom - top) * (float)i / (float)size + 55 * random_unit(&random));
        }
    }
    return SSK_OK;
}

static void copy_pixels(const t3drn_trial *self, int domain, size_t place, size_t count, int repeats,
                        uint8_t *to) {
    const nn_tensor *images = self->images[domain];
    size_t size = images->count / (size_t)images->dims.sizes[0];
    for (size_t i = 0; i < count * size * repeats; i++)
        to[i] = (uint8_t)images->data[place * size + i / repeats];
}

static ssk_status describe(t3drn_trial *self) {
    neural_model *model = self->state->context.model;
    size_t batch = (size_t)self->state->setup->batch, width = (size_t)model_width(model);
    nn_tensor *rows;
    TRY(record_tensor(self->state, (nn_name){"descriptors"}, (nn_dims){{(int)batch + 1, (int)width}}, NULL,
                      &rows));
    for (describer_job job = DESCRIBE_SHAPES; job <= DESCRIBE_PHOTOS; job++)
        TRY(describer_create(model, &self->state->context.options, (describer_request){.job = job},
                             &self->describers[job]));
    for (size_t item = 0; item < batch; item++) {
        copy_pixels(self, DOMAIN_PHOTO, item, 1, 1, self->describers[DESCRIBE_PHOTOS]->spaces->views);
        TRY(describer_run(self->describers[DESCRIBE_PHOTOS], 0, rows->data + item * width));
    }
    copy_pixels(self, DOMAIN_VIEW, 0, (size_t)model->config.sample.views, 1,
                self->describers[DESCRIBE_SHAPES]->spaces->views);
    return describer_run(self->describers[DESCRIBE_SHAPES], 0, rows->data + batch * width);
}

static ssk_status load_image(const void *user, int domain, int place, void *image, int32_t *tag) {
    const t3drn_trial *self = user;
    const describer *frozen = self->describers[2];
    ssk_status status = SSK_OK;
    *tag = place % (domain == DOMAIN_PHOTO ? TRIAL_CLASSES : self->state->context.model->config.sample.views);
#pragma omp critical(trial)
    {
        copy_pixels(self, domain, (size_t)place, 1, domain == DOMAIN_PHOTO ? 1 : 3,
                    frozen ? frozen->spaces->views : image);
        if (frozen)
            status = describer_run(frozen, 0, image);
    }
    return status;
}

static ssk_status train(t3drn_trial *self) {
    static const nn_name names[] = {{"losses.class"}, {"losses.domain"}, {"losses.refinement"}, {"losses"}};
    const trial *setup = self->state->setup;
    const model_config *config = &self->state->context.model->config;
    const recipe_config *recipe = &self->state->context.preset.recipe;
    nn_tensor *losses[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        TRY(record_tensor(self->state, names[i], (nn_dims){{TRIAL_STEPS}}, NULL, &losses[i]));
    if (preset_frozen_layers(&self->state->context.preset))
        TRY(context_describer(&self->state->context, DESCRIBE_TOKENS, &self->describers[2]));
    for (int step = 0; step < TRIAL_STEPS; step++) {
        t3drn_totals totals;
        TRY(t3drn_gradient(&self->trainer,
                           &(t3drn_batch){.load = load_image,
                                          .user = self,
                                          .block = setup->block,
                                          .clean_leads = (step + setup->block) % 2 == 0,
                                          .alpha = recipe->adapt.alpha,
                                          .beta = config->adapt.beta,
                                          .reversal = recipe->adapt.reversal},
                           &totals));
        for (int term = 0; term <= TERM_COUNT; term++)
            losses[term]->data[step] = (float)(term < TERM_COUNT ? totals.terms[term] : totals.loss);
        if (step == 0)
            TRY(record_gradients(self->state));
        optimizer_step(&self->trainer.set.optimizer, step, TRIAL_STEPS, setup->threads);
    }
    return record_changes(self->state);
}

static ssk_status run_all(t3drn_trial *self) {
    TRY(t3drn_trainer_create(&self->trainer, &self->state->context, self->state->setup->batch));
    TRY(record_start(self->state));
    TRY(make_images(self));
    TRY(describe(self));
    return train(self);
}

ssk_status trial_t3drn(trial_state *state) {
    t3drn_trial self = {.state = state};
    ssk_status status = run_all(&self);
    for (size_t i = 0; i < COUNT_OF(self.describers); i++)
        describer_free(self.describers[i]);
    t3drn_trainer_free(&self.trainer);
    return status;
}
