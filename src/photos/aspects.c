/* A shape's vectors: the centres of the groups that its pictures fall into. */
#include "base/memory.h"
#include "photos/describer.h"

#include <string.h>

enum { PICTURES = 128, ROUNDS = 8 };

static const float repeat = 0.97F; /* the cosine from which a picture says nothing new */

static float nearest(const shape_aspects *aspects, const float *vector, int *number) {
    float best = -1;
    *number = 0;
    for (int i = 0; i < aspects->count; i++) {
        float cosine = simd.dot(aspects->vectors[i], vector, PHOTO_WIDTH);
        *number = cosine > best ? i : *number;
        best = fmaxf(best, cosine);
    }
    return best;
}

/* k-means, from pictures that are spread as the others are. */
static void find_centres(const picture_view views[PICTURES], shape_aspects *aspects) {
    int groups[PICTURES];
    for (int i = 0; i < PICTURES && aspects->count < PHOTO_MOST_VECTORS; i++)
        if (nearest(aspects, views[i].vector, groups) < repeat)
            memcpy(aspects->vectors[aspects->count++], views[i].vector, sizeof views->vector);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < PICTURES; i++)
            nearest(aspects, views[i].vector, groups + i);
        for (int group = 0; group < aspects->count; group++)
            views_mean(views, PICTURES, groups, group, aspects->vectors[group]);
    }
}

ssk_status photos_of_shape(photo_describer *self, const shape *whole, shape_aspects *aspects) {
    subject part;
    picture_view views[PICTURES];
    aspects->count = 0;
    ssk_status status = subject_prepare(whole, &part);
    if (status == SSK_OK && part.facets.count &&
        (status = describe_subject(self, &part, PICTURES, views)) == SSK_OK)
        find_centres(views, aspects);
    subject_free(&part);
    return status;
}

float photos_match(const shape_aspects *aspects, const photo_queries *queries) {
    float best = -1;
    for (int i = 0, number; i < queries->count; i++)
        best = fmaxf(best, nearest(aspects, queries->vectors[i], &number));
    return best;
}
