/* One of SigLIP's towers, compiled and ready to run. */
#include "base/memory.h"
#include "siglip/stream.h"
#include "siglip/tokenizer.h"

#include <string.h>

struct siglip_tower {
    siglip_part part;
    tokenizer words;
    nn_program *program;
    void *memory;
    nn_value *input, *vector;
    layer_stream stream; /* zeros where the whole tower is in memory */
};

void siglip_close(siglip_tower *tower) {
    if (tower) {
        nn_program_free(tower->program);
        free(tower->memory);
        free(tower->stream.window);
        tokenizer_close(&tower->words);
        siglip_part_free(&tower->part);
        free(tower);
    }
}

const siglip_facts *siglip_facts_of(const siglip_tower *tower) { return &tower->part.facts; }
const nn_program *siglip_program_of(const siglip_tower *tower) { return tower->program; }

/* A model that was imported with all its digits has no codes for int8. */
static ssk_status choose_precision(const siglip_part *part, ssk_precision wanted, nn_precision *precision) {
    bool coded = nn_weights_find(&part->weights, SIGLIP_PICTURES ".pool.value.codes");
    if (wanted == SSK_INT8 && !coded)
        return FAIL(SSK_INVALID, "int8 needs a SigLIP that was imported with weights of 8 bits");
    return nn_choose_precision(wanted, coded, precision);
}

static ssk_status compile(siglip_tower *tower, nn_graph *graph, int threads, nn_threading threading) {
    TRY(nn_compile(graph, threads, threading, &tower->program));
    if (!(tower->memory = memory_aligned(nn_memory_needed(tower->program))))
        return SSK_NO_MEMORY;
    nn_bind(tower->program, tower->memory);
    return nn_load(tower->program);
}

static ssk_status read_whole(siglip_part *part, const siglip_source *source, const char *name) {
    TRY(siglip_part_open(source, name, false, part));
    return siglip_part_fill(part, source, part->whole);
}

static ssk_status prepare_pictures(siglip_tower *tower, const siglip_source *source,
                                   const ssk_options *options, nn_threading threading) {
    const siglip_config *config = &tower->part.config;
    nn_precision precision;
    TRY(read_whole(&tower->part, source, SIGLIP_PICTURES));
    TRY(choose_precision(&tower->part, options->precision, &precision));
    nn_graph *graph = nn_graph_create(&tower->part.weights, NN_INFERENCE, precision);
    if (!graph)
        return SSK_NO_MEMORY;
    tower->input = nn_input(graph, (nn_shape){1, config->side, config->side, 3}, SIMD_U8);
    tower->vector = nn_output(net_siglip_picture(graph, config, tower->input));
    return compile(tower, graph, options->threads, threading);
}

static ssk_status prepare_texts(siglip_tower *tower, const siglip_source *source, bool streams,
                                const ssk_options *options) {
    const siglip_config *config = &tower->part.config;
    TRY(streams ? stream_open(&tower->stream, source, &tower->part)
                : read_whole(&tower->part, source, SIGLIP_TEXTS));
    const nn_tensor *model = nn_weights_find(&tower->part.weights, SIGLIP_TOKENIZER);
    if (!model)
        return FAIL(SSK_DAMAGED, "its tokenizer is missing");
    TRY(tokenizer_open(&tower->words, model->data, model->count, config->vocabulary));
    nn_graph *graph = nn_graph_create(&tower->part.weights, NN_INFERENCE, NN_F32);
    if (!graph)
        return SSK_NO_MEMORY;
    tower->input = nn_input(graph, (nn_shape){1, config->length, 1, 1}, SIMD_S32);
    tower->vector = nn_output(net_siglip_text(graph, config, tower->input));
    return compile(tower, graph, options->threads, NN_ONE_TEAM);
}

static ssk_status hand_over(siglip_tower *made, ssk_status status, siglip_tower **tower) {
    *tower = status == SSK_OK ? made : NULL;
    if (status != SSK_OK)
        siglip_close(made);
    return status;
}

ssk_status siglip_open_pictures(const siglip_source *source, const ssk_options *options,
                                nn_threading threading, siglip_tower **tower) {
    siglip_tower *made = NEW(siglip_tower, 1);
    return hand_over(made, made ? prepare_pictures(made, source, options, threading) : SSK_NO_MEMORY, tower);
}

ssk_status siglip_open_texts(const siglip_source *source, const ssk_options *options, siglip_tower **tower) {
    siglip_tower *made = NEW(siglip_tower, 1);
    return hand_over(made, made ? prepare_texts(made, source, false, options) : SSK_NO_MEMORY, tower);
}

ssk_status siglip_stream_texts(const siglip_source *source, const ssk_options *options,
                               siglip_tower **tower) {
    siglip_tower *made = NEW(siglip_tower, 1);
    return hand_over(made, made ? prepare_texts(made, source, true, options) : SSK_NO_MEMORY, tower);
}

static ssk_status run(siglip_tower *tower, int lane, float *vector) {
    int width = tower->part.facts.width;
    TRY(tower->stream.window ? stream_run(&tower->stream, &tower->part, tower->program,
                                          nn_data(tower->program, 0, tower->input))
                             : nn_run(tower->program, lane));
    memcpy(vector, nn_data(tower->program, lane, tower->vector), sizeof *vector * (size_t)width);
    return isfinite(simd.dot(vector, vector, width))
               ? SSK_OK
               : FAIL(SSK_DIVERGED, "SigLIP gave a vector that is not finite");
}

static size_t pixels_of(const siglip_tower *pictures) {
    return (size_t)pictures->part.config.side * (size_t)pictures->part.config.side;
}

ssk_status siglip_describe_view(siglip_tower *pictures, int lane, const uint8_t *grey, float *vector) {
    nn_grey_to_rgb(nn_data(pictures->program, lane, pictures->input), grey, pixels_of(pictures));
    return run(pictures, lane, vector);
}

ssk_status siglip_describe_photo(siglip_tower *pictures, int lane, const uint8_t *rgb, float *vector) {
    memcpy(nn_data(pictures->program, lane, pictures->input), rgb, 3 * pixels_of(pictures));
    return run(pictures, lane, vector);
}

ssk_status siglip_describe_text(siglip_tower *texts, const char *text, float *vector) {
    TRY(tokenize(&texts->words, text, nn_data(texts->program, 0, texts->input), texts->part.config.length));
    return run(texts, 0, vector);
}
