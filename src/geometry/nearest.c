#include "geometry/nearest.h"

#include "base/memory.h"
#include "geometry/sags.h"

/* Below UNEVEN_DEPTH a box is halved by count, which bounds the depth. */
enum { LEAF = 4, UNEVEN_DEPTH = 40, GREATEST_DEPTH = UNEVEN_DEPTH + 32 };

typedef struct box_node {
    float low[3], high[3], sag;
    uint32_t first, count; /* a leaf's part of `boxed`; or, with no count, its two children */
} box_node;

typedef struct {
    surface *target;
    float (*centroids)[3];
    size_t used, capacity;
} box_builder;

static inline void enclose(box_node *box, const float low[3], const float high[3], float sag) {
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = MIN(box->low[axis], low[axis]);
        box->high[axis] = MAX(box->high[axis], high[axis]);
    }
    box->sag = MAX(box->sag, sag);
}

static const box_node empty_box = {.low = {INFINITY, INFINITY, INFINITY},
                                   .high = {-INFINITY, -INFINITY, -INFINITY}};

/* Parts the triangles at the middle of their centroids' longest side. Returns the size of the first part. */
static uint32_t part(const box_builder *build, uint32_t *triangles, uint32_t count) {
    box_node box = empty_box;
    for (uint32_t i = 0; i < count; i++)
        enclose(&box, build->centroids[triangles[i]], build->centroids[triangles[i]], 0);
    int axis = 0;
    for (int other = 1; other < 3; other++)
        axis = box.high[other] - box.low[other] > box.high[axis] - box.low[axis] ? other : axis;
    float middle = (box.low[axis] + box.high[axis]) / 2;
    uint32_t before = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t triangle = triangles[i];
        triangles[i] = triangles[before];
        triangles[before] = triangle;
        before += build->centroids[triangle][axis] < middle;
    }
    return before > 0 && before < count ? before : count / 2;
}

static ssk_status build_box(box_builder *build, size_t node, uint32_t first, uint32_t count, int depth) {
    surface *s = build->target;
    box_node box = empty_box;
    if (count <= LEAF) {
        box.first = first;
        box.count = count;
        for (const uint32_t *t = s->boxed + first; t < s->boxed + first + count; t++)
            for (int c = 0; c < 3; c++) {
                const float *corner = s->mesh.vertices[s->mesh.triangles[*t][c]];
                enclose(&box, corner, corner, s->sags[*t]);
            }
    } else {
        uint32_t half = depth < UNEVEN_DEPTH ? part(build, s->boxed + first, count) : count / 2;
        box.first = (uint32_t)build->used;
        build->used += 2;
        TRY(RESERVE(s->boxes, build->capacity, build->used));
        TRY(build_box(build, box.first, first, half, depth + 1));
        TRY(build_box(build, box.first + 1, first + half, count - half, depth + 1));
        for (const box_node *child = s->boxes + box.first; child < s->boxes + box.first + 2; child++)
            enclose(&box, child->low, child->high, child->sag);
    }
    s->boxes[node] = box;
    return SSK_OK;
}

ssk_status nearest_prepare(surface *target) {
    uint32_t count = (uint32_t)target->mesh.triangle_count;
    box_builder build = {.target = target, .used = 1};
    TRY(RESERVE(target->boxes, build.capacity, (size_t)count / 4 * 3 + 1));
    if (!(target->boxed = NEW(uint32_t, count)) ||
        !(build.centroids = memory_zeroed(count, sizeof *build.centroids)))
        return SSK_NO_MEMORY;
    for (uint32_t t = 0; t < count; t++) {
        target->boxed[t] = t;
        vector3_store(build.centroids[t], surface_centroid(target, t));
    }
    ssk_status status = build_box(&build, 0, 0, count, 0);
    free(build.centroids);
    return status;
}

/* From `point` to the nearest point of a triangle, which may have no area. */
static vector3 way_to_triangle(const shape *mesh, size_t triangle, vector3 point) {
    vector3 corners[3], normal = shape_normal(mesh, triangle), best = {0};
    for (int c = 0; c < 3; c++)
        corners[c] = vector3_sub(shape_corner(mesh, triangle, c), point);
    double least = INFINITY, twice_area_squared = vector3_dot(normal, normal);
    for (int c = 0; c < 3; c++) {
        vector3 edge = vector3_sub(corners[(c + 1) % 3], corners[c]);
        if (vector3_dot(vector3_cross(corners[c], edge), normal) > 0)
            continue; /* the point is on the inner side of this edge */
        double along = -vector3_dot(corners[c], edge), length = vector3_dot(edge, edge);
        vector3 way = vector3_step(corners[c], edge, along <= 0 ? 0 : along >= length ? 1 : along / length);
        if (vector3_dot(way, way) < least) {
            least = vector3_dot(way, way);
            best = way;
        }
    }
    return least < INFINITY ? best
                            : vector3_scale(normal, vector3_dot(corners[0], normal) / twice_area_squared);
}

nearest_hit nearest_on_triangle(const surface *target, size_t triangle, vector3 point) {
    vector3 way = way_to_triangle(&target->mesh, triangle, point);
    return (nearest_hit){vector3_length(way), vector3_add(point, way), triangle};
}

/* Whether the triangle's own box is too far away. Most triangles of a leaf end here. */
static bool lies_beyond(const shape *mesh, size_t triangle, const float point[3], float distance) {
    const uint32_t *corners = mesh->triangles[triangle];
    bool beyond = false;
    for (int axis = 0; axis < 3; axis++) {
        float a = mesh->vertices[corners[0]][axis], b = mesh->vertices[corners[1]][axis],
              c = mesh->vertices[corners[2]][axis];
        beyond |= (MIN(MIN(a, b), c) - point[axis] > distance) | (point[axis] - MAX(MAX(a, b), c) > distance);
    }
    return beyond;
}

static double allowance(const nearest_query *query, double sag) {
    return query->curved ? MAX(query->sag, sag) : 0;
}

static void try_triangle(const surface *target, const nearest_query *query, size_t t, nearest_hit *hit) {
    vector3 way = query->centroid ? vector3_sub(surface_centroid(target, t), query->point)
                                  : way_to_triangle(&target->mesh, t, query->point);
    double gap = vector3_length(way);
    if (query->curved && gap - allowance(query, target->sags[t]) < hit->gap) {
        bool is_settled = query->whole_sags || target->sags[t] <= query->sag || gap <= query->enough;
        gap -= allowance(query, is_settled ? target->sags[t]
                                           : surface_sag_at(target, t, vector3_add(query->point, way)));
    }
    if (gap < hit->gap)
        *hit = (nearest_hit){gap, vector3_add(query->point, way), t};
}

static inline double box_gap(const box_node *box, const nearest_query *query, const float point[3]) {
    float square = 0;
    for (int axis = 0; axis < 3; axis++) {
        float inside = MIN(MAX(point[axis], box->low[axis]), box->high[axis]);
        square += (inside - point[axis]) * (inside - point[axis]);
    }
    return sqrtf(square) - allowance(query, box->sag);
}

static bool is_over(const nearest_query *query, const nearest_hit *hit) {
    return hit->gap <= query->enough && hit->gap < query->limit;
}

nearest_hit nearest_find(const surface *target, const nearest_query *query) {
    nearest_hit hit = {.gap = query->limit};
    if (query->hint < target->mesh.triangle_count)
        try_triangle(target, query, query->hint, &hit);
    struct {
        const box_node *box;
        double gap;
    } stack[GREATEST_DEPTH + 2];
    double worth = 1 / (1 + query->haste);
    float point[3];
    vector3_store(point, query->point);
    stack[0].box = target->boxes;
    stack[0].gap = -INFINITY;
    for (int top = 0; top >= 0 && !is_over(query, &hit);) {
        const box_node *box = stack[top].box;
        if (stack[top--].gap >= hit.gap * worth)
            continue;
        for (uint32_t i = 0; i < box->count && !is_over(query, &hit); i++) {
            size_t t = target->boxed[box->first + i];
            if (!lies_beyond(&target->mesh, t, point,
                             (float)(hit.gap * worth + allowance(query, target->sags[t]))))
                try_triangle(target, query, t, &hit);
        }
        if (box->count)
            continue;
        const box_node *children = target->boxes + box->first;
        double gaps[] = {box_gap(children, query, point), box_gap(children + 1, query, point)};
        for (int i = 0, child = gaps[1] > gaps[0]; i < 2; i++, child = !child) {
            stack[++top].box = children + child;
            stack[top].gap = gaps[child];
        }
    }
    return hit;
}

/* ---- Along a line ---- */

typedef struct {
    vector3 point, direction;
    double least, found;
} line_search;

static bool meets_box(const line_search *line, const box_node *box) {
    const double from[] = {line->point.x, line->point.y, line->point.z};
    const double along[] = {line->direction.x, line->direction.y, line->direction.z};
    double enter = -line->found, leave = line->found;
    for (int axis = 0; axis < 3; axis++) {
        double slope = fabs(along[axis]) > 1e-12 ? along[axis] : 1e-12;
        double low = (box->low[axis] - 1e-6 - from[axis]) / slope;
        double high = (box->high[axis] + 1e-6 - from[axis]) / slope;
        enter = MAX(enter, MIN(low, high));
        leave = MIN(leave, MAX(low, high));
    }
    return enter <= leave;
}

static void cross_box(const surface *target, const box_node *box, line_search *line) {
    if (!meets_box(line, box))
        return;
    for (uint32_t child = 0; !box->count && child < 2; child++)
        cross_box(target, target->boxes + box->first + child, line);
    for (uint32_t i = 0; i < box->count; i++) {
        size_t t = target->boxed[box->first + i];
        vector3 normal = shape_normal(&target->mesh, t);
        double way = vector3_dot(vector3_sub(shape_corner(&target->mesh, t, 0), line->point), normal) /
                     vector3_dot(line->direction, normal);
        if (fabs(way) > line->least && fabs(way) < line->found &&
            nearest_on_triangle(target, t, vector3_step(line->point, line->direction, way)).gap < 1e-7)
            line->found = fabs(way);
    }
}

double nearest_along(const surface *target, vector3 point, vector3 direction, double least) {
    line_search line = {.point = point, .direction = direction, .least = least, .found = INFINITY};
    cross_box(target, target->boxes, &line);
    return line.found;
}
