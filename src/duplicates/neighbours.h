/* A k-d tree over traits. It is built on all of them, and finds only those that have been admitted to a set.
 */
#ifndef DUPLICATES_NEIGHBOURS_H
#define DUPLICATES_NEIGHBOURS_H

#include "geometry/signature.h"

enum { NEIGHBOURS = 6 };
typedef enum { FIRST_ITEMS, OPEN_ITEMS, ITEM_SETS } item_set;

typedef struct {
    struct trait_node *nodes;
    size_t *places; /* each item's node */
    size_t count;
} trait_tree;

typedef struct {
    size_t items[NEIGHBOURS]; /* nearest first */
    double distances[NEIGHBOURS];
    int count;
} neighbours;

/* Item i has signatures[i]. `tree` needs trait_tree_free() even after a failure. */
ssk_status trait_tree_build(trait_tree *tree, const signature *const *signatures, size_t count);
void trait_tree_free(trait_tree *tree);
void trait_tree_admit(trait_tree *tree, item_set set, size_t item);
void trait_tree_remove(trait_tree *tree, item_set set, size_t item);

/* The admitted items before `item` that are nearest to it, within TRAIT_REACH. */
neighbours trait_tree_search(const trait_tree *tree, item_set set, size_t item);
double trait_tree_distance(const trait_tree *tree, size_t a, size_t b);

#endif
