/* SHREC 2017's result lists: cutting them, judging them as its evaluator does, and writing them. */
#ifndef EVAL_LISTS_H
#define EVAL_LISTS_H

#include "eval/measures.h"

enum { LONGEST_LIST = 1000 };

/* Each array has an element for each shape, in the order of the benchmark's own list. */
typedef struct {
    size_t count;
    const int *labels;
    int *subclasses;    /* -1 for none */
    int *predicted;     /* a list holds the shapes of its query's predicted class; or NULL */
    size_t length;      /* and at most this many, from 1 to LONGEST_LIST */
    const char *folder; /* where the lists go, or NULL */
    char **names;       /* in those lists */
} result_lists;

/* Fills in the list's measures among `values`. The query leads its own list. */
ssk_status judge_list(const result_lists *lists, const ranked_query *ranked, double *values);

#endif
