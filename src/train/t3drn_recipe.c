/* T3DRN's training: labelled photos and unlabelled shapes, under safe training. */
#include "base/memory.h"
#include "train/align.h"
#include "train/run.h"
#include "train/safe.h"
#include "train/t3drn_images.h"
#include "train/t3drn_step.h"

/* The arrays are by domain. */
typedef struct {
    dataset data[2];
    t3drn_images images;
    batch_order orders[2];
    const int *samples[2];
    random_stream random; /* of this step's images */
    t3drn_trainer trainer;
    safe_training safe;
} t3drn_run;

static ssk_status open_data(training_run *run) {
    t3drn_run *own = run->own;
    const ssk_training *request = run->request;
    if (!request->photos || !request->data)
        return FAIL(SSK_INVALID, "T3DRN trains on shapes and on labelled photos; with shapes "
                                 "alone, an imported ViT works as it is");
    if (!run->source && !run->saved && preset_frozen_layers(&run->context.preset) && request->steps != 0)
        return FAIL(SSK_INVALID,
                    "%s: its frozen layers need pretrained weights: start from a model of `shapeseek import`",
                    request->preset);
    TRY(dataset_open(request->photos, DATASET_PHOTOS, &run->context.options, &own->data[DOMAIN_PHOTO]));
    TRY(dataset_open(request->data, DATASET_ANY, &run->context.options, &own->data[DOMAIN_VIEW]));
    dataset_forget_labels(&own->data[DOMAIN_VIEW]);
    own->data[DOMAIN_PHOTO].options.views = 0;
    return run_create_model(run, &own->data[DOMAIN_PHOTO]);
}

static ssk_status prepare_data(training_run *run) {
    t3drn_run *own = run->own;
    t3drn_images *images = &own->images;
    dataset *photos = &own->data[DOMAIN_PHOTO], *shapes = &own->data[DOMAIN_VIEW];
    bool with_shapes = t3drn_adapts(&run->context.preset.model) || run->context.preset.model.align_shapes;
    images->context = &run->context;
    for (int domain = 0; domain <= with_shapes; domain++) {
        images->caches[domain] = (sample_cache){.store = &run->store,
                                                .data = &own->data[domain],
                                                .config = &run->context.model->config,
                                                .photos = domain == DOMAIN_PHOTO};
        TRY(run_prepare_files(run, &images->caches[domain]));
    }
    TRY(dataset_hold_out(photos, run->context.preset.recipe.validation));
    TRY(part_select(photos, SPLIT_TRAIN, &images->parts[DOMAIN_PHOTO]));
    TRY(part_select(photos, SPLIT_VALIDATION, &run->validation));
    if (with_shapes)
        TRY(part_select_unlabelled(shapes, &images->parts[DOMAIN_VIEW]));
    run->validated = &images->caches[DOMAIN_PHOTO];
    run->samples = SIZE_MAX;
    for (int domain = 0; domain <= with_shapes; domain++) {
        size_t count = t3drn_image_count(images, domain);
        if (count < 2)
            return FAIL(SSK_UNSUPPORTED, "%s: too few training %s can be read",
                        domain ? run->request->data : run->request->photos, domain ? "shapes" : "photos");
        run->samples = MIN(run->samples, count);
        TRY(batch_order_create(&own->orders[domain], run_random(run, domain ? KEY_VIEW_ORDER : KEY_ORDER, 0),
                               count));
    }
    TRY(run_note_data(run, "its photos", dataset_fingerprint(photos)));
    TRY(run_note_data(run, "its data", part_fingerprint(shapes, &images->parts[DOMAIN_VIEW])));
    return t3drn_images_open(images);
}

static ssk_status begin_stage(training_run *run, stage_kind kind, int64_t step) {
    (void)step;
    t3drn_run *own = run->own;

    TRY(t3drn_trainer_create(&own->trainer, &run->context, run->plan.stages[kind].batch));
    own->safe = (safe_training){.recipe = &run->context.preset.recipe,
                                .weights = &run->context.model->weights,
                                .graph = nn_graph_of(own->trainer.groups[0][0].program),
                                .notes = run->position.notes};
    return SSK_OK;
}

static ssk_status load_image(const void *user, int domain, int place, void *image, int32_t *tag) {
    const t3drn_run *own = user;
    random_stream random = random_branch(own->random, 2 * (uint64_t)place + (uint64_t)domain);
    return t3drn_image_load(&own->images, domain, (size_t)own->samples[domain][place], &random, image, tag);
}

static ssk_status take_step(training_run *run, int64_t step, int64_t steps, step_result *result) {
    t3drn_run *own = run->own;
    const model_config *config = &run->context.preset.model;
    const recipe_config *recipe = &run->context.preset.recipe;
    bool adapts = t3drn_adapts(config);
    random_stream random = run_random(run, KEY_STEP, (uint64_t)step);
    own->random = random_branch(random, 0);
    for (int domain = 0; domain <= adapts; domain++)
        own->samples[domain] = batch_order_at(&own->orders[domain], step, own->trainer.batch);
    t3drn_batch batch = {.load = load_image,
                         .user = own,
                         .random = random_branch(random, 1),
                         .alpha = recipe->adapt.alpha * (float)safe_strength(&own->safe, step - 1),
                         .beta = config->adapt.beta * (float)safe_strength(&own->safe, step),
                         .reversal = recipe->adapt.reversal *
                                     tanhf((float)step / (float)recipe->adapt.reversal_steps)};
    /* Each block gets its turn, in a random order. */
    int blocks = own->trainer.blocks, turns[VIT_MAX_BLOCKS] = {0};
    random_stream shuffle = run_random(run, KEY_BLOCKS, (uint64_t)(step / blocks));
    random_order(&shuffle, turns, blocks);
    batch.block = turns[step % blocks];
    batch.clean_leads = random_below(&random, 2);
    t3drn_totals totals;
    if (adapts)
        TRY(safe_before_step(&own->safe, step));
    TRY(t3drn_gradient(&own->trainer, &batch, &totals));
    optimizer_step(&own->trainer.set.optimizer, step, steps, run->context.options.threads);
    *result = (step_result){.loss = totals.loss,
                            .accuracy = totals.accuracy,
                            .terms = {{"class", totals.terms[TERM_CLASS]},
                                      {adapts ? "domain" : NULL, totals.terms[TERM_DOMAIN]},
                                      {"refinement", totals.terms[TERM_REFINEMENT]}},
                            .own_samples = totals.own_photos,
                            .sending = own->trainer.set.sending,
                            .waited = own->trainer.set.waited};
    if (adapts)
        TRY(safe_after_step(&own->safe, step, totals.diversity));
    run->report->restores = safe_restores(&own->safe);
    return SSK_OK;
}

static ssk_status finish(training_run *run) {
    t3drn_run *own = run->own;
    t3drn_trainer_free(&own->trainer);
    return run->context.preset.model.align_shapes ? align_model(&own->images) : SSK_OK;
}

static void close_run(training_run *run) {
    t3drn_run *own = run->own;
    t3drn_trainer_free(&own->trainer);
    t3drn_images_close(&own->images);
    for (int domain = 0; domain < 2; domain++) {
        batch_order_free(&own->orders[domain]);
        dataset_free(&own->data[domain]);
    }
}

const training_recipe t3drn_recipe = {.state_size = sizeof(t3drn_run),
                                      .open = open_data,
                                      .prepare = prepare_data,
                                      .begin_stage = begin_stage,
                                      .step = take_step,
                                      .finish = finish,
                                      .close = close_run};
