#include "duplicates/records.h"

#include "base/memory.h"
#include "formats/traits.h"

#include <string.h>

/* Rises with any change to a record's layout, or to the signature, the parts or the verdict that a file gets.
 */
enum { RECORD_VERSION = 4 };

content_hash record_key(const ssk_entry *entry) {
    /* The extension chooses the reader, and decides whether a copy is converted. */
    char reading[128];
    snprintf(reading, sizeof reading, "duplicates %s %d %u %d %d %.32s", PACKAGE_VERSION, RECORD_VERSION,
             format_reading_version(entry->path), (int)entry->up, entry->up_is_set,
             path_extension(entry->path));
    return store_subkey((content_hash){.low = entry->hash[0], .high = entry->hash[1]}, reading);
}

static bool recall_parts(specimen *file, blob_store *store) {
    content_hash key = store_subkey(file->key, "parts");
    size_t count = file->facts.part_count;
    if (!count || ((file->parts = NEW(part_facts, count)) && store_touch(store, key) &&
                   store_get(store, key, file->parts, count * sizeof *file->parts)))
        return true;
    free(file->parts);
    file->parts = NULL;
    return false;
}

ssk_status record_learn(specimen *file, size_t memory, blob_store *store) {
    record known;
    if (store_get(store, file->key, &known, sizeof known)) {
        file->facts = known.facts;
        if (recall_parts(file, store))
            return SSK_OK;
    }
    TRY(specimen_examine(file, memory));
    if (file->facts.part_count)
        store_put(store, store_subkey(file->key, "parts"), file->parts,
                  file->facts.part_count * sizeof *file->parts);
    known = (record){.facts = file->facts};
    store_put(store, file->key, &known, sizeof known);
    return SSK_OK;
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
