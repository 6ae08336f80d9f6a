#include "items/contact.h"

enum { WORK_A_FACET = 256, LEAST_WORK = 1 << 20, TRIANGLE_TEST_WORK = 4, HASTY_WORK = 48 };

ssk_status contacts_create(const piece_list *pieces, contacts *made) {
    const shape *source = pieces->source;
    *made = (contacts){.pieces = pieces,
                       .facets.entries = memory_aligned(facet_count(source) * sizeof(box_entry)),
                       .whole.entries = NEW(box_entry, pieces->count),
                       .work = LEAST_WORK + WORK_A_FACET * (int64_t)facet_count(source)};
    if (!made->facets.entries || !made->whole.entries)
        return SSK_NO_MEMORY;
    for (uint32_t p = 0; p < pieces->count; p++) {
        const piece *one = &pieces->list[p];
        for (uint32_t i = one->first; i < one->first + one->count; i++) {
            made->facets.entries[i].id = pieces->members[i];
            box_of_facet(source, pieces->members[i], &made->facets.entries[i].bounds);
        }
        TRY(forest_add(&made->facets, one->first, one->count, 0));
        made->whole.entries[p] = (box_entry){.bounds = contacts_bounds(made, p), .id = p};
    }
    return forest_add(&made->whole, 0, (uint32_t)pieces->count, 0);
}

void contacts_free(contacts *unused) {
    free(unused->facets.entries);
    free(unused->facets.nodes);
    free(unused->whole.entries);
    free(unused->whole.nodes);
}

static bool separates(vector3 axis, const vector3 a[3], const vector3 b[3], double reach) {
    double a_low = INFINITY, a_high = -INFINITY, b_low = INFINITY, b_high = -INFINITY;
    for (int c = 0; c < 3; c++) {
        double on_a = vector3_dot(axis, a[c]), on_b = vector3_dot(axis, b[c]);
        a_low = MIN(a_low, on_a);
        a_high = MAX(a_high, on_a);
        b_low = MIN(b_low, on_b);
        b_high = MAX(b_high, on_b);
    }
    double gap = MAX(a_low - b_high, b_low - a_high);
    return gap > 0 && gap * gap > reach * reach * squared(axis);
}

/* By separating axes. Corner to corner, that may take a slightly wider gap for `reach`. */
static bool facets_are_near(const shape *source, uint32_t first, uint32_t second, double reach) {
    vector3 a[3], b[3];
    load_facet(source, first, a);
    load_facet(source, second, b);
    vector3 a_normal = corners_normal(a), b_normal = corners_normal(b);
    if (separates(a_normal, a, b, reach) || separates(b_normal, a, b, reach) ||
        separates(vector3_sub(corners_centre(a), corners_centre(b)), a, b, reach))
        return false;
    for (int i = 0; source->triangle_count && i < 3; i++) {
        vector3 a_edge = vector3_sub(a[(i + 1) % 3], a[i]), b_edge = vector3_sub(b[(i + 1) % 3], b[i]);
        if (separates(vector3_cross(a_edge, a_normal), a, b, reach) ||
            separates(vector3_cross(b_edge, b_normal), a, b, reach) || separates(a_edge, a, b, reach) ||
            separates(b_edge, a, b, reach))
            return false;
        for (int j = 0; j < 3; j++)
            if (separates(vector3_cross(a_edge, vector3_sub(b[(j + 1) % 3], b[j])), a, b, reach))
                return false;
    }
    return true;
}

static bool leaves_are_near(contacts *known, const box_node *a, const box_node *b, double reach) {
    const box_entry *entries = known->facets.entries;
    for (uint32_t i = a->first; i < a->first + a->count; i++)
        for (uint32_t j = b->first; j < b->first + b->count; j++)
            if (box_gap(&entries[i].bounds, &entries[j].bounds) <= reach * reach) {
                known->work -= TRIANGLE_TEST_WORK;
                if (facets_are_near(known->pieces->source, entries[i].id, entries[j].id, reach))
                    return true;
            }
    return false;
}

static double offset(const box *a, const box *b) {
    double square = 0;
    for (int axis = 0; axis < 3; axis++) {
        double twice = (double)a->low[axis] + a->high[axis] - b->low[axis] - b->high[axis];
        square += twice * twice;
    }
    return square;
}

static vector3 some_corner(const contacts *known, const box_node *node) {
    const shape *source = known->pieces->source;
    return vector3_load(
        source->vertices[facet_vertex(source, known->facets.entries[node->first + node->count / 2].id, 0)]);
}

static ssk_status surfaces_are_near(contacts *known, uint32_t first, uint32_t second, double reach,
                                    bool *near) {
    box_forest *forest = &known->facets;
    uint32_t stack[2 * BOX_TREE_DEPTH + 1][2];
    stack[0][0] = first;
    stack[0][1] = second;
    *near = false;
    const int64_t spent = known->is_hasty ? known->work - HASTY_WORK : INT64_MIN;
    for (size_t waiting = 1; waiting && !*near && known->work > spent;) {
        waiting--;
        uint32_t a = stack[waiting][0], b = stack[waiting][1];
        const box_node *one = &forest->nodes[a], *other = &forest->nodes[b];
        *near = --known->work < 0;
        if (*near || box_gap(&one->bounds, &other->bounds) > reach * reach)
            continue;
        if ((*near =
                 squared(vector3_sub(some_corner(known, one), some_corner(known, other))) <= reach * reach))
            break;
        if (box_node_is_leaf(one) && box_node_is_leaf(other)) {
            *near = leaves_are_near(known, one, other, reach);
            continue;
        }
        bool open_a = box_node_is_leaf(other) ||
                      (!box_node_is_leaf(one) && box_girth(&one->bounds) > box_girth(&other->bounds));
        uint32_t opened = open_a ? a : b, kept = open_a ? b : a;
        TRY(forest_split(forest, opened));
        /* The nearer child is looked at first. */
        uint32_t children = forest->nodes[opened].children;
        const box *aim = &forest->nodes[kept].bounds;
        uint32_t nearer =
            offset(&forest->nodes[children + 1].bounds, aim) < offset(&forest->nodes[children].bounds, aim);
        stack[waiting][0] = children + 1 - nearer;
        stack[waiting++][1] = kept;
        stack[waiting][0] = children + nearer;
        stack[waiting++][1] = kept;
    }
    return SSK_OK;
}

/* From a point along +X. */
typedef struct {
    contacts *known;
    vector3 start;
    bool inside;
} ray;

static ssk_status cross_face(void *user, uint32_t triangle, bool *done) {
    ray *cast = user;
    vector3 corners[3];
    load_facet(cast->known->pieces->source, triangle, corners);
    int left = 0;
    for (int c = 0; c < 3; c++)
        left += vector3_cross(vector3_sub(corners[c], cast->start),
                              vector3_sub(corners[(c + 1) % 3], cast->start))
                    .x > 0;
    vector3 normal = corners_normal(corners);
    cast->inside ^= left % 3 == 0 && vector3_dot(normal, vector3_sub(corners[0], cast->start)) * normal.x > 0;
    *done = --cast->known->work < 0;
    return SSK_OK;
}

/* Of pieces whose surfaces do not meet. */
static ssk_status is_inside(contacts *known, uint32_t inner, uint32_t outer, bool *inside) {
    const piece_list *pieces = known->pieces;
    box small = contacts_bounds(known, inner), large = contacts_bounds(known, outer);
    bool may_be = pieces->list[outer].volume != 0;
    for (int axis = 0; axis < 3; axis++)
        may_be &= small.low[axis] >= large.low[axis] && small.high[axis] <= large.high[axis];
    if (!may_be)
        return SSK_OK;
    /* An odd place on a face, so that the ray meets no edge. */
    vector3 corners[3];
    load_facet(pieces->source, pieces->members[pieces->list[inner].first], corners);
    vector3 start = vector3_step(vector3_scale(corners[0], 1 - 1 / M_PI - 1 / M_E), corners[1], 1 / M_PI);
    box_search search = {.visit = cross_face};
    vector3_store(search.bounds.low, vector3_step(start, corners[2], 1 / M_E));
    ray cast = {.known = known, .start = vector3_load(search.bounds.low)};
    vector3_store(search.bounds.high, (vector3){large.high[0], cast.start.y, cast.start.z});
    search.user = &cast;
    TRY(forest_search(&known->facets, outer, &search));
    *inside = cast.inside;
    return SSK_OK;
}

ssk_status contacts_test(contacts *known, uint32_t a, uint32_t b, double reach, bool *near) {
    TRY(surfaces_are_near(known, a, b, reach, near));
    return *near || known->is_hasty ? SSK_OK : is_inside(known, a, b, near);
}
