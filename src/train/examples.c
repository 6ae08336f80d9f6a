#include "train/examples.h"

#include "base/memory.h"
#include "base/options.h"
#include "cluster/cluster.h"
#include "generate/generate.h"
#include "geometry/content.h"
#include "geometry/simplify.h"
#include "import/words_model.h"
#include "items/items.h"
#include "items/subset.h"
#include "looks/looks.h"
#include "simd.h"

#include <omp.h>
#include <string.h>

enum { AT_ONCE = 128, SHOWN_TRIANGLES = 60000, KEPT_TRIANGLES = 6000 };

/* A library holds each screw and beam in a hundred sizes, which would crowd out everything else. */
static const float repeat_cosine = 0.985F;

typedef struct {
    const training_context *context;
    const path_list *files;
    blob_store *store;
    example_set *set;
    describer *model;
    ssk_buffer siglip;
    siglip_tower *pictures;
    look_tables *tables;
    look_describer **looks; /* for each of the model's lanes */
    size_t singles;         /* before any is left out */
    size_t first;           /* the number of the first shape in hand */
    shape hand[AT_ONCE];    /* one that is left out has no vertices */
    float *rows;            /* [AT_ONCE][width] */
} gathering;

int example_family(size_t number, int families) {
    size_t named = (size_t)MIN(generate_family_count(), families), others = (size_t)families - named;
    if (!others)
        return (int)(number % named);
    return (int)(number % 3 < 2 ? (number - number / 3) % named : named + number / 3 % others);
}

ssk_status example_generate(size_t number, int families, shape *made) {
    return generate_shape(example_family(number, families), random_branch(random_seeded(0), number), made);
}

static ssk_status reduce(shape *target, size_t limit) {
    if (MAX(target->triangle_count, target->vertex_count) <= limit)
        return SSK_OK;
    shape small = {0};
    ssk_status status = shape_simplify(target, limit, &small);
    shape_free(target);
    *target = small;
    return status;
}

static ssk_status take_in_hand(gathering *self, size_t place) {
    size_t number = self->first + place;
    shape *made = &self->hand[place];
    if (number >= self->singles)
        return example_generate(number - self->singles, self->context->preset.recipe.families, made);
    if (number >= self->files->count)
        return generate_machine_part(number - self->files->count, made);
    ssk_status status = shape_read(self->files->paths[number], made);
    if (status == SSK_OK && (status = items_clean(made, NULL)) == SSK_OK)
        return reduce(made, SHOWN_TRIANGLES);
    shape_free(made);
    if (status == SSK_NO_MEMORY || status == SSK_CANCELLED)
        return status;
    if (cluster_leads(self->context->options.cluster))
        report_skipped(&self->context->options);
    return SSK_OK;
}

static float *row_of(const gathering *self, size_t place) {
    return self->rows + place * (size_t)self->set->width;
}

static bool is_own(const gathering *self, size_t place) {
    return self->hand[place].vertex_count && cluster_owns(self->context->options.cluster, place);
}

static ssk_status ask_model(gathering *self, size_t place) {
    if (!is_own(self, place))
        return SSK_OK;
    int lane = omp_get_thread_num();
    const sample_space *space = &self->model->spaces[lane];
    shape posed = {0};
    ssk_status status = shape_copy(&self->hand[place], &posed);
    if (status == SSK_OK)
        status = sample_shape(space->buffers, &posed, SSK_UP_Z, 1, space->points, space->views);
    shape_free(&posed);
    TRY(status);
    return describer_run(self->model, lane, row_of(self, place));
}

static size_t views_size(const gathering *self) {
    return LOOK_VIEWS * (size_t)siglip_facts_of(self->pictures)->width * sizeof(float);
}

static ssk_status ask_siglip(gathering *self, size_t place) {
    if (!is_own(self, place))
        return SSK_OK;
    const char *checksum = siglip_facts_of(self->pictures)->checksum;
    content_hash parts[] = {hash_geometry(&self->hand[place]),
                            hash_bytes(checksum, strlen(checksum)),
                            {LOOKS_VERSION, self->context->options.precision}},
                 key = hash_bytes(parts, sizeof parts);
    float views[LOOK_VIEWS * LOOK_MOST_WIDTH];
    if (!store_get(self->store, key, views, views_size(self))) {
        TRY(looks_of_shape(self->looks[omp_get_thread_num()], &self->hand[place], views));
        store_put(self->store, key, views, views_size(self));
    }
    look_query query;
    look_for_shape(self->tables, views, &query);
    memcpy(row_of(self, place) + self->model->width, query.gist,
           (size_t)looks_gist_width(self->tables) * sizeof(float));
    return SSK_OK;
}

static ssk_status for_hand(gathering *self, size_t count, ssk_status (*work)(gathering *, size_t)) {
    error_slot failure = {0};
#pragma omp parallel for schedule(dynamic) num_threads(self->model->lanes)
    for (size_t place = 0; place < count; place++)
        error_keep(&failure, work(self, place));
    TRY(error_raise(&failure));
    cluster_merge(self->context->options.cluster, self->rows,
                  count * (size_t)self->set->width * sizeof(float));
    return SSK_OK;
}

/* The descriptors of the shapes that stay go to their rows in the set, for later ones to be compared with. */
static void drop_repeats(gathering *self, size_t count) {
    size_t width = (size_t)self->set->width, kept = self->set->count;
    for (size_t place = 0; place < count && self->first + place < self->singles; place++) {
        const float *row = row_of(self, place);
        size_t other = 0;
        while (other < kept &&
               simd.dot(row, self->set->vectors + other * width, (int)self->model->width) < repeat_cosine)
            other++;
        if (other < kept)
            shape_free(&self->hand[place]);
        if (self->hand[place].vertex_count)
            memcpy(self->set->vectors + kept++ * width, row, width * sizeof *row);
    }
}

static ssk_status keep(gathering *self, size_t place) {
    example_set *set = self->set;
    shape *held = &self->hand[place];
    content_hash parts[] = {set->fingerprint, hash_geometry(held)};
    set->fingerprint = hash_bytes(parts, sizeof parts);
    memcpy(set->vectors + set->count++ * (size_t)set->width, row_of(self, place),
           (size_t)set->width * sizeof(float));
    if (self->first + place >= self->singles)
        return SSK_OK;
    TRY(reduce(held, KEPT_TRIANGLES));
    return shape_copy(held, &set->shapes[set->singles++]);
}

static ssk_status gather_hand(gathering *self, size_t count) {
    memset(self->rows, 0, count * (size_t)self->set->width * sizeof(float));
    TRY(for_hand(self, count, take_in_hand));
    TRY(for_hand(self, count, ask_model));
    drop_repeats(self, count);
    TRY(for_hand(self, count, ask_siglip));
    for (size_t place = 0; place < count; place++) {
        if (self->hand[place].vertex_count)
            TRY(keep(self, place));
        shape_free(&self->hand[place]);
    }
    return SSK_OK;
}

static ssk_status open_teachers(gathering *self, neural_model *teacher) {
    ssk_options options = self->context->options;
    describer_request request = {.job = DESCRIBE_SHAPES, .threading = NN_LANE_A_THREAD, .prepared = true};
    TRY(describer_create(teacher, &options, request, &self->model));
    options.threads = self->model->lanes;
    TRY(words_model_obtain(&options, &self->siglip));
    siglip_source source = siglip_source_of(&self->siglip);
    TRY(siglip_open_pictures(&source, &options, NN_LANE_A_THREAD, &self->pictures));
    TRY(look_tables_load(siglip_facts_of(self->pictures), &self->tables));
    if (!(self->looks = NEW(look_describer *, options.threads)))
        return SSK_NO_MEMORY;
    for (int lane = 0; lane < options.threads; lane++)
        TRY(look_describer_create(self->tables, self->pictures, lane, &self->looks[lane]));
    return SSK_OK;
}

static void join_teachers(const gathering *self) {
    const example_set *set = self->set;
    float share = self->context->preset.recipe.teachers.words;
    for (size_t i = 0; i < set->count * (size_t)set->width; i++)
        set->vectors[i] *= sqrtf(i % (size_t)set->width < self->model->width ? 1 - share : share);
}

static ssk_status gather(gathering *self, neural_model *teacher) {
    example_set *set = self->set;
    const ssk_options *options = &self->context->options;
    size_t total = self->singles + (size_t)self->context->preset.recipe.examples;
    TRY(open_teachers(self, teacher));
    set->width = (int)self->model->width + looks_gist_width(self->tables);
    if (!(set->shapes = NEW(shape, self->singles)) ||
        !(set->vectors = NEW(float, total *(size_t)set->width)) ||
        !(self->rows = NEW(float, AT_ONCE *(size_t)set->width)))
        return SSK_NO_MEMORY;
    store_make_room(self->store, total, views_size(self), cluster_size(options->cluster));
    for (size_t count; (count = MIN(total - self->first, AT_ONCE)); self->first += count) {
        TRY(gather_hand(self, count));
        TRY(report_progress(options, "asking the teachers", self->first + count, total));
    }
    join_teachers(self);
    return SSK_OK;
}

ssk_status examples_gather(const training_context *context, neural_model *teacher, const path_list *files,
                           blob_store *store, example_set *set) {
    gathering self = {.context = context, .files = files, .store = store, .set = set};
    self.singles = files->count + (size_t)context->preset.recipe.machine_parts;
    ssk_status status = gather(&self, teacher);
    for (size_t place = 0; place < AT_ONCE; place++)
        shape_free(&self.hand[place]);
    for (int lane = 0; self.looks && lane < self.model->lanes; lane++)
        look_describer_free(self.looks[lane]);
    free(self.looks);
    free(self.rows);
    look_tables_free(self.tables);
    siglip_close(self.pictures);
    free(self.siglip.bytes);
    describer_free(self.model);
    return status;
}

void examples_free(example_set *unused) {
    for (size_t i = 0; i < unused->singles; i++)
        shape_free(&unused->shapes[i]);
    free(unused->shapes);
    free(unused->vectors);
    *unused = (example_set){0};
}
