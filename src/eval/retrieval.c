#include "eval/retrieval.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

void mean_add(measured_mean *mean, const measured *row) {
    bool any = false;
    for (int id = 0; id < MEASURE_COUNT; id++)
        if (!isnan(row->values[id])) {
            mean->sums[id] += row->values[id];
            mean->counts[id]++;
            any = true;
        }
    mean->rows += any;
}

measured mean_result(const measured_mean *mean) {
    measured result;
    for (int id = 0; id < MEASURE_COUNT; id++)
        result.values[id] = mean->counts[id] ? mean->sums[id] / (double)mean->counts[id] : NAN;
    return result;
}

typedef struct {
    const scoring_rules *rules;
    const int *labels;
    score_table *table;
    size_t *hits; /* at each rank, where measures are pooled */
} scoring;

static void take_notes(const ranked_query *ranked, query_notes *notes) {
    notes->count = best_results(ranked, NULL, notes->best, SSK_SHOWN);
    float best = 0;
    int64_t hits = ranked->classmates;
    for (int level = RECALL_LEVELS; level > 0; level--) {
        for (; hits > 0 && hits * RECALL_LEVELS >= (int64_t)level * ranked->classmates; hits--)
            best = MAX(best, (float)hits / (float)ranked->ranks[hits - 1]);
        notes->precision[level - 1] = best;
    }
}

static ssk_status measure_query(void *user, const ranked_query *ranked) {
    const scoring *s = user;
    const scoring_rules *rules = s->rules;
    double *values = s->table->queries[ranked->query].values;
    for (int id = 0; id < MEASURE_COUNT; id++)
        values[id] = NAN;
    if (ranked->classmates > 0 &&
        !(rules->ignored_label && *rules->ignored_label == s->labels[ranked->query]))
        rules->protocol->measure(ranked, values);
    for (int i = 0; rules->protocol->photos && i < ranked->classmates; i++) {
#pragma omp atomic
        s->hits[ranked->ranks[i] - 1]++;
    }
    if (rules->notes)
        take_notes(ranked, &s->table->notes[ranked->query]);
    return rules->protocol->lists ? judge_list(rules->lists, ranked, values) : SSK_OK;
}

static ssk_status fill_table(const ranking_task *task, scoring *s, const ssk_options *options) {
    score_table *table = s->table;
    TRY(rank_queries(task, options, measure_query, s));
    measured_mean mean = {0}; /* summed in order, so that the thread count changes no bit */
    for (size_t query = 0; query < task_queries(task)->count; query++)
        mean_add(&mean, &table->queries[query]);
    if (mean.counts[MEASURE_MAP] == 0)
        return FAIL(SSK_DAMAGED, "no class has %s shapes, so nothing can be scored",
                    s->rules->protocol == &protocols[PROTOCOL_PSB] ? "three" : "two");
    table->scored = mean.rows;
    table->overall = mean_result(&mean);
    if (s->rules->protocol->photos)
        measure_pooled(s->hits, task->gallery.count, table->scored, table->overall.values);
    return SSK_OK;
}

ssk_status score_queries(const ranking_task *task, const scoring_rules *rules, const ssk_options *options,
                         score_table *table) {
    const labelled_set *queries = task_queries(task);
    *table = (score_table){.queries = NEW(measured, queries->count),
                           .notes = rules->notes ? NEW(query_notes, queries->count) : NULL};
    scoring s = {rules, queries->labels, table, NEW(size_t, task->gallery.count)};
    bool allocated = table->queries && (table->notes || !rules->notes) && s.hits;
    ssk_status status = allocated ? fill_table(task, &s, options) : SSK_NO_MEMORY;
    free(s.hits);
    return status;
}

void score_table_free(score_table *table) {
    free(table->queries);
    free(table->notes);
}

static int compare_labels(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

static ssk_status count_classes(const int *labels, size_t count, size_t *classes) {
    int *sorted = NEW(int, count);
    if (!sorted)
        return SSK_NO_MEMORY;
    qsort(memcpy(sorted, labels, count * sizeof *labels), count, sizeof *labels, compare_labels);
    for (size_t i = 0; i < count; i++)
        *classes += i == 0 || sorted[i] != sorted[i - 1];
    free(sorted);
    return SSK_OK;
}

ssk_status retrieval_scores(const float *descriptors, const int *labels, size_t count, int width,
                            const ssk_options *options, ssk_scores *scores) {
    score_table table;
    ssk_status status =
        score_queries(&(ranking_task){.gallery = {descriptors, labels, count}, .width = width},
                      &(scoring_rules){.protocol = &protocols[PROTOCOL_MODELNET]}, options, &table);
    score_table_free(&table);
    const double *values = table.overall.values;
    *scores = (ssk_scores){.shapes = count,
                           .queries = table.scored,
                           .map = values[MEASURE_MAP],
                           .map_pvrnet = values[MEASURE_MAP_PVRNET],
                           .nn = values[MEASURE_NN],
                           .ft = values[MEASURE_FT],
                           .st = values[MEASURE_ST]};
    return status == SSK_OK ? count_classes(labels, count, &scores->classes) : status;
}
