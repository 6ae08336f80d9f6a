/* COLLADA: the nodes of its scene, with the geometries, skins and other nodes that they place. */
#include "base/memory.h"
#include "formats/scene/collada_mesh.h"
#include "formats/scene/readers.h"

#include <float.h>

typedef struct {
    collada_tree tree;
    mesh_store store;
    collada_element *scene;
    placement *joints;
    size_t joint_capacity;
} reading;

static placement from_rows(const collada_value *values) {
    placement made;
    for (int i = 0; i < 12; i++)
        made.rows[i / 4][i % 4] = values[i].number;
    return made;
}

/* From an axis and an angle in degrees. */
static placement from_turn(const collada_value *values) {
    return placement_about((double[]){values[0].number, values[1].number, values[2].number},
                           values[3].number * (M_PI / 180));
}

/* Lets one of a node's children act before `where`, if it is a transform. */
static ssk_status apply_step(const collada_tree *tree, const collada_element *step, placement *where) {
    const collada_value *values = collada_values(tree, step);
    bool moves = xml_is(step->name, "translate"), scales = xml_is(step->name, "scale");
    size_t count = strstr(step->name, "matrix")   ? 16
                   : xml_is(step->name, "rotate") ? 4
                   : moves || scales              ? 3
                                                  : 0;
    if (!count)
        return SSK_OK;
    if (step->value_count != count)
        return collada_wrong(step->name);
    for (size_t i = 0; i < count; i++)
        if (!(fabs(values[i].number) < DBL_MAX))
            return collada_wrong(step->name);
    placement own = count == 16 ? from_rows(values) : count == 4 ? from_turn(values) : placement_scaling(1);
    for (int r = 0; count == 3 && r < 3; r++)
        own.rows[r][moves ? 3 : r] = values[r].number;
    *where = placement_join(where, &own);
    return SSK_OK;
}

static ssk_status find_transform(const collada_tree *tree, const collada_element *node, placement *where) {
    *where = placement_scaling(1);
    for (const collada_element *step = NULL; (step = collada_next(tree, node, step));)
        TRY(apply_step(tree, step, where));
    return SSK_OK;
}

static ssk_status find_target(reading *job, const collada_element *use, const char *name,
                              collada_element **found) {
    if (use->target_is_elsewhere)
        return FAIL(SSK_UNSUPPORTED, "a part of it lies in another file; save it as one file");
    if ((*found = collada_find(&job->tree, use->target, name)))
        return SSK_OK;
    return FAIL(SSK_DAMAGED, "it places a <%s> that it does not hold", name);
}

static bool is_node(const collada_element *element) { return xml_is(element->name, "node"); }

static const collada_element *find_under(const collada_tree *tree, const collada_element *top,
                                         uint64_t name) {
    for (const collada_element *node = top; top && node < tree->elements + top->end; node++)
        if (is_node(node) && (node->sid == name || node->id == name))
            return node;
    return NULL;
}

/* Two figures may have joints of the same names, so the skeletons that `use` lists come first. */
static const collada_element *find_joint(reading *job, const collada_element *use, uint64_t name) {
    const collada_element *joint = NULL;
    for (const collada_element *top = NULL; !joint && (top = collada_next(&job->tree, use, top));)
        if (xml_is(top->name, "skeleton") && top->value_count)
            joint = find_under(&job->tree,
                               collada_find(&job->tree, collada_values(&job->tree, top)->name, "node"), name);
    return joint ? joint : find_under(&job->tree, job->scene, name);
}

/* Leaves the skin without joints if the scene lacks one. */
static ssk_status pose_joints(reading *job, const collada_element *use, const collada_element *joints,
                              collada_skin *skin) {
    collada_rows names, binds;
    TRY(collada_find_rows(&job->tree, joints, "JOINT", 1, &names));
    TRY(collada_find_rows(&job->tree, joints, "INV_BIND_MATRIX", 16, &binds));
    if (binds.count < names.count)
        return collada_wrong("joints");
    TRY(RESERVE(job->joints, job->joint_capacity, names.count));
    for (size_t j = 0; j < names.count; j++) {
        const collada_element *node =
            find_joint(job, use, names.values[j * names.stride + *names.columns].name);
        if (!node)
            return SSK_OK;
        job->joints[j] = from_rows(binds.values + j * binds.stride);
        for (placement local; is_node(node); node = job->tree.elements + node->parent) {
            TRY(find_transform(&job->tree, node, &local));
            job->joints[j] = placement_join(&local, job->joints + j);
        }
    }
    skin->joints = job->joints;
    skin->joint_count = names.count;
    return SSK_OK;
}

static ssk_status place_geometry(reading *job, size_t parent, collada_element *geometry,
                                 const placement *where) {
    if (!geometry->group)
        TRY(collada_add_geometry(&job->tree, geometry, NULL, &job->store, &geometry->group));
    return scene_add_link(&job->store.graph, parent, geometry->group, where);
}

/* A morph gives its base. A skin in the scene is placed by its joints, and any other by its node. */
static ssk_status place_controller(reading *job, size_t parent, const collada_element *use) {
    collada_tree *tree = &job->tree;
    collada_element *controller, *geometry;
    TRY(find_target(job, use, "controller", &controller));
    const collada_element *cover = collada_child(tree, controller, "skin");
    const collada_element *morph =
        collada_child(tree, cover ? collada_find(tree, cover->target, "controller") : controller, "morph");
    const collada_element *bind_shape = collada_child(tree, cover, "bind_shape_matrix");
    collada_skin skin = {.weights = collada_child(tree, cover, "vertex_weights"),
                         .bind_shape = placement_scaling(1)};
    if (!cover && !morph)
        return collada_wrong("controller");
    TRY(find_target(job, morph ? morph : cover, "geometry", &geometry));
    if (bind_shape)
        TRY(apply_step(tree, bind_shape, &skin.bind_shape));
    if (skin.weights && use > job->scene && use < tree->elements + job->scene->end)
        TRY(pose_joints(job, use, collada_child(tree, cover, "joints"), &skin));
    if (!skin.joint_count)
        return place_geometry(job, parent, geometry, &skin.bind_shape);
    size_t posed;
    TRY(collada_add_geometry(tree, geometry, &skin, &job->store, &posed));
    job->store.graph.groups[posed].is_part = true;
    job->store.graph.groups[posed].name = job->store.graph.groups[parent].name;
    return scene_add_link(&job->store.graph, 0, posed, NULL);
}

static ssk_status place_child(reading *job, size_t parent, collada_element *child) {
    placement where;
    if (xml_is(child->name, "instance_controller"))
        return place_controller(job, parent, child);
    if (xml_is(child->name, "instance_geometry")) {
        TRY(find_target(job, child, "geometry", &child));
        return place_geometry(job, parent, child, NULL);
    }
    if (xml_is(child->name, "instance_node"))
        TRY(find_target(job, child, "node", &child));
    if (!is_node(child))
        return SSK_OK;
    TRY(find_transform(&job->tree, child, &where));
    return scene_add_link(&job->store.graph, parent, child->group, &where);
}

/* Exporters split a thing into a geometry for each material, so a node's geometries are one part. */
static ssk_status add_part(reading *job, const collada_element *node, const collada_element *use,
                           size_t *part) {
    scene *graph = &job->store.graph;
    const collada_element *geometry = collada_find(&job->tree, use->target, "geometry");
    const collada_element *named = !node->has_name && geometry && geometry->has_name ? geometry : node;
    TRY(store_add_group(&job->store, part));
    graph->groups[*part].is_part = true;
    if (named->title)
        TRY(scene_name(graph, *part, job->tree.titles + named->title));
    return scene_add_link(graph, node->group, *part, NULL);
}

static ssk_status fill_node(reading *job, const collada_element *node) {
    size_t part = 0;
    for (collada_element *child = NULL; (child = collada_next(&job->tree, node, child));) {
        if (!xml_is(child->name, "instance_geometry") && !xml_is(child->name, "instance_controller"))
            part = 0;
        else if (!part)
            TRY(add_part(job, node, child, &part));
        TRY(place_child(job, part ? part : node->group, child));
    }
    /* Cameras and lights use these freely. */
    if ((collada_child(&job->tree, node, "lookat") || collada_child(&job->tree, node, "skew")) &&
        job->store.graph.groups[node->group].first_link)
        return FAIL(SSK_UNSUPPORTED, "<lookat> and <skew> are not supported; save it with matrices");
    return SSK_OK;
}

static void read_asset(const collada_tree *tree, shape *made) {
    const collada_element *asset = collada_child(tree, tree->elements, "asset");
    const collada_element *unit = collada_child(tree, asset, "unit"),
                          *up = collada_child(tree, asset, "up_axis");
    uint64_t axis = up && up->value_count ? collada_values(tree, up)->name : 0;
    double metres = unit && unit->value_count ? collada_values(tree, unit)->number : 1;
    made->has_up = true;
    made->up = axis == collada_hash("X_UP") ? SSK_UP_X : axis == collada_hash("Z_UP") ? SSK_UP_Z : SSK_UP_Y;
    made->metres = metres > 0 && metres < DBL_MAX ? metres : 0;
}

static ssk_status read_and_build(reading *job, input *in, builder *build) {
    collada_tree *tree = &job->tree;
    TRY(collada_tree_read(tree, in));
    read_asset(tree, &build->made);
    const collada_element *chosen =
        collada_child(tree, collada_child(tree, tree->elements, "scene"), "instance_visual_scene");
    job->scene =
        collada_child(tree, collada_child(tree, tree->elements, "library_visual_scenes"), "visual_scene");
    if (chosen)
        TRY(find_target(job, chosen, "visual_scene", &job->scene));
    if (!job->scene)
        return FAIL(SSK_UNSUPPORTED, "it holds no scene");
    TRY(store_add_group(&job->store, &job->scene->group));
    for (collada_element *node = tree->elements; node < tree->elements + tree->element_count; node++)
        if (is_node(node))
            TRY(store_add_group(&job->store, &node->group));
    for (collada_element *node = tree->elements; node < tree->elements + tree->element_count; node++)
        if (is_node(node) || node == job->scene)
            TRY(fill_node(job, node));
    return store_build(&job->store, build);
}

ssk_status collada_read(input *in, builder *build) {
    reading job = {0};
    ssk_status status = read_and_build(&job, in, build);
    collada_tree_free(&job.tree);
    store_free(&job.store);
    free(job.joints);
    return status;
}
