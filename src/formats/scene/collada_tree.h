/* The elements of a COLLADA file that bear on its shape. Materials, lights and animations are passed over. */
#ifndef FORMATS_SCENE_COLLADA_TREE_H
#define FORMATS_SCENE_COLLADA_TREE_H

#include "formats/scene/xml.h"

/* Names, ids and references are kept as hashes; 0 where there is none. */
typedef struct {
    const char *name;
    size_t parent, end; /* its descendants follow it, up to `end` */
    uint64_t id, sid, target, semantic;
    bool target_is_elsewhere;
    size_t count, offset, stride;
    size_t first_value, value_count; /* its text */
    size_t title;                    /* the place of its name, or else its id, in `titles`; 0 for none */
    bool has_name;
    size_t group; /* for the reader; starts as 0 */
} collada_element;

typedef union {
    double number; /* DBL_MAX where the text is none */
    uint64_t name;
} collada_value;

/* Starts as zeros. The first element is the root. */
typedef struct {
    collada_element *elements;
    collada_value *values;
    char *titles;
    size_t element_count, element_capacity, value_count, value_capacity, titles_size, titles_capacity;
    xml_labels ids;
} collada_tree;

ssk_status collada_tree_read(collada_tree *tree, input *in);
void collada_tree_free(collada_tree *unused);

uint64_t collada_hash(const char *name);

/* These take NULL for a parent, and give NULL where there is no such element. */
collada_element *collada_next(const collada_tree *tree, const collada_element *parent,
                              const collada_element *child);
collada_element *collada_child(const collada_tree *tree, const collada_element *parent, const char *name);
collada_element *collada_input(const collada_tree *tree, const collada_element *parent, const char *semantic);
/* The element of this name that has the id. */
collada_element *collada_find(collada_tree *tree, uint64_t id, const char *name);

static inline const collada_value *collada_values(const collada_tree *tree, const collada_element *element) {
    return tree->values + element->first_value;
}

#endif
