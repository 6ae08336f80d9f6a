#include "sides/sides.h"

#include "base/memory.h"
#include "encode/describer.h"
#include "sample/patches.h"
#include "sides/picture.h"

#include <string.h>

enum { BATCH = RELIEFS_AT_ONCE };
_Static_assert(SIDE_COUNT % BATCH == 0 && SIDE_MOST_QUERIES % BATCH == 0, "a batch is never cut short");
_Static_assert((int)SIDE_MOST_QUERIES == (int)PICTURE_MOST_TURNS, "a query for each turn");

static const float repeat = 0.95F; /* the cosine from which a side says nothing new */

struct side_describer {
    neural_model *model;
    nn_program *program;
    void *memory;
    nn_value *pictures, *vectors;
    point_pool pool;
    shape normalised, patches; /* of a cloud */
    relief_scratch scratch;
    relief reliefs[BATCH];
    seen_surface surface;
};

static ssk_status compile(side_describer *self, ssk_precision wanted) {
    const model_config *config = &self->model->config;
    if (!net_kind(config)->takes_sides || config->descriptor != SIDE_WIDTH)
        return FAIL(SSK_UNSUPPORTED, "the model does not describe sides by %d values", SIDE_WIDTH);
    nn_precision precision;
    TRY(describer_precision(self->model, wanted == SSK_INT8 ? SSK_PRECISION_AUTO : wanted, false,
                            &precision));
    nn_graph *graph = nn_graph_create(&self->model->weights, NN_INFERENCE, precision);
    if (!graph)
        return SSK_NO_MEMORY;
    self->pictures = net_make_side_input(graph, BATCH);
    self->vectors = nn_output(net_sides(graph, config, self->pictures));
    TRY(nn_compile(graph, 1, NN_LANE_A_THREAD, &self->program));
    if (!(self->memory = memory_aligned(nn_memory_needed(self->program))))
        return SSK_NO_MEMORY;
    nn_bind(self->program, self->memory);
    return nn_load(self->program);
}

ssk_status side_describer_create(neural_model *model, ssk_precision precision, side_describer **created) {
    if (!(*created = NEW(side_describer, 1)))
        return SSK_NO_MEMORY;
    (*created)->model = model_retain(model);
    ssk_status status = compile(*created, precision);
    if (status != SSK_OK) {
        side_describer_free(*created);
        *created = NULL;
    }
    return status;
}

void side_describer_free(side_describer *unused) {
    if (!unused)
        return;
    nn_program_free(unused->program);
    free(unused->memory);
    model_release(unused->model);
    pool_free(&unused->pool);
    shape_free(&unused->normalised);
    shape_free(&unused->patches);
    free(unused);
}

/* A Fibonacci spiral. Indexes store the numbers, so their directions may never change. */
vector3 side_direction(int number) {
    double z = 1 - (2 * number + 1.0) / SIDE_COUNT;
    vector3 direction = vector3_scale(vector3_heading(137.50776405 * number), sqrt(1 - z * z));
    direction.z = z;
    return direction;
}

/* What is drawn for a shape. */
typedef struct {
    const shape *mesh;
    bounding_ball ball;
} drawable;

static ssk_status prepare(side_describer *self, const shape *whole, drawable *made) {
    *made = (drawable){.mesh = whole, .ball = ball_around(whole)};
    if (whole->triangle_count)
        return SSK_OK;
    pose placing = pose_between(unit_axes, unit_axes);
    placing.scale = 1 / made->ball.radius;
    placing.shift = vector3_scale(made->ball.centre, -placing.scale);
    self->normalised.vertex_count = 0;
    for (size_t v = 0; v < whole->vertex_count; v++)
        TRY(shape_add_vertex(&self->normalised, pose_apply(&placing, vector3_load(whole->vertices[v]))));
    TRY(patches_build(&self->normalised, &self->pool, &self->patches));
    made->mesh = &self->patches;
    made->ball = ball_around(made->mesh);
    return SSK_OK;
}

static uint8_t *picture_at(const side_describer *self, int item) {
    return (uint8_t *)nn_data(self->program, 0, self->pictures) + (size_t)item * PICTURE_BYTES;
}

static ssk_status describe_pictures(const side_describer *self, float vectors[BATCH][SIDE_WIDTH]) {
    TRY(nn_run(self->program, 0));
    const float *made = nn_data(self->program, 0, self->vectors);
    memcpy(vectors, made, BATCH * sizeof *vectors);
    return isfinite(simd.dot(made, made, BATCH * SIDE_WIDTH))
               ? SSK_OK
               : FAIL(SSK_DIVERGED, "the model gives numbers that are not finite");
}

static void add_unless_repeated(shape_sides *sides, int number, const float *vector) {
    for (int i = 0; i < sides->count; i++)
        if (simd.dot(sides->vectors[i], vector, SIDE_WIDTH) >= repeat)
            return;
    sides->numbers[sides->count] = (uint8_t)number;
    memcpy(sides->vectors[sides->count++], vector, sizeof *sides->vectors);
}

ssk_status sides_of_shape(side_describer *self, const shape *whole, shape_sides *sides) {
    drawable drawn;
    sides->count = 0;
    TRY(prepare(self, whole, &drawn));
    for (int first = 0; first < SIDE_COUNT; first += BATCH) {
        vector3 towards[BATCH];
        bool shown[BATCH];
        float vectors[BATCH][SIDE_WIDTH];
        for (int i = 0; i < BATCH; i++)
            towards[i] = side_direction(first + i);
        reliefs_of_mesh(drawn.mesh, drawn.ball, towards, BATCH, &self->scratch, self->reliefs);
        for (int i = 0; i < BATCH; i++) {
            surface_of_relief(self->reliefs + i, &self->surface);
            picture_draw(&self->surface, 0, picture_at(self, i));
            shown[i] = self->surface.count > 0;
        }
        TRY(describe_pictures(self, vectors));
        for (int i = 0; i < BATCH; i++)
            if (shown[i])
                add_unless_repeated(sides, first + i, vectors[i]);
    }
    return SSK_OK;
}

ssk_status sides_of_scan(side_describer *self, const shape *cloud, vector3 toward, scan_queries *queries) {
    double turns[PICTURE_MOST_TURNS];
    relief_of_cloud(cloud, toward, &self->scratch, self->reliefs);
    surface_of_relief(self->reliefs, &self->surface);
    queries->count = self->surface.count ? picture_turns(&self->surface, turns) : 0;
    for (int first = 0; first < queries->count; first += BATCH) {
        memset(picture_at(self, 0), 0, (size_t)BATCH * PICTURE_BYTES);
        for (int i = first; i < MIN(first + BATCH, queries->count); i++)
            picture_draw(&self->surface, turns[i], picture_at(self, i - first));
        TRY(describe_pictures(self, queries->vectors + first));
    }
    return SSK_OK;
}

side_match sides_match(const shape_sides *sides, const scan_queries *queries) {
    side_match best = {.score = -1};
    for (int s = 0; s < sides->count; s++)
        for (int q = 0; q < queries->count; q++) {
            float score = simd.dot(sides->vectors[s], queries->vectors[q], SIDE_WIDTH);
            if (score > best.score)
                best = (side_match){.score = score, .number = sides->numbers[s], .query = q};
        }
    return best;
}
