#include "train/t3drn_step.h"

#include "base/memory.h"

#include <string.h>

/* A count for each class of the views that are taken for it follows these. */
enum { SUM_CORRECT = TERM_COUNT, SUM_CONFIDENT, SUM_PREDICTED };
static const double refinement_guard = 1e-6;

static ssk_status compile_group(t3drn_trainer *self, t3drn_group *group, int block, int items) {
    const neural_model *model = self->context->model;
    const training_preset *preset = &self->context->preset;
    int first = preset_frozen_layers(preset);
    t3drn_step_spec spec = {.items = items,
                            .classes = model->class_count,
                            .frozen_layers = first,
                            .perturbed_layer =
                                first + block * (model->config.vit.depth - first) / self->blocks,
                            .dropout = preset->recipe.dropout,
                            .binary_class_loss = preset->recipe.class_loss == CLASS_LOSS_BINARY};
    nn_graph *graph;
    TRY(groups_graph(&self->set, &graph));
    *group = (t3drn_group){.items = items, .values = net_t3drn_step(graph, &model->config, spec)};
    return groups_compile(&self->set, graph, &group->program);
}

ssk_status t3drn_trainer_create(t3drn_trainer *self, const training_context *context, int batch) {
    const neural_model *model = context->model;
    const model_config *config = &model->config;
    int trained = config->vit.depth - preset_frozen_layers(&context->preset);
    *self = (t3drn_trainer){.context = context,
                            .batch = batch,
                            .blocks = t3drn_adapts(config) ? MIN(config->vit.blocks, trained) : 1};
    TRY(groups_create(&self->set, context, batch, t3drn_adapts(config)));
    for (int block = 0; block < self->blocks; block++)
        for (int is_short = 0; is_short < 2 && groups_program_items(&self->set, is_short); is_short++)
            TRY(compile_group(self, &self->groups[block][is_short], block,
                              groups_program_items(&self->set, is_short)));
    if (!(self->sums = NEW(double, SUM_PREDICTED + model->class_count)))
        return SSK_NO_MEMORY;
    return groups_prepare(&self->set, self->groups[0][0].program, STAGE_JOINT);
}

void t3drn_trainer_free(t3drn_trainer *self) {
    for (int i = 0; i < 2 * VIT_MAX_BLOCKS; i++)
        nn_program_free(self->groups[i / 2][i % 2].program);
    groups_free(&self->set);
    free(self->sums);
    *self = (t3drn_trainer){0};
}

static void *data_of(const t3drn_group *group, const nn_value *value) {
    return nn_data(group->program, 0, value);
}

static ssk_status fill_image(const t3drn_trainer *self, const t3drn_group *group, const t3drn_batch *batch,
                             group_turn turn, int item) {
    const t3drn_step *values = &group->values;
    int n = group->items, domain = item / n, place = groups_place(&self->set, turn, item % n);
    size_t bytes = nn_item_size(nn_shape_of(values->images)) *
                   (preset_frozen_layers(&self->context->preset) ? sizeof(float) : 1);
    int32_t tag;
    TRY(batch->load(batch->user, domain, place, (char *)data_of(group, values->images) + item * bytes, &tag));
    random_stream random = random_branch(batch->random, 2 * (uint64_t)place + (uint64_t)domain);
    uint64_t *keys = data_of(group, values->keys);
    keys[item] = random_bits(&random);
    if (domain == DOMAIN_PHOTO)
        ((int32_t *)data_of(group, values->labels))[item] = tag;
    else
        keys[item + n] = random_bits(&random);
    if (domain == DOMAIN_VIEW && values->cameras) {
        int32_t *cameras = data_of(group, values->cameras);
        cameras[item - n] = cameras[item] = tag;
    }
    if (values->domains) {
        ((int32_t *)data_of(group, values->domains))[item] = domain;
        ((uint64_t *)data_of(group, values->domain_keys))[item] = keys[item];
    }
    return SSK_OK;
}

/* The domain term is twice the mean over photos and views, so each item weighs as in the class term. */
static void set_controls(const t3drn_trainer *self, const t3drn_group *group, const t3drn_batch *batch,
                         double confident) {
    const model_config *config = &self->context->model->config;
    const t3drn_step *values = &group->values;
    const recipe_config *recipe = &self->context->preset.recipe;
    float each = 1 / (float)self->batch;
    *(nn_loss_controls *)data_of(group, values->controls[TERM_CLASS]) =
        (nn_loss_controls){each, 0, 1, recipe->smoothing};
    if (!t3drn_adapts(config))
        return;
    *(nn_loss_controls *)data_of(group, values->controls[TERM_DOMAIN]) =
        (nn_loss_controls){each * config->adapt.domain_weight, 0, 1, 0};
    *(nn_refinement_controls *)data_of(group, values->controls[TERM_REFINEMENT]) = (nn_refinement_controls){
        (float)(batch->beta / (confident + refinement_guard)), recipe->adapt.threshold, batch->clean_leads};
    *(float *)data_of(group, values->alpha) = batch->alpha;
    *(float *)data_of(group, values->reversal) = batch->reversal;
}

static ssk_status fill_group(t3drn_trainer *self, const t3drn_group *group, const t3drn_batch *batch,
                             group_turn turn) {
    error_slot failure = {0};
    TRY(groups_enter(&self->set, group->program));
#pragma omp parallel for schedule(dynamic) num_threads(self->context->options.threads)
    for (int item = 0; item < nn_shape_of(group->values.images).items; item++)
        error_keep(&failure, fill_image(self, group, batch, turn, item));
    return error_raise(&failure);
}

static void add_results(const t3drn_group *group, double *sums) {
    nn_value *const *terms = group->values.terms;
    const float *classes = data_of(group, terms[TERM_CLASS]);
    for (size_t i = 0, n = (size_t)group->items; i < n; i++) {
        sums[TERM_CLASS] += classes[2 * i];
        sums[SUM_CORRECT] += classes[2 * i + 1];
        if (!terms[TERM_DOMAIN])
            continue;
        const float *domains = data_of(group, terms[TERM_DOMAIN]);
        nn_refinement_result pair = ((const nn_refinement_result *)data_of(group, terms[TERM_REFINEMENT]))[i];
        sums[TERM_DOMAIN] += domains[2 * i] + domains[2 * (n + i)];
        sums[TERM_REFINEMENT] += pair.divergence;
        sums[SUM_CONFIDENT] += pair.confident;
        sums[SUM_PREDICTED + (int)pair.prediction]++;
    }
}

/* With `counts`, the results go into the sums. */
static ssk_status run_groups(t3drn_trainer *self, const t3drn_batch *batch, nn_pass pass, bool counts,
                             int *photos) {
    double confident = self->sums[SUM_CONFIDENT];
    *photos = 0;
    for (group_turn turn = {.number = -1}; groups_next(&self->set, &turn);) {
        const t3drn_group *group = &self->groups[batch->block % self->blocks][turn.is_short];
        if (pass != NN_BACKWARD)
            TRY(fill_group(self, group, batch, turn));
        set_controls(self, group, batch, confident);
        TRY(groups_run(&self->set, group->program, turn, pass));
        if (counts)
            add_results(group, self->sums);
        *photos += group->items;
    }
    return SSK_OK;
}

/* The refinement term is a mean over the whole batch's confident views, so every group's forward pass comes
 * before any backward one. A team that has several groups runs theirs twice. */
ssk_status t3drn_gradient(t3drn_trainer *self, const t3drn_batch *batch, t3drn_totals *totals) {
    const double *sums = self->sums;
    size_t count = SUM_PREDICTED + (size_t)self->context->model->class_count;
    bool refines = batch->beta > 0;
    *totals = (t3drn_totals){0};
    memset(self->sums, 0, count * sizeof *sums);
    groups_begin_step(&self->set);
    if (refines) {
        TRY(run_groups(self, batch, NN_FORWARD, true, &totals->own_photos));
        cluster_sum(self->context->options.cluster, self->sums, count);
    }
    TRY(run_groups(self, batch, refines && self->set.groups == self->set.teams ? NN_BACKWARD : NN_BOTH,
                   !refines, &totals->own_photos));
    groups_end_step(&self->set);
    if (!refines)
        cluster_sum(self->context->options.cluster, self->sums, count);

    for (int term = 0; term < TERM_COUNT; term++)
        totals->terms[term] =
            sums[term] / (term == TERM_REFINEMENT ? sums[SUM_CONFIDENT] + refinement_guard : self->batch);
    for (size_t i = SUM_PREDICTED; i < count; i++)
        totals->diversity += sums[i] > 0;
    totals->accuracy = sums[SUM_CORRECT] / self->batch;
    totals->loss = totals->terms[TERM_CLASS] +
                   self->context->model->config.adapt.domain_weight * totals->terms[TERM_DOMAIN] +
                   batch->beta * totals->terms[TERM_REFINEMENT];
    return SSK_OK;
}
