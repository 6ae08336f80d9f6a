/* 3MF: the items of the build, with their components from any of the package's model files. References are
 * resolved once all that they name is read. */
#include "base/c_locale.h"
#include "base/file.h"
#include "base/memory.h"
#include "formats/package.h"
#include "formats/scene/names.h"
#include "formats/scene/readers.h"
#include "formats/scene/threemf_slicer.h"

#include <limits.h>

enum { MAX_REFERENCES = 1000000 };

/* A model file is known by the hash of its name. */
typedef struct {
    uint64_t file;
    size_t id;
    double metres; /* 0 where its file names no unit */
    bool is_helper;
} object;

/* A component, or an item of a build. */
typedef struct {
    uint64_t from_file, file;
    size_t parent, place, id; /* an item's parent is the root */
    double metres;
    placement where;
    size_t negative; /* the group that it cuts out of its parent, if any */
} reference;

typedef struct {
    package *members;
    bool *is_read; /* by member */
    xml_labels member_numbers;
    uint64_t file, root_file;
    double metres;
    size_t group, component_count; /* of the open object; the root outside one */
    bool in_mesh, in_helper_mark, has_model, has_gcode;
    mesh_store store;
    object *objects; /* by group */
    reference *references;
    size_t object_capacity, reference_count, reference_capacity;
    xml_labels groups; /* by file and id */
    cutting cut;
    bool is_negative; /* what is being added to `cut` */
    slicer_settings settings;
} reading;

/* Names match in any letter case, with or without percent-encoding and the first slash. */
static const char *plain_name(const char *name, char plain[PATH_MAX]) {
    if (!name_from_uri(name, plain, PATH_MAX))
        *plain = '\0';
    for (char *letter = plain; *letter; letter++)
        *letter = (char)c_tolower(*letter);
    return plain + (*plain == '/');
}

static uint64_t file_key(const char *name) {
    char buffer[PATH_MAX];
    const char *plain = plain_name(name, buffer);
    return hash_bytes(plain, strlen(plain)).low;
}

static ssk_status bad_attribute(const char *element, const char *name) {
    return FAIL(SSK_DAMAGED, "the attribute %s of <%s> is missing or wrong", name, element);
}

static ssk_status unsupported(const char *what) {
    char quote[QUOTE_SIZE];
    return FAIL(SSK_UNSUPPORTED, "it needs %s, an extension of 3MF that is not supported",
                name_quote(quote, what));
}

static ssk_status check_extension(const char **attributes, const char *prefix, size_t length) {
    for (; *attributes; attributes += 2)
        if (name_starts_with(*attributes, "xmlns:") && strlen(*attributes + 6) == length &&
            memcmp(*attributes + 6, prefix, length) == 0)
            return strstr(attributes[1], "/production/") || strstr(attributes[1], "/material/") ||
                           strstr(attributes[1], "/trianglesets/") || strstr(attributes[1], "/slice/")
                       ? SSK_OK
                       : unsupported(attributes[1]);
    return bad_attribute("model", "requiredextensions");
}

static ssk_status read_model(reading *job, const char **attributes) {
    const char *required = xml_attribute(attributes, "requiredextensions");
    for (size_t length; (length = strcspn(required += strspn(required, " "), " ")); required += length)
        TRY(check_extension(attributes, required, length));
    job->has_model = true;
    return name_as_unit(xml_attribute(attributes, "unit"), &job->metres) ? SSK_OK
                                                                         : bad_attribute("model", "unit");
}

static ssk_status add_object(reading *job, object added) {
    TRY(RESERVE(job->objects, job->object_capacity, job->store.graph.group_count + 1));
    TRY(store_add_group(&job->store, &job->group));
    job->objects[job->group] = added;
    job->component_count = 0;
    return SSK_OK;
}

static ssk_status read_object(reading *job, const char **attributes) {
    const char *type = xml_attribute(attributes, "type");
    object added = {.file = job->file,
                    .metres = job->metres,
                    .is_helper = strstr(type, "support") || xml_is(type, "other")};
    if (!text_count(xml_attribute(attributes, "id"), &added.id))
        return bad_attribute("object", "id");
    TRY(add_object(job, added));
    TRY(scene_name(&job->store.graph, job->group, xml_attribute(attributes, "name")));
    return xml_label_add(&job->groups,
                         (xml_label){.name = job->file, .number = added.id, .value = job->group});
}

static ssk_status read_vertex(reading *job, const char **attributes) {
    static const char *const names[] = {"x", "y", "z"};
    double point[3];
    for (int axis = 0; axis < 3; axis++)
        if (!text_numbers(xml_attribute(attributes, names[axis]), 1, point + axis))
            return bad_attribute("vertex", names[axis]);
    return store_add_vertex(&job->store, point);
}

static ssk_status read_triangle(reading *job, const char **attributes) {
    static const char *const names[] = {"v1", "v2", "v3"};
    uint32_t corners[3];
    for (int c = 0; c < 3; c++) {
        size_t vertex;
        if (!text_count(xml_attribute(attributes, names[c]), &vertex))
            return bad_attribute("triangle", names[c]);
        corners[c] = (uint32_t)MIN(vertex, UINT32_MAX);
    }
    return store_add_face(&job->store, corners, 3);
}

static ssk_status read_reference(reading *job, const char *element, const char **attributes) {
    const char *path = xml_attribute(attributes, "path"), *transform = xml_attribute(attributes, "transform");
    double matrix[12] = {[0] = 1, [4] = 1, [8] = 1};
    reference added = {.from_file = job->file,
                       .file = *path ? file_key(path) : job->file,
                       .parent = job->group,
                       .place = job->component_count++,
                       .metres = job->metres};
    if (!text_count(xml_attribute(attributes, "objectid"), &added.id))
        return bad_attribute(element, "objectid");
    if (*transform && !text_numbers(transform, COUNT_OF(matrix), matrix))
        return bad_attribute(element, "transform");
    if (job->reference_count == MAX_REFERENCES)
        return FAIL(SSK_UNSUPPORTED, "more than the limit of %d items and components", MAX_REFERENCES);
    added.where = placement_from_columns(matrix, 3);
    TRY(RESERVE(job->references, job->reference_capacity, job->reference_count + 1));
    job->references[job->reference_count++] = added;
    return SSK_OK;
}

static ssk_status on_open(void *user, const char *element, const char **attributes) {
    reading *job = user;
    if (job->in_mesh && xml_is(element, "vertex"))
        return read_vertex(job, attributes);
    if (job->in_mesh && xml_is(element, "triangle"))
        return read_triangle(job, attributes);
    if (xml_is(element, "beamlattice") || xml_is(element, "booleanshape") ||
        xml_is(element, "displacementmesh") || xml_is(element, "levelset"))
        return unsupported(element);
    if (xml_is(element, job->group ? "component" : "item"))
        return read_reference(job, element, attributes);
    if (job->group && xml_is(element, "mesh"))
        job->in_mesh = job->store.graph.groups[job->group].is_part = true;
    job->in_helper_mark =
        job->group && xml_is(element, "metadata") && slicer_is_helper_mark(xml_attribute(attributes, "name"));
    return xml_is(element, "object")  ? read_object(job, attributes)
           : xml_is(element, "model") ? read_model(job, attributes)
                                      : SSK_OK;
}

static void on_text(void *user, const char *text, int length) {
    reading *job = user;
    if (job->in_helper_mark && length && (*text == 'T' || *text == 't' || *text == '1'))
        job->objects[job->group].is_helper = true;
}

static ssk_status on_close(void *user, const char *element) {
    reading *job = user;
    job->in_helper_mark = false;
    if (xml_is(element, "object"))
        job->group = 0;
    job->in_mesh &= job->group && !xml_is(element, "mesh");
    return SSK_OK;
}

/* ---- The package ---- */

static ssk_status on_relation(void *user, const char *element, const char **attributes) {
    (void)element;
    if (name_ends_with(xml_attribute(attributes, "Type"), "/3dmodel"))
        ((reading *)user)->root_file = file_key(xml_attribute(attributes, "Target"));
    return SSK_OK;
}

static ssk_status parse_relations(input *member, void *job) {
    return xml_read(member, "reading 3MF", MEND_XML, &(xml_listener){.user = job, .open = on_relation});
}

static ssk_status parse_settings(input *member, void *settings) {
    return xml_read(member, "reading 3MF", MEND_XML_VALUES_TOO,
                    &(xml_listener){.user = settings, .open = slicer_read_element});
}

static ssk_status parse_model(input *member, void *job) {
    return xml_read(member, "reading 3MF", MEND_XML,
                    &(xml_listener){.user = job, .open = on_open, .text = on_text, .close = on_close});
}

/* One that is missing shows when its objects are sought. */
static ssk_status read_model_file(reading *job, uint64_t file) {
    const xml_label *found = xml_label_find(&job->member_numbers, file, 0);
    if (!found || job->is_read[found->value])
        return SSK_OK;
    job->is_read[found->value] = true;
    job->file = file;
    job->group = 0;
    return package_read(job->members, found->value, parse_model, job);
}

static ssk_status read_members(reading *job) {
    bool has_models = false;
    if (!(job->is_read = NEW(bool, package_count(job->members))))
        return SSK_NO_MEMORY;
    for (size_t m = 0; m < package_count(job->members); m++) {
        char buffer[PATH_MAX];
        const char *member = package_name(job->members, m), *name = plain_name(member, buffer);
        TRY(xml_label_add(&job->member_numbers, (xml_label){.name = file_key(member), .value = m}));
        has_models |= name_ends_with(name, ".model");
        job->has_gcode |= name_ends_with(name, ".gcode");
        if (xml_is(name, "_rels/.rels"))
            TRY(package_read(job->members, m, parse_relations, job));
        if (slicer_is_settings(name))
            TRY(package_read(job->members, m, parse_settings, &job->settings));
    }
    TRY(read_model_file(job, job->root_file));
    if (job->has_gcode && !job->reference_count)
        return FAIL(SSK_UNSUPPORTED,
                    "a sliced file, with G-code and no model; save the slicer's project instead");
    if (!job->has_model)
        return has_models ? FAIL(SSK_DAMAGED, "its main model file is missing")
                          : FAIL(SSK_UNSUPPORTED, "a ZIP archive that holds no 3MF model");
    for (size_t r = 0; r < job->reference_count; r++)
        TRY(read_model_file(job, job->references[r].file));
    return SSK_OK;
}

/* ---- The scene ---- */

static ssk_status link_reference(reading *job, reference *from, builder *build) {
    const xml_label *found = xml_label_find(&job->groups, from->file, from->id);
    bool in_root = from->from_file == job->root_file;
    if (!from->parent && !in_root) /* only the root file's build counts */
        return SSK_OK;
    if (!found)
        return FAIL(SSK_DAMAGED, "it refers to object %zu, which it does not hold", from->id);
    const object *child = job->objects + found->value;
    double metres = from->metres > 0 ? from->metres : 1e-3;
    if (in_root)
        build->made.metres = metres;
    volume_role role =
        in_root && from->parent
            ? slicer_role_of_component(&job->settings, job->objects[from->parent].id, from->place, from->id)
            : VOLUME_PRINTED;
    placement_append(&from->where, placement_scaling(child->metres > 0 ? child->metres / metres : 1));
    from->negative = role == VOLUME_NEGATIVE ? found->value : 0;
    if (child->is_helper || role != VOLUME_PRINTED)
        return SSK_OK;
    return scene_add_link(&job->store.graph, from->parent, found->value, &from->where);
}

static ssk_status add_volume(void *user, size_t group, const placement *where) {
    reading *job = user;
    return cut_add(&job->cut, &job->store, group, 0, SIZE_MAX, where, job->is_negative);
}

/* An object's components are together among the references. */
static ssk_status cut_components(reading *job) {
    scene *graph = &job->store.graph;
    placement unmoved = placement_scaling(1);
    for (size_t r = 0; r < job->reference_count; r++) {
        const reference *from = job->references + r;
        job->is_negative = true;
        if (from->negative)
            TRY(scene_visit(graph, from->negative, &from->where, add_volume, job));
        if (!job->cut.count || (r + 1 < job->reference_count && from[1].parent == from->parent))
            continue;
        job->is_negative = false;
        TRY(scene_visit(graph, from->parent, &unmoved, add_volume, job));
        TRY(cut_replace(&job->cut, &job->store, from->parent));
    }
    return SSK_OK;
}

/* Elsewhere each mesh is a part, but a slicer's object is one thing with all its volumes. */
static ssk_status apply_settings(reading *job) {
    const slicer_settings *settings = &job->settings;
    for (size_t o = 0; o < settings->object_count; o++) {
        const xml_label *found = xml_label_find(&job->groups, job->root_file, settings->objects[o].id);
        if (!found)
            continue;
        job->store.graph.groups[found->value].is_part = true;
        TRY(scene_name(&job->store.graph, found->value, settings->objects[o].name));
    }
    for (size_t first = 0, end = 0; first < settings->volume_count; first = end) {
        while (end < settings->volume_count &&
               settings->volumes[end].object == settings->volumes[first].object)
            end++;
        const xml_label *found =
            xml_label_find(&job->groups, job->root_file, settings->volumes[first].object);
        if (found && job->store.graph.groups[found->value].triangles)
            TRY(slicer_apply_volumes(&job->store, found->value, settings->volumes + first, end - first));
    }
    return cut_components(job);
}

static ssk_status read_and_build(reading *job, input *in, builder *build) {
    TRY(add_object(job, (object){0}));
    TRY(package_open(in, &job->members));
    TRY(read_members(job));
    for (size_t r = 0; r < job->reference_count; r++)
        TRY(link_reference(job, job->references + r, build));
    TRY(apply_settings(job));
    return store_build(&job->store, build);
}

ssk_status threemf_read(input *in, builder *build) {
    reading job = {.root_file = file_key("3D/3dmodel.model")};
    ssk_status status = read_and_build(&job, in, build);
    package_close(job.members);
    store_free(&job.store);
    slicer_settings_free(&job.settings);
    cut_free(&job.cut);
    free(job.is_read);
    free(job.objects);
    free(job.references);
    free(job.member_numbers.labels);
    free(job.groups.labels);
    return status;
}
