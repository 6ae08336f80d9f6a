#include "items/boxes.h"

#include "base/memory.h"

ssk_status forest_add(box_forest *forest, uint32_t first, uint32_t count, uint32_t depth) {
    TRY(RESERVE(forest->nodes, forest->node_capacity, forest->node_count + 1));
    box bounds = EMPTY_BOX;
    for (const box_entry *entry = forest->entries + first; entry < forest->entries + first + count; entry++)
        box_cover(&bounds, &entry->bounds);
    forest->nodes[forest->node_count++] =
        (box_node){.bounds = bounds, .first = first, .count = count, .depth = depth};
    return SSK_OK;
}

static double middle(const box_entry *entry, int axis) {
    return (double)entry->bounds.low[axis] + entry->bounds.high[axis];
}

/* Cuts across the axis along which a few of the entries' middles spread most. Returns the first side's size.
 */
static uint32_t partition(box_entry *entries, uint32_t count) {
    int axis = 0;
    double widest = -1, cut = 0;
    for (int along = 0; along < 3; along++) {
        double least = INFINITY, most = -INFINITY;
        for (uint32_t i = 0; i < count; i += count / 16 + 1) {
            least = MIN(least, middle(entries + i, along));
            most = MAX(most, middle(entries + i, along));
        }
        if (most - least > widest) {
            widest = most - least;
            cut = (least + most) / 2;
            axis = along;
        }
    }
    uint32_t before = 0;
    for (uint32_t i = 0; i < count; i++) {
        box_entry entry = entries[i];
        entries[i] = entries[before];
        entries[before] = entry;
        before += middle(&entry, axis) < cut;
    }
    return before;
}

ssk_status forest_split(box_forest *forest, uint32_t node) {
    box_node whole = forest->nodes[node];
    if (whole.children)
        return SSK_OK;
    /* Halving ends any range within 32 levels. */
    uint32_t before =
        whole.depth < BOX_TREE_DEPTH - 33 ? partition(forest->entries + whole.first, whole.count) : 0;
    if (!before || before == whole.count)
        before = whole.count / 2;
    TRY(forest_add(forest, whole.first, before, whole.depth + 1));
    TRY(forest_add(forest, whole.first + before, whole.count - before, whole.depth + 1));
    forest->nodes[node].children = (uint32_t)forest->node_count - 2;
    return SSK_OK;
}

ssk_status forest_search(box_forest *forest, uint32_t root, const box_search *search) {
    uint32_t stack[BOX_TREE_DEPTH + 1];
    double square = search->reach * search->reach;
    bool done = false;
    stack[0] = root;
    for (size_t waiting = 1; waiting && !done;) {
        uint32_t at = stack[--waiting];
        box_node node = forest->nodes[at];
        if (box_gap(&node.bounds, &search->bounds) > square)
            continue;
        if (!box_node_is_leaf(&node)) {
            TRY(forest_split(forest, at));
            stack[waiting++] = forest->nodes[at].children;
            stack[waiting++] = forest->nodes[at].children + 1;
            continue;
        }
        for (uint32_t i = node.first; !done && i < node.first + node.count; i++)
            if (box_gap(&forest->entries[i].bounds, &search->bounds) <= square)
                TRY(search->visit(search->user, forest->entries[i].id, &done));
    }
    return SSK_OK;
}
