#include "items/items.h"

#include "items/backdrop.h"
#include "items/parts.h"
#include "items/subset.h"

#include <string.h>

/* Taking one thing out may show another: strays, then a ground, strays that lay on it, and supports. */
enum { MOST_REMOVALS = 4 };
enum { BACKDROPS = ITEMS_GROUND | ITEMS_SUPPORTS, EVERY_KIND = ITEMS_STRAYS | BACKDROPS };

/* One look at a shape. */
typedef struct {
    piece_list pieces;
    uint32_t *thing_of;
    size_t thing_count;
    bool *marks;     /* for each facet */
    unsigned marked; /* what they are; 0 if there are none */
    bool is_sure;
} survey;

static void survey_free(survey *unused) {
    pieces_free(&unused->pieces);
    free(unused->thing_of);
    free(unused->marks);
    *unused = (survey){0};
}

static ssk_status mark_strays(survey *seen) {
    const piece_list *pieces = &seen->pieces;
    for (size_t p = 0; p < pieces->count; p++)
        for (uint32_t i = 0; seen->thing_of[p] == PIECE_STRAY && i < pieces->list[p].count; i++)
            seen->marks[pieces->members[pieces->list[p].first + i]] = true;
    TRY(pieces_mark_weightless(pieces, seen->marks));
    seen->is_sure = memchr(seen->marks, true, facet_count(pieces->source));
    seen->marked = seen->is_sure ? ITEMS_STRAYS : 0;
    return SSK_OK;
}

/* Supports come first, since their raft would pass for a ground. */
static ssk_status mark_backdrop(survey *seen) {
    const piece_list *pieces = &seen->pieces;
    floor_plane floors[MOST_FLOORS];
    size_t count = floors_find(pieces, floors);
    backdrop found;
    TRY(supports_find(pieces, floors, count, seen->marks, &found));
    seen->marked = found ? ITEMS_SUPPORTS : 0;
    for (size_t f = 0; f < count && !found; f++) {
        TRY(ground_find(pieces, &floors[f], seen->marks, &found));
        seen->marked = found ? ITEMS_GROUND : 0;
    }
    seen->is_sure = found == BACKDROP_SURELY;
    return found ? pieces_mark_weightless(pieces, seen->marks) : SSK_OK;
}

/* `sought` has the kinds to mark. */
static ssk_status survey_shape(const shape *source, unsigned sought, survey *seen) {
    TRY(pieces_find(source, &seen->pieces));
    if (!seen->pieces.count)
        return SSK_OK;
    seen->thing_of = NEW(uint32_t, seen->pieces.count);
    seen->marks = NEW(bool, facet_count(source));
    if (!seen->thing_of || !seen->marks)
        return SSK_NO_MEMORY;
    TRY(things_find(&seen->pieces, seen->thing_of, &seen->thing_count));
    if (sought & ITEMS_STRAYS)
        TRY(mark_strays(seen));
    return sought & BACKDROPS && !seen->marked ? mark_backdrop(seen) : SSK_OK;
}

/* Leaves in `seen` the survey of what is left, with any doubtful backdrop marked. */
static ssk_status clean(shape *whole, unsigned sought, unsigned *removed, survey *seen) {
    for (int removals = 0;; removals++) {
        TRY(survey_shape(whole, removals < MOST_REMOVALS ? sought : 0, seen));
        if (!seen->is_sure)
            return SSK_OK;
        shape rest;
        TRY(subset_without(whole, seen->marks, &rest));
        *removed |= seen->marked;
        survey_free(seen);
        shape_free(whole);
        *whole = rest;
    }
}

/* A cavity faces the other way from the solid around it, so each thing's pieces are added with their signs.
 */
static ssk_status measure_volume(const survey *seen, double *volume) {
    const piece_list *pieces = &seen->pieces;
    double *volumes = NEW(double, seen->thing_count + 1), closed = 0;
    if (!volumes)
        return SSK_NO_MEMORY;
    for (size_t p = 0; p < pieces->count; p++) {
        volumes[MIN(seen->thing_of[p], seen->thing_count)] += pieces->list[p].volume;
        closed += pieces->list[p].volume != 0 ? pieces->list[p].sum.weight : 0;
    }
    *volume = 0;
    for (size_t t = 0; t <= seen->thing_count; t++)
        *volume += fabs(volumes[t]);
    if (closed < 0.9 * pieces->sum.weight)
        *volume = fabs(bulk_volume(&pieces->sum));
    free(volumes);
    return SSK_OK;
}

/* One thing is a part only if what lies loose around it makes the whole look different. */
static bool has_parts(const survey *seen) {
    const piece_list *pieces = &seen->pieces;
    bulk first = {0};
    for (size_t p = 0; seen->thing_count == 1 && p < pieces->count; p++)
        if (seen->thing_of[p] == 0)
            bulk_add(&first, &pieces->list[p].sum);
    return seen->thing_count > 1 ||
           (seen->thing_count == 1 && bulk_radius(&first) < 0.95 * bulk_radius(&pieces->sum));
}

static ssk_status list_standing_parts(const survey *seen, item_list *found) {
    shape standing;
    survey above = {0};
    unsigned removed = 0;
    TRY(subset_without(seen->pieces.source, seen->marks, &standing));
    ssk_status status = clean(&standing, EVERY_KIND, &removed, &above);
    if (status == SSK_OK && above.pieces.count) {
        if (!above.thing_count) {
            memset(above.thing_of, 0, above.pieces.count * sizeof *above.thing_of);
            above.thing_count = 1;
        }
        status = parts_list(&above.pieces, above.thing_of, above.thing_count, seen->pieces.sum.weight, found);
    }
    survey_free(&above);
    shape_free(&standing);
    return status;
}

/* The feet of a plate's parts can look like pillars, and an assembly's base like a raft. */
static bool backdrop_takes_parts(const survey *seen) {
    const piece_list *pieces = &seen->pieces;
    for (const piece *p = pieces->list; p < pieces->list + pieces->count; p++)
        if (p->part != NOWHERE ||
            (p->volume != 0 && piece_has_mark(pieces, p, seen->marks) && !piece_is_convex(pieces, p)))
            return has_parts(seen);
    return false;
}

static ssk_status list_items(const survey *seen, item_list *found) {
    TRY(measure_volume(seen, &found->volume));
    if ((found->too_many_parts = seen->pieces.source->too_many_parts))
        return SSK_OK;
    if (seen->marked && !backdrop_takes_parts(seen))
        return list_standing_parts(seen, found);
    return has_parts(seen)
               ? parts_list(&seen->pieces, seen->thing_of, seen->thing_count, seen->pieces.sum.weight, found)
               : SSK_OK;
}

ssk_status items_find(shape *whole, item_list *found) {
    survey seen = {0};
    *found = (item_list){0};
    ssk_status status = clean(whole, EVERY_KIND, &found->removed, &seen);
    if (status == SSK_OK && seen.pieces.count)
        status = list_items(&seen, found);
    survey_free(&seen);
    if (status != SSK_OK)
        items_free(found);
    return status;
}

void items_free(item_list *unused) {
    for (size_t p = 0; p < unused->part_count; p++)
        shape_free(&unused->parts[p].mesh);
    free(unused->parts);
    *unused = (item_list){0};
}

ssk_status items_clean(shape *whole, unsigned *removed) {
    survey seen = {0};
    unsigned kinds = 0;
    ssk_status status = clean(whole, EVERY_KIND, &kinds, &seen);
    survey_free(&seen);
    if (removed)
        *removed = kinds;
    return status;
}

ssk_status items_drop_strays(shape *whole) {
    survey seen = {0};
    ssk_status status = clean(whole, ITEMS_STRAYS, &(unsigned){0}, &seen);
    survey_free(&seen);
    return status;
}

ssk_status items_take(shape *whole, uint32_t number) {
    if (!number)
        return items_clean(whole, NULL);
    item_list found;
    TRY(items_find(whole, &found));
    bool exists = number <= found.part_count;
    if (exists) {
        shape_free(whole);
        *whole = found.parts[number - 1].mesh;
        found.parts[number - 1].mesh = (shape){0};
    }
    items_free(&found);
    return exists ? SSK_OK : FAIL(SSK_INVALID, "has no part %u", number);
}
