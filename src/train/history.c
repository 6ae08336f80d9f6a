#include "train/history.h"

#include "base/memory.h"

enum { POINTS = 200 };

/* `taken` is how many values the last point holds already. */
static int add_value(json_t *history, const char *name, int64_t taken, double value) {
    if (!json_object_get(history, name) && json_object_set_new(history, name, json_array()))
        return -1;
    json_t *curve = json_object_get(history, name), *last = json_array_get(curve, json_array_size(curve) - 1);
    if (!taken || !last)
        return json_array_append_new(curve, json_real(value));
    return json_real_set(last, json_real_value(last) + (value - json_real_value(last)) / (double)(taken + 1));
}

ssk_status history_add(json_t *history, int64_t step, int64_t steps, const step_result *result) {
    int64_t taken = step % (int64_t)divide_up((size_t)steps, POINTS);
    int failed =
        add_value(history, "step", taken, (double)step + 1) | add_value(history, "loss", taken, result->loss);
    for (size_t i = 0; i < COUNT_OF(result->terms) && result->terms[i].name; i++)
        failed |= add_value(history, result->terms[i].name, taken, result->terms[i].value);
    return failed ? FAIL(SSK_NO_MEMORY, "out of memory") : SSK_OK;
}
