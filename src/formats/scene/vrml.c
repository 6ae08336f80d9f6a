/* VRML 2: its shapes, where its transforms put them. Assimp 5.2 has no reader for it. */
#include "base/memory.h"
#include "formats/scene/load.h"
#include "formats/scene/mesh_store.h"
#include "formats/scene/names.h"
#include "formats/scene/readers.h"
#include "formats/scene/vrml_tree.h"

enum { SEGMENTS = 64, RINGS = SEGMENTS / 2, MAX_DEPTH = 1000 };
#define KICAD_METRES 0.00254

typedef struct {
    vrml_tree tree;
    mesh_store store;
    uint32_t *corners;
    size_t corner_capacity;
} reading;

/* ---- Geometry ---- */

static ssk_status add_face_set(reading *job, const vrml_node *node) {
    vrml_field points = vrml_find(&job->tree, vrml_child(&job->tree, node, "coord"), "point");
    vrml_field indices = vrml_find(&job->tree, node, "coordIndex");
    const double *numbers = job->tree.numbers;
    size_t count = 0, added = 0, point_count = points.count / 3;
    if (points.count % 3)
        return vrml_wrong("point");
    /* Many face sets may share one long list of points, so one that uses few of them picks those. */
    bool picks = indices.count < point_count;
    for (size_t p = 0; !picks && p < point_count; p++)
        TRY(store_add_vertex(&job->store, numbers + points.first_number + 3 * p));
    for (size_t i = 0; i <= indices.count; i++) {
        double index = i < indices.count ? numbers[indices.first_number + i] : -1;
        if (index < 0) {
            TRY(store_add_face(&job->store, job->corners, count));
            count = 0;
            continue;
        }
        if (!(index < (double)point_count) || index != floor(index))
            return FAIL(SSK_DAMAGED, "a face names a vertex that does not exist");
        if (picks)
            TRY(store_add_vertex(&job->store, numbers + points.first_number + 3 * (size_t)index));
        TRY(RESERVE(job->corners, job->corner_capacity, count + 1));
        job->corners[count++] = picks ? (uint32_t)added++ : (uint32_t)index;
    }
    return SSK_OK;
}

/* Joins the vertices so far, which are rows of `width`. */
static ssk_status add_quads(reading *job, size_t rows, uint32_t width) {
    for (uint32_t row = 1; row < rows; row++)
        for (uint32_t at = row * width + 1; at < (row + 1) * width; at++)
            TRY(store_add_face(&job->store, (uint32_t[]){at - width - 1, at - 1, at, at - width}, 4));
    return SSK_OK;
}

/* Turns an outline of radii and heights, from the top down, about Y. */
static ssk_status add_turned(reading *job, double (*outline)[2], size_t count) {
    for (size_t row = 0; row < count; row++)
        for (int s = 0; s <= SEGMENTS; s++) {
            vector3 way = vector3_scale(vector3_heading(360.0 * s / SEGMENTS), outline[row][0]);
            TRY(store_add_vertex(&job->store, (double[]){way.y, outline[row][1], way.x}));
        }
    return add_quads(job, count, SEGMENTS + 1);
}

static ssk_status add_sphere(reading *job, const vrml_node *node) {
    double radius = 1, outline[RINGS + 1][2];
    TRY(vrml_numbers(&job->tree, node, "radius", 1, &radius));
    for (int ring = 0; ring <= RINGS; ring++) {
        vector3 way = vector3_scale(vector3_heading(180.0 * ring / RINGS), radius);
        outline[ring][0] = way.y;
        outline[ring][1] = way.x;
    }
    return add_turned(job, outline, RINGS + 1);
}

static ssk_status add_round(reading *job, const vrml_node *node) {
    bool is_cone = vrml_is(node->type, "Cone");
    double radius = 1, height = 2, has[3] = {!is_cone, 1, 1};
    TRY(vrml_numbers(&job->tree, node, is_cone ? "bottomRadius" : "radius", 1, &radius));
    TRY(vrml_numbers(&job->tree, node, "height", 1, &height));
    double outline[4][2] = {
        {0, height / 2}, {is_cone ? 0 : radius, height / 2}, {radius, -height / 2}, {0, -height / 2}};
    size_t whole = job->store.graph.group_count - 1, group;
    for (int band = 0; band < 3; band++) {
        TRY(vrml_numbers(&job->tree, node, (const char *[]){"top", "side", "bottom"}[band], 1, has + band));
        if (has[band] == 0)
            continue;
        TRY(store_add_group(&job->store, &group));
        TRY(add_turned(job, outline + band, 2));
        TRY(scene_add_link(&job->store.graph, whole, group, NULL));
    }
    return SSK_OK;
}

static ssk_status add_box(reading *job, const vrml_node *node) {
    static const uint32_t sides[6][4] = {{0, 1, 3, 2}, {4, 6, 7, 5}, {0, 4, 5, 1},
                                         {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 5, 7, 3}};
    double size[3] = {2, 2, 2};
    TRY(vrml_numbers(&job->tree, node, "size", 3, size));
    for (int c = 0; c < 8; c++)
        TRY(store_add_vertex(&job->store,
                             (double[]){size[0] * ((c >> 2) - 0.5), size[1] * ((c >> 1 & 1) - 0.5),
                                        size[2] * ((c & 1) - 0.5)}));
    for (size_t s = 0; s < COUNT_OF(sides); s++)
        TRY(store_add_face(&job->store, sides[s], 4));
    return SSK_OK;
}

static ssk_status add_elevations(reading *job, const vrml_node *node) {
    vrml_field heights = vrml_find(&job->tree, node, "height");
    double across = 0, down = 0, spacing[2] = {1, 1};
    TRY(vrml_numbers(&job->tree, node, "xDimension", 1, &across));
    TRY(vrml_numbers(&job->tree, node, "zDimension", 1, &down));
    TRY(vrml_numbers(&job->tree, node, "xSpacing", 1, spacing));
    TRY(vrml_numbers(&job->tree, node, "zSpacing", 1, spacing + 1));
    if (!(across >= 1 && down >= 1))
        return SSK_OK;
    if (across * down > (double)heights.count)
        return vrml_wrong("height");
    const double *height = job->tree.numbers + heights.first_number;
    for (size_t z = 0; z < (size_t)down; z++)
        for (size_t x = 0; x < (size_t)across; x++)
            TRY(store_add_vertex(&job->store,
                                 (double[]){(double)x * spacing[0], *height++, (double)z * spacing[1]}));
    return add_quads(job, (size_t)down, (uint32_t)across);
}

static const struct {
    const char *type;
    ssk_status (*add)(reading *job, const vrml_node *node);
} geometries[] = {{"IndexedFaceSet", add_face_set}, {"Box", add_box},    {"Sphere", add_sphere},
                  {"Cylinder", add_round},          {"Cone", add_round}, {"ElevationGrid", add_elevations}};

/* ---- The scene ---- */

static ssk_status find_transform(const vrml_tree *tree, const vrml_node *node, placement *where) {
    double shift[3] = {0}, centre[3] = {0}, scale[3] = {1, 1, 1}, turn[4] = {0, 0, 1}, axes[4] = {0, 0, 1};
    TRY(vrml_numbers(tree, node, "translation", 3, shift));
    TRY(vrml_numbers(tree, node, "center", 3, centre));
    TRY(vrml_numbers(tree, node, "scale", 3, scale));
    TRY(vrml_numbers(tree, node, "rotation", 4, turn));
    TRY(vrml_numbers(tree, node, "scaleOrientation", 4, axes));
    *where = placement_moving(shift[0] + centre[0], shift[1] + centre[1], shift[2] + centre[2]);
    placement_append(where, placement_about(turn, turn[3]));
    placement_append(where, placement_about(axes, axes[3]));
    placement_append(where, placement_stretching(scale));
    placement_append(where, placement_about(axes, -axes[3]));
    placement_append(where, placement_moving(-centre[0], -centre[1], -centre[2]));
    return SSK_OK;
}

static ssk_status add_node(reading *job, vrml_node *node, int depth);

/* Places a field's nodes, or only the one `chosen`, where that is not NULL. */
static ssk_status place_field(reading *job, size_t parent, vrml_field field, const double *chosen,
                              const placement *where, int depth) {
    for (size_t use = field.first_use, place = 0; use; use = job->tree.uses[use].next, place++) {
        vrml_node *child = job->tree.nodes + job->tree.uses[use].node;
        if (chosen && *chosen != (double)place)
            continue;
        if (!child->group)
            TRY(add_node(job, child, depth + 1));
        TRY(scene_add_link(&job->store.graph, parent, child->group, where));
    }
    return SSK_OK;
}

static ssk_status add_node(reading *job, vrml_node *node, int depth) {
    const vrml_tree *tree = &job->tree;
    placement where = placement_scaling(1);
    double chosen = -1;
    if (depth > MAX_DEPTH)
        return FAIL(SSK_UNSUPPORTED, "its scene has more than the limit of %d levels", MAX_DEPTH);
    if (vrml_is(node->type, "Inline"))
        return FAIL(SSK_UNSUPPORTED, "a part of it lies in another file; save it as one file");
    if (node->hides_shapes || vrml_is(node->type, "Extrusion"))
        return FAIL(SSK_UNSUPPORTED, "shapes made by %s are not supported; save it as STL or glTF",
                    node->hides_shapes ? "PROTO" : "Extrusion");
    TRY(store_add_group(&job->store, &node->group));
    for (size_t g = 0; g < COUNT_OF(geometries); g++)
        if (vrml_is(node->type, geometries[g].type))
            return geometries[g].add(job, node);
    if (vrml_is(node->type, "LOD"))
        return place_field(job, node->group, vrml_find(tree, node, "level"), &(double){0}, NULL, depth);
    if (vrml_is(node->type, "Switch")) {
        TRY(vrml_numbers(tree, node, "whichChoice", 1, &chosen));
        return place_field(job, node->group, vrml_find(tree, node, "choice"), &chosen, NULL, depth);
    }
    if (vrml_is(node->type, "Transform"))
        TRY(find_transform(tree, node, &where));
    return place_field(job, node->group,
                       vrml_find(tree, node, vrml_is(node->type, "Shape") ? "geometry" : "children"), NULL,
                       &where, depth);
}

/* The models of KiCad's libraries say so in their first comments, or start with an empty shape that names a
 * material. They are in tenths of an inch, with Z up. */
static bool is_for_kicad(const vrml_tree *tree, const char *text) {
    const vrml_node *first = tree->nodes + 1;
    const vrml_node *material = vrml_child(tree, vrml_child(tree, first, "appearance"), "material");
    const char *mention = strcasestr(text, "kicad");
    return (mention && mention < first->type.start) ||
           (material && material->name.length && !vrml_child(tree, first, "geometry"));
}

static ssk_status read_and_build(reading *job, ssk_buffer file, builder *build) {
    const char *text = (const char *)file.bytes + strspn(file.bytes, " \t\r\n");
    size_t root;
    if (name_starts_with(text, "#VRML V1"))
        return FAIL(SSK_UNSUPPORTED, "VRML 1 is not supported; save it as VRML 2");
    if (!name_starts_with(text, "#VRML V2") && !name_starts_with(text, "#VRML 2"))
        return FAIL(SSK_DAMAGED, "not VRML: its first line is missing");
    for (size_t at = strlen(file.bytes); at < file.size; at++)
        if (((const char *)file.bytes)[at])
            return FAIL(SSK_DAMAGED, "it has a zero byte in its text");
    TRY(vrml_tree_read(&job->tree, text));
    if (job->tree.node_count && is_for_kicad(&job->tree, text)) {
        build->made.metres = KICAD_METRES;
        build->made.up = SSK_UP_Z;
    }
    TRY(store_add_group(&job->store, &root));
    TRY(place_field(job, root, job->tree.fields[1], NULL, NULL, 0));
    return store_build(&job->store, build);
}

ssk_status vrml_read(input *in, builder *build) {
    reading job = {0};
    ssk_buffer file = {0};
    ssk_status status = load_whole(in, &file);
    if (status == SSK_OK)
        status = read_and_build(&job, file, build);
    vrml_tree_free(&job.tree);
    store_free(&job.store);
    free(job.corners);
    free(file.bytes);
    return status;
}
