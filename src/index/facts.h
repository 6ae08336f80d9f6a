/* What the index knows of an item's geometry without its file. */
#ifndef INDEX_FACTS_H
#define INDEX_FACTS_H

#include "encode/input.h"
#include "geometry/signature.h"

/* Stored as it is. It tells which items are worth reading to see whether they are copies. */
typedef struct {
    uint64_t mesh; /* a hash of the vertices and triangles as they were read; 0 for an image */
    uint32_t triangles, vertices;
    uint32_t is_cad; /* and so slow to read */
    uint32_t has_signature;
    float traits[TRAITS], spreads[3], grain;
    double full_area;
} item_outline;

/* Item 0 is the whole file. The others are its parts. Lengths are in millimetres. */
typedef struct {
    uint32_t number;
    char name[SHAPE_NAME_SIZE];
    uint32_t count; /* how often the file holds it */
    float share;    /* of the whole's surface, in all those places */
    float size, extent[3], volume;
    content_hash geometry; /* the same in every file that holds the part */
    item_outline outline;
} entry_item;

uint64_t mesh_hash(const shape *item);
/* A signature takes several passes over the surface, so a large mesh that is quick to read goes without. */
item_outline outline_of(const shape *item);
void outline_add_signature(item_outline *outline, const signature *taken);
entry_item item_of(const encoded_item *encoded, item_outline outline);

static inline const shape *content_item(const input_content *content, uint32_t number) {
    return number ? &content->items.parts[number - 1].mesh : &content->surface;
}

/* Whether two items are copies, in either hand and at any scale. Only their files can prove more than this.
 */
typedef enum { COPY_NO, COPY_POSSIBLE, COPY_LIKELY, COPY_IDENTICAL } copy_odds;
copy_odds odds_of_copy(const entry_item *a, const entry_item *b);

/* Whether the one is as large as the other, give or take this share. */
static inline bool sizes_agree(double a, double b, double share) {
    return a > 0 && b > 0 && fabs(log(a / b)) <= share;
}

#endif
