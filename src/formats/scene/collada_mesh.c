#include "formats/scene/collada_mesh.h"

#include "base/memory.h"

enum { MAX_OFFSET = 1000 };

/* One column of a list of numbers that has a column for each offset of its owner's inputs. */
typedef struct {
    const collada_value *values;
    size_t count, stride;
} column;

typedef struct {
    collada_tree *tree;
    stock *store;
    uint32_t *corners;
    size_t capacity;
} reading;

ssk_status collada_wrong(const char *name) { return FAIL(SSK_DAMAGED, "its <%s> is missing or wrong", name); }

ssk_status collada_find_rows(collada_tree *tree, const collada_element *owner, const char *semantic,
                             size_t width, collada_rows *rows) {
    const collada_element *use = collada_input(tree, owner, semantic), *source = NULL, *array = NULL;
    if (!use)
        return collada_wrong("input");
    /* Some exporters give the sources of all their meshes the same ids, so the nearest comes first. */
    while ((source = collada_next(tree, tree->elements + owner->parent, source)) && source->id != use->target)
        continue;
    source = source ? source : collada_find(tree, use->target, "source");
    while ((array = collada_next(tree, source, array)) && !strstr(array->name, "_array"))
        continue;
    const collada_element *accessor =
        collada_child(tree, collada_child(tree, source, "technique_common"), "accessor");
    if (accessor && !array)
        array = collada_find(tree, accessor->target, "float_array");
    if (!accessor || !array || accessor->stride < width || accessor->offset > array->value_count ||
        accessor->count >
            (array->value_count - accessor->offset + accessor->stride - width) / accessor->stride)
        return collada_wrong("source");
    *rows = (collada_rows){collada_values(tree, array) + accessor->offset, accessor->count, accessor->stride};
    return SSK_OK;
}

/* Sets the stride, and the offset of the input with this semantic. */
static ssk_status find_offset(const collada_tree *tree, const collada_element *owner, const char *semantic,
                              size_t *offset, size_t *stride) {
    const collada_element *use = collada_input(tree, owner, semantic);
    *stride = 1;
    for (const collada_element *child = NULL; (child = collada_next(tree, owner, child));)
        *stride = MAX(*stride, child->offset + 1);
    *offset = use ? use->offset : 0;
    return use && *stride <= MAX_OFFSET ? SSK_OK : collada_wrong("input");
}

static ssk_status find_column(const collada_tree *tree, const collada_element *list, size_t offset,
                              size_t stride, column *found) {
    size_t count = list ? list->value_count : 0;
    *found = (column){count ? collada_values(tree, list) + offset : NULL, count / stride, stride};
    return count % stride ? collada_wrong(list->name) : SSK_OK;
}

/* UINT32_MAX for what is not there, or not a whole number. */
static uint32_t whole_at(const column *list, size_t place) {
    double value = place < list->count ? list->values[place * list->stride].number : -1;
    return value >= 0 && value < UINT32_MAX && (uint32_t)value == value ? (uint32_t)value : UINT32_MAX;
}

static ssk_status add_polygon(reading *job, const column *list, size_t first, size_t count) {
    if (count > list->count - first)
        return collada_wrong("p");
    TRY(RESERVE(job->corners, job->capacity, count));
    for (size_t c = 0; c < count; c++)
        job->corners[c] = whole_at(list, first + c);
    return stock_add_face(job->store, job->corners, count);
}

static ssk_status add_polygon_list(reading *job, const collada_element *owner, const column *list) {
    column counts;
    size_t first = 0;
    TRY(find_column(job->tree, collada_child(job->tree, owner, "vcount"), 0, 1, &counts));
    for (size_t f = 0; f < counts.count; first += whole_at(&counts, f++))
        TRY(add_polygon(job, list, first, whole_at(&counts, f)));
    return first == list->count ? SSK_OK : collada_wrong("vcount");
}

static ssk_status add_list(reading *job, const collada_element *owner, const column *list) {
    bool fan = xml_is(owner->name, "trifans"), apart = xml_is(owner->name, "triangles");
    if (xml_is(owner->name, "polygons"))
        return add_polygon(job, list, 0, list->count);
    if (xml_is(owner->name, "polylist"))
        return add_polygon_list(job, owner, list);
    if (apart && list->count % 3)
        return collada_wrong("p");
    for (size_t last = 2; last < list->count; last += apart ? 3 : 1) {
        bool turned = !fan && !apart && last % 2;
        uint32_t corners[3] = {whole_at(list, fan ? 0 : last - 2 + turned), whole_at(list, last - 1 - turned),
                               whole_at(list, last)};
        TRY(stock_add_face(job->store, corners, 3));
    }
    return SSK_OK;
}

static ssk_status add_faces(reading *job, const collada_element *owner) {
    size_t offset, stride;
    if (collada_child(job->tree, owner, "ph"))
        return FAIL(SSK_UNSUPPORTED, "polygons with holes are not supported; save it as triangles");
    if (!collada_child(job->tree, owner, "p"))
        return SSK_OK;
    TRY(find_offset(job->tree, owner, "VERTEX", &offset, &stride));
    for (const collada_element *child = NULL; (child = collada_next(job->tree, owner, child));)
        if (xml_is(child->name, "p")) {
            column list;
            TRY(find_column(job->tree, child, offset, stride, &list));
            TRY(add_list(job, owner, &list));
        }
    return SSK_OK;
}

typedef struct {
    column counts, joints, weight_places;
    collada_rows weights;
    size_t next;
} influences;

static ssk_status find_influences(collada_tree *tree, const collada_element *owner, influences *found) {
    const collada_element *list = collada_child(tree, owner, "v");
    size_t offset, stride;
    TRY(collada_find_rows(tree, owner, "WEIGHT", 1, &found->weights));
    TRY(find_offset(tree, owner, "JOINT", &offset, &stride));
    TRY(find_column(tree, list, offset, stride, &found->joints));
    TRY(find_offset(tree, owner, "WEIGHT", &offset, &stride));
    TRY(find_column(tree, list, offset, stride, &found->weight_places));
    return find_column(tree, collada_child(tree, owner, "vcount"), 0, 1, &found->counts);
}

/* Vertices come in order. One that no joint moves stays in the skin's own pose. */
static ssk_status pose(const collada_skin *skin, influences *from, size_t vertex, double point[3]) {
    double bound[3] = {0}, sum[3] = {0}, total = 0;
    placement_add(&skin->bind_shape, point, 1, bound);
    for (uint32_t left = whole_at(&from->counts, vertex); left; left--, from->next++) {
        size_t joint = whole_at(&from->joints, from->next),
               place = whole_at(&from->weight_places, from->next);
        if (place >= from->weights.count)
            return collada_wrong("vertex_weights");
        double weight = from->weights.values[place * from->weights.stride].number;
        if (joint < skin->joint_count) {
            placement_add(skin->joints + joint, bound, weight, sum);
            total += weight;
        }
    }
    for (int axis = 0; axis < 3; axis++)
        point[axis] = total > 0 ? sum[axis] / total : bound[axis];
    return SSK_OK;
}

static ssk_status add_mesh(reading *job, const collada_element *mesh, const collada_skin *skin) {
    collada_rows points;
    influences moves = {0};
    TRY(collada_find_rows(job->tree, collada_child(job->tree, mesh, "vertices"), "POSITION", 3, &points));
    if (skin)
        TRY(find_influences(job->tree, skin->weights, &moves));
    for (size_t v = 0; v < points.count; v++) {
        const collada_value *row = points.values + v * points.stride;
        double point[3] = {row[0].number, row[1].number, row[2].number};
        if (skin)
            TRY(pose(skin, &moves, v, point));
        TRY(stock_add_vertex(job->store, point));
    }
    for (const collada_element *child = NULL; (child = collada_next(job->tree, mesh, child));)
        TRY(add_faces(job, child));
    return SSK_OK;
}

ssk_status collada_add_geometry(collada_tree *tree, const collada_element *geometry, const collada_skin *skin,
                                stock *store, size_t *group) {
    reading job = {.tree = tree, .store = store};
    const collada_element *mesh = collada_child(tree, geometry, "mesh");
    if (collada_child(tree, geometry, "brep"))
        return FAIL(SSK_UNSUPPORTED, "free-form surfaces are not supported; save it as polygons");
    TRY(stock_add_group(store, group));
    ssk_status status = collada_child(tree, mesh, "vertices") ? add_mesh(&job, mesh, skin) : SSK_OK;
    free(job.corners);
    return status;
}
