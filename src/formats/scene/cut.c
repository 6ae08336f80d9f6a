/* Each face is split along the lines where faces of other volumes cross it. Every piece then lies wholly in
 * or out of each volume, and a ray from one of its points tells which. */
#include "formats/scene/cut.h"

#include "base/memory.h"
#include "base/random.h"

enum { LEAF_FACES = 8 };
#define CLOSENESS 2e-6 /* surfaces that are this share of the whole's size apart are one */

typedef struct {
    double low[3], high[3];
} box;

/* Wound anticlockwise, seen from outside its volume. */
typedef struct cut_face {
    vector3 corners[3];
    uint32_t volume;
    bool is_negative;
} cut_face;

typedef struct {
    vector3 ends[2];
} segment;

/* A convex piece of a face. */
typedef struct {
    vector3 *corners;
    size_t count;
} piece;

typedef struct {
    cut_face *faces;
    size_t count;
    box *boxes; /* a tree over the faces: box n is halved into 2n + 1 and 2n + 2 */
    box negatives;
    double closeness;
    random_stream random;
    mesh_store *store;
    bool has_changed;
    /* The face being cut. */
    const cut_face *face;
    vector3 normal;
    segment *segments;
    size_t segment_count, segment_capacity;
} work;

static vector3 to_vector(const double p[3]) { return (vector3){p[0], p[1], p[2]}; }

static vector3 normal_of(const cut_face *face) {
    return vector3_cross(vector3_sub(face->corners[1], face->corners[0]),
                         vector3_sub(face->corners[2], face->corners[0]));
}

ssk_status cut_add(cutting *job, const mesh_store *store, size_t group, size_t first, size_t end,
                   const placement *where, bool is_negative) {
    size_t start = job->count;
    double volume = 0, corners[3][3];
    for (size_t t = first; t < MIN(end, store->graph.groups[group].triangles); t++) {
        if (!store_triangle(store, group, t, where, corners))
            continue;
        cut_face face = {.corners = {to_vector(corners[0]), to_vector(corners[1]), to_vector(corners[2])},
                         .volume = job->volumes,
                         .is_negative = is_negative};
        if (!isnormal(vector3_length(normal_of(&face))))
            continue;
        TRY(RESERVE(job->faces, job->capacity, job->count + 1));
        job->faces[job->count++] = face;
        volume += vector3_dot(vector3_sub(face.corners[0], job->faces[start].corners[0]), normal_of(&face));
    }
    for (size_t f = start; volume < 0 && f < job->count; f++) {
        cut_face *face = job->faces + f;
        vector3 second = face->corners[1];
        face->corners[1] = face->corners[2];
        face->corners[2] = second;
    }
    job->volumes++;
    return SSK_OK;
}

/* ---- Finding faces ---- */

static const box no_box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static double along(vector3 point, int axis) { return axis == 0 ? point.x : axis == 1 ? point.y : point.z; }

static box with_face(box bounds, const cut_face *face, double margin) {
    for (int c = 0; c < 3; c++)
        for (int axis = 0; axis < 3; axis++) {
            bounds.low[axis] = MIN(bounds.low[axis], along(face->corners[c], axis) - margin);
            bounds.high[axis] = MAX(bounds.high[axis], along(face->corners[c], axis) + margin);
        }
    return bounds;
}

static bool overlap(const box *a, const box *b) {
    for (int axis = 0; axis < 3; axis++)
        if (a->low[axis] > b->high[axis] || b->low[axis] > a->high[axis])
            return false;
    return true;
}

static int longest_axis(const box *bounds) {
    int longest = 0;
    for (int axis = 1; axis < 3; axis++)
        if (bounds->high[axis] - bounds->low[axis] > bounds->high[longest] - bounds->low[longest])
            longest = axis;
    return longest;
}

static double middle_along(const cut_face *face, int axis) {
    return along(face->corners[0], axis) + along(face->corners[1], axis) + along(face->corners[2], axis);
}

static int by_middle(const void *first, const void *second, void *axis) {
    double a = middle_along(first, *(int *)axis), b = middle_along(second, *(int *)axis);
    return (a > b) - (a < b);
}

static void plant_tree(work *job, size_t node, size_t first, size_t count) {
    box bounds = no_box;
    for (size_t f = first; f < first + count; f++)
        bounds = with_face(bounds, job->faces + f, 0);
    job->boxes[node] = bounds;
    if (count <= LEAF_FACES)
        return;
    qsort_r(job->faces + first, count, sizeof *job->faces, by_middle, &(int){longest_axis(&bounds)});
    plant_tree(job, 2 * node + 1, first, count / 2);
    plant_tree(job, 2 * node + 2, first + count / 2, count - count / 2);
}

typedef struct {
    box bounds;
    ssk_status (*meet)(work *job, const cut_face *other, void *user);
    void *user;
} query;

/* Meets the faces near a box, but for those of the current face's own volume. */
static ssk_status search_tree(work *job, const query *sought, size_t node, size_t first, size_t count) {
    if (!overlap(job->boxes + node, &sought->bounds))
        return SSK_OK;
    if (count > LEAF_FACES) {
        TRY(search_tree(job, sought, 2 * node + 1, first, count / 2));
        return search_tree(job, sought, 2 * node + 2, first + count / 2, count - count / 2);
    }
    for (const cut_face *other = job->faces + first; other < job->faces + first + count; other++)
        if (other->volume != job->face->volume && (other->is_negative || job->face->is_negative))
            TRY(sought->meet(job, other, sought->user));
    return SSK_OK;
}

/* ---- Inside or outside ---- */

/* How many volumes of each kind hold a point. */
typedef struct {
    vector3 point;
    int positive, negative, earlier_negative;
} depths;

/* Which side of an edge the point is on, seen from above. The edge walked back always gives the opposite. */
static bool is_left_of(vector3 point, vector3 from, vector3 to) {
    bool forward = from.x != to.x ? from.x < to.x : from.y < to.y;
    vector3 a = forward ? from : to, b = forward ? to : from;
    return ((b.x - a.x) * (point.y - a.y) > (b.y - a.y) * (point.x - a.x)) == forward;
}

static ssk_status count_crossing(work *job, const cut_face *other, void *user) {
    depths *found = user;
    vector3 normal = normal_of(other);
    for (int c = 0; c < 3; c++)
        if (is_left_of(found->point, other->corners[c], other->corners[(c + 1) % 3]) != (normal.z > 0))
            return SSK_OK;
    if (vector3_dot(normal, vector3_sub(other->corners[0], found->point)) * normal.z > 0) {
        int leaves = normal.z > 0 ? 1 : -1;
        *(other->is_negative ? &found->negative : &found->positive) += leaves;
        found->earlier_negative += other->is_negative && other->volume < job->face->volume ? leaves : 0;
    }
    return SSK_OK;
}

/* Just outside the current face for a `side` of 1, and just inside for -1. The ray goes straight up. */
static depths find_depths(work *job, vector3 point, double side) {
    depths found = {.point = point = vector3_step(point, job->normal, 2 * side * job->closeness)};
    query ray = {.bounds = {{point.x, point.y, point.z}, {point.x, point.y, INFINITY}},
                 .meet = count_crossing,
                 .user = &found};
    search_tree(job, &ray, 0, 0, job->count);
    return found;
}

/* A negative volume's face becomes the hole's wall. Where two share a wall, the earlier gives it. */
static bool survives(work *job, vector3 point) {
    depths inside = find_depths(job, point, -1);
    if (!job->face->is_negative)
        return inside.negative <= 0;
    depths outside = find_depths(job, point, 1);
    return inside.positive > 0 && outside.positive > 0 && outside.negative <= 0 &&
           inside.earlier_negative <= 0;
}

/* ---- Splitting ---- */

typedef struct {
    vector3 point, normal;
} plane;

/* 0 for what is as good as in the plane. */
static double height(const work *job, const plane *wall, vector3 point) {
    double above = vector3_dot(wall->normal, vector3_sub(point, wall->point));
    return fabs(above) > job->closeness / 2 ? above : 0;
}

static vector3 crossing(vector3 from, double from_height, vector3 to, double to_height) {
    return vector3_step(from, vector3_sub(to, from), from_height / (from_height - to_height));
}

/* Keeps what of a segment lies on this side of a plane, and says whether anything does. */
static bool clip_segment(const work *job, const plane *wall, double side, segment *line) {
    double from = side * height(job, wall, line->ends[0]), to = side * height(job, wall, line->ends[1]);
    if (from * to < 0)
        line->ends[to < 0] = crossing(line->ends[0], from, line->ends[1], to);
    return from > 0 || to > 0;
}

/* Its normal points to the left of the line. */
static plane wall_through(const work *job, vector3 from, vector3 to) {
    return (plane){from, vector3_unit(vector3_cross(job->normal, vector3_sub(to, from)))};
}

static ssk_status add_segment(work *job, segment line) {
    if (vector3_length(vector3_sub(line.ends[1], line.ends[0])) <= job->closeness)
        return SSK_OK;
    TRY(RESERVE(job->segments, job->segment_capacity, job->segment_count + 1));
    job->segments[job->segment_count++] = line;
    return SSK_OK;
}

static ssk_status note_segment(work *job, const cut_face *other, void *user) {
    const plane *own = user;
    vector3 found[3];
    size_t count = 0;
    for (int c = 0; c < 3; c++) {
        vector3 from = other->corners[c], to = other->corners[(c + 1) % 3];
        double from_height = height(job, own, from), to_height = height(job, own, to);
        if (from_height == 0 || from_height * to_height < 0)
            found[count++] = from_height == 0 ? from : crossing(from, from_height, to, to_height);
    }
    if (count != 2) /* a face in the same plane is outlined by its neighbours */
        return SSK_OK;
    segment line = {{found[0], found[1]}};
    for (int c = 0; c < 3; c++) {
        plane edge = wall_through(job, job->face->corners[c], job->face->corners[(c + 1) % 3]);
        if (!clip_segment(job, &edge, 1, &line))
            return SSK_OK;
    }
    return add_segment(job, line);
}

/* The caller frees the corners. */
static ssk_status clip_piece(const work *job, const plane *wall, double side, piece whole, piece *half) {
    *half = (piece){.corners = NEW(vector3, 2 * whole.count)};
    if (!half->corners)
        return SSK_NO_MEMORY;
    for (size_t c = 0; c < whole.count; c++) {
        vector3 from = whole.corners[c], to = whole.corners[(c + 1) % whole.count];
        double from_height = side * height(job, wall, from), to_height = side * height(job, wall, to);
        if (from_height >= 0)
            half->corners[half->count++] = from;
        if (from_height * to_height < 0)
            half->corners[half->count++] = crossing(from, from_height, to, to_height);
    }
    return SSK_OK;
}

static ssk_status keep_piece(work *job, piece kept) {
    const scene *graph = &job->store->graph;
    uint32_t first = (uint32_t)graph->groups[graph->group_count - 1].vertices;
    for (uint32_t c = 0; c < kept.count; c++) {
        vector3 corner = kept.corners[job->face->is_negative ? kept.count - 1 - c : c];
        TRY(store_add_vertex(job->store, (double[]){corner.x, corner.y, corner.z}));
        if (c >= 2)
            TRY(store_add_face(job->store, (uint32_t[]){first, first + c - 1, first + c}, 3));
    }
    return SSK_OK;
}

static ssk_status judge_piece(work *job, piece whole) {
    vector3 middle = {0};
    for (size_t c = 0; c < whole.count; c++)
        middle = vector3_step(middle, whole.corners[c], 1.0 / (double)whole.count);
    bool stays = survives(job, middle);
    job->has_changed |= stays == job->face->is_negative;
    return stays ? keep_piece(job, whole) : SSK_OK;
}

/* The segments from `first` on cross the piece. One taken at random keeps the splitting shallow. */
static ssk_status split_piece(work *job, piece whole, size_t first) {
    size_t end = job->segment_count;
    if (whole.count < 3)
        return SSK_OK;
    if (first == end)
        return judge_piece(job, whole);
    size_t chosen = first + random_bits(&job->random) % (end - first);
    plane wall = wall_through(job, job->segments[chosen].ends[0], job->segments[chosen].ends[1]);
    bool reaches[2] = {false, false};
    for (size_t c = 0; c < whole.count; c++) {
        reaches[0] |= height(job, &wall, whole.corners[c]) < 0;
        reaches[1] |= height(job, &wall, whole.corners[c]) > 0;
    }
    for (int half_number = 0; half_number < 2; half_number++) {
        double side = half_number ? 1 : -1;
        piece half;
        if (!reaches[half_number])
            continue;
        job->segment_count = end;
        for (size_t s = first; s < end; s++) {
            segment line = job->segments[s];
            if (s != chosen && clip_segment(job, &wall, side, &line))
                TRY(add_segment(job, line));
        }
        TRY(clip_piece(job, &wall, side, whole, &half));
        ssk_status status = split_piece(job, half, end);
        free(half.corners);
        TRY(status);
    }
    return SSK_OK;
}

static ssk_status cut_one(work *job, cut_face *face) {
    piece whole = {.corners = face->corners, .count = 3};
    job->face = face;
    job->normal = vector3_unit(normal_of(face));
    job->segment_count = 0;
    query near = {.bounds = with_face(no_box, face, job->closeness),
                  .meet = note_segment,
                  .user = &(plane){face->corners[0], job->normal}};
    if (!overlap(&near.bounds, &job->negatives))
        return keep_piece(job, whole);
    TRY(search_tree(job, &near, 0, 0, job->count));
    return split_piece(job, whole, 0);
}

static ssk_status cut_all(work *job, size_t group) {
    size_t made;
    plant_tree(job, 0, 0, job->count);
    int axis = longest_axis(job->boxes);
    job->closeness = CLOSENESS * (job->boxes->high[axis] - job->boxes->low[axis]);
    for (size_t f = 0; f < job->count; f++)
        if (job->faces[f].is_negative)
            job->negatives = with_face(job->negatives, job->faces + f, 0);
    TRY(store_add_group(job->store, &made));
    for (size_t f = 0; f < job->count; f++)
        TRY(cut_one(job, job->faces + f));
    if (!job->has_changed)
        return SSK_OK;
    scene_group *old = job->store->graph.groups + group;
    *old = (scene_group){.name = old->name, .is_part = old->is_part};
    return scene_add_link(&job->store->graph, group, made, NULL);
}

ssk_status cut_replace(cutting *job, mesh_store *store, size_t group) {
    /* Halving leaves at least half of LEAF_FACES in a leaf, and the last row of boxes may have gaps. */
    work cut = {.faces = job->faces,
                .count = job->count,
                .boxes = NEW(box, 8 * job->count / LEAF_FACES + 1),
                .negatives = no_box,
                .store = store};
    ssk_status status = !cut.boxes ? SSK_NO_MEMORY : job->count ? cut_all(&cut, group) : SSK_OK;
    free(cut.boxes);
    free(cut.segments);
    job->count = job->volumes = 0;
    return status;
}

void cut_free(cutting *unused) { free(unused->faces); }
