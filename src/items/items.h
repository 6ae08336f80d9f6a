/* From a shape as it was read to what is described: the whole without what does not count, and its parts. The
 * result depends on the shape alone, and time grows as n log n. */
#ifndef ITEMS_ITEMS_H
#define ITEMS_ITEMS_H

#include "geometry/shape.h"

/* What was taken out of the whole. */
enum {
    ITEMS_STRAYS = 1,  /* outliers, floaters, specks, missed rays, faces without area that stick out */
    ITEMS_GROUND = 2,  /* a ground plane */
    ITEMS_SUPPORTS = 4 /* a raft and its pillars */
};

typedef struct {
    char name[SHAPE_NAME_SIZE]; /* "" where the file gives none */
    uint32_t count;             /* of its placings. A mirror image or another size is another part */
    /* The same, but for a few in a hundred, wherever these triangles stand and however they are turned. */
    uint64_t hash;
    double share;     /* of the whole's area or points, in one placing */
    double extent[3]; /* of `mesh`, in the file's units */
    double volume;    /* 0 unless it is closed */
    shape mesh;       /* the placing that lies most squarely on the axes, where it stands */
} item_part;

typedef struct {
    unsigned removed;
    double volume; /* of the whole's closed pieces; where they overlap it counts twice. 0 if most of it is
                      open */
    /* In the file's order. None if the whole is one thing; one if that is repeated, or stands on what may be
     * a raft, a floor or supports, which the whole then keeps. */
    item_part *parts;
    size_t part_count;
    bool too_many_parts; /* more than SHAPE_MAX_PARTS, or SHAPE_MAX_PLACINGS of them, so none is listed */
} item_list;

/* Replaces `whole` only if something is `removed`, so take the file's own figures first. After a failure it
 * is still a shape to free, and `found` is empty. */
ssk_status items_find(shape *whole, item_list *found);
void items_free(item_list *unused);

/* The same whole, for a caller that wants no parts. `removed` may be NULL. */
ssk_status items_clean(shape *whole, unsigned *removed);
/* Takes out strays alone, and leaves a scene its table. */
ssk_status items_drop_strays(shape *whole);
/* Replaces a shape by one of its items: 0 is that whole, and parts count from 1. */
ssk_status items_take(shape *whole, uint32_t number);

#endif
