/* 3MF: the items of the build, with their components from any of the archive's model files. The archive is
 * read once, in its own order, and references are resolved afterwards. */
#include "base/c_locale.h"
#include "base/file.h"
#include "base/memory.h"
#include "formats/formats.h"
#include "formats/scene/names.h"
#include "formats/scene/stock.h"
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
} reference;

typedef struct {
    enum { IN_RELATIONS, IN_SETTINGS, IN_MODEL } member;
    uint64_t file, root_file;
    double metres;
    size_t group, component_count; /* of the open object; the root outside one */
    bool in_mesh, in_helper_mark;
    stock store;
    object *objects; /* by group */
    reference *references;
    size_t object_capacity, reference_count, reference_capacity;
    xml_labels files, groups; /* the latter by file and id */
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

static bool wants_member(void *user, const char *member) {
    reading *job = user;
    char buffer[PATH_MAX];
    const char *name = plain_name(member, buffer);
    job->file = file_key(member);
    job->member = xml_is(name, "_rels/.rels") ? IN_RELATIONS
                  : slicer_is_settings(name)  ? IN_SETTINGS
                                              : IN_MODEL;
    /* A Mac that zips a folder again adds a record of each file's attributes. */
    return job->member != IN_MODEL ||
           (name_ends_with(name, ".model") && !name_starts_with(name, "__macosx/"));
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
                           strstr(attributes[1], "/trianglesets/")
                       ? SSK_OK
                       : unsupported(attributes[1]);
    return bad_attribute("model", "requiredextensions");
}

static ssk_status read_model(reading *job, const char **attributes) {
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"", 0},          {"micron", 1e-6}, {"millimeter", 1e-3}, {"centimeter", 1e-2},
                 {"inch", 0.0254}, {"foot", 0.3048}, {"meter", 1}};
    const char *required = xml_attribute(attributes, "requiredextensions");
    for (size_t length; (length = strcspn(required += strspn(required, " "), " ")); required += length)
        TRY(check_extension(attributes, required, length));
    for (size_t u = 0; u < COUNT_OF(units); u++)
        if (xml_is(xml_attribute(attributes, "unit"), units[u].name)) {
            job->metres = units[u].metres;
            return xml_label_add(&job->files, (xml_label){job->file, 0, 0});
        }
    return bad_attribute("model", "unit");
}

static ssk_status add_object(reading *job, object added) {
    TRY(RESERVE(job->objects, job->object_capacity, job->store.graph.group_count + 1));
    TRY(stock_add_group(&job->store, &job->group));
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
    return xml_label_add(&job->groups, (xml_label){job->file, added.id, job->group});
}

static ssk_status read_vertex(reading *job, const char **attributes) {
    static const char *const names[] = {"x", "y", "z"};
    double point[3];
    for (int axis = 0; axis < 3; axis++)
        if (!text_numbers(xml_attribute(attributes, names[axis]), 1, point + axis))
            return bad_attribute("vertex", names[axis]);
    return stock_add_vertex(&job->store, point);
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
    return stock_add_face(&job->store, corners, 3);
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

static ssk_status open_in_model(reading *job, const char *element, const char **attributes) {
    if (job->in_mesh && xml_is(element, "vertex"))
        return read_vertex(job, attributes);
    if (job->in_mesh && xml_is(element, "triangle"))
        return read_triangle(job, attributes);
    if (xml_is(element, "beamlattice") || xml_is(element, "booleanshape") ||
        xml_is(element, "displacementmesh") || xml_is(element, "levelset"))
        return unsupported(element);
    if (xml_is(element, job->group ? "component" : "item"))
        return read_reference(job, element, attributes);
    job->in_mesh |= job->group && xml_is(element, "mesh");
    job->in_helper_mark =
        job->group && xml_is(element, "metadata") && slicer_is_helper_mark(xml_attribute(attributes, "name"));
    return xml_is(element, "object")  ? read_object(job, attributes)
           : xml_is(element, "model") ? read_model(job, attributes)
                                      : SSK_OK;
}

static ssk_status on_open(void *user, const char *element, const char **attributes) {
    reading *job = user;
    if (job->member == IN_MODEL)
        return open_in_model(job, element, attributes);
    if (job->member == IN_SETTINGS)
        return slicer_read_element(&job->settings, element, attributes);
    if (name_ends_with(xml_attribute(attributes, "Type"), "/3dmodel"))
        job->root_file = file_key(xml_attribute(attributes, "Target"));
    return SSK_OK;
}

static void on_text(void *user, const char *text, int length) {
    reading *job = user;
    if (job->in_helper_mark && length && (*text == 'T' || *text == 't' || *text == '1'))
        job->objects[job->group].is_helper = true;
}

static void on_close(void *user, const char *element) {
    reading *job = user;
    job->in_helper_mark = false;
    if (xml_is(element, "object"))
        job->group = 0;
    job->in_mesh &= job->group && !xml_is(element, "mesh");
}

static ssk_status link_reference(reading *job, const reference *from, builder *build) {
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
    if (child->is_helper ||
        (in_root && from->parent &&
         slicer_hides_component(&job->settings, job->objects[from->parent].id, from->place, from->id)))
        return SSK_OK;
    placement to_unit = placement_scaling(child->metres > 0 ? child->metres / metres : 1);
    placement where = placement_join(&from->where, &to_unit);
    return scene_add_link(&job->store.graph, from->parent, found->value, &where);
}

static ssk_status read_and_build(reading *job, input *in, builder *build) {
    xml_listener listener = {
        .user = job, .wants = wants_member, .open = on_open, .text = on_text, .close = on_close};
    TRY(add_object(job, (object){0}));
    TRY(xml_read_archive(in->path, "reading 3MF", &listener));
    if (!xml_label_find(&job->files, job->root_file, 0))
        return job->files.count ? FAIL(SSK_DAMAGED, "its main model file is missing")
                                : FAIL(SSK_UNSUPPORTED, "a ZIP archive that holds no 3MF model");
    for (size_t r = 0; r < job->reference_count; r++)
        TRY(link_reference(job, job->references + r, build));
    for (size_t r = 0; r < job->settings.range_count; r++) {
        const triangle_range *range = job->settings.ranges + r;
        const xml_label *found = xml_label_find(&job->groups, job->root_file, range->object);
        if (found && job->store.graph.groups[found->value].triangles)
            TRY(stock_drop_triangles(&job->store, found->value, range->first, range->last));
    }
    return stock_build(&job->store, build);
}

ssk_status threemf_read(input *in, builder *build) {
    reading job = {.root_file = file_key("3D/3dmodel.model")};
    build->made.has_up = true;
    build->made.up = SSK_UP_Z;
    ssk_status status = read_and_build(&job, in, build);
    stock_free(&job.store);
    slicer_settings_free(&job.settings);
    free(job.objects);
    free(job.references);
    free(job.files.labels);
    free(job.groups.labels);
    return status;
}
