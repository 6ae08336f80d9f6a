/* The nodes of a subtree are a range of the array, and its root is in the middle. */
#include "duplicates/neighbours.h"

#include "base/memory.h"

#include <string.h>

typedef struct trait_node {
    float traits[TRAITS];
    size_t item;
    int axis;
    bool is_admitted[ITEM_SETS];
    uint32_t admitted[ITEM_SETS]; /* in its subtree */
} trait_node;

static int compare_along(const void *first, const void *second, void *axis) {
    const trait_node *a = first, *b = second;
    float x = a->traits[*(int *)axis], y = b->traits[*(int *)axis];
    return x != y ? (x > y) - (x < y) : (a->item > b->item) - (a->item < b->item);
}

static void split(trait_node *nodes, size_t count) {
    if (count < 2)
        return;
    int axis = 0;
    float widest = 0;
    for (int t = 0; t < TRAITS; t++) {
        float low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            low = MIN(low, nodes[i].traits[t]);
            high = MAX(high, nodes[i].traits[t]);
        }
        if (high - low > widest) {
            widest = high - low;
            axis = t;
        }
    }
    qsort_r(nodes, count, sizeof *nodes, compare_along, &axis);
    nodes[count / 2].axis = axis;
    split(nodes, count / 2);
    split(nodes + count / 2 + 1, (count - 1) / 2);
}

ssk_status trait_tree_build(trait_tree *tree, const signature *const *signatures, size_t count) {
    *tree = (trait_tree){NEW(trait_node, count), NEW(size_t, count), count};
    if (!tree->nodes || !tree->places)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        memcpy(tree->nodes[i].traits, signatures[i]->traits, sizeof signatures[i]->traits);
        tree->nodes[i].item = i;
    }
    split(tree->nodes, count);
    for (size_t i = 0; i < count; i++)
        tree->places[tree->nodes[i].item] = i;
    return SSK_OK;
}

void trait_tree_free(trait_tree *tree) {
    free(tree->nodes);
    free(tree->places);
}

static void mark(trait_tree *tree, item_set set, size_t item, bool is_admitted) {
    size_t place = tree->places[item];
    for (size_t first = 0, end = tree->count;;) {
        size_t middle = first + (end - first) / 2;
        tree->nodes[middle].admitted[set] += is_admitted ? 1 : -1U;
        if (place == middle)
            break;
        if (place < middle)
            end = middle;
        else
            first = middle + 1;
    }
    tree->nodes[place].is_admitted[set] = is_admitted;
}

void trait_tree_admit(trait_tree *tree, item_set set, size_t item) { mark(tree, set, item, true); }
void trait_tree_remove(trait_tree *tree, item_set set, size_t item) { mark(tree, set, item, false); }

double trait_tree_distance(const trait_tree *tree, size_t a, size_t b) {
    return traits_distance(tree->nodes[tree->places[a]].traits, tree->nodes[tree->places[b]].traits);
}

static double reach(const neighbours *found) {
    return found->count < NEIGHBOURS ? TRAIT_REACH : found->distances[NEIGHBOURS - 1];
}

static void offer(neighbours *found, size_t item, double distance) {
    if (distance >= reach(found))
        return;
    found->count = MIN(found->count + 1, NEIGHBOURS);
    int place = found->count - 1;
    for (; place > 0 && found->distances[place - 1] > distance; place--) {
        found->items[place] = found->items[place - 1];
        found->distances[place] = found->distances[place - 1];
    }
    found->items[place] = item;
    found->distances[place] = distance;
}

static void search(const trait_node *nodes, size_t count, item_set set, const trait_node *query,
                   neighbours *found) {
    const trait_node *root = nodes + count / 2;
    if (count == 0 || !root->admitted[set])
        return;
    if (root->is_admitted[set] && root->item < query->item)
        offer(found, root->item, traits_distance(root->traits, query->traits));
    const trait_node *halves[] = {nodes, root + 1};
    size_t counts[] = {count / 2, (count - 1) / 2};
    float beyond = query->traits[root->axis] - root->traits[root->axis];
    search(halves[beyond > 0], counts[beyond > 0], set, query, found);
    if (fabsf(beyond) < reach(found))
        search(halves[beyond <= 0], counts[beyond <= 0], set, query, found);
}

neighbours trait_tree_search(const trait_tree *tree, item_set set, size_t item) {
    neighbours found = {0};
    search(tree->nodes, tree->count, set, tree->nodes + tree->places[item], &found);
    return found;
}
