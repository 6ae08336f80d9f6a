#include "eval/lists.h"

#include "base/file.h"
#include "base/memory.h"

enum { BEST_GRADE = 3 };

static int grade(const result_lists *lists, int query, int result) {
    if (lists->labels[result] != lists->labels[query])
        return 0;
    if (lists->subclasses[result] == lists->subclasses[query])
        return BEST_GRADE;
    return lists->subclasses[result] < 0 ? 2 : 1;
}

/* The evaluator cuts a large class before it sorts it, so this is not always the true ideal. */
static double ideal_gain(const result_lists *lists, int query, int relevant) {
    int counts[BEST_GRADE + 1] = {0}, rank = 1;
    for (int shape = 0, seen = 0; seen < relevant; shape++)
        if (lists->labels[shape] == lists->labels[query]) {
            counts[grade(lists, query, shape)]++;
            seen++;
        }
    double gain = 0;
    for (int value = BEST_GRADE; value > 0; value--)
        for (int i = 0; i < counts[value]; i++)
            gain += value * discount(rank++);
    return gain;
}

static ssk_status write_list(const result_lists *lists, const scored_slot *list, int length) {
    char *path = text_format("%s/%s", lists->folder, lists->names[list[0].slot]);
    replacement file;
    ssk_status status = path ? replacement_open(&file, path) : SSK_NO_MEMORY;
    free(path);
    TRY(status);
    for (int i = 0; i < length; i++)
        fprintf(file.stream, "%s\n", lists->names[list[i].slot]);
    return replacement_commit(&file, false);
}

ssk_status judge_list(const result_lists *lists, const ranked_query *ranked, double *values) {
    scored_slot list[LONGEST_LIST];
    list[0].slot = ranked->self;
    int length = 1 + (int)best_results(ranked, lists->predicted, list + 1, lists->length - 1);
    int relevant = MIN(ranked->classmates + 1, LONGEST_LIST), hits = 0;
    double precisions = 0, gain = 0;
    for (int rank = 1; rank <= length; rank++) {
        int value = grade(lists, ranked->self, list[rank - 1].slot);
        if (value == 0)
            continue;
        precisions += (double)++hits / rank;
        gain += rank <= relevant ? value * discount(rank) : 0;
    }
    values[MEASURE_LIST_PRECISION] = (double)hits / length;
    values[MEASURE_LIST_RECALL] = (double)hits / relevant;
    values[MEASURE_LIST_F1] = 2.0 * hits / (length + relevant);
    values[MEASURE_LIST_MAP] = precisions / relevant;
    values[MEASURE_LIST_NDCG] = gain / ideal_gain(lists, ranked->self, relevant);
    return lists->folder ? write_list(lists, list, length) : SSK_OK;
}
