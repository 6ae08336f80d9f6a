#include "vectors/shortlist.h"

#include <stdlib.h>

int compare_scored(const void *left, const void *right) {
    const scored_slot *a = left, *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return (a->slot > b->slot) - (a->slot < b->slot);
}

void shortlist_sort(shortlist *list) { qsort(list->items, list->count, sizeof *list->items, compare_scored); }

void shortlist_offer(shortlist *list, scored_slot item) {
    scored_slot *heap = list->items;
    size_t place = 0;
    if (list->count < list->limit) {
        for (place = list->count++; place > 0 && compare_scored(&item, &heap[(place - 1) / 2]) > 0;
             place = (place - 1) / 2)
            heap[place] = heap[(place - 1) / 2];
    } else if (compare_scored(&item, &heap[0]) >= 0) {
        return;
    } else {
        for (size_t child; (child = 2 * place + 1) < list->count; place = child) {
            child += child + 1 < list->count && compare_scored(&heap[child + 1], &heap[child]) > 0;
            if (compare_scored(&heap[child], &item) <= 0)
                break;
            heap[place] = heap[child];
        }
    }
    heap[place] = item;
}
