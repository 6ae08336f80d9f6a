/* The best entries for one scanned object, by their fit; and whether it is a whole copy of one instead. */
#ifndef INDEX_SCAN_OBJECT_H
#define INDEX_SCAN_OBJECT_H

#include "index/handle.h"
#include "scan/target.h"
#include "sides/sides.h"

typedef struct {
    ssk_index *index;
    const ssk_query *query;
    side_describer *describer; /* NULL if the index was not made for scans */
    size_t count;              /* of results */
    size_t share;              /* how many objects share the budget of alignments */
} object_search;

/* Every match has a pose, if its shape could be had. `best` may be NULL, or gets the first match's discs.
 * `found` needs freeing even after a failure. */
ssk_status object_find(const object_search *search, const shape *cloud, const scan_target *target,
                       ssk_results *found, surfel_model *best);

/* How far the cloud's fingerprint is from the nearest of a whole file or part, in multiples of what drawing
 * its points from that shape would explain. Infinite if none is near, or the index's model takes none. */
ssk_status object_gap_to_whole(const object_search *search, const shape *cloud, double *gap);

#endif
