#include "train/groups.h"

#include "base/memory.h"

#include <omp.h>
#include <string.h>

static const ssk_cluster *cluster_of(const group_set *set) { return set->context->options.cluster; }
static int units_of(const group_set *set, int size) { return set->paired ? (size + 1) / 2 : size; }

/* The number of teams that leaves the busiest rank the least. Larger teams talk more, so they must gain. */
static int count_teams(const group_set *set, int ranks) {
    int best = 1;
    size_t least = SIZE_MAX;
    for (int teams = 1; teams <= MIN(ranks, set->groups); teams++) {
        size_t load = 0, members = (size_t)(ranks / teams);
        for (int number = 0; number < set->groups; number += teams)
            load += divide_up(
                units_of(set, MIN(set->shares[0].size, set->batch - number * set->shares[0].size)), members);
        best = load <= least ? teams : best;
        least = MIN(load, least);
    }
    return best;
}

static void take_share(const group_set *set, group_share *share, int member, int members) {
    int units = units_of(set, share->size), busy = MIN(members, units);
    if (set->team >= 0 && member < busy) {
        int end = units * (member + 1) / busy;
        share->skipped = units * member / busy;
        share->items = end - share->skipped;
        if (set->paired)
            share->items = 2 * share->items - (end == units && share->size % 2);
        share->spread = busy > 1;
    }
    if (busy > 1)
        share->communicator = cluster_of(set)->mpi->split(share->spread ? set->team : TRANSPORT_NO_TEAM);
}

ssk_status groups_create(group_set *set, const training_context *context, int batch, bool paired) {
    int size = MIN(batch, context->preset.recipe.group), ranks = cluster_size(context->options.cluster),
        rank = cluster_rank(context->options.cluster);
    *set = (group_set){.context = context,
                       .batch = batch,
                       .groups = (int)divide_up(batch, size),
                       .paired = paired,
                       .shares = {{.size = size}, {.size = batch % size}}};
    set->teams = count_teams(set, ranks);
    int members = ranks / set->teams;
    set->team = rank / members < set->teams ? rank / members : -1;
    for (int is_short = 0; is_short < 2; is_short++)
        take_share(set, &set->shares[is_short], rank % members, members);
    return SSK_OK;
}

void groups_free(group_set *set) {
    if (!exchange_free(&set->exchange))
        set->optimizer.gradients = NULL;
    for (int is_short = 0; is_short < 2; is_short++)
        if (set->shares[is_short].spread)
            cluster_of(set)->mpi->release(set->shares[is_short].communicator);

    optimizer_free(&set->optimizer);
    void *blocks[] = {set->memory, set->running, set->step_start, set->changes};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
    *set = (group_set){0};
}

/* A rank with nothing to do still updates the weights, and needs a graph to know them. */
int groups_program_items(const group_set *set, bool is_short) {
    return is_short ? set->shares[1].items : MAX(set->shares[0].items, 1);
}

ssk_status groups_graph(const group_set *set, nn_graph **graph) {
    nn_precision precision;
    TRY(context_precision(set->context, &precision));
    return (*graph = nn_graph_create(&set->context->model->weights, NN_TRAINING, precision)) ? SSK_OK
                                                                                             : SSK_NO_MEMORY;
}

ssk_status groups_compile(group_set *set, nn_graph *graph, nn_program **program) {
    TRY(nn_compile(graph, set->context->options.threads, NN_ONE_TEAM, program));
    set->bytes = MAX(set->bytes, nn_memory_needed(*program));
    return SSK_OK;
}

static ssk_status list_running_statistics(group_set *set, const nn_graph *graph) {
    size_t capacity = 0;
    bool trained;
    nn_tensor *tensor;
    for (int i = 0; (tensor = nn_graph_tensor(graph, i, &trained)); i++)
        if (!trained) {
            TRY(RESERVE(set->running, capacity, set->running_count + 1));
            set->running[set->running_count++] = tensor;
            set->running_floats += tensor->count;
        }
    set->step_start = NEW(float, set->running_floats);
    set->changes = NEW(double, set->running_floats);
    return set->step_start && set->changes ? SSK_OK : SSK_NO_MEMORY;
}

ssk_status groups_prepare(group_set *set, const nn_program *program, stage_kind stage) {
    const training_context *context = set->context;
    if (set->bytes > context->options.memory)
        return FAIL(SSK_NO_MEMORY, "a group of %d needs %.1f GB, and %.1f GB can be had; lower train.group",
                    set->shares[0].size, (double)set->bytes / 1e9, (double)context->options.memory / 1e9);
    TRY(optimizer_create(&set->optimizer, &context->preset.recipe.stage[stage], &context->model->weights,
                         nn_graph_of(program), exchange_padded(cluster_of(set), 1)));
    TRY(exchange_create(&set->exchange, cluster_of(set), set->optimizer.gradients,
                        set->optimizer.gradient_count,
                        context->preset.run.wire == WIRE_BF16 ? SIMD_BF16 : SIMD_F32));
    TRY(list_running_statistics(set, nn_graph_of(program)));
    return (set->memory = memory_aligned(set->bytes)) ? SSK_OK : SSK_NO_MEMORY;
}

void groups_begin_step(group_set *set) {
    float *start = set->step_start;
    for (size_t i = 0; i < set->running_count; i++)
        start = mempcpy(start, set->running[i]->data, set->running[i]->count * sizeof(float));
    memset(set->changes, 0, set->running_floats * sizeof *set->changes);
    set->loaded = NULL;
    set->sending = 0;
}

bool groups_next(const group_set *set, group_turn *turn) {
    turn->number = turn->number < 0 ? set->team : turn->number + set->teams;
    turn->is_short = turn->number == set->groups - 1 && set->shares[1].size;
    return set->team >= 0 && turn->number < set->groups && set->shares[turn->is_short].items;
}

int groups_place(const group_set *set, group_turn turn, int item) {
    const group_share *share = &set->shares[turn.is_short];
    bool mirrored = set->paired && item >= (share->items + 1) / 2;
    return turn.number * set->shares[0].size +
           (mirrored ? share->size - share->skipped - (share->items - item) : share->skipped + item);
}

ssk_status groups_enter(group_set *set, nn_program *program) {
    if (set->loaded == program)
        return SSK_OK;
    set->loaded = program;
    nn_bind(program, set->memory);
    return nn_load(program);
}

static void sum_over_sharers(void *user, double *values, size_t count) {
    const group_set *set = user;
    cluster_of(set)->mpi->sum(set->communicator, values, count);
}

static void send_gradients(void *user, const float *final) {
    group_set *set = user;
    double start = omp_get_wtime();
    int choice = set->context->preset.run.sending_thread;
    bool wanted = choice == SENDING_THREAD_AUTO ? set->context->options.threads < cluster_of(set)->cpus
                                                : choice == SENDING_THREAD_YES;
    exchange_offer(&set->exchange, final, wanted && !set->shares[0].spread && !set->shares[1].spread);
    set->sending += omp_get_wtime() - start;
}

/* Adds `weight` times what a group has changed to `changes`, and undoes it. */
static void take_changes(const group_set *set, double weight) {
    for (size_t i = 0, at = 0; i < set->running_count; i++)
        for (size_t c = 0; c < set->running[i]->count; c++, at++) {
            set->changes[at] += weight * ((double)set->running[i]->data[c] - set->step_start[at]);
            set->running[i]->data[c] = set->step_start[at];
        }
}

ssk_status groups_run(group_set *set, nn_program *program, group_turn turn, nn_pass pass) {
    const group_share *share = &set->shares[turn.is_short];
    group_turn next = turn;
    bool sends = set->exchange.buckets && !groups_next(set, &next);
    if (pass != NN_BACKWARD)
        take_changes(set, 0);
    set->communicator = share->communicator;
    TRY(nn_run_pass(program, pass,
                    &(nn_partners){share->spread ? sum_over_sharers : NULL,
                                   (double)share->size / share->items, sends ? send_gradients : NULL, set}));
    /* Each later group would have shrunk the change. One rank of the team accounts for it. */
    if (pass != NN_FORWARD)
        take_changes(set, share->skipped ? 0 : pow(1 - NN_NORM_MOMENTUM, set->groups - 1 - turn.number));
    return SSK_OK;
}

void groups_end_step(group_set *set) {
    double start = omp_get_wtime();
    exchange_finish(&set->exchange);
    cluster_sum(cluster_of(set), set->changes, set->running_floats);
    set->waited = omp_get_wtime() - start;
    for (size_t i = 0, at = 0; i < set->running_count; i++)
        for (size_t c = 0; c < set->running[i]->count; c++, at++)
            set->running[i]->data[c] = (float)(set->step_start[at] + set->changes[at]);
}
