#include "eval/details.h"

#include "base/memory.h"
#include "eval/curves.h"
#include "eval/tsne.h"

#include <string.h>

enum { MAP_PLACES = 1000 };

/* ---- Examples ---- */

static ssk_status show(const test_part *part, size_t item, double score, ssk_shown *shown) {
    *shown = (ssk_shown){.path = text_copy(part->paths[item]), .label = part->labels[item], .score = score};
    return shown->path ? SSK_OK : SSK_NO_MEMORY;
}

static bool shows_class(const ssk_examples *examples, int label) {
    for (size_t i = 0; i < examples->count; i++)
        if (examples->items[i].query.label == label)
            return true;
    return false;
}

/* The queries whose average precision times `sign` is highest, no two of one class. */
static ssk_status choose_examples(const test_set *tests, const score_table *table, double sign,
                                  ssk_examples *examples) {
    const test_part *queries = test_set_queries(tests);
    while (examples->count < SSK_EXAMPLES) {
        size_t chosen = 0;
        double highest = -INFINITY;
        for (size_t i = 0; i < queries->count; i++) {
            double value = sign * table->queries[i].values[MEASURE_MAP];
            if (value > highest && !shows_class(examples, queries->labels[i])) {
                highest = value;
                chosen = i;
            }
        }
        if (isinf(highest))
            break;
        ssk_example *example = &examples->items[examples->count++];
        const query_notes *notes = &table->notes[chosen];
        TRY(show(queries, chosen, sign * highest, &example->query));
        for (size_t i = 0; i < notes->count; i++)
            TRY(show(&tests->shapes, (size_t)notes->best[i].slot, notes->best[i].score,
                     &example->results[example->count++]));
    }
    return SSK_OK;
}

static void free_examples(ssk_examples *examples) {
    for (ssk_example *example = examples->items; example < examples->items + examples->count; example++) {
        free(example->query.path);
        for (size_t i = 0; i < example->count; i++)
            free(example->results[i].path);
    }
}

/* ---- The map ---- */

static ssk_status add_places(const test_set *tests, const test_part *part, uint64_t seed, float *descriptors,
                             ssk_details *details) {
    size_t width = tests->width, limit = tests->photos.count ? MAP_PLACES / 2 : MAP_PLACES;
    test_part sample;
    ssk_status status = test_set_sample(tests, part, limit, seed, &sample);
    if (status == SSK_OK)
        memcpy(descriptors + details->place_count * width, sample.descriptors,
               sample.count * width * sizeof(float));
    for (size_t i = 0; i < sample.count; i++)
        details->places[details->place_count++] =
            (ssk_place){.label = sample.labels[i], .is_photo = part == &tests->photos};
    test_part_free(&sample);
    return status;
}

static ssk_status draw_map(const test_set *tests, uint64_t seed, ssk_details *details) {
    int width = (int)tests->width;
    float *descriptors = NEW(float, MAP_PLACES *(size_t)width);
    details->places = NEW(ssk_place, MAP_PLACES);
    ssk_status status = descriptors && details->places
                            ? add_places(tests, &tests->shapes, seed, descriptors, details)
                            : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = add_places(tests, &tests->photos, seed, descriptors, details);
    if (status == SSK_OK)
        status =
            tsne_place(descriptors, (int)details->place_count, width, seed, tests->options, details->places);
    free(descriptors);
    return status;
}

/* ---- All of them ---- */

ssk_status details_gather(const test_set *tests, const score_table *table, uint64_t seed,
                          ssk_details *details) {
    details->reading = tests->shapes.data.options;
    TRY(choose_examples(tests, table, 1, &details->best));
    TRY(choose_examples(tests, table, -1, &details->worst));
    curve_of_precision(table, test_set_queries(tests)->count, &details->precision);
    if (tests->encoder) {
        curves_of_losses(tests->encoder->model, details);
        TRY(curves_of_robustness(tests, seed, details));
    }
    return draw_map(tests, seed, details);
}

void details_free(ssk_details *details) {
    free_examples(&details->best);
    free_examples(&details->worst);
    free(details->places);
}
