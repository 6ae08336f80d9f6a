/* From a shape in any pose to the pictures that SigLIP sees of it. */
#ifndef LOOKS_PORTRAITS_H
#define LOOKS_PORTRAITS_H

#include "looks/stance.h"

/* Serves one thread at a time. */
typedef struct {
    int side;
    shape normalised; /* its triangles are the source's */
    shape patches;    /* of a cloud */
    point_pool pool;
    surface_survey survey;
    stance_list stances;
    float scratch[];
} portraitist;

ssk_status portraitist_create(int side, portraitist **created);
void portraitist_free(portraitist *unused);

/* Lists the stances of `whole`, which must last while it is drawn. */
ssk_status portraitist_study(portraitist *self, const shape *whole);
/* `grey` is [side][side]. */
void portraitist_draw(portraitist *self, const viewpoint *from, uint8_t *grey);

#endif
