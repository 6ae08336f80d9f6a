#include "train/safe.h"

#include "base/memory.h"
#include "train/checkpoint.h"

#include <string.h>

#define SAFE_PREFIX TRAINING_PREFIX ".safe"

static const double least_watched_strength = 0.1;

static int64_t note(const safe_training *safe, const char *key) {
    return json_integer_value(json_object_get(safe->notes, key));
}

static int64_t ramp_length(const safe_training *safe) {
    return (int64_t)safe->recipe->safe.window << note(safe, "doublings");
}

int safe_restores(const safe_training *safe) { return (int)note(safe, "restores"); }

double safe_strength(const safe_training *safe, int64_t step) {
    int64_t done = MAX(step - note(safe, "ramp_start"), 0);
    return done < ramp_length(safe) ? sin(M_PI / 2 * (double)done / (double)ramp_length(safe)) : 1;
}

static ssk_status copy_snapshot(const safe_training *safe, bool restoring) {
    bool trained;
    nn_tensor *live, *kept;
    for (int i = 0; (live = nn_graph_tensor(safe->graph, i, &trained)); i++) {
        TRY(nn_weights_require(safe->weights, nn_child((nn_name){SAFE_PREFIX}, "%s", live->name.text).text,
                               live->dims, (nn_initial){NN_CONSTANT, 0}, &kept));
        memcpy((restoring ? live : kept)->data, (restoring ? kept : live)->data, live->count * sizeof(float));
    }
    return SSK_OK;
}

ssk_status safe_before_step(const safe_training *safe, int64_t step) {
    return safe->recipe->safe.window && step % safe->recipe->safe.window == 0 ? copy_snapshot(safe, false)
                                                                              : SSK_OK;
}

/* Cuts the window into `pieces`, the first ones longer. `mean` comes as the one before them, and leaves as
 * the last. */
static bool falls(const float *values, int count, int pieces, float drop, float *mean) {
    bool fell = false;
    for (int piece = 0; piece < pieces; piece++) {
        int length = count / pieces + (piece < count % pieces);
        float sum = 0;
        for (int i = 0; i < length; i++)
            sum += *values++;
        fell |= sum / (float)length < *mean - drop;
        *mean = sum / (float)length;
    }
    return fell;
}

static ssk_status restore(const safe_training *safe, int64_t step) {
    bool again = step - note(safe, "restored_at") <= ramp_length(safe);
    json_t *changes = json_pack("{sI sI sI sI}", "doublings", (json_int_t)note(safe, "doublings") + again,
                                "ramp_start", (json_int_t)step, "restored_at", (json_int_t)step + 1,
                                "restores", (json_int_t)safe_restores(safe) + 1);
    return json_object_update_new(safe->notes, changes) ? FAIL(SSK_NO_MEMORY, "out of memory")
                                                        : copy_snapshot(safe, true);
}

ssk_status safe_after_step(const safe_training *safe, int64_t step, int diversity) {
    int window = safe->recipe->safe.window, levels = safe->recipe->safe.levels + 1;
    if (!window)
        return SSK_OK;
    /* Until a window is accepted, its means are 0, from which nothing can fall. */
    nn_tensor *values, *accepted;
    nn_initial zero = {NN_CONSTANT, 0};
    TRY(nn_weights_require(safe->weights, SAFE_PREFIX "_diversity", (nn_dims){{window}}, zero, &values));
    TRY(nn_weights_require(safe->weights, SAFE_PREFIX "_accepted", (nn_dims){{levels}}, zero, &accepted));
    values->data[step % window] = (float)diversity;
    if ((step + 1) % window)
        return SSK_OK;
    float means[SAFE_MAX_LEVELS + 1];
    bool fell = false;
    memcpy(means, accepted->data, sizeof *means * levels);
    for (int level = 0; level < levels && 1 << level <= window; level++)
        fell |= falls(values->data, window, 1 << level, safe->recipe->safe.drop, &means[level]);
    /* The first window has only the untrained weights to go back to, and their random guesses are diverse. */
    if (fell && step >= window && safe_strength(safe, step) > least_watched_strength)
        return restore(safe, step);
    memcpy(accepted->data, means, sizeof *means * levels);
    return SSK_OK;
}
