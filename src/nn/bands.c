#include "nn/bands.h"

/* The list starts with a header whose `count` is the number of bands, and ends with one that has the total.
 */
void nn_tiling_plan(nn_tiling *tiling, nn_plan *plan, const nn_value *value, int step) {
    nn_shape shape = value->shape;
    *tiling = (nn_tiling){
        .shape = shape,
        .step = step,
        .list = nn_plan_scratch(plan, (shape.items * divide_up(shape.height, step) + 2) * sizeof(nn_band))};
    if (value->spans)
        nn_plan_keep(plan, &tiling->blank, nn_item_size(shape) * simd_size(value->type));
}

size_t nn_dense_tiles(const nn_tiling *tiling) {
    return tiling->shape.items * divide_up(tiling->shape.height, tiling->step) *
           divide_up(tiling->shape.width, tiling->step);
}

static nn_span unite(nn_span a, nn_span b) {
    return a.begin == a.end   ? b
           : b.begin == b.end ? a
                              : (nn_span){(int16_t)MIN(a.begin, b.begin), (int16_t)MAX(a.end, b.end)};
}

static nn_span unite_rows(const nn_span *spans, int height, int first, int count) {
    nn_span all = {0, 0};
    for (int y = MAX(first, 0); y < MIN(first + count, height); y++)
        all = unite(all, spans[y]);
    return all;
}

/* A band starts at a row that has a span, and at that band's leftmost column, so that few tiles cover it. */
static size_t list_bands(const nn_tiling *tiling, const nn_worker *worker, const nn_span *spans) {
    nn_shape shape = tiling->shape;
    nn_band *header = nn_scratch(worker, tiling->list), *band = header + 1;
    size_t total = 0;
    for (int item = 0; item < shape.items; item++) {
        const nn_span *rows = spans ? spans + (size_t)item * shape.height : NULL;
        for (int y = 0; y < shape.height;) {
            if (rows && rows[y].begin == rows[y].end) {
                y++;
                continue;
            }
            nn_span span =
                rows ? unite_rows(rows, shape.height, y, tiling->step) : (nn_span){0, (int16_t)shape.width};
            *band = (nn_band){.item = item,
                              .y = y,
                              .x = span.begin,
                              .count = (span.end - span.begin + tiling->step - 1) / tiling->step,
                              .first = total};
            total += (size_t)band++->count;
            y += tiling->step;
        }
    }
    *band = (nn_band){.item = shape.items, .first = total};
    header->count = (int)(band - header) - 1;
    return total;
}

size_t nn_tiling_list(const nn_tiling *tiling, const nn_worker *worker) {
    return list_bands(tiling, worker, NULL);
}

static void follow_spans(const nn_node *node, const nn_worker *worker, const simd_window *w) {
    nn_shape out = node->out->shape;
    const nn_value *residual = node->in[NN_RESIDUAL];
    const nn_span *in = nn_at(worker, node->in[0]->spans),
                  *added = residual ? nn_at(worker, residual->spans) : NULL;
    nn_span *spans = nn_at(worker, node->out->spans);
    NN_EACH_OWN(item, worker, out.items)
        for (int y = 0; y < out.height; y++) {
            nn_span seen = unite_rows(in + item * w->height, w->height, y * w->stride - w->pad, w->size),
                    span = {0, 0};
            int begin = MAX(0, seen.begin + w->pad - w->size + w->stride) / w->stride;
            int end = MIN(out.width, (seen.end - 1 + w->pad) / w->stride + 1);
            if (seen.begin < seen.end && begin < end)
                span = (nn_span){(int16_t)begin, (int16_t)end};
            size_t row = item * out.height + y;
            spans[row] = added ? unite(span, added[row]) : span;
        }
    nn_barrier(worker);
}

static void fill_background(const nn_tiling *tiling, const nn_node *node, const nn_worker *worker) {
    nn_shape shape = tiling->shape;
    size_t pixel = shape.channels * simd_size(node->out->type), line = shape.width * pixel;
    const nn_band *band = (const nn_band *)nn_scratch(worker, tiling->list) + 1;
    NN_EACH_OWN(row, worker, (size_t)shape.items * shape.height) {
        int item = (int)(row / shape.height), y = (int)(row % shape.height);
        while (band->item < item || (band->item == item && band->y + tiling->step <= y))
            band++;
        bool covered = band->item == item && band->y <= y;
        size_t begin = covered ? band->x * pixel : line;
        size_t end = covered ? MIN(begin + (size_t)band->count * tiling->step * pixel, line) : line;
        char *to = (char *)nn_at(worker, node->out) + row * line;
        const char *from = (const char *)tiling->blank + y * line;
        memcpy(to, from, begin);
        memcpy(to + end, from + end, line - end);
    }
}

size_t nn_tiling_begin(const nn_tiling *tiling, const nn_node *node, const nn_worker *worker,
                       const simd_window *window) {
    if (!tiling->blank)
        return nn_tiling_list(tiling, worker);
    follow_spans(node, worker, window);
    size_t total = list_bands(tiling, worker, nn_at(worker, node->out->spans));
    if (!worker->blank)
        fill_background(tiling, node, worker);
    return total;
}

void nn_tiling_end(const nn_tiling *tiling, const nn_node *node, const nn_worker *worker) {
    if (worker->blank) {
        nn_barrier(worker);
        if (worker->thread == 0)
            memcpy(tiling->blank, nn_at(worker, node->out),
                   nn_item_size(tiling->shape) * simd_size(node->out->type));
    }
}

nn_walk nn_walk_tiles(const nn_tiling *tiling, const nn_worker *worker, size_t begin, size_t end) {
    const nn_band *header = nn_scratch(worker, tiling->list), *bands = header + 1;
    int low = 0, high = header->count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(bands[middle].first <= begin ? &low : &high) = middle;
    }
    return (nn_walk){.band = bands + low, .begin = begin, .at = begin, .end = end, .step = tiling->step};
}

bool nn_next_piece(nn_walk *walk, nn_band *piece) {
    if (walk->at >= walk->end)
        return false;
    const nn_band *band = walk->band++;
    int skipped = (int)(walk->at - band->first);
    int count = (int)MIN((size_t)(band->count - skipped), walk->end - walk->at);
    *piece = (nn_band){.item = band->item,
                       .y = band->y,
                       .x = band->x + skipped * walk->step,
                       .count = count,
                       .first = walk->at - walk->begin};
    walk->at += (size_t)count;
    return true;
}
