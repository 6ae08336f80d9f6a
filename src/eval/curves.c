#include "eval/curves.h"

#include "base/memory.h"

#include <string.h>

enum { ROBUSTNESS_SHAPES = 400, FEWEST_POINTS = 64 };

static void add_point(ssk_curve *curve, double x, double y) {
    curve->x[curve->count] = x;
    curve->y[curve->count++] = y;
}

void curve_of_precision(const score_table *table, size_t queries, ssk_curve *curve) {
    for (int level = 0; level < RECALL_LEVELS; level++) {
        double sum = 0, count = 0;
        for (size_t query = 0; query < queries; query++)
            if (!isnan(table->queries[query].values[MEASURE_MAP])) {
                sum += table->notes[query].precision[level];
                count++;
            }
        add_point(curve, (level + 1.0) / RECALL_LEVELS, sum / count);
    }
}

/* ---- Robustness ---- */

static ssk_status add_score(const test_set *tests, const test_part *shapes, int kept, ssk_curve *curve) {
    ranking_task task = test_set_task(tests, shapes);
    scoring_rules rules = {.protocol = &protocols[tests->photos.count ? PROTOCOL_PHOTOS : PROTOCOL_MODELNET]};
    score_table table;
    ssk_status status = score_queries(&task, &rules, tests->options, &table);
    if (status == SSK_OK)
        add_point(curve, kept, table.overall.values[MEASURE_MAP]);
    score_table_free(&table);
    return status;
}

/* Doubles `*kept`, a field of `reading`, from `fewest` up to what the test set itself uses. */
static ssk_status trace(const test_set *tests, uint64_t seed, ssk_options *reading, int *kept, int fewest,
                        int most, ssk_curve *curve, size_t *shapes) {
    *reading = tests->shapes.data.options;
    most = *kept ? *kept : most;
    for (int amount = fewest; most > fewest && amount < 2 * most; amount *= 2) {
        test_part sample;
        *kept = MIN(amount, most);
        ssk_status status = test_set_sample(tests, &tests->shapes, ROBUSTNESS_SHAPES, seed, &sample);
        if (status == SSK_OK && amount < most)
            status = test_set_describe_part(tests, &sample, reading, 0, sample.count);
        if (status == SSK_OK)
            status = add_score(tests, &sample, *kept, curve);
        *shapes = sample.count;
        test_part_free(&sample);
        TRY(status);
    }
    return SSK_OK;
}

ssk_status curves_of_robustness(const test_set *tests, uint64_t seed, ssk_details *details) {
    const model_config *config = &tests->encoder->model->config;
    ssk_options reading;
    TRY(trace(tests, seed, &reading, &reading.keep_views, 1, config->sample.views, &details->by_views,
              &details->sampled_shapes));
    return trace(tests, seed, &reading, &reading.keep_points, MAX(FEWEST_POINTS, config->neighbours),
                 config->sample.points, &details->by_points, &details->sampled_shapes);
}

/* ---- Losses ---- */

/* A long history is averaged in equal runs. */
static void read_loss(const json_t *steps, const json_t *values, ssk_curve *curve) {
    size_t length = json_array_size(steps), run = divide_up(length, SSK_CURVE_POINTS);
    for (size_t first = 0; first < length; first += run) {
        double step = 0, value = 0, count = 0;
        for (size_t i = first; i < MIN(first + run, length); i++)
            if (json_is_number(json_array_get(values, i))) {
                step += json_number_value(json_array_get(steps, i));
                value += json_number_value(json_array_get(values, i));
                count++;
            }
        if (count > 0)
            add_point(curve, step / count, value / count);
    }
}

void curves_of_losses(const neural_model *model, ssk_details *details) {
    json_t *history = json_loads(model_metadata(model, "history"), 0, NULL), *values;
    const char *name;
    json_object_foreach(history, name, values) {
        if (strcmp(name, "step") == 0 || details->loss_count == SSK_MOST_LOSSES)
            continue;
        ssk_curve *curve = &details->losses[details->loss_count];
        snprintf(curve->name, sizeof curve->name, "%s", name);
        read_loss(json_object_get(history, "step"), values, curve);
        details->loss_count += curve->count > 0;
    }
    json_decref(history);
}
