/* Each point follows a leader within a third of the link, or becomes one, and leaders within the link join.
 * The grid only finds them, so the result does not depend on the pose. */
#include "items/clumps.h"

#include "base/random.h"
#include "items/bulk.h"
#include "items/sets.h"

enum { PROBES = 31, MOST_COMPARED = 16384 };

/* In median distances to the nearest neighbour. Of points drawn at random on a surface, one in 2^36 has no
 * neighbour so near. */
static const double link_spacings = 6;

typedef struct {
    vector3 at;
    uint32_t facet, next; /* the next in its bucket, counted from 1 */
} leader;

typedef struct {
    leader *leaders;
    size_t count, capacity;
    uint32_t *buckets;
    size_t mask;
    double link;
} leader_grid;

static vector3 position(const shape *source, size_t facet) {
    vector3 corners[3];
    load_facet(source, facet, corners);
    return source->triangle_count ? corners_centre(corners) : corners[0];
}

static int by_value(const void *left, const void *right) {
    const double *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

/* A large cloud is thinned first, which bounds the number of leaders too. */
static ssk_status measure_spacing(const shape *source, const uint32_t *parents, double *spacing) {
    size_t count = facet_count(source), stride = divide_up(count, MOST_COMPARED), kept = 0;
    vector3 *points = NEW(vector3, MIN(count, MOST_COMPARED));
    if (!points)
        return SSK_NO_MEMORY;
    random_stream random = random_seeded(1);
    for (size_t first = 0; first < count; first += stride) {
        size_t facet = first + random_below(&random, MIN(stride, count - first));
        if (parents[facet] != NOWHERE)
            points[kept++] = position(source, facet);
    }
    double nearest[PROBES];
    for (size_t probe = 0; probe < PROBES; probe++) {
        vector3 from = points[kept ? (probe * kept + random_below(&random, kept)) / PROBES : 0];
        double least = INFINITY;
        for (size_t i = 0; i < kept; i++) {
            double square = squared(vector3_sub(points[i], from));
            least = square > 0 && square < least ? square : least;
        }
        nearest[probe] = least;
    }
    qsort(nearest, PROBES, sizeof *nearest, by_value);
    *spacing = sqrt(nearest[PROBES / 2]);
    free(points);
    return SSK_OK;
}

/* Cells are two links wide, so all that lies within a link is in the cell of `at` or in one of the seven
 * toward its nearest corner, which the bits of `toward` choose. */
static uint32_t *bucket(const leader_grid *grid, vector3 at, unsigned toward) {
    const double along[3] = {at.x, at.y, at.z};
    uint64_t key = 0;
    for (unsigned axis = 0; axis < 3; axis++) {
        double place = along[axis] / (2 * grid->link);
        place = MAX(-0x1p50, MIN(place, 0x1p50));
        int64_t cell = (int64_t)place - (place < 0);
        if (toward >> axis & 1)
            cell += place - (double)cell < 0.5 ? -1 : 1;
        key = (key + (uint64_t)cell) * 0x9e3779b97f4a7c15U;
        key ^= key >> 32;
    }
    return &grid->buckets[key & grid->mask];
}

static ssk_status place_point(leader_grid *grid, vector3 at, uint32_t facet, uint32_t *parents) {
    const double square = grid->link * grid->link;
    /* The first look is for a leader to follow; the second joins a new leader to its neighbours. */
    for (int leading = 0; grid->leaders && leading < 2; leading++)
        for (unsigned toward = 0; toward < 8; toward++)
            for (uint32_t n = *bucket(grid, at, toward); n; n = grid->leaders[n - 1].next) {
                const leader *other = &grid->leaders[n - 1];
                if (squared(vector3_sub(other->at, at)) > (leading ? square : square / 9))
                    continue;
                sets_join(parents, facet, other->facet);
                if (!leading)
                    return SSK_OK;
            }
    TRY(RESERVE(grid->leaders, grid->capacity, grid->count + 1));
    uint32_t *first = bucket(grid, at, 0);
    grid->leaders[grid->count++] = (leader){.at = at, .facet = facet, .next = *first};
    *first = (uint32_t)grid->count;
    return SSK_OK;
}

ssk_status clumps_join(const shape *source, uint32_t *parents, double *link) {
    size_t count = facet_count(source), buckets = 64;
    TRY(measure_spacing(source, parents, link));
    *link *= link_spacings;
    while (buckets < count / 4)
        buckets *= 2;
    leader_grid grid = {.buckets = NEW(uint32_t, buckets), .mask = buckets - 1, .link = *link};
    ssk_status status = grid.buckets ? SSK_OK : SSK_NO_MEMORY;
    for (size_t e = 0; status == SSK_OK && e < count; e++)
        if (parents[e] != NOWHERE)
            status = place_point(&grid, position(source, e), (uint32_t)e, parents);
    free(grid.buckets);
    free(grid.leaders);
    return status;
}
