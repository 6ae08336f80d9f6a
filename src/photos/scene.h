/* Choosing at random how a part is photographed. */
#ifndef PHOTOS_SCENE_H
#define PHOTOS_SCENE_H

#include "base/random.h"
#include "photos/subject.h"

typedef enum {
    SHOT_CLEAR,    /* framed, sharp and on a plain desk: what a shape's vectors are made from */
    SHOT_VARIED,   /* framed, and otherwise as hard as photos get */
    SHOT_MISFRAMED /* the part is absent, small, or mostly outside */
} shot_kind;

enum { SHOT_BYTES = 3 * STUDIO_PIXELS };

/* NULL when out of memory. free() releases it. */
simd_film *film_create(void);

simd_scene scene_choose(const subject *part, shot_kind kind, random_stream random);

/* Leaves the picture on the film, and in `rgb` what the network takes of it. */
void scene_shoot(const subject *part, shot_kind kind, random_stream random, simd_film *film, uint8_t *rgb);

#endif
