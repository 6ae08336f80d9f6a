/* rank-index INDEX [STEP]: scores an index as `search --no-rerank` ranks it, with its looks if it has words.
 * Each entry, or one in STEP, is a query among all the others, and its class is its folder. The measures are
 * those of `eval`. */
#include "base/memory.h"
#include "base/paths.h"
#include "eval/measures.h"
#include "shapeseek/index.h"

#include <string.h>

static bool share_folder(const char *a, const char *b) {
    size_t length = (size_t)(path_name(a) - a);
    return path_name(b) == b + length && memcmp(a, b, length) == 0;
}

static ssk_status score(ssk_index *index, const ssk_entries *all, size_t step, int *ranks) {
    double map = 0, nearest = 0, values[MEASURE_COUNT];
    size_t queries = 0;
    for (size_t number = 0; number < all->count; number += step) {
        const ssk_entry *query = all->entries + number;
        ssk_results found;
        TRY(ssk_search_query(
            index,
            &(ssk_query){.entry = query->id, .without_self = true, .no_rerank = true, .no_relations = true},
            all->count, &found));
        ranked_query ranked = {.ranks = ranks, .listed = (int)found.count};
        for (size_t i = 0; i < found.count; i++)
            if (share_folder(query->path, found.matches[i].path))
                ranks[ranked.classmates++] = (int)i + 1;
        bool is_whole = found.count + 1 == all->count && !found.incomplete;
        ssk_results_free(&found);
        if (!is_whole)
            return FAIL(SSK_INVALID, "some entries have yet to be described");
        if (!ranked.classmates)
            continue;
        measure_modelnet(&ranked, values);
        map += values[MEASURE_MAP];
        nearest += values[MEASURE_NN];
        queries++;
    }
    if (!queries)
        return FAIL(SSK_INVALID, "no folder holds two entries");
    printf("%zu queries among %zu: strict mAP %.4f, nearest neighbour %.4f\n", queries, all->count,
           map / (double)queries, nearest / (double)queries);
    return SSK_OK;
}

int main(int count, char **arguments) {
    long step = count == 3 ? strtol(arguments[2], NULL, 10) : 1;
    if (count < 2 || count > 3 || step < 1) {
        fputs("Usage: rank-index INDEX [STEP]\n", stderr);
        return 2;
    }
    ssk_index *index;
    ssk_entries all = {0};
    int *ranks = NULL;
    ssk_status status = ssk_index_open(arguments[1], NULL, &index);
    if (status == SSK_OK)
        status = ssk_index_list(index, NULL, SIZE_MAX, &all);
    if (status == SSK_OK)
        status = (ranks = NEW(int, all.count)) ? score(index, &all, (size_t)step, ranks) : SSK_NO_MEMORY;
    if (status != SSK_OK)
        fprintf(stderr, "rank-index: %s\n", error_message());
    free(ranks);
    ssk_entries_free(&all);
    ssk_index_close(index);
    return status != SSK_OK;
}
