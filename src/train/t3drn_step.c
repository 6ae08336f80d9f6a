#include "train/t3drn_step.h"

#include "base/memory.h"

#include <string.h>

static ssk_status compile_group(t3drn_trainer *self, t3drn_group *group, int block, int items) {
    const model_config *config = &self->model->config;
    int first = t3drn_frozen_layers(config);
    nn_graph *graph;
    TRY(group_graph(self->model, &graph));
    *group = (t3drn_group){NULL, items,
                           net_t3drn_step(graph, config, items,
                                          first + block * (config->vit.depth - first) / self->blocks,
                                          self->model->class_count)};
    return group_compile(&self->shared, self->model, graph, &group->program);
}

ssk_status t3drn_trainer_create(t3drn_trainer *self, ssk_model *model, int batch) {
    const model_config *config = &model->config;
    int trained = config->vit.depth - t3drn_frozen_layers(config);
    *self = (t3drn_trainer){.model = model,
                            .batch = batch,
                            .blocks = t3drn_adapts(config) ? MIN(config->vit.blocks, trained) : 1};
    int group = MIN(batch, config->group), sizes[2] = {group, batch % group};
    for (int block = 0; block < self->blocks; block++)
        for (int is_short = 0; is_short < 2 && sizes[is_short]; is_short++)
            TRY(compile_group(self, &self->groups[block][is_short], block, sizes[is_short]));
    TRY(optimizer_create(&self->optimizer, &config->stage[STAGE_JOINT], &model->weights,
                         nn_graph_of(self->groups[0][0].program)));
    if (!(self->predicted = NEW(bool, model->class_count)))
        return SSK_NO_MEMORY;
    return group_allocate(&self->shared, group);
}

void t3drn_trainer_free(t3drn_trainer *self) {
    for (int i = 0; i < 2 * VIT_MAX_BLOCKS; i++)
        nn_program_free(self->groups[i / 2][i % 2].program);
    optimizer_free(&self->optimizer);
    free(self->shared.memory);
    free(self->predicted);
    *self = (t3drn_trainer){0};
}

static void *data_of(const t3drn_group *group, const nn_value *value) {
    return nn_data(group->program, 0, value);
}

static ssk_status fill_image(const t3drn_trainer *self, const t3drn_group *group, const t3drn_batch *batch,
                             int first, int item) {
    const t3drn_step *values = &group->values;
    int n = group->items, domain = item / n, place = first + item % n;
    size_t bytes = nn_item_size(nn_shape_of(values->images)) *
                   (t3drn_frozen_layers(&self->model->config) ? sizeof(float) : 1);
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
static ssk_status fill_group(t3drn_trainer *self, const t3drn_group *group, const t3drn_batch *batch,
                             int first, double confident) {
    const model_config *config = &self->model->config;
    const t3drn_step *values = &group->values;
    error_slot failure = {0};
    TRY(group_enter(&self->shared, group->program));
#pragma omp parallel for schedule(dynamic) num_threads(self->model->options.threads)
    for (int item = 0; item < nn_shape_of(values->images).items; item++)
        error_keep(&failure, fill_image(self, group, batch, first, item));
    float each = 1 / (float)self->batch;
    *(nn_loss_controls *)data_of(group, values->controls[TERM_CLASS]) =
        (nn_loss_controls){each, 0, 1, config->smoothing};
    if (t3drn_adapts(config)) {
        *(nn_loss_controls *)data_of(group, values->controls[TERM_DOMAIN]) =
            (nn_loss_controls){each * config->adapt.domain_weight, 0, 1, 0};
        *(nn_refinement_controls *)data_of(group, values->controls[TERM_REFINEMENT]) =
            (nn_refinement_controls){batch->beta, config->adapt.threshold, batch->clean_leads,
                                     (float)confident};
        *(float *)data_of(group, values->alpha) = batch->alpha;
        *(float *)data_of(group, values->reversal) = batch->reversal;
    }
    return error_raise(&failure);
}

static void add_results(const t3drn_trainer *self, const t3drn_group *group, t3drn_totals *sums,
                        double *confident) {
    nn_value *const *terms = group->values.terms;
    const float(*classes)[2] = data_of(group, terms[TERM_CLASS]);
    for (int i = 0; i < group->items; i++) {
        sums->terms[TERM_CLASS] += classes[i][0] / self->batch;
        sums->accuracy += classes[i][1] / self->batch;
        if (!terms[TERM_DOMAIN])
            continue;
        const float(*domains)[2] = data_of(group, terms[TERM_DOMAIN]);
        nn_refinement_result pair = ((const nn_refinement_result *)data_of(group, terms[TERM_REFINEMENT]))[i];
        sums->terms[TERM_DOMAIN] += (domains[i][0] + domains[group->items + i][0]) / self->batch;
        sums->terms[TERM_REFINEMENT] += pair.divergence;
        *confident += pair.confident;
        sums->diversity += !self->predicted[(int)pair.prediction];
        self->predicted[(int)pair.prediction] = true;
    }
}

/* `confident` comes as the batch's count, or negative where one group counts for itself. */
static ssk_status run_groups(t3drn_trainer *self, const t3drn_batch *batch, bool backward,
                             t3drn_totals *totals, double *confident) {
    const t3drn_group *sizes = self->groups[batch->block % self->blocks], *group;
    double known = *confident;
    *totals = (t3drn_totals){0};
    *confident = 0;
    memset(self->predicted, 0, sizeof *self->predicted * self->model->class_count);
    for (int done = 0; done < self->batch; done += group->items) {
        group = &sizes[self->batch - done < sizes[0].items];
        TRY(fill_group(self, group, batch, done, known));
        TRY(backward ? nn_run(group->program, 0) : nn_run_forward(group->program));
        add_results(self, group, totals, confident);
    }
    return SSK_OK;
}

/* The refinement term is a mean over the whole batch's confident views, so with several groups a forward
 * pass counts them first. It must leave no trace in the running statistics. */
static ssk_status count_confident(t3drn_trainer *self, const t3drn_batch *batch, double *confident) {
    nn_tensor *running[] = {nn_weights_find(&self->model->weights, "bottleneck.1.running_mean"),
                            nn_weights_find(&self->model->weights, "bottleneck.1.running_var")};
    size_t bytes = running[0]->count * sizeof(float);
    char *kept = memory_aligned(2 * bytes);
    if (!kept)
        return SSK_NO_MEMORY;
    for (int i = 0; i < 2; i++)
        memcpy(kept + i * bytes, running[i]->data, bytes);
    ssk_status status = run_groups(self, batch, false, &(t3drn_totals){0}, confident);
    for (int i = 0; i < 2; i++)
        memcpy(running[i]->data, kept + i * bytes, bytes);
    free(kept);
    return status;
}

ssk_status t3drn_gradient(t3drn_trainer *self, const t3drn_batch *batch, t3drn_totals *totals) {
    double confident = -1;
    self->shared.loaded = NULL;
    if (batch->beta > 0 && self->batch > self->groups[0][0].items)
        TRY(count_confident(self, batch, &confident));
    TRY(run_groups(self, batch, true, totals, &confident));
    totals->terms[TERM_REFINEMENT] /= confident + NN_REFINEMENT_GUARD;
    totals->loss = totals->terms[TERM_CLASS] +
                   self->model->config.adapt.domain_weight * totals->terms[TERM_DOMAIN] +
                   batch->beta * totals->terms[TERM_REFINEMENT];
    return SSK_OK;
}
