/* grow-index INDEX ENTRIES: adds made-up entries to an index of real files until it has so many, to measure
 * sizes and searches without describing them all. Each has the name, the parts and as many rows in each space
 * as a real one. Its vectors are blends of that one's and another's, so they lie as real ones do. */
#include "base/memory.h"
#include "base/options.h"
#include "base/paths.h"
#include "base/random.h"
#include "index/entries.h"
#include "index/name_table.h"
#include "simd.h"

#include <string.h>

enum { ENTRIES_A_COMMIT = 10000 };

typedef struct {
    index_file file;
    int64_t real, entries, wanted;
} growth;

static void blend(entry_vectors *own, const entry_vectors *other, int width, float share) {
    for (size_t v = 0; other->count && v < own->count; v++) {
        float *vector = own->vectors + v * (size_t)width, before = simd.dot(vector, vector, width);
        const float *added = other->vectors + v % other->count * (size_t)width;
        for (int i = 0; i < width; i++)
            vector[i] += share * (added[i] - vector[i]);
        float after = simd.dot(vector, vector, width);
        for (int i = 0; after > 0 && i < width; i++)
            vector[i] *= sqrtf(before / after);
    }
}

static ssk_status disguise(growth *g, entry_content *content) {
    random_stream random = random_seeded((uint64_t)g->entries);
    int32_t partner = (int32_t)random_below(&random, (size_t)g->real);
    float share = 0.3F + 0.4F * random_unit(&random);
    content->hash.low = random_bits(&random);
    for (entry_item *item = content->items; item < content->items + content->item_count; item++)
        item->outline.mesh = item->geometry.low = random_bits(&random);
    for (entry_vectors *own = content->spaces; own < content->spaces + content->space_count; own++) {
        const space *of = space_named(&g->file, own->space);
        entry_vectors other;
        ssk_status status = entry_load_vectors(&g->file.db, of, partner, &other);
        if (status == SSK_OK)
            blend(own, &other, of->set.width, share);
        entry_vectors_free(&other);
        TRY(status);
    }
    return SSK_OK;
}

static ssk_status add_entry(growth *g, entry_source *real, entry_content *content) {
    char path[PATH_MAX];
    TRY(entry_load(&g->file, real, content));
    if (!real->path)
        return FAIL(SSK_INVALID, "%s: has had entries removed; rebuild it first", g->file.db.path);
    TRY(disguise(g, content));
    path_print(path, "/grown/%lld/%s", (long long)g->entries, path_name(real->path));
    return entry_store(&g->file, path, content, &(int32_t){0});
}

static ssk_status add_entries(void *user) {
    growth *g = user;
    TRY(spaces_load(&g->file));
    TRY(entries_count(&g->file.db, &g->entries));
    if (!g->real && !(g->real = g->entries))
        return FAIL(SSK_INVALID, "%s: is empty", g->file.db.path);
    for (int64_t end = MIN(g->entries + ENTRIES_A_COMMIT, g->wanted); g->entries < end; g->entries++) {
        entry_source real = {.key = (int32_t)(g->entries % g->real)};
        entry_content content;
        ssk_status status = add_entry(g, &real, &content);
        entry_content_free(&content);
        free(real.path);
        TRY(status);
    }
    return SSK_OK;
}

static ssk_status grow(growth *g, const char *index) {
    TRY(index_file_open(&g->file, index, DATABASE_WRITE, VERIFY_ALL));
    if (g->file.format != INDEX_FORMAT)
        return FAIL(SSK_INVALID, "%s: not an index of this release", index);
    while (g->entries < g->wanted)
        TRY(database_transact(&g->file.db, DATABASE_WRITE, add_entries, g));
    TRY(names_file(&g->file.db, false));
    ssk_options options;
    TRY(options_resolve(NULL, &options));
    return spaces_arrange(&g->file, &options);
}

int main(int count, char **arguments) {
    if (count != 3) {
        fputs("Usage: grow-index INDEX ENTRIES\n", stderr);
        return 2;
    }
    growth g = {.wanted = strtoll(arguments[2], NULL, 10)};
    ssk_status status = grow(&g, arguments[1]);
    if (status != SSK_OK)
        fprintf(stderr, "grow-index: %s\n", error_message());
    index_file_close(&g.file);
    return status != SSK_OK;
}
