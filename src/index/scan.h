/* Queries that are scans: their objects, each one's best entries, and the poses. */
#ifndef INDEX_SCAN_H
#define INDEX_SCAN_H

#include "geometry/shape.h"
#include "index/handle.h"

/* `cloud` is the query as it was read, or NULL for the query's depth image. For a whole cloud it only clears
 * `is_scan`. After a failure, `results` still needs freeing. */
ssk_status scan_search(ssk_index *index, const ssk_query *query, const shape *cloud, size_t count,
                       ssk_results *results, bool *is_scan);

#endif
