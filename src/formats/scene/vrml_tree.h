/* The nodes of a VRML 2 file. A field's kind shows in its text, so no table of nodes is needed to parse one.
 */
#ifndef FORMATS_SCENE_VRML_TREE_H
#define FORMATS_SCENE_VRML_TREE_H

#include "base/error.h"

#include <stdbool.h>
#include <string.h>

/* A stretch of the file's text. */
typedef struct {
    const char *start;
    size_t length;
} vrml_word;

static inline bool vrml_is(vrml_word word, const char *text) {
    return word.length == strlen(text) && memcmp(word.start, text, word.length) == 0;
}

/* Nodes, fields and uses are counted from 1, and 0 is none. */
typedef struct {
    vrml_word name;
    size_t next;                /* in its node */
    size_t first_number, count; /* TRUE and FALSE are 1 and 0 */
    size_t first_use;           /* the nodes that it holds */
} vrml_field;

typedef struct {
    size_t node, next;
} vrml_use;

typedef struct {
    vrml_word type, name;
    size_t first_field;
    bool hides_shapes; /* it is of a type that the file declares, and that may draw something */
    size_t group;      /* for the reader; starts as 0 */
} vrml_node;

/* Starts as zeros. Field 1 holds the nodes at the top of the file. */
typedef struct {
    vrml_node *nodes;
    vrml_field *fields;
    vrml_use *uses;
    double *numbers;
    size_t node_count, field_count, use_count, number_count;
    size_t node_capacity, field_capacity, use_capacity, number_capacity;
} vrml_tree;

/* The text ends in a zero, and must outlive the tree. */
ssk_status vrml_tree_read(vrml_tree *tree, const char *text);
void vrml_tree_free(vrml_tree *unused);

/* An empty one where the node is NULL or lacks it. */
vrml_field vrml_find(const vrml_tree *tree, const vrml_node *node, const char *name);
/* The node that a field holds, or NULL. */
const vrml_node *vrml_child(const vrml_tree *tree, const vrml_node *node, const char *name);
/* Leaves `values` as they are where the field is absent. */
ssk_status vrml_numbers(const vrml_tree *tree, const vrml_node *node, const char *name, size_t count,
                        double *values);
/* Fails with "its NAME is wrong". */
ssk_status vrml_wrong(const char *name);

#endif
