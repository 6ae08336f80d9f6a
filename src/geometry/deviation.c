/* The farthest point may lie inside a triangle, as where a hole was filled. So triangles are halved, the most
 * promising first, until none can hold a farther point than the farthest that is known. */
#include "geometry/deviation.h"

#include "base/memory.h"

enum { LEAST_SPLITS = 40000, RUN = 256 };

static const double precision = 0.005, negligible = 1e-5;

static double in_first_units(const crossing *way, int side, double gap) {
    return side ? gap : gap * way->from[1].scale;
}

double deviation_at(const crossing *way, int side, vector3 point, size_t *hint) {
    nearest_hit hit = crossing_project(way, side, point, *hint);
    *hint = hit.triangle;
    return in_first_units(way, side, hit.gap);
}

/* Hints pass only within a run, so that the threads cannot change a distance. */
static void measure_points(const crossing *way, int side, const surface_point *points, size_t count,
                           int threads, double *distances) {
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (threads > 1 && count > RUN)
    for (size_t first = 0; first < count; first += RUN)
        for (size_t i = first, hint = 0; i < MIN(first + RUN, count); i++)
            distances[i] = deviation_at(way, side, points[i].at, &hint);
}

ssk_status deviation_sample(const crossing *way, size_t count, double near, int threads,
                            sampled_deviation *result) {
    surface_point *points = NEW(surface_point, count);
    double *distances = NEW(double, count);
    ssk_status status = points && distances ? SSK_OK : SSK_NO_MEMORY;
    double areas[] = {way->sides[0]->area, way->sides[1]->area * way->from[1].scale * way->from[1].scale};
    bool has_areas = areas[0] > 0 && areas[1] > 0;
    *result = (sampled_deviation){0};
    for (int side = 0; status == SSK_OK && side < 2; side++) {
        double weight = (has_areas ? areas[side] / (areas[0] + areas[1]) : 0.5) / (double)count;
        surface_sample(way->sides[side], count, points);
        measure_points(way, side, points, count, threads, distances);
        for (size_t i = 0; i < count; i++) {
            result->mean += weight * distances[i];
            result->most = MAX(result->most, distances[i]);
            result->shared += distances[i] <= near ? weight : 0;
        }
    }
    free(points);
    free(distances);
    return status;
}

/* ---- The greatest ---- */

/* A point of one side, in the other's frame, and its nearest triangle there. */
typedef struct {
    float at[3], distance;
    uint32_t triangle;
} corner;

typedef struct {
    corner corners[3];
    float bound; /* no point of it lies farther */
    int side;
} patch;

typedef struct {
    const crossing *way;
    double greatest;
    patch *heap; /* the highest bound first */
    size_t count, capacity;
} search;

/* A distance that is far below the greatest need not be exact: it is then too high, as a bound may be. */
static corner measure(search *s, int side, vector3 at, size_t hint) {
    double enough = fmax(s->greatest / in_first_units(s->way, side, 2), 2e-7);
    nearest_hit hit =
        nearest_find(s->way->sides[!side],
                     &(nearest_query){.point = at, .enough = enough, .limit = INFINITY, .hint = hint});
    corner made = {.distance = (float)hit.gap, .triangle = (uint32_t)hit.triangle};
    vector3_store(made.at, at);
    s->greatest = MAX(s->greatest, in_first_units(s->way, side, hit.gap));
    return made;
}

static bool is_promising(const search *s, int side, double bound) {
    return in_first_units(s->way, side, bound) > s->greatest * (1 + precision) + negligible;
}

static double edge_length(const patch *p, int c) {
    return vector3_length(
        vector3_sub(vector3_load(p->corners[c].at), vector3_load(p->corners[(c + 1) % 3].at)));
}

/* The distance from one triangle is convex, and so greatest at a corner. */
static double bound_by_triangle(const search *s, const patch *p, size_t triangle) {
    double bound = 0;
    for (const corner *c = p->corners; c < p->corners + 3; c++)
        bound = fmax(bound,
                     c->triangle == triangle
                         ? c->distance
                         : nearest_on_triangle(s->way->sides[!p->side], triangle, vector3_load(c->at)).gap);
    return bound;
}

static ssk_status offer(search *s, patch p) {
    double farthest = 0, longest = 0;
    for (int c = 0; c < 3; c++) {
        farthest = MAX(farthest, p.corners[c].distance);
        longest = fmax(longest, edge_length(&p, c));
    }
    double bound = farthest + longest / sqrt(3);
    for (int c = 0; c < 3 && is_promising(s, p.side, bound); c++)
        bound = fmin(bound, bound_by_triangle(s, &p, p.corners[c].triangle));
    if (!is_promising(s, p.side, bound))
        return SSK_OK;
    p.bound = (float)in_first_units(s->way, p.side, bound);
    TRY(RESERVE(s->heap, s->capacity, s->count + 1));
    size_t place = s->count++;
    for (; place > 0 && s->heap[(place - 1) / 2].bound < p.bound; place = (place - 1) / 2)
        s->heap[place] = s->heap[(place - 1) / 2];
    s->heap[place] = p;
    return SSK_OK;
}

static patch take_highest(search *s) {
    patch highest = s->heap[0], last = s->heap[--s->count];
    size_t place = 0;
    for (size_t child; (child = 2 * place + 1) < s->count; place = child) {
        child += child + 1 < s->count && s->heap[child + 1].bound > s->heap[child].bound;
        if (s->heap[child].bound <= last.bound)
            break;
        s->heap[place] = s->heap[child];
    }
    s->heap[place] = last;
    return highest;
}

static ssk_status halve(search *s, patch p) {
    int start = 0;
    for (int c = 1; c < 3; c++)
        start = edge_length(&p, c) > edge_length(&p, start) ? c : start;
    const corner *ends[] = {p.corners + start, p.corners + (start + 1) % 3};
    vector3 middle = vector3_scale(vector3_add(vector3_load(ends[0]->at), vector3_load(ends[1]->at)), 0.5);
    patch halves[] = {p, p};
    halves[0].corners[start] = halves[1].corners[(start + 1) % 3] =
        measure(s, p.side, middle, ends[0]->triangle);
    TRY(offer(s, halves[0]));
    return offer(s, halves[1]);
}

static ssk_status offer_side(search *s, int side) {
    const surface *own = s->way->sides[side];
    corner *vertices = NEW(corner, own->mesh.vertex_count);
    if (!vertices)
        return SSK_NO_MEMORY;
    for (size_t v = 0; v < own->mesh.vertex_count; v++)
        vertices[v] = measure(s, side, pose_apply(s->way->from + side, surface_vertex(own, v)),
                              v ? vertices[v - 1].triangle : 0);
    ssk_status status = SSK_OK;
    for (size_t t = 0; status == SSK_OK && t < own->traits->triangles; t++) {
        const uint32_t *v = own->mesh.triangles[t];
        status = offer(s, (patch){.corners = {vertices[v[0]], vertices[v[1]], vertices[v[2]]}, .side = side});
    }
    free(vertices);
    return status;
}

static ssk_status run_search(search *s) {
    TRY(offer_side(s, 0));
    TRY(offer_side(s, 1));
    size_t splits =
        LEAST_SPLITS + (s->way->sides[0]->traits->triangles + s->way->sides[1]->traits->triangles) / 4;
    while (splits-- > 0 && s->count > 0 && is_promising(s, 1, s->heap[0].bound))
        TRY(halve(s, take_highest(s)));
    return SSK_OK;
}

ssk_status deviation_find_greatest(const crossing *way, double *greatest) {
    search s = {.way = way, .greatest = *greatest};
    ssk_status status = run_search(&s);
    *greatest = s.greatest;
    free(s.heap);
    return status;
}
