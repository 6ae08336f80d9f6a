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
    mesh_store *store;
    uint32_t *corners;
    size_t *sizes;
    size_t capacity, size_capacity;
} reading;

ssk_status collada_wrong(const char *name) { return FAIL(SSK_DAMAGED, "its <%s> is missing or wrong", name); }

/* A <param> without a name marks a column to pass over. Returns how many columns a row needs. */
static size_t find_columns(const collada_tree *tree, const collada_element *accessor, size_t width,
                           size_t columns[3]) {
    size_t named = 0, place = 0;
    for (const collada_element *param = NULL; named < 3 && (param = collada_next(tree, accessor, param));
         place++)
        if (param->has_name)
            columns[named++] = place;
    if (width <= 3 && named >= width)
        return columns[width - 1] + 1;
    for (size_t c = 0; c < 3; c++)
        columns[c] = c;
    return width;
}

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
    width = find_columns(tree, accessor, width, rows->columns);
    if (!accessor || !array || accessor->stride < width || accessor->offset > array->value_count ||
        accessor->count >
            (array->value_count - accessor->offset + accessor->stride - width) / accessor->stride)
        return collada_wrong("source");
    rows->values = collada_values(tree, array) + accessor->offset;
    rows->count = accessor->count;
    rows->stride = accessor->stride;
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
    return store_add_face(job->store, job->corners, count);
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
        TRY(store_add_face(job->store, corners, 3));
    }
    return SSK_OK;
}

/* <ph> holds the outline, and then each hole. */
static ssk_status add_holed_polygon(reading *job, const collada_element *polygon, size_t offset,
                                    size_t stride) {
    size_t rings = 0, count = 0;
    for (const collada_element *ring = NULL; (ring = collada_next(job->tree, polygon, ring));) {
        column list;
        if (!xml_is(ring->name, rings ? "h" : "p"))
            return collada_wrong("ph");
        TRY(find_column(job->tree, ring, offset, stride, &list));
        TRY(RESERVE(job->corners, job->capacity, count + list.count));
        TRY(RESERVE(job->sizes, job->size_capacity, rings + 1));
        job->sizes[rings++] = list.count;
        for (size_t c = 0; c < list.count; c++)
            job->corners[count++] = whole_at(&list, c);
    }
    return rings ? store_add_face_with_holes(job->store, job->corners, job->sizes, rings) : SSK_OK;
}

static ssk_status add_faces(reading *job, const collada_element *owner) {
    size_t offset, stride;
    if (!collada_child(job->tree, owner, "p") && !collada_child(job->tree, owner, "ph"))
        return SSK_OK;
    TRY(find_offset(job->tree, owner, "VERTEX", &offset, &stride));
    for (const collada_element *child = NULL; (child = collada_next(job->tree, owner, child));)
        if (xml_is(child->name, "p")) {
            column list;
            TRY(find_column(job->tree, child, offset, stride, &list));
            TRY(add_list(job, owner, &list));
        } else if (xml_is(child->name, "ph")) {
            TRY(add_holed_polygon(job, child, offset, stride));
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
        double weight = from->weights.values[place * from->weights.stride + *from->weights.columns].number;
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
        double point[3] = {row[points.columns[0]].number, row[points.columns[1]].number,
                           row[points.columns[2]].number};
        if (skin)
            TRY(pose(skin, &moves, v, point));
        TRY(store_add_vertex(job->store, point));
    }
    for (const collada_element *child = NULL; (child = collada_next(job->tree, mesh, child));)
        TRY(add_faces(job, child));
    return SSK_OK;
}

ssk_status collada_add_geometry(collada_tree *tree, const collada_element *geometry, const collada_skin *skin,
                                mesh_store *store, size_t *group) {
    reading job = {.tree = tree, .store = store};
    const collada_element *mesh = collada_child(tree, geometry, "mesh");
    if (collada_child(tree, geometry, "brep"))
        return FAIL(SSK_UNSUPPORTED, "free-form surfaces are not supported; save it as polygons");
    TRY(store_add_group(store, group));
    ssk_status status = collada_child(tree, mesh, "vertices") ? add_mesh(&job, mesh, skin) : SSK_OK;
    free(job.corners);
    free(job.sizes);
    return status;
}
