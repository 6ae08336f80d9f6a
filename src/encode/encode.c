#include "encode/encode.h"

#include "base/budget.h"
#include "base/memory.h"
#include "base/options.h"
#include "cluster/cluster.h"
#include "encode/lanes.h"
#include "encode/ranks.h"

#include <omp.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>

/* A binary STL file takes this many times its size, in its reader and here. Past the largest size, a mesh
 * is reduced while it is read. */
enum { FILE_GROWTH = 3, ORDINARY_FILE = 4 << 20, LARGEST_FILE = 100 << 20 };

/* One input's, until all are known and can be laid out in order. */
typedef struct {
    encoded_item *items;
    float *vectors;
    bool *is_known; /* to the caller */
    size_t count;
} encoded_parts;

typedef struct {
    ssk_model *encoder;
    const encode_request *request;
    const ssk_options *reading;
    const ssk_cluster *cluster; /* NULL unless the ranks share the work */
    encoding *result;
    input_kind *kinds;
    encoded_parts *parts;
    atomic_size_t finished;
} encode_run;

/* ---- One input ---- */

static void note_failure(const encode_run *run, size_t i, ssk_status status) {
    run->result->outcomes[i].status = status;
    run->result->outcomes[i].cause = strdup(input_cause(run->request->inputs[i]));
}

static bool read_input(const encode_run *run, size_t i, input_content *content) {
    ssk_status status =
        (run->request->with_parts || run->request->with_sizes ? input_read_items : input_read)(
            run->request->inputs[i], run->kinds[i], &run->encoder->model->config, run->reading, content);
    if (status == SSK_OK && run->request->visit && content->kind == INPUT_SHAPE)
        status = run->request->visit(run->request->user, i, content);
    if (status != SSK_OK)
        note_failure(run, i, status);
    return status == SSK_OK;
}

static int by_falling_share(const void *left, const void *right) {
    const encoded_item *a = left, *b = right;
    int order = (a->share < b->share) - (a->share > b->share);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

static int by_number(const void *left, const void *right) {
    const encoded_item *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static ssk_status choose_parts(const encode_run *run, const input_content *content, encoded_parts *parts) {
    size_t count = content->items.part_count, most = run->request->most_parts;
    if (!run->request->with_parts || !count)
        return SSK_OK;
    if (!(parts->items = NEW(encoded_item, count)))
        return SSK_NO_MEMORY;
    for (uint32_t p = 0; p < count; p++)
        parts->items[p] = input_item(content, p + 1, &run->encoder->model->config, run->reading, true);
    if (most && count > most) {
        qsort(parts->items, count, sizeof *parts->items, by_falling_share);
        qsort(parts->items, count = most, sizeof *parts->items, by_number);
    }
    parts->count = count;
    parts->vectors = NEW(float, count * run->result->width);
    parts->is_known = NEW(bool, count);
    return parts->vectors && parts->is_known ? SSK_OK : SSK_NO_MEMORY;
}

/* An input that cannot be sampled fails alone. A network that cannot run fails the call. */
static ssk_status describe_input(const encode_run *run, size_t i, input_content *content,
                                 const describer *program, int lane, int threads) {
    const model_config *config = &run->encoder->model->config;
    const sample_space *space = &program->spaces[lane];
    encoding *result = run->result;
    encoded_parts *parts = &run->parts[i];
    result->items[i] = input_item(content, 0, config, run->reading, run->request->with_sizes);
    ssk_status status = choose_parts(run, content, parts);
    if (status == SSK_OK && (status = input_sample(content, config, run->reading, threads, space)) == SSK_OK)
        TRY(describer_run(program, lane, result->vectors + i * result->width));
    if (status == SSK_OK && parts->count && run->request->recall)
        TRY(run->request->recall(run->request->user, parts->items, parts->count, parts->vectors,
                                 parts->is_known));
    for (size_t p = 0; status == SSK_OK && p < parts->count; p++) {
        float *vector = parts->vectors + p * result->width;
        if (!parts->is_known[p] && (status = input_sample_part(content, parts->items[p].number, config,
                                                               run->reading, threads, space)) == SSK_OK)
            TRY(describer_run(program, lane, vector));
    }
    if (status == SSK_OK)
        result->outcomes[i] = (encode_outcome){.status = SSK_OK, .first_item = i, .item_count = 1};
    else
        note_failure(run, i, status);
    return SSK_OK;
}

/* ---- Queries ---- */

static ssk_status answer_query(const encode_run *run, size_t i, input_content *content) {
    ssk_model *encoder = run->encoder;
    const describer *team;
    pthread_mutex_lock(&encoder->queries.lock);
    ssk_status status =
        encoder_program(encoder, &encoder->queries, content->kind == INPUT_PHOTO, run->reading, &team);
    if (status == SSK_OK)
        status = describe_input(run, i, content, team, 0, encoder->options.threads);
    pthread_mutex_unlock(&encoder->queries.lock);
    return status;
}

static ssk_status run_queries(const encode_run *run) {
    for (size_t i = 0; i < run->request->count; i++) {
        input_content content;
        ssk_status status = read_input(run, i, &content) ? answer_query(run, i, &content) : SSK_OK;
        input_free(&content);
        TRY(status);
    }
    return SSK_OK;
}

/* ---- Batches ---- */

/* What reading takes beyond a lane's own allowance. */
static size_t extra_bytes(encode_input input) {
    struct stat facts;
    size_t size = input.geometry ? 50 * MIN(input.geometry->triangles.count, (size_t)LARGEST_FILE)
                  : input.path && stat(input.path, &facts) == 0 ? (size_t)facts.st_size
                                                                : 0;
    return size > ORDINARY_FILE ? FILE_GROWTH * (MIN(size, (size_t)LARGEST_FILE) - ORDINARY_FILE) : 0;
}

/* Large inputs wait for each other where they would not fit. */
static ssk_status run_in_lane(const encode_run *run, size_t i, const describer *lanes, int lane,
                              budget *spare) {
    size_t bytes = extra_bytes(run->request->inputs[i]);
    input_content content;
    budget_take(spare, bytes);
    ssk_status status =
        read_input(run, i, &content) ? describe_input(run, i, &content, lanes, lane, 1) : SSK_OK;
    input_free(&content);
    budget_return(spare, bytes);
    return status;
}

/* A model that takes no photos refuses them on reading, along with the shapes. */
static bool is_for_photo_program(const encode_run *run, size_t i) {
    return run->kinds[i] == INPUT_PHOTO && model_describes_photos(run->encoder->model);
}

/* Shapes and photos each have a program of their own. */
static ssk_status run_lanes(encode_run *run, bool photos) {
    const encode_request *request = run->request;
    size_t first = 0, total = request->total ? request->total : request->count;
    while (first < request->count && is_for_photo_program(run, first) != photos)
        first++;
    if (first == request->count)
        return SSK_OK;
    const describer *lanes;
    TRY(encoder_program(run->encoder, &run->encoder->batches, photos, run->reading, &lanes));
    budget spare = BUDGET_OF(lanes->spare_bytes);
    error_slot failure = {0};
#pragma omp parallel for schedule(dynamic) num_threads(lanes->lanes) if (lanes->lanes > 1)
    for (size_t i = first; i < request->count; i++) {
        if (failure.status != SSK_OK || is_for_photo_program(run, i) != photos)
            continue;
        if (cluster_owns(run->cluster, i))
            error_keep(&failure, run_in_lane(run, i, lanes, omp_get_thread_num(), &spare));
        if (failure.status == SSK_OK)
            error_keep(&failure, report_progress(&run->encoder->options, "describing",
                                                 request->before + ++run->finished, total));
    }
    return error_raise(&failure);
}

static ssk_status run_batch(encode_run *run) {
    ssk_model *encoder = run->encoder;
    if (run->cluster)
        TRY(ranks_agree_on_request(encoder, run->request, run->reading));
    pthread_mutex_lock(&encoder->batches.lock);
    ssk_status status = run_lanes(run, false);
    if (status == SSK_OK)
        status = run_lanes(run, true);
    pthread_mutex_unlock(&encoder->batches.lock);
    return status;
}

static ssk_status run_on_this_thread(const encode_run *run) {
    encoder_lanes *lanes = run->request->lanes;
    for (size_t i = 0; i < run->request->count; i++) {
        bool photos = is_for_photo_program(run, i);
        int lane;
        TRY(encoder_lane_take(lanes, photos, run->reading, &lane));
        ssk_status status =
            run_in_lane(run, i, lanes->sets[photos].program, lane, &lanes->sets[photos].spare);
        encoder_lane_return(lanes, photos, lane);
        TRY(status);
    }
    return SSK_OK;
}

/* ---- Both ---- */

static ssk_status allocate_result(size_t count, size_t width, encoding *result) {
    *result = (encoding){.outcomes = NEW(encode_outcome, count),
                         .items = NEW(encoded_item, count),
                         .vectors = memory_zeroed(count, width * sizeof(float)),
                         .item_count = count,
                         .width = width};
    if (!result->outcomes || !result->items || !result->vectors)
        return SSK_NO_MEMORY;
    for (; result->count < count; result->count++)
        result->outcomes[result->count] =
            (encode_outcome){.status = SSK_CANCELLED, .first_item = result->count};
    return SSK_OK;
}

/* Each input's parts come to follow its whole. With `cluster`, room is left for the other ranks' parts. */
static ssk_status lay_out_parts(const encode_run *run, const ssk_cluster *cluster) {
    encoding *result = run->result;
    size_t *counts = NEW(size_t, result->count), total = result->count, row = result->width * sizeof(float);
    if (!counts)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < result->count; i++)
        counts[i] = result->outcomes[i].status == SSK_OK ? run->parts[i].count : 0;
    if (cluster)
        cluster_merge(cluster, counts, result->count * sizeof *counts);
    for (size_t i = 0; i < result->count; i++)
        total += counts[i];
    encoded_item *items = NEW(encoded_item, total);
    float *vectors = memory_zeroed(total, row);
    bool has_room = items && vectors;
    for (size_t i = 0, first = 0; has_room && i < result->count; first += 1 + counts[i++]) {
        encode_outcome *outcome = &result->outcomes[i];
        items[first] = result->items[i];
        memcpy(vectors + first * result->width, encoded_vector(result, i), row);
        if (outcome->status == SSK_OK && counts[i]) {
            memcpy(items + first + 1, run->parts[i].items, counts[i] * sizeof *items);
            memcpy(vectors + (first + 1) * result->width, run->parts[i].vectors, counts[i] * row);
        }
        outcome->first_item = first;
        outcome->item_count = outcome->status == SSK_OK ? 1 + counts[i] : 0;
    }
    free(has_room ? result->items : items);
    free(has_room ? result->vectors : vectors);
    if (has_room) {
        result->items = items;
        result->vectors = vectors;
        result->item_count = total;
    }
    free(counts);
    return has_room ? SSK_OK : SSK_NO_MEMORY;
}

static ssk_status run_all(encode_run *run) {
    const encode_request *request = run->request;
    /* It may have to look into each file. */
#pragma omp parallel for schedule(dynamic)                                                                   \
    num_threads(run->encoder->options.threads) if (!request->query && !request->lanes)
    for (size_t i = 0; i < request->count; i++)
        run->kinds[i] = input_kind_of(request->inputs[i], run->reading);
    ssk_status status = request->query   ? run_queries(run)
                        : request->lanes ? run_on_this_thread(run)
                                         : run_batch(run);
    const ssk_cluster *cluster = status == SSK_OK && !request->query ? run->cluster : NULL;
    if (request->with_parts)
        TRY(lay_out_parts(run, cluster));
    return cluster ? ranks_merge_results(cluster, run->result) : status;
}

ssk_status encode(ssk_model *encoder, const encode_request *request, encoding *result) {
    TRY(allocate_result(request->count, (size_t)model_width(encoder->model), result));
    encode_run run = {.encoder = encoder,
                      .request = request,
                      .reading = request->reading ? request->reading : &encoder->options,
                      .cluster = request->shared ? encoder->options.cluster : NULL,
                      .result = result,
                      .kinds = NEW(input_kind, request->count),
                      .parts = NEW(encoded_parts, request->count)};
    ssk_status status = run.kinds && run.parts ? run_all(&run) : SSK_NO_MEMORY;
    for (size_t i = 0; run.parts && i < request->count; i++) {
        free(run.parts[i].items);
        free(run.parts[i].vectors);
        free(run.parts[i].is_known);
    }
    free(run.parts);
    free(run.kinds);
    return status;
}

void encoding_free(encoding *result) {
    for (size_t i = 0; i < result->count; i++)
        free(result->outcomes[i].cause);
    free(result->outcomes);
    free(result->items);
    free(result->vectors);
    *result = (encoding){0};
}

const char *encode_cause(const encode_outcome *outcome) {
    return outcome->status == SSK_OK          ? ""
           : outcome->cause                   ? outcome->cause
           : outcome->status == SSK_CANCELLED ? "interrupted"
                                              : "out of memory";
}

ssk_status encode_failure(const char *name, const encode_outcome *outcome) {
    return outcome->status == SSK_OK ? SSK_OK : FAIL(outcome->status, "%s: %s", name, encode_cause(outcome));
}

ssk_status encode_query(ssk_model *encoder, encode_input input, float *vector) {
    encoding result;
    ssk_status status =
        encode(encoder, &(encode_request){.inputs = &input, .count = 1, .query = true}, &result);
    if (status == SSK_OK)
        status = encode_failure(input.path     ? input.path
                                : !input.photo ? "the shape"
                                               : "the photo",
                                result.outcomes);
    if (status == SSK_OK)
        memcpy(vector, encoded_vector(&result, result.outcomes->first_item), result.width * sizeof(float));
    encoding_free(&result);
    return status;
}

ssk_status encode_files(ssk_model *encoder, const char *const *paths, encode_request request,
                        encoding *result) {
    encode_input *inputs = NEW(encode_input, request.count);
    *result = (encoding){0};
    if (!inputs)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < request.count; i++)
        inputs[i].path = paths[i];
    request.inputs = inputs;
    ssk_status status = encode(encoder, &request, result);
    free(inputs);
    for (size_t i = 0; status == SSK_OK && cluster_leads(encoder->options.cluster) && i < request.count; i++)
        if (encode_failure(paths[i], &result->outcomes[i]) != SSK_OK)
            report_skipped(&encoder->options);
    return status;
}
