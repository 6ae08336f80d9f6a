/* Memory planning: offsets for values, and for what operations ask for. */
#include "nn/op.h"

#include <limits.h>

static size_t take(size_t *cursor, size_t bytes) {
    size_t offset = *cursor;
    *cursor += round_up(bytes, CACHE_LINE);
    return offset;
}

size_t nn_plan_scratch(nn_plan *plan, size_t bytes) { return take(&plan->scratch, bytes); }
size_t nn_plan_shared(nn_plan *plan, size_t bytes) { return take(&plan->shared, bytes); }

void nn_plan_keep(nn_plan *plan, void *pointer, size_t bytes) {
    ssk_status status = RESERVE(plan->patches, plan->patch_capacity, plan->patch_count + 1);
    nn_graph_fail(plan->graph, status);
    if (status == SSK_OK) {
        plan->patches[plan->patch_count].pointer = pointer;
        plan->patches[plan->patch_count++].offset = take(&plan->kept, bytes);
    }
}

static size_t padded_bytes(const nn_value *value) { return round_up(nn_value_bytes(value), CACHE_LINE); }

static int larger_first(const void *first, const void *second) {
    const nn_value *a = *(nn_value *const *)first, *b = *(nn_value *const *)second;
    return padded_bytes(a) != padded_bytes(b) ? (padded_bytes(a) < padded_bytes(b) ? 1 : -1)
                                              : (a > b) - (a < b);
}

static bool in_gap(int first, int last, const nn_value *other) {
    return first >= other->gap_begin && last < other->gap_end;
}

static bool meets(int first, int last, const nn_value *other) {
    return first <= other->last_step && other->first_step <= last && !in_gap(first, last, other);
}

static bool alive_together(const nn_value *a, const nn_value *b) {
    return a->gap_end ? meets(a->first_step, a->gap_begin - 1, b) || meets(a->gap_end, a->last_step, b)
                      : meets(a->first_step, a->last_step, b);
}

/* Largest first, each in the lowest gap among those placed that are alive with it. */
ssk_status nn_plan_arena(nn_graph *graph, size_t *bytes) {
    nn_value **waiting = NEW(nn_value *, 2 * (size_t)graph->value_count);
    if (!waiting)
        return SSK_NO_MEMORY;
    nn_value **placed = waiting + graph->value_count; /* by offset */
    size_t count = 0;
    for (int i = 0; i < graph->value_count; i++) {
        nn_value *value = &graph->values[i];
        if (value->pinned) {
            value->first_step = 0;
            value->last_step = INT_MAX;
        }
        if (value->last_step >= 0)
            waiting[count++] = value;
    }
    qsort(waiting, count, sizeof(nn_value *), larger_first);
    *bytes = 0;
    for (size_t i = 0; i < count; i++) {
        nn_value *value = waiting[i];
        size_t size = padded_bytes(value), place = i;
        value->offset = 0;
        for (size_t j = 0; j < i && placed[j]->offset < value->offset + size; j++)
            if (alive_together(placed[j], value))
                value->offset = MAX(value->offset, placed[j]->offset + padded_bytes(placed[j]));
        for (; place > 0 && placed[place - 1]->offset > value->offset; place--)
            placed[place] = placed[place - 1];
        placed[place] = value;
        *bytes = MAX(*bytes, value->offset + size);
    }
    free(waiting);
    return SSK_OK;
}
