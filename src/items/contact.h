/* Which pieces lie near each other. */
#ifndef ITEMS_CONTACT_H
#define ITEMS_CONTACT_H

#include "items/boxes.h"
#include "items/pieces.h"

typedef struct {
    const piece_list *pieces;
    box_forest facets; /* node p is piece p's root */
    box_forest whole;  /* of the pieces */
    /* What may still be done, in proportion to the shape's size. Once it is spent, all pieces count as near.
     */
    int64_t work;
    /* Tests give up early and say no. Most pieces touch several others, so that a hasty round leaves few to
     * prove apart. */
    bool is_hasty;
} contacts;

/* `made` needs contacts_free() even after a failure. */
ssk_status contacts_create(const piece_list *pieces, contacts *made);
void contacts_free(contacts *unused);

static inline box contacts_bounds(const contacts *known, uint32_t number) {
    return known->facets.nodes[number].bounds;
}

/* Whether piece `a` comes within `reach` of piece `b`, or lies inside it. */
ssk_status contacts_test(contacts *known, uint32_t a, uint32_t b, double reach, bool *near);

#endif
