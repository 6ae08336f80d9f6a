/* A search's results while they are being checked against their files, ordered and folded. */
#ifndef INDEX_FINDINGS_H
#define INDEX_FINDINGS_H

#include "index/probe.h"

/* This many are checked whatever the number asked for, so that the order does not depend on it. */
enum { CHECKED_FINDINGS = 24 };
/* Files that are fetched beyond the last result, in case they are copies of one. */
enum { FOLD_SPARE = 8 };
/* The least work that comparing two files is charged, in microseconds. */
enum { COST_TO_COMPARE = 5000 };

typedef struct {
    ssk_match match;        /* its score is the cosine of the shapes' descriptors, or 0 */
    float shown_score;      /* takes that one's place in the results */
    entry_item item, whole; /* what has matched, and its file */
    size_t query_item;      /* among the probe's */
    copy_odds odds;         /* that the two are copies */
} finding;

typedef struct {
    finding *items; /* best first */
    size_t count, capacity;
} finding_list;

void match_free(ssk_match *unused);
/* Makes results of the first `count`, unless `status` is a failure, which it passes on. Frees the findings.
 */
ssk_status findings_hand_over(finding_list *found, ssk_status status, size_t count, ssk_results *results);

/* ---- merge.c ---- */

/* The files that the probe's whole and parts find, each once: enough to leave `count` after folding. It sets
 * `is_foreign` when it fails because the probe's model is not the index's. Inside index_read(). */
ssk_status findings_gather(ssk_index *index, const ssk_query *query, const probe *asked, size_t count,
                           finding_list *found, bool *is_foreign);
/* Fills the entry, the part and the facts. Inside index_read(). */
ssk_status finding_name(ssk_index *index, int32_t key, uint32_t item, finding *named);
/* Whether two files have the same bytes or triangles, and so fold unread. */
bool findings_are_identical(const finding *a, const finding *b);
/* Whether the stored facts allow that two files are copies. */
bool findings_may_fold(const finding *a, const finding *b);
/* Whether one of those two holds for the last finding and any that is not far before it. */
bool findings_end_in_repeat(const finding_list *found, bool (*holds)(const finding *a, const finding *b));

/* ---- relate.c. These read files, within a budget, and pass over those that are absent or have changed. ----
 */

/* Gives the first few their relations. With `reorders`, copies come first, then mirror images, then variants.
 */
ssk_status findings_relate(finding_list *found, probe *asked, bool reorders, const ssk_options *options);
/* Moves the later copies of each of the first `count` into it. With no `work` to spend, in microseconds, only
 * identical meshes fold. */
ssk_status findings_fold(finding_list *found, size_t count, double work, const ssk_options *options);
/* For the first `count`. */
ssk_status findings_pose(finding_list *found, size_t count, probe *asked, const ssk_options *options);

#endif
