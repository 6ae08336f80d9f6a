/* Teaching the model for photos to tell the shapes of one collection apart. It sees pictures that are drawn
 * of them, and no photo. */
#ifndef PHOTOS_ADAPT_H
#define PHOTOS_ADAPT_H

#include "geometry/shape.h"
#include "model/model.h"

typedef struct {
    size_t count;
    /* Called from several threads at once, at most once for a number. Of a large collection only some shapes
     * are asked for. A shape that fails is left out, unless with SSK_NO_MEMORY or SSK_CANCELLED. */
    ssk_status (*read)(void *user, size_t number, shape *result);
    void *user;
} shape_supply;

/* The steps that suit `count` shapes at this precision, on this CPU. 0 where they are too few to learn from.
 */
int photos_adapting_steps(size_t count, ssk_precision precision);

/* Gives a new model, whose `file` holds it whole and whose metadata has the key "adapted"; or with no steps
 * or no shapes, another reference to `base`. `options` are resolved, and give the threads, the precision and
 * the progress, which may cancel. The same shapes in the same order give the same model. */
ssk_status photos_adapt(neural_model *base, const shape_supply *shapes, int steps, const ssk_options *options,
                        neural_model **adapted);

#endif
