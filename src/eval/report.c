#include "eval/report.h"

#include "base/memory.h"

#include <math.h>

_Static_assert((int)MEASURE_COUNT <= (int)SSK_MOST_MEASURES, "a report holds every measure");

typedef struct {
    measured_mean mean;
    size_t shapes;
} class_tally;

static ssk_status report_classes(const test_set *tests, const score_table *table, class_tally *tallies,
                                 measured_mean *macro, ssk_report *report) {
    const test_part *queries = test_set_queries(tests);
    for (size_t i = 0; i < queries->count; i++)
        mean_add(&tallies[queries->labels[i]].mean, &table->queries[i]);
    for (size_t i = 0; i < tests->shapes.count; i++)
        tallies[tests->shapes.labels[i]].shapes++;
    for (size_t label = 0; label < tests->shapes.data.class_count; label++) {
        const class_tally *tally = &tallies[label];
        if (tally->shapes == 0)
            continue;
        ssk_class_scores *scores = &report->classes[report->class_count++];
        *scores =
            (ssk_class_scores){.label = (int)label, .queries = tally->mean.rows, .shapes = tally->shapes};
        if (!(scores->name = text_copy(tests->shapes.data.classes[label])))
            return SSK_NO_MEMORY;
        measured mean = mean_result(&tally->mean);
        mean_add(macro, &mean);
        for (int id = 0, place = 0; id < MEASURE_COUNT; id++)
            if (!isnan(table->overall.values[id]))
                scores->values[place++] = mean.values[id];
    }
    return SSK_OK;
}

static void report_measures(const protocol *rules, const measured *micro, const measured *macro,
                            ssk_report *report) {
    for (int id = 0; id < MEASURE_COUNT; id++) {
        ssk_measure measure = measure_names[id];
        measure.value = micro->values[id];
        measure.macro = id >= MEASURE_LIST_PRECISION ? macro->values[id] : NAN;
        measure.mean = rules->halfway ? (measure.value + measure.macro) / 2 : NAN;
        if (!isnan(measure.value))
            report->measures[report->measure_count++] = measure;
    }
}

ssk_status report_scores(const test_set *tests, const score_table *table, ssk_report *report) {
    report->protocol = tests->protocol->name;
    report->shapes = tests->shapes.count;
    report->queries = table->scored;
    report->classes_left_out = tests->classes_left_out;
    report->classes = NEW(ssk_class_scores, tests->shapes.data.class_count);
    class_tally *tallies = NEW(class_tally, tests->shapes.data.class_count);
    measured_mean over_classes = {0};
    ssk_status status = report->classes && tallies
                            ? report_classes(tests, table, tallies, &over_classes, report)
                            : SSK_NO_MEMORY;
    free(tallies);
    measured macro = mean_result(&over_classes);
    report_measures(tests->protocol, &table->overall, &macro, report);
    return status;
}
