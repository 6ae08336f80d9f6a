/* Scoring a model on labelled shapes and photos. */
#include "base/memory.h"
#include "base/options.h"
#include "eval/report.h"

ssk_status ssk_score_descriptors(const float *descriptors, const int *labels, size_t count, int width,
                                 const ssk_options *options, ssk_scores *scores) {
    ssk_options resolved;
    TRY(options_resolve(options, &resolved));
    return retrieval_scores(descriptors, labels, count, width, &resolved, scores);
}

ssk_status ssk_evaluate(ssk_model *model, const ssk_evaluation *evaluation, ssk_report *report) {
    exam e;
    score_table table = {0};
    *report = (ssk_report){0};
    ssk_status status = exam_open(model, evaluation, &e);
    if (status == SSK_OK)
        status = exam_describe(&e);
    ranking_task task = exam_task(&e);
    if (status == SSK_OK)
        status = score_queries(&task, &(scoring_rules){.protocol = e.protocol}, &model->options, &table);
    if (status == SSK_OK)
        status = report_scores(&e, &table, report);
    free(table.queries);
    exam_free(&e);
    if (status != SSK_OK)
        ssk_report_free(report);
    return status;
}

void ssk_report_free(ssk_report *report) {
    for (size_t i = 0; i < report->class_count; i++)
        free(report->classes[i].name);
    free(report->classes);
    *report = (ssk_report){0};
}
