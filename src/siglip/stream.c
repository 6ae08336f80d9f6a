#include "siglip/stream.h"

#include "nn/compact.h"

static nn_name layer_prefix(int layer) { return nn_child(NN_ROOT, SIGLIP_TEXTS ".layers.%d.", layer); }

static siglip_range range_of_tokens(const siglip_part *part) {
    siglip_range codes = siglip_part_range(part, SIGLIP_TEXTS ".tokens." NN_CODES_NAME);
    return codes.end ? codes : siglip_part_range(part, SIGLIP_TEXTS ".tokens.panels");
}

ssk_status stream_open(layer_stream *stream, const siglip_source *source, siglip_part *part) {
    TRY(siglip_part_open(source, SIGLIP_TEXTS, true, part));
    siglip_range tokens = range_of_tokens(part), layers = siglip_part_range(part, SIGLIP_TEXTS ".layers.");
    if (tokens.begin != part->whole.begin || layers.begin < tokens.end || !layers.end)
        return FAIL(SSK_DAMAGED, "its tensors are not in the order that 'shapeseek import' writes");
    TRY(siglip_part_fill(part, source, (siglip_range){tokens.end, layers.begin}));
    TRY(siglip_part_fill(part, source, (siglip_range){layers.end, part->whole.end}));
    size_t largest = 0;
    for (int i = 0; i < part->config.texts.depth; i++) {
        siglip_range layer = siglip_part_range(part, layer_prefix(i).text);
        largest = MAX(largest, layer.end - layer.begin);
    }
    *stream = (layer_stream){*source, memory_aligned(largest)};
    if (!stream->window)
        return SSK_NO_MEMORY;
    for (int i = 0; i < part->config.texts.depth; i++)
        siglip_part_move(part, layer_prefix(i).text, stream->window);
    return SSK_OK;
}

/* The panel of each token, once. */
static ssk_status read_tokens(const layer_stream *stream, const siglip_part *part, const int32_t *tokens) {
    siglip_range all = range_of_tokens(part);
    size_t size = (all.end - all.begin) / divide_up(part->config.vocabulary, NN_PANEL);
    for (int i = 0; i < part->config.length; i++) {
        int panel = tokens[i] / NN_PANEL, first = 0;
        while (tokens[first] / NN_PANEL != panel)
            first++;
        size_t begin = all.begin + panel * size;
        if (first == i)
            TRY(siglip_part_fill(part, &stream->source, (siglip_range){begin, begin + size}));
    }
    return SSK_OK;
}

ssk_status stream_run(const layer_stream *stream, const siglip_part *part, nn_program *program,
                      const int32_t *tokens) {
    int step = 0;
    TRY(read_tokens(stream, part, tokens));
    for (int i = 0; i < part->config.texts.depth; i++) {
        siglip_range layer = siglip_part_range(part, layer_prefix(i).text);
        TRY(nn_run_until(program, &step, nn_child(NN_ROOT, "%snorm1", layer_prefix(i).text).text));
        TRY(stream->source.read(stream->source.user, layer.begin, layer.end - layer.begin, stream->window));
    }
    return nn_run_until(program, &step, NULL);
}
