/* Vectors that lead from a photo to the very shape in it. A shape scores the largest dot product between any
 * of its vectors and any of the photo's. Position, turn, scale and colour do not matter, but mirroring does.
 * Vectors compare only with those of the same model: the shipped one, or one from photos/adapt.h. */
#ifndef PHOTOS_PHOTOS_H
#define PHOTOS_PHOTOS_H

#include "formats/image/image.h"
#include "geometry/shape.h"
#include "model/model.h"

enum { PHOTOS_VERSION = 1 }; /* rises when the same shape and model give other vectors */
enum { PHOTO_WIDTH = 128, PHOTO_MOST_VECTORS = 16, PHOTO_MOST_QUERIES = 4 };
enum { PHOTO_LEAST_SIDE = 640 }; /* what to ask of image_read() */

typedef struct {
    int count;                                      /* 0 for a shape that shows no surface, such as a line */
    float vectors[PHOTO_MOST_VECTORS][PHOTO_WIDTH]; /* of unit length */
} shape_aspects;

/* In shares of the upright photo's width and height, from its top left corner. */
typedef struct {
    double left, top, right, bottom;
} photo_box;

typedef struct {
    int count;                                      /* at least 1 */
    float vectors[PHOTO_MOST_QUERIES][PHOTO_WIDTH]; /* of unit length */
    photo_box boxes[PHOTO_MOST_QUERIES];            /* where each takes the part to be, the likeliest first */
} photo_queries;

/* Serves one thread at a time, and starts none. */
typedef struct photo_describer photo_describer;

/* Takes a reference of its own to `model`, which comes from model_load_studio() or photos_adapt(). */
ssk_status photo_describer_create(neural_model *model, ssk_precision precision, photo_describer **created);
void photo_describer_free(photo_describer *unused);

/* Of a mesh or a whole cloud, in any units. */
ssk_status photos_of_shape(photo_describer *self, const shape *whole, shape_aspects *aspects);

/* Looks for the part within `box`, which a user drew round it, or with NULL in the whole photo. A box that
 * holds nothing of the photo is SSK_INVALID. */
ssk_status photos_of_image(photo_describer *self, const image *photo, const photo_box *box,
                           photo_queries *queries);

/* -1 if the shape has no vector. */
float photos_match(const shape_aspects *aspects, const photo_queries *queries);

#endif
