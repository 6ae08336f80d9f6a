/* What earlier runs have learnt, in the user's bounded cache. A record is found by a file's content and by
 * how it was read. Whatever is missing or damaged is simply worked out again. */
#ifndef DUPLICATES_RECORDS_H
#define DUPLICATES_RECORDS_H

#include "base/store.h"
#include "duplicates/neighbours.h"
#include "duplicates/relation.h"

enum { RECORD_VERDICTS = 4 * NEIGHBOURS };

typedef struct {
    shape_facts facts;
    size_t verdict_count;
    struct recorded_verdict {
        content_hash first; /* the key of the shape that this one was compared with */
        verdict result;
    } verdicts[RECORD_VERDICTS]; /* the latest first */
} record;

content_hash record_key(const ssk_entry *entry);

/* Fills a specimen that has its entry and its key: from the store, or else from its file. */
ssk_status record_learn(specimen *file, size_t memory, blob_store *store);

/* NULL if the record has none. */
const verdict *record_find(const record *known, content_hash first);
void record_add(record *known, content_hash first, verdict result);

#endif
