/* Products on oneDNN. One runs as a 1x1 convolution: unlike matmul, that keeps its weights packed on every
 * instruction set, and reaches the multiply-add peak on tiles that fit a core's cache. */
#include "nn/product.h"

#include <dnnl.h>
#include <dnnl_debug.h>
#include <stdatomic.h>

enum { ARGUMENTS = 4 }; /* two inputs, the output and the scratchpad */

typedef struct {
    enum { MULTIPLY, PACK, OUTER } kind;
    simd_type type;
    int rows, depth, columns;
    const nn_primitive *layout; /* whose packed weights it makes */
} primitive_key;

struct nn_primitive {
    primitive_key key;
    nn_primitive *next;
    dnnl_primitive_desc_t description;
    dnnl_primitive_t primitive;
    int count;
    dnnl_exec_arg_t arguments[]; /* [slot][ARGUMENTS]: a memory object serves one call at a time */
};

struct nn_library {
    dnnl_engine_t engine;
    nn_primitive *primitives;
    char *scratchpads;
    size_t scratchpad_bytes;
    _Atomic dnnl_status_t failure;
    int slots;
    dnnl_stream_t streams[];
};

#define CHECK(call)                                                                                          \
    do {                                                                                                     \
        dnnl_status_t checked = (call);                                                                      \
        if (checked != dnnl_success)                                                                         \
            return checked;                                                                                  \
    } while (0)

/* ---- The two C APIs ---- */

#if DNNL_VERSION_MAJOR >= 3
typedef dnnl_memory_desc_t layout;
typedef const_dnnl_memory_desc_t layout_view;
#define VIEW(layout) (layout)
#define layout_create dnnl_memory_desc_create_with_tag
static void layout_free(layout *unused) { dnnl_memory_desc_destroy(*unused); }

static dnnl_status_t describe_convolution(dnnl_primitive_desc_t *description, dnnl_engine_t engine,
                                          const layout_view layouts[3],
                                          const_dnnl_primitive_attr_t attributes) {
    return dnnl_convolution_forward_primitive_desc_create(
        description, engine, dnnl_forward_inference, dnnl_convolution_direct, layouts[0], layouts[1], NULL,
        layouts[2], (dnnl_dims_t){1, 1}, (dnnl_dims_t){0}, (dnnl_dims_t){0}, (dnnl_dims_t){0}, attributes);
}

static dnnl_status_t describe_matmul(dnnl_primitive_desc_t *description, dnnl_engine_t engine,
                                     const layout_view layouts[3], const_dnnl_primitive_attr_t attributes) {
    return dnnl_matmul_primitive_desc_create(description, engine, layouts[0], layouts[1], NULL, layouts[2],
                                             attributes);
}

static dnnl_status_t append_sum(dnnl_post_ops_t steps) {
    return dnnl_post_ops_append_sum(steps, 1, 0, dnnl_data_type_undef);
}
#else
typedef dnnl_memory_desc_t layout;
typedef const dnnl_memory_desc_t *layout_view;
#define VIEW(layout) (&(layout))
#define layout_create dnnl_memory_desc_init_by_tag
static void layout_free(layout *unused) { (void)unused; }

static dnnl_status_t describe_convolution(dnnl_primitive_desc_t *description, dnnl_engine_t engine,
                                          const layout_view layouts[3],
                                          const_dnnl_primitive_attr_t attributes) {
    dnnl_convolution_desc_t operation;
    CHECK(dnnl_convolution_forward_desc_init(&operation, dnnl_forward_inference, dnnl_convolution_direct,
                                             layouts[0], layouts[1], NULL, layouts[2], (dnnl_dims_t){1, 1},
                                             (dnnl_dims_t){0}, (dnnl_dims_t){0}));
    return dnnl_primitive_desc_create(description, &operation, attributes, engine, NULL);
}

static dnnl_status_t describe_matmul(dnnl_primitive_desc_t *description, dnnl_engine_t engine,
                                     const layout_view layouts[3], const_dnnl_primitive_attr_t attributes) {
    dnnl_matmul_desc_t operation;
    CHECK(dnnl_matmul_desc_init(&operation, layouts[0], layouts[1], NULL, layouts[2]));
    return dnnl_primitive_desc_create(description, &operation, attributes, engine, NULL);
}

static dnnl_status_t append_sum(dnnl_post_ops_t steps) { return dnnl_post_ops_append_sum(steps, 1); }
#endif

/* ---- The CPU ---- */

#ifdef __x86_64__
static bool has(dnnl_cpu_isa_t wanted) { return (dnnl_get_effective_cpu_isa() & wanted) == wanted; }
bool nn_has_bf16(void) { return has(dnnl_cpu_isa_avx512_core_bf16); }

/* Without VNNI, pairs of products are summed in 16 bits. */
int nn_int8_weight_limit(void) {
    return has(dnnl_cpu_isa_avx512_core_vnni) || dnnl_get_effective_cpu_isa() == dnnl_cpu_isa_avx2_vnni ? 127
                                                                                                        : 64;
}

static bool has_matrix_unit(void) { return has(dnnl_cpu_isa_avx512_core_amx); }
#else
bool nn_has_bf16(void) { return false; }
int nn_int8_weight_limit(void) { return 127; }
static bool has_matrix_unit(void) { return false; }
#endif

/* ---- Primitives ---- */

static ssk_status translate(dnnl_status_t status) {
    if (status == dnnl_success)
        return SSK_OK;
    return FAIL(status == dnnl_out_of_memory ? SSK_NO_MEMORY : SSK_UNSUPPORTED, "oneDNN: %s",
                dnnl_status2str(status));
}

ssk_status nn_library_create(int slots, nn_library **created) {
    nn_library *library = *created =
        memory_zeroed(1, sizeof(nn_library) + (size_t)slots * sizeof(dnnl_stream_t));
    if (!library)
        return SSK_NO_MEMORY;
    library->slots = slots;
    TRY(translate(dnnl_engine_create(&library->engine, dnnl_cpu, 0)));
    for (int slot = 0; slot < slots; slot++)
        TRY(translate(
            dnnl_stream_create(&library->streams[slot], library->engine, dnnl_stream_default_flags)));
    return SSK_OK;
}

void nn_library_finish(nn_plan *plan) {
    nn_library *library = plan->library;
    nn_plan_keep(plan, &library->scratchpads, library->scratchpad_bytes * (size_t)library->slots);
}

void nn_library_free(nn_library *library) {
    if (!library)
        return;
    for (nn_primitive *primitive = library->primitives, *next; primitive; primitive = next) {
        next = primitive->next;
        for (int i = 0; i < library->slots * ARGUMENTS; i++)
            dnnl_memory_destroy(primitive->arguments[i].memory);
        dnnl_primitive_destroy(primitive->primitive);
        dnnl_primitive_desc_destroy(primitive->description);
        free(primitive);
    }
    for (int slot = 0; slot < library->slots; slot++)
        if (library->streams[slot])
            dnnl_stream_destroy(library->streams[slot]);
    dnnl_engine_destroy(library->engine);
    free(library);
}

ssk_status nn_library_status(const nn_library *library) { return translate(library->failure); }

static layout_view argument_layout(const nn_primitive *primitive, int argument) {
    return dnnl_primitive_desc_query_md(primitive->description, dnnl_query_exec_arg_md, argument);
}

static dnnl_status_t describe(nn_primitive *primitive, dnnl_engine_t engine, dnnl_primitive_attr_t attributes,
                              dnnl_post_ops_t steps, layout own[3]) {
    primitive_key key = primitive->key;
    bool whole = key.type == SIMD_U8;
    dnnl_data_type_t in = whole ? dnnl_u8 : key.type == SIMD_BF16 ? dnnl_bf16 : dnnl_f32;
    dnnl_dims_t weights = {key.columns, key.depth, 1, 1};
    layout_view packed = key.layout ? argument_layout(key.layout, DNNL_ARG_WEIGHTS) : NULL;
    CHECK(dnnl_primitive_attr_set_scratchpad_mode(attributes, dnnl_scratchpad_mode_user));
    if (key.kind == PACK) {
        CHECK(layout_create(&own[0], 4, weights, whole ? dnnl_s8 : dnnl_f32, dnnl_hwio));
        return dnnl_reorder_primitive_desc_create(&primitive->description, VIEW(own[0]), engine, packed,
                                                  engine, attributes);
    }
    if (key.kind == MULTIPLY) {
        CHECK(layout_create(&own[0], 4, (dnnl_dims_t){1, key.depth, 1, key.rows}, in, dnnl_nhwc));
        CHECK(layout_create(&own[1], 4, weights, whole ? dnnl_s8 : in, dnnl_format_tag_any));
        CHECK(layout_create(&own[2], 4, (dnnl_dims_t){1, key.columns, 1, key.rows},
                            whole ? dnnl_s32 : dnnl_f32, dnnl_nhwc));
        layout_view layouts[3] = {VIEW(own[0]), VIEW(own[1]), VIEW(own[2])};
        return describe_convolution(&primitive->description, engine, layouts, attributes);
    }
    CHECK(layout_create(&own[0], 2, (dnnl_dims_t){key.depth, key.rows}, in, dnnl_ba));
    CHECK(layout_create(&own[1], 2, (dnnl_dims_t){key.rows, key.columns}, in, dnnl_ab));
    CHECK(layout_create(&own[2], 2, (dnnl_dims_t){key.depth, key.columns}, dnnl_f32, dnnl_ab));
    CHECK(append_sum(steps));
    CHECK(dnnl_primitive_attr_set_post_ops(attributes, steps));
    layout_view layouts[3] = {VIEW(own[0]), VIEW(own[1]), VIEW(own[2])};
    return describe_matmul(&primitive->description, engine, layouts, attributes);
}

static dnnl_status_t instantiate(nn_primitive *primitive, nn_library *library) {
    dnnl_primitive_attr_t attributes = NULL;
    dnnl_post_ops_t steps = NULL;
    layout own[3] = {0};
    dnnl_status_t status = dnnl_primitive_attr_create(&attributes);
    if (status == dnnl_success && (status = dnnl_post_ops_create(&steps)) == dnnl_success)
        status = describe(primitive, library->engine, attributes, steps, own);
    for (int i = 0; i < 3; i++)
        layout_free(&own[i]);
    dnnl_post_ops_destroy(steps);
    dnnl_primitive_attr_destroy(attributes);
    CHECK(status);
    CHECK(dnnl_primitive_create(&primitive->primitive, primitive->description));

    static const int all[ARGUMENTS] = {DNNL_ARG_SRC, DNNL_ARG_DST, DNNL_ARG_WEIGHTS, DNNL_ARG_SCRATCHPAD};
    for (int i = 0; i < ARGUMENTS; i++) {
        layout_view view = argument_layout(primitive, all[i]);
        size_t bytes = view ? dnnl_memory_desc_get_size(view) : 0;
        if (all[i] == DNNL_ARG_SCRATCHPAD)
            library->scratchpad_bytes = MAX(library->scratchpad_bytes, round_up(bytes, CACHE_LINE));
        for (int slot = 0; bytes && slot < library->slots; slot++) {
            dnnl_exec_arg_t *argument = &primitive->arguments[slot * ARGUMENTS + primitive->count];
            argument->arg = all[i];
            CHECK(dnnl_memory_create(&argument->memory, view, library->engine, DNNL_MEMORY_NONE));
        }
        primitive->count += bytes > 0;
    }
    return dnnl_success;
}

/* Layers of one size share a primitive. NULL once the graph has failed. */
static nn_primitive *primitive_for(nn_plan *plan, primitive_key key) {
    nn_library *library = plan->library;
    if (plan->graph->failure.status != SSK_OK)
        return NULL;
    for (nn_primitive *known = library->primitives; known; known = known->next)
        if (known->key.kind == key.kind && known->key.type == key.type && known->key.rows == key.rows &&
            known->key.depth == key.depth && known->key.columns == key.columns &&
            known->key.layout == key.layout)
            return known;
    nn_primitive *primitive =
        memory_zeroed(1, sizeof *primitive + sizeof(dnnl_exec_arg_t) * ARGUMENTS * (size_t)library->slots);
    ssk_status status = SSK_NO_MEMORY;
    if (primitive) {
        primitive->key = key;
        primitive->next = library->primitives;
        library->primitives = primitive;
        status = translate(instantiate(primitive, library));
    }
    nn_graph_fail(plan->graph, status);
    return status == SSK_OK ? primitive : NULL;
}

static void execute(const nn_primitive *primitive, const nn_worker *worker, const void *source,
                    const void *weights, void *destination) {
    nn_library *library = worker->library;
    const dnnl_exec_arg_t *arguments = primitive->arguments + (size_t)worker->slot * ARGUMENTS;
    for (int i = 0; i < primitive->count; i++) {
        int role = arguments[i].arg;
        const void *data = role == DNNL_ARG_SRC   ? source
                           : role == DNNL_ARG_DST ? destination
                           : role == DNNL_ARG_WEIGHTS
                               ? weights
                               : library->scratchpads + (size_t)worker->slot * library->scratchpad_bytes;
        dnnl_memory_set_data_handle(arguments[i].memory, (void *)data);
    }
    dnnl_status_t status = dnnl_primitive_execute(primitive->primitive, library->streams[worker->slot],
                                                  primitive->count, arguments);
    if (status != dnnl_success)
        library->failure = status;
}

static layout_view weights_layout(const nn_primitive *primitive) {
    return argument_layout(primitive, DNNL_ARG_WEIGHTS);
}

/* Makes room in each plane for the weights as `user` wants them, and returns what packs them so. */
static nn_primitive *plan_packing(nn_product *product, nn_plan *plan, const nn_primitive *user) {
    product->plane_bytes += round_up(dnnl_memory_desc_get_size(weights_layout(user)), CACHE_LINE);
    return primitive_for(plan, (primitive_key){.kind = PACK,
                                               .type = product->type,
                                               .depth = product->depth,
                                               .columns = product->columns,
                                               .layout = user});
}

/* With the same instructions as oneDNN's, the panels' kernel is faster on a network: a call costs
 * nothing, any count of rows is one call, and it fetches the next weights ahead. */
static bool takes_panels(simd_type type, int depth, int columns) {
    return !has_matrix_unit() && simd.suits_panels(type, depth, columns, nn_int8_weight_limit());
}

/* oneDNN's layout can depend on the rows, and with any other it falls back to its reference code. The tail
 * then gets a copy of its own. */
static void plan_primitives(nn_product *product, nn_plan *plan) {
    primitive_key key = {.kind = MULTIPLY,
                         .type = product->type,
                         .rows = product->tile,
                         .depth = product->depth,
                         .columns = product->columns};
    product->whole = primitive_for(plan, key);
    key.rows = product->tail ? product->tail : product->tile;
    if (!(product->rest = primitive_for(plan, key)))
        return;
    product->packer = plan_packing(product, plan, product->whole);
    if (!dnnl_memory_desc_equal(weights_layout(product->whole), weights_layout(product->rest))) {
        product->rest_offset = product->plane_bytes;
        product->rest_packer = plan_packing(product, plan, product->rest);
    }
}

void nn_product_plan(nn_product *product, nn_plan *plan) {
    if (takes_panels(product->type, product->depth, product->columns))
        product->plane_bytes = simd_size(product->type) * product->depth * product->columns;
    else
        plan_primitives(product, plan);
    nn_plan_keep(plan, &product->packed, product->plane_bytes * (size_t)product->planes);
}

void nn_product_pack(const nn_product *product, const nn_worker *worker, int plane, const void *weights) {
    simd_packed own = nn_product_plane(product, plane);
    char *packed = own.data;
    if (product->packer)
        execute(product->packer, worker, weights, NULL, packed);
    else
        simd.pack_panels(&own, weights);
    if (product->rest_packer)
        execute(product->rest_packer, worker, weights, NULL, packed + product->rest_offset);
}

void nn_product_run(const nn_product *product, const nn_worker *worker, int plane, const void *in, void *out,
                    int rows) {
    simd_packed own = nn_product_plane(product, plane);
    const char *weights = own.data;
    if (!product->packer) {
        simd.multiply_panels(out, in, rows, &own);
        return;
    }
    for (int done = 0; done < rows;) {
        bool whole = rows - done >= product->tile;
        const nn_primitive *primitive = whole ? product->whole : product->rest;
        execute(primitive, worker,
                (const char *)in + (size_t)done * product->depth * simd_size(product->type),
                weights + (whole ? 0 : product->rest_offset), (float *)out + (size_t)done * product->columns);
        done += primitive->key.rows;
    }
}

/* With AVX2, oneDNN's transposed product reaches only 55 to 80% of the peak. */
nn_outer nn_outer_plan(nn_plan *plan, simd_type type, int rows, int left, int right) {
    nn_outer outer = {.rows = rows, .left = left, .right = right};
    if (type == SIMD_F32 && takes_panels(type, rows, right)) {
        outer.transposed = nn_plan_scratch(plan, sizeof(float) * left * rows);
        outer.packed = nn_plan_scratch(plan, sizeof(float) * rows * right);
    } else {
        outer.primitive = primitive_for(
            plan,
            (primitive_key){.kind = OUTER, .type = type, .rows = rows, .depth = left, .columns = right});
    }
    return outer;
}

void nn_outer_run(const nn_outer *outer, const nn_worker *worker, const void *a, const void *b, float *out) {
    if (outer->primitive) {
        execute(outer->primitive, worker, a, b, out);
        return;
    }
    float *transposed = nn_scratch(worker, outer->transposed);
    simd_packed packed = {nn_scratch(worker, outer->packed), SIMD_F32, outer->rows, outer->right};
    simd.pack_panels(&packed, b);
    simd.transpose(transposed, outer->rows, a, outer->left, outer->rows, outer->left);
    simd.add_panels(out, transposed, outer->left, &packed);
}
