#include "duplicates/records.h"

#include "base/memory.h"
#include "formats/traits.h"

#include <string.h>

/* Rises with any change to a record's layout, or to the signature or the verdict that a file gets. */
enum { RECORD_VERSION = 1 };

content_hash record_key(const ssk_entry *entry) {
    /* The extension chooses the reader, and decides whether a copy is converted. */
    char reading[128];
    snprintf(reading, sizeof reading, "duplicates %s %d %u %d %d %.32s", PACKAGE_VERSION, RECORD_VERSION,
             format_reading_version(entry->path), (int)entry->up, entry->up_is_set,
             path_extension(entry->path));
    content_hash parts[] = {{.low = entry->hash[0], .high = entry->hash[1]},
                            hash_bytes(reading, strlen(reading))};
    return hash_bytes(parts, sizeof parts);
}

const verdict *record_find(const record *known, content_hash first) {
    for (size_t i = 0; i < known->verdict_count; i++)
        if (hash_equal(known->verdicts[i].first, first))
            return &known->verdicts[i].result;
    return NULL;
}

void record_add(record *known, content_hash first, verdict result) {
    known->verdict_count = MIN(known->verdict_count + 1, RECORD_VERDICTS);
    memmove(known->verdicts + 1, known->verdicts, (known->verdict_count - 1) * sizeof *known->verdicts);
    known->verdicts[0] = (struct recorded_verdict){.first = first, .result = result};
}
