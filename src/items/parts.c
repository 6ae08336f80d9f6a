#include "items/parts.h"

#include "items/boxes.h"
#include "items/subset.h"
#include "items/twins.h"

#include <string.h>

typedef struct {
    bulk sum;
    box bounds;
    const piece *largest;  /* gives it its name */
    uint32_t first, count; /* of facets */
    /* Of the first among twins. */
    uint32_t copies, shown;
} thing;

typedef struct {
    const piece_list *pieces;
    thing *things;
    twin *twins;
    size_t count;
    uint32_t *facets, *places;
} listing;

static void gather_things(listing *work, const uint32_t *thing_of) {
    const piece_list *pieces = work->pieces;
    for (size_t p = 0; p < pieces->count; p++)
        if (thing_of[p] < work->count) {
            thing *one = &work->things[thing_of[p]];
            bulk_add(&one->sum, &pieces->list[p].sum);
            one->first += pieces->list[p].count;
            if (!one->largest || pieces->list[p].sum.weight > one->largest->sum.weight)
                one->largest = &pieces->list[p];
        }
    for (uint32_t t = 0, end = 0; t < work->count; t++) {
        end += work->things[t].first;
        work->things[t].first = end - work->things[t].first;
        work->things[t].bounds = EMPTY_BOX;
    }
    for (size_t e = 0; e < facet_count(pieces->source); e++)
        if (pieces->piece_of[e] != NOWHERE && thing_of[pieces->piece_of[e]] < work->count) {
            thing *one = &work->things[thing_of[pieces->piece_of[e]]];
            work->facets[one->first + one->count++] = (uint32_t)e;
            box bounds;
            box_of_facet(pieces->source, e, &bounds);
            box_cover(&one->bounds, &bounds);
        }
}

/* Returns how many parts there are. */
static size_t count_copies(listing *work) {
    size_t parts = 0;
    for (uint32_t t = 0; t < work->count; t++) {
        const thing *one = &work->things[t];
        work->twins[t] = twin_measure(work->pieces, work->facets + one->first, one->count, &one->sum);
        work->twins[t].number = t;
    }
    twins_match(work->twins, work->count);
    for (uint32_t t = 0; t < work->count; t++) {
        thing *original = &work->things[work->twins[t].original];
        parts += !original->copies;
        if (!original->copies++ ||
            box_girth(&work->things[t].bounds) < 0.999 * box_girth(&work->things[original->shown].bounds))
            original->shown = t;
    }
    return parts;
}

static ssk_status fill_parts(listing *work, double total, item_list *found) {
    const shape *source = work->pieces->source;
    size_t count = count_copies(work);
    if ((found->too_many_parts = count > SHAPE_MAX_PARTS))
        return SSK_OK;
    if (!(found->parts = NEW(item_part, count)))
        return SSK_NO_MEMORY;
    for (const thing *one = work->things; one < work->things + work->count; one++) {
        if (!one->copies || !one->largest)
            continue;
        const thing *shown = &work->things[one->shown];
        item_part *part = &found->parts[found->part_count++];
        *part = (item_part){.count = one->copies,
                            .hash = twin_hash(&work->twins[one->shown]),
                            .share = shown->sum.weight / total,
                            .volume = fabs(bulk_volume(&shown->sum))};
        for (int axis = 0; axis < 3; axis++)
            part->extent[axis] = box_side(&shown->bounds, axis);
        if (one->largest->part != NOWHERE)
            memcpy(part->name, source->parts[one->largest->part].name, sizeof part->name);
        TRY(subset_copy(source, work->facets + shown->first, shown->count, work->places, &part->mesh));
    }
    return SSK_OK;
}

ssk_status parts_list(const piece_list *pieces, const uint32_t *thing_of, size_t thing_count, double total,
                      item_list *found) {
    listing work = {.pieces = pieces,
                    .things = NEW(thing, thing_count),
                    .twins = NEW(twin, thing_count),
                    .count = thing_count,
                    .facets = NEW(uint32_t, facet_count(pieces->source)),
                    .places = NEW(uint32_t, pieces->source->vertex_count)};
    ssk_status status = work.things && work.twins && work.facets && work.places ? SSK_OK : SSK_NO_MEMORY;
    if (status == SSK_OK) {
        gather_things(&work, thing_of);
        status = fill_parts(&work, total, found);
    }
    free(work.things);
    free(work.twins);
    free(work.facets);
    free(work.places);
    return status;
}
