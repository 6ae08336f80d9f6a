/* Running the network for photos on a batch of pictures. */
#ifndef PHOTOS_DESCRIBER_H
#define PHOTOS_DESCRIBER_H

#include "nn/program.h"
#include "photos/photos.h"
#include "photos/scene.h"

enum { PHOTO_BATCH = 4 };

struct photo_describer {
    neural_model *model;
    nn_program *program;
    void *memory;
    nn_value *pictures, *vectors, *framings;
    simd_film *film;
};

typedef struct {
    float vector[PHOTO_WIDTH]; /* of unit length */
    float framing;             /* the logit that the picture frames a part */
} picture_view;

/* Makes picture `number` in `rgb`, with the film's help. */
typedef void (*picture_maker)(const void *user, int number, simd_film *film, uint8_t *rgb);

ssk_status describe_pictures(photo_describer *self, picture_maker make, const void *user, int count,
                             picture_view *views);

/* Of `count` clear pictures from all round. */
ssk_status describe_subject(photo_describer *self, const subject *part, int count, picture_view *views);

/* The direction of the sum of those views whose group is `group`, or of all with NULL. Returns how many. */
int views_mean(const picture_view *views, int count, const int *groups, int group, float mean[PHOTO_WIDTH]);

#endif
