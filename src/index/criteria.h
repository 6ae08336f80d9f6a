/* A criterion is a query as one space sees it. It finds its best entries, and scores any other. All of this
 * runs inside index_read(), and releases the lock while a network runs. */
#ifndef INDEX_CRITERIA_H
#define INDEX_CRITERIA_H

#include "index/hits.h"
#include "looks/looks.h"
#include "photos/photos.h"

typedef struct {
    const space *space; /* NULL where the index cannot judge by it */
    const float *vectors;
    size_t vector_count;
    const look_tables *tables; /* in the space of words */
    float mean, spread;        /* of the collection's scores, after criterion_measure() */
    union {                    /* what the vectors lie in, so a criterion is never copied */
        look_query look;
        photo_queries aspects;
    };
} criterion;

/* Each fills a criterion that is all zeros, and leaves it so if its space is absent or still empty. */
ssk_status criterion_of_words(ssk_index *index, const char *text, criterion *made);
ssk_status criterion_of_photographed_kind(ssk_index *index, const image *photo, criterion *made);
/* `box` may be NULL. */
ssk_status criterion_of_photographed_part(ssk_index *index, const image *photo, const photo_box *box,
                                          criterion *made);
/* `twin` is NO_KEY, or an entry with that very mesh, whose stored views then spare the network. `whole` may
 * be empty. */
ssk_status criterion_of_looks(ssk_index *index, const shape *whole, int32_t twin, criterion *made);

/* Adds an entry that the space of words has described to `looks`, which starts as zeros but for its tables,
 * and to a sum of descriptors. `looks` can then score, but finds nothing. */
ssk_status criterion_add_example(ssk_index *index, int32_t key, float weight, criterion *looks,
                                 float *descriptor);

/* NaN for an entry that the space has not described. */
ssk_status criterion_score(ssk_index *index, const criterion *judge, int32_t key, float *score);
/* Scores a fixed sample of the entries, unless it has already. */
ssk_status criterion_measure(ssk_index *index, criterion *judge);

#endif
