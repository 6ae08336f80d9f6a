/* Scoring a model, or descriptors, on labelled shapes and photos. */
#include "base/memory.h"
#include "base/options.h"
#include "cluster/cluster.h"
#include "eval/details.h"
#include "eval/listing.h"
#include "eval/report.h"

ssk_status ssk_score_descriptors(const float *descriptors, const int *labels, size_t count, int width,
                                 const ssk_options *options, ssk_scores *scores) {
    NOT_NULL(scores);
    if (count)
        NOT_NULL(descriptors, labels);

    ssk_options resolved;
    TRY(options_resolve(options, &resolved));
    return retrieval_scores(descriptors, labels, count, width, &resolved, scores);
}

static ssk_status score_test_set(test_set *tests, const ssk_evaluation *evaluation, result_lists *lists,
                                 score_table *table, ssk_report *report) {
    const char *folder = cluster_leads(tests->options->cluster) ? evaluation->lists : NULL;
    if (folder)
        TRY(listing_check(tests, folder));
    TRY(test_set_describe(tests));
    if (tests->protocol->lists)
        TRY(listing_create(tests, folder, lists));
    report->list_length = lists->predicted ? 0 : lists->length;

    ranking_task task = test_set_task(tests, &tests->shapes);
    int ignored = test_set_ignored_label(tests);
    scoring_rules rules = {tests->protocol, &ignored, lists, evaluation->details};
    TRY(score_queries(&task, &rules, tests->options, table));
    TRY(report_scores(tests, table, report));
    if (!evaluation->details)
        return SSK_OK;
    report->details = NEW(ssk_details, 1);
    return report->details ? details_gather(tests, table, evaluation->seed, report->details) : SSK_NO_MEMORY;
}

/* `tests` has its source and its options. */
static ssk_status evaluate(test_set tests, const ssk_evaluation *evaluation, ssk_report *report) {
    result_lists lists = {0};
    score_table table = {0};
    *report = (ssk_report){0};
    ssk_status status = test_set_open(evaluation, &tests);
    if (status == SSK_OK)
        status = score_test_set(&tests, evaluation, &lists, &table, report);
    score_table_free(&table);
    listing_free(&lists);
    test_set_free(&tests);
    if (status != SSK_OK)
        ssk_report_free(report);
    return status;
}

ssk_status ssk_evaluate(ssk_model *model, const ssk_evaluation *evaluation, ssk_report *report) {
    NOT_NULL(model, evaluation, report);
    NOT_NULL(evaluation->data);
    CLEARED(evaluation);
    return evaluate((test_set){.encoder = model, .options = &model->options}, evaluation, report);
}

ssk_status ssk_evaluate_descriptors(const ssk_descriptors *descriptors, const ssk_evaluation *evaluation,
                                    const ssk_options *options, ssk_report *report) {
    NOT_NULL(descriptors, evaluation, report);
    *report = (ssk_report){0};
    CLEARED(descriptors);
    CLEARED(evaluation);
    ssk_options resolved;
    TRY(options_resolve(options, &resolved));
    if (resolved.turn || resolved.keep_views || resolved.keep_points)
        return FAIL(SSK_INVALID, "only a model can turn shapes or keep fewer views and points, and these are "
                                 "descriptors");
    given_descriptors given;
    ssk_status status = given_open(descriptors, evaluation, &given);
    if (status == SSK_OK)
        status = evaluate((test_set){.given = &given, .options = &resolved}, evaluation, report);
    given_close(&given);
    return status;
}

void ssk_report_free(ssk_report *report) {
    if (!report)
        return;
    for (size_t i = 0; i < report->class_count; i++)
        free(report->classes[i].name);
    free(report->classes);
    if (report->details)
        details_free(report->details);
    free(report->details);
    *report = (ssk_report){0};
}
