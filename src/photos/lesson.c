#include "photos/lesson.h"

#include "base/memory.h"
#include "base/options.h"
#include "encode/describer.h"
#include "photos/scene.h"

_Static_assert((int)STUDIO_SIDE == (int)STUDIO_PICTURE_SIZE, "the network takes what the studio makes");

enum { READ_AT_ONCE = 64, MOST_TRIANGLES = 16000000 /* 720 MB */, MISFRAMED_ONE_IN = 12, FIRST_SHOWN = 24 };

static const float framing_weight = 0.5F, smoothing = 0.05F;

static ssk_status read_subject(const shape_supply *shapes, size_t number, subject *made) {
    shape whole = {0};
    ssk_status status = shapes->read(shapes->user, number, &whole);
    if (status != SSK_OK)
        return status == SSK_NO_MEMORY || status == SSK_CANCELLED ? status : SSK_OK;
    status = subject_prepare(&whole, made);
    shape_free(&whole);
    return status;
}

static ssk_status gather_in_order(const shape_supply *shapes, const int *order, size_t most,
                                  const ssk_options *options, subject_list *list) {
    size_t triangles = 0;
    for (size_t done = 0; done < shapes->count && list->count < most && triangles < MOST_TRIANGLES;) {
        size_t count = MIN(MIN(shapes->count - done, most - list->count), READ_AT_ONCE);
        subject *fresh = list->members + list->count;
        error_slot failure = {0};
#pragma omp parallel for schedule(dynamic) num_threads(options->threads)
        for (size_t i = 0; i < count; i++)
            error_keep(&failure, read_subject(shapes, (size_t)order[done + i], fresh + i));
        for (size_t i = 0; i < count; i++) {
            subject member = fresh[i];
            fresh[i].facets = (simd_facets){0};
            triangles += (size_t)member.facets.count;
            if (member.facets.count)
                list->members[list->count++] = member;
        }
        done += count;
        TRY(error_raise(&failure));
        TRY(report_progress(options, "posing", list->count, most));
    }
    return SSK_OK;
}

ssk_status subjects_gather(const shape_supply *shapes, size_t most, const ssk_options *options,
                           subject_list *list) {
    most = MIN(most, shapes->count);
    *list = (subject_list){.members = NEW(subject, most)};
    int *order = NEW(int, shapes->count);
    ssk_status status = list->members && order ? SSK_OK : SSK_NO_MEMORY;
    if (status == SSK_OK) {
        random_stream random = random_seeded(0);
        random_order(&random, order, (int)shapes->count);
        status = gather_in_order(shapes, order, most, options, list);
    }
    free(order);
    return status;
}

void subjects_free(subject_list *unused) {
    for (size_t i = 0; i < unused->count; i++)
        subject_free(unused->members + i);
    free(unused->members);
    *unused = (subject_list){0};
}

static nn_value *make_controls(nn_graph *graph) {
    return nn_input(graph, (nn_shape){1, 1, 1, sizeof(nn_loss_controls) / sizeof(float)}, SIMD_F32);
}

static ssk_status compile(lesson *self) {
    nn_precision precision;
    TRY(describer_precision(self->model, self->precision, false, &precision));
    nn_graph *graph = nn_graph_create(&self->model->weights, NN_TRAINING, precision);
    if (!graph)
        return SSK_NO_MEMORY;
    int batch = self->settings->batch;
    self->framed = batch - batch / MISFRAMED_ONE_IN;
    self->pictures = net_make_studio_input(graph, batch);
    self->naming.labels = nn_input(graph, (nn_shape){self->framed, 1, 1, 1}, SIMD_S32);
    self->framing.labels = nn_input(graph, (nn_shape){batch, 1, 1, 1}, SIMD_S32);
    self->naming.controls = make_controls(graph);
    self->framing.controls = make_controls(graph);
    net_outputs made = net_studio(graph, &self->model->config, self->pictures, self->framed);
    self->naming.losses =
        nn_cross_entropy(graph, net_cosines(graph, made.embedding, (int)self->subjects->count),
                         self->naming.labels, self->naming.controls);
    self->framing.losses =
        nn_binary_cross_entropy(graph, made.scores, self->framing.labels, self->framing.controls);
    return nn_compile(graph, self->threads, NN_ONE_TEAM, &self->program);
}

ssk_status lesson_begin(lesson *self) {
    TRY(compile(self));
    TRY(optimizer_create(&self->optimizer, self->settings, &self->model->weights, nn_graph_of(self->program),
                         1));
    if (!(self->memory = memory_aligned(nn_memory_needed(self->program))) ||
        !(self->films = NEW(simd_film *, self->threads)))
        return SSK_NO_MEMORY;
    nn_bind(self->program, self->memory);
    for (int i = 0; i < self->threads; i++)
        if (!(self->films[i] = film_create()))
            return SSK_NO_MEMORY;
    return SSK_OK;
}

void lesson_free(lesson *unused) {
    nn_program_free(unused->program);
    optimizer_free(&unused->optimizer);
    for (int i = 0; unused->films && i < unused->threads; i++)
        free(unused->films[i]);
    free(unused->films);
    free(unused->memory);
}

/* A new network learns nothing from thousands of classes, each of which it sees too rarely. */
static size_t subjects_shown(const lesson *self, double done) {
    size_t all = self->subjects->count;
    return done >= self->widening
               ? all
               : MIN(all, FIRST_SHOWN + (size_t)((double)all * pow(done / self->widening, 2.5)));
}

static void fill_batch(const lesson *self, size_t shown, random_stream random) {
    uint8_t(*pictures)[SHOT_BYTES] = nn_data(self->program, 0, self->pictures);
    int32_t *names = nn_data(self->program, 0, self->naming.labels),
            *misframed = nn_data(self->program, 0, self->framing.labels);
#pragma omp parallel for schedule(dynamic) num_threads(self->threads)
    for (int i = 0; i < self->settings->batch; i++) {
        random_stream own = random_branch(random, (uint64_t)i);
        size_t number = random_below(&own, shown);
        misframed[i] = i >= self->framed;
        if (!misframed[i])
            names[i] = (int32_t)number;
        scene_shoot(self->subjects->members + number, misframed[i] ? SHOT_MISFRAMED : SHOT_VARIED, own,
                    self->films[omp_get_thread_num()], pictures[i]);
    }
}

ssk_status lesson_step(lesson *self, int64_t step, int64_t steps, random_stream random, lesson_marks *marks) {
    TRY(nn_load(self->program));
    fill_batch(self, subjects_shown(self, (double)step / (double)steps), random);
    float share = 1 / (float)self->framed;
    *(nn_loss_controls *)nn_data(self->program, 0, self->naming.controls) =
        (nn_loss_controls){.weight = share, .scale = self->contrast, .smoothing = smoothing};
    *(nn_loss_controls *)nn_data(self->program, 0, self->framing.controls) =
        (nn_loss_controls){.weight = share * framing_weight, .scale = 1};
    TRY(nn_run(self->program, 0));
    float(*losses)[2] = nn_data(self->program, 0, self->naming.losses);
    *marks = (lesson_marks){0};
    for (int i = 0; i < self->framed; i++) {
        marks->loss += share * losses[i][0];
        marks->accuracy += share * losses[i][1];
    }
    if (!isfinite(marks->loss))
        return FAIL(SSK_DIVERGED, "the loss is not finite");
    optimizer_step(&self->optimizer, step, steps, self->threads);
    return SSK_OK;
}
