#include "nn/program.h"

#include "nn/product.h"
#include "nn/schedule.h"

#include <omp.h>

/* Memory holds what is kept, then each lane's arena and shared scratch, then each thread's scratch. */
struct nn_program {
    nn_plan plan;
    int threads, lanes;
    bool crowded; /* more threads than cores */
    nn_step *steps;
    int step_count;
    size_t arena_bytes, lane_bytes, scratch_bytes;
    char *memory;
    nn_node_time *times;
};

ssk_status nn_choose_precision(ssk_precision wanted, bool quantized, nn_precision *precision) {
    if (!simd_cap_is_known())
        return FAIL(SSK_INVALID,
                    "SHAPESEEK_SIMD is not one of: portable avx2 avx512 avx512bf16 neon neondot");
    if (wanted == SSK_BF16 && !nn_has_bf16())
        return FAIL(SSK_UNSUPPORTED, "this CPU has no bf16 instructions; use the precision f32 or auto");
    *precision = wanted == SSK_F32    ? NN_F32
                 : wanted == SSK_BF16 ? NN_BF16
                 : quantized          ? NN_INT8
                 : nn_has_bf16()      ? NN_BF16
                                      : NN_F32;
    return SSK_OK;
}

void nn_program_free(nn_program *program) {
    if (program) {
        nn_library_free(program->plan.library);
        nn_graph_free(program->plan.graph);
        free(program->plan.patches);
        free(program->steps);
        free(program->times);
        free(program);
    }
}

static ssk_status plan_program(nn_program *program) {
    nn_plan *plan = &program->plan;
    nn_graph *graph = plan->graph;
    TRY(nn_graph_status(graph));
    program->steps = NEW(nn_step, (size_t)graph->node_count * NN_STEPS_A_NODE);
    program->times = NEW(nn_node_time, graph->node_count);
    if (!program->steps || !program->times)
        return SSK_NO_MEMORY;
    TRY(nn_library_create(program->threads, &plan->library));
    nn_fuse(graph);
    program->step_count = nn_schedule(graph, program->steps);
    size_t shared = 0, scratch = 0;
    for (int i = 0; i < graph->node_count; i++) {
        TRY(nn_graph_status(graph));
        plan->scratch = plan->shared = 0;
        if (graph->nodes[i].op && graph->nodes[i].op->plan)
            graph->nodes[i].op->plan(&graph->nodes[i], plan);
        shared = MAX(shared, plan->shared);
        scratch = MAX(scratch, plan->scratch);
    }
    TRY(nn_plan_arena(graph, &program->arena_bytes));
    program->lane_bytes = program->arena_bytes + shared;
    program->scratch_bytes = scratch;
    nn_library_finish(plan);
    return nn_graph_status(graph);
}

ssk_status nn_compile(nn_graph *graph, int threads, nn_threading threading, nn_program **compiled) {
    nn_program *program = NEW(nn_program, 1);
    *compiled = NULL;
    if (!program) {
        nn_graph_free(graph);
        return SSK_NO_MEMORY;
    }
    program->threads = threads;
    program->crowded = threads > omp_get_num_procs();
    program->lanes = threading == NN_ONE_TEAM ? 1 : threads;
    program->plan = (nn_plan){
        .graph = graph, .training = graph->mode == NN_TRAINING, .threads = threads / program->lanes};
    /* oneDNN divides work when a primitive is created. All of ours are for one thread, and we divide. */
    int outer_threads = omp_get_max_threads();
    omp_set_num_threads(1);
    ssk_status status = plan_program(program);
    omp_set_num_threads(outer_threads);
    if (status == SSK_OK)
        *compiled = program;
    else
        nn_program_free(program);
    return status;
}

const nn_graph *nn_graph_of(const nn_program *program) { return program->plan.graph; }

static char *lane_memory(const nn_program *program, int lane) {
    return program->memory + program->plan.kept + (size_t)lane * program->lane_bytes;
}

size_t nn_memory_needed(const nn_program *program) {
    return program->plan.kept + (size_t)program->lanes * program->lane_bytes +
           (size_t)program->threads * program->scratch_bytes;
}

void nn_bind(nn_program *program, void *memory) {
    program->memory = memory;
    for (size_t i = 0; i < program->plan.patch_count; i++) {
        void *pointer = program->memory + program->plan.patches[i].offset;
        memcpy(program->plan.patches[i].pointer, &pointer, sizeof pointer);
    }
}

void *nn_data(const nn_program *program, int lane, const nn_value *value) {
    return lane_memory(program, lane) + value->offset;
}

static void accumulate(const nn_step *step, const nn_worker *worker) {
    const nn_value *from = step->node->d_in[step->input], *to = step->node->in[step->input]->gradient;
    nn_range rows = nn_share(worker, nn_rows(from->shape));
    nn_add_rows(simd_at(nn_matrix_of(worker, to), rows.begin, 0),
                simd_at(nn_matrix_of(worker, from), rows.begin, 0), nn_length(rows), from->shape.channels);
}

static void run_step(const nn_step *step, nn_worker *worker) {
    if (step->kind == NN_STEP_FORWARD || step->kind == NN_STEP_RERUN)
        step->node->op->forward(step->node, worker);
    else if (step->kind == NN_STEP_BACKWARD)
        step->node->op->backward(step->node, worker);
    else
        accumulate(step, worker);
}

/* Loading also sends a blank image through the layers that skip the background. */
static void load_step(const nn_step *step, nn_worker *worker) {
    nn_node *node = step->node;
    if (node->op->loads_as_team)
        node->op->load(node, worker);
    if (node->out->spans) {
        nn_barrier(worker);
        node->op->forward(node, worker);
    }
}

static void load_small_nodes(const nn_program *program, nn_worker alone) {
    const nn_graph *graph = program->plan.graph;
    alone.thread = 0;
    alone.threads = 1;
#pragma omp for schedule(dynamic)
    for (int i = 0; i < graph->node_count; i++) {
        nn_node *node = &program->plan.graph->nodes[i];
        if (node->op && node->op->load && !node->op->loads_as_team)
            node->op->load(node, &alone);
    }
}

typedef struct {
    nn_pass pass;
    bool loading;
    const nn_partners *partners;
    int first, left_out; /* steps to pass over at the start, and at the end */
} run_request;

static void run_steps(nn_program *program, int lane, int thread, int threads, nn_meeting *meeting,
                      run_request request) {
    bool loading = request.loading;
    int slot = lane + thread, outer_threads = omp_get_max_threads();
    char *arena = lane_memory(program, lane);
    nn_worker worker = {.thread = thread,
                        .threads = threads,
                        .slot = slot,
                        .arena = arena,
                        .shared = arena + program->arena_bytes,
                        .scratch =
                            lane_memory(program, program->lanes) + (size_t)slot * program->scratch_bytes,
                        .scratch_stride = program->scratch_bytes,
                        .library = program->plan.library,
                        .meeting = meeting,
                        .partners = request.partners,
                        .blank = loading};
    uint64_t mode = simd_flush_subnormals();
    omp_set_num_threads(1);
    double start = omp_get_wtime();
    if (loading)
        load_small_nodes(program, worker);
    const nn_step *end = program->steps + program->step_count - request.left_out;
    for (const nn_step *step = program->steps + request.first; step < end; step++) {
        if (request.pass == (step->kind == NN_STEP_FORWARD ? NN_BACKWARD : NN_FORWARD))
            continue;
        if (loading && !step->node->op->loads_as_team && !step->node->out->spans)
            continue;
        (loading ? load_step : run_step)(step, &worker);
        nn_barrier(&worker);
        if (slot == 0 && step->kind == NN_STEP_BACKWARD && step->pending && request.partners &&
            request.partners->finished)
            request.partners->finished(request.partners->user, step->pending);
        if (slot == 0) {
            nn_node_time *time = &program->times[step->node - program->plan.graph->nodes];
            double now = omp_get_wtime();
            *(loading                         ? &time->load_seconds
              : step->kind == NN_STEP_FORWARD ? &time->forward_seconds
                                              : &time->backward_seconds) += now - start;
            start = now;
        }
    }
    omp_set_num_threads(outer_threads);
    simd_restore_subnormals(mode);
}

/* The runtime may grant fewer threads than were planned for; the steps share work among those that came. */
static ssk_status run_as_team(nn_program *program, run_request request) {
    nn_meeting meeting = {0};
#pragma omp parallel num_threads(program->threads)
    run_steps(program, 0, omp_get_thread_num(), omp_get_num_threads(), program->crowded ? NULL : &meeting,
              request);
    return nn_library_status(program->plan.library);
}

ssk_status nn_load(nn_program *program) {
    return run_as_team(program, (run_request){.pass = NN_FORWARD, .loading = true});
}

ssk_status nn_run_pass(nn_program *program, nn_pass pass, const nn_partners *partners) {
    if (partners->finished)
        nn_find_pending(program->steps, program->step_count);
    return run_as_team(program, (run_request){.pass = pass, .partners = partners});
}

ssk_status nn_run(nn_program *program, int lane) {
    if (program->plan.threads > 1)
        return run_as_team(program, (run_request){.pass = NN_BOTH});
    run_steps(program, lane, 0, 1, NULL, (run_request){.pass = NN_BOTH});
    return nn_library_status(program->plan.library);
}

ssk_status nn_run_until(nn_program *program, int *step, const char *name) {
    int first = *step;
    while (*step < program->step_count && !(name && strcmp(program->steps[*step].node->name.text, name) == 0))
        ++*step;
    return run_as_team(
        program, (run_request){.pass = NN_BOTH, .first = first, .left_out = program->step_count - *step});
}

bool nn_profile(const nn_program *program, int place, nn_node_time *time) {
    if (place >= program->plan.graph->node_count)
        return false;
    const nn_node *node = &program->plan.graph->nodes[place];
    *time = program->times[place];
    if (node->op) {
        time->name = node->name.text;
        time->op = node->op->name;
        time->work = node->work;
    }
    return true;
}

void nn_profile_reset(nn_program *program) {
    memset(program->times, 0, sizeof *program->times * program->plan.graph->node_count);
}
