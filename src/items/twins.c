#include "items/twins.h"

#include "base/random.h"

#include <float.h>

enum { MOST_COMPARED = 256 };

/* Moving a 3 mm hole by 0.2 mm in a part of 50 mm changes a trait by more. */
static const double tolerance = 5e-5, most_noise = 2e-3;

/* The means of quadratics over a triangle are their means over the middles of its edges. */
static void edge_middles(const shape *source, size_t facet, vector3 centre, double scale,
                         vector3 middles[3]) {
    vector3 corners[3];
    load_facet(source, facet, corners);
    for (int c = 0; c < 3; c++)
        middles[c] = vector3_scale(
            vector3_sub(vector3_scale(vector3_add(corners[c], corners[(c + 1) % 3]), 0.5), centre), scale);
}

twin twin_measure(const piece_list *pieces, const uint32_t *facets, size_t count, const bulk *sum) {
    const shape *source = pieces->source;
    vector3 centre = bulk_centre(sum), spread[3] = {{0}}, skew = {0}, middles[3];
    double radius = fmax(bulk_radius(sum), FLT_MIN), scale = 1.7 / radius, fourth = 0, twist = 0;
    for (size_t i = 0; i < count; i++) {
        double weight = pieces->weights[facets[i]] / (3 * sum->weight);
        edge_middles(source, facets[i], centre, scale, middles);
        for (int c = 0; c < 3; c++) {
            vector3_add_outer(spread, middles[c], weight);
            skew = vector3_step(skew, middles[c], weight * squared(middles[c]));
            fourth += weight * squared(middles[c]) * squared(middles[c]);
        }
    }
    /* Even in the normal, so that winding does not count, and not 0 for a screw or a propeller. */
    for (size_t i = 0; source->triangle_count && i < count; i++) {
        edge_middles(source, facets[i], centre, scale, middles);
        vector3 normal = vector3_unit(corners_normal(middles));
        for (int c = 0; c < 3; c++)
            twist += pieces->weights[facets[i]] / (3 * sum->weight) * vector3_dot(normal, middles[c]) *
                     vector3_dot(normal, vector3_cross(middles[c], vector3_transform(spread, middles[c])));
    }
    vector3 once = vector3_transform(spread, skew), twice = vector3_transform(spread, once);
    vector3 origin = {source->origin[0], source->origin[1], source->origin[2]};
    double rounding = FLT_EPSILON * (vector3_length(centre) + vector3_length(origin)) / radius;
    return (twin){.traits = {log(radius), log(sum->weight * (source->triangle_count ? scale * scale : 1)),
                             squared(spread[0]) + squared(spread[1]) + squared(spread[2]),
                             10 * vector3_dot(spread[0], vector3_cross(spread[1], spread[2])), fourth,
                             vector3_length(skew), 10 * twist,
                             100 * vector3_dot(skew, vector3_cross(once, twice))},
                  .noise = fmin(16 * rounding, most_noise)};
}

static int by_number(const void *left, const void *right) {
    const twin *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static int by_size(const void *left, const void *right) {
    const twin *a = left, *b = right;
    int order = (a->traits[0] > b->traits[0]) - (a->traits[0] < b->traits[0]);
    return order ? order : by_number(a, b);
}

static bool are_twins(const twin *a, const twin *b) {
    for (int t = 0; t < TWIN_TRAITS; t++)
        if (!(fabs(a->traits[t] - b->traits[t]) <= tolerance + a->noise + b->noise))
            return false;
    return true;
}

void twins_match(twin *list, size_t count) {
    size_t firsts[MOST_COMPARED], first_count = 0; /* a ring of the latest to have had no twin */
    qsort(list, count, sizeof *list, by_size);
    for (size_t i = 0; i < count; i++) {
        size_t first = i;
        for (size_t back = 1; first == i && back <= MIN(first_count, MOST_COMPARED); back++)
            if (are_twins(&list[firsts[(first_count - back) % MOST_COMPARED]], &list[i]))
                first = firsts[(first_count - back) % MOST_COMPARED];
        if (first == i)
            firsts[first_count++ % MOST_COMPARED] = i;
        list[i].original = list[first].number;
    }
    qsort(list, count, sizeof *list, by_number);
    /* The smallest of some twins stands for them so far. The earliest takes its place. */
    for (size_t i = 0; i < count; i++) {
        twin *smallest = &list[list[i].original];
        smallest->original = MIN(smallest->original, (uint32_t)i);
        list[i].original = smallest->original;
    }
}

uint64_t twin_hash(const twin *one) {
    random_stream mixed = {0};
    for (int t = 0; t < TWIN_TRAITS; t++)
        mixed = random_branch(mixed, (uint64_t)llround(one->traits[t] / (4 * tolerance)));
    return mixed.state;
}
