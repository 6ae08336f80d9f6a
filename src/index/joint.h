/* Ranking whole files by all that a query says: its subject, which is a shape or a photo, in one space or
 * two; and its words, by names and by looks. docs/search.md gives the rules. All of this runs inside
 * index_read(). */
#ifndef INDEX_JOINT_H
#define INDEX_JOINT_H

#include "index/criteria.h"
#include "index/names.h"

/* Starts as zeros, and needs joint_free() even after a failure. */
typedef struct {
    finder from;
    /* The caller sets these for a subject, after joint_start(). */
    criterion own, looks; /* in the space of shapes or of photos; in that of words */
    float (*join)(float own, float looks);
    double around_size; /* as in hit_query */
    bool reranks;       /* by the neighbours in `own`; words alone, by the best results */

    bool has_text;
    criterion words;
    name_matches names;
    owner_set named; /* those that are in the filter's folder too */
} joint;

/* `is_repeated` is as for finder_start(). */
ssk_status joint_start(joint *started, ssk_index *index, const ssk_query *query, bool is_repeated);
void joint_free(joint *unused);

typedef struct {
    hit found;    /* its score and rank are those of `own`, or NaN */
    size_t place; /* among the candidates, of which those of `own` come first */
    float score;  /* to show, and to filter by */
    float merit;  /* to sort by. Beside a subject, it lacks joint_weigh_text() */
} verdict;

typedef struct {
    verdict *items; /* by falling merit. The caller frees them, even after a failure */
    size_t count, capacity;
    bool has_more; /* a larger `wanted` may give more */
} verdict_list;

/* At least the best `wanted`, if so many pass the filter. */
ssk_status joint_rank(joint *self, size_t wanted, verdict_list *ranked);
void verdicts_sort(verdict_list *list);

/* How well the words suit a file, in standard deviations of a collection's scores; 0 without words. */
ssk_status joint_text_evidence(joint *self, int32_t key, float *evidence);
/* What that adds to a score of `own`, or of `looks` where there is no other. */
ssk_status joint_weigh_text(joint *self, int32_t key, float *bonus);

/* Those of these SSK_WITH_ bits whose spaces have entries yet to describe. */
unsigned spaces_incomplete(const ssk_index *index, unsigned bits);

#endif
