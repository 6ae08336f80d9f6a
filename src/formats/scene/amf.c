/* AMF: its objects, where its constellations put them. Curved triangles are read as flat ones. */
#include "base/c_locale.h"
#include "base/file.h"
#include "base/memory.h"
#include "formats/scene/names.h"
#include "formats/scene/readers.h"
#include "formats/scene/threemf_slicer.h"

#include <stdio.h>

enum { MAX_INSTANCES = 1000000, TEXT_SIZE = 2 * SHAPE_NAME_SIZE };

/* The elements that hold one number, three to a kind. Scales and mirrors are PrusaSlicer's. */
enum { POINT, CORNERS, SHIFT, TURN, SCALE, MIRROR, KINDS };
static const char *const number_names[KINDS][3] = {{"x", "y", "z"},
                                                   {"v1", "v2", "v3"},
                                                   {"deltax", "deltay", "deltaz"},
                                                   {"rx", "ry", "rz"},
                                                   {"scalex", "scaley", "scalez"},
                                                   {"mirrorx", "mirrory", "mirrorz"}};

typedef struct {
    uint64_t id;
    size_t parent;
    placement where;
} instance;

typedef struct {
    mesh_store store;
    size_t group; /* of the open object or constellation; the root outside one */
    xml_labels ids;
    instance *instances;
    slicer_volume *volumes; /* of the open object */
    size_t instance_count, instance_capacity, volume_count, volume_capacity;
    double metres, numbers[KINDS][3];
    unsigned given[KINDS]; /* a bit for each number */
    int depth;
    bool is_from_slic3r; /* whose turns are in radians */
    char text[TEXT_SIZE], metadata_type[TEXT_SIZE];
    size_t length;
} reading;

static ssk_status wrong(const char *element) {
    return FAIL(SSK_DAMAGED, "a <%s> is missing or wrong", element);
}

static uint64_t id_of(const char **attributes, const char *name) {
    const char *id = xml_attribute(attributes, name);
    return hash_bytes(id, strlen(id)).low;
}

static ssk_status open_root(reading *job, const char *element, const char **attributes) {
    if (!xml_is(element, "amf"))
        return FAIL(SSK_DAMAGED, "XML, but not AMF");
    if (!name_as_unit(xml_attribute(attributes, "unit"), &job->metres))
        return FAIL(SSK_DAMAGED, "its unit is not one of AMF's");
    return store_add_group(&job->store, &job->group);
}

static ssk_status open_group(reading *job, bool is_object, const char **attributes) {
    TRY(store_add_group(&job->store, &job->group));
    job->store.graph.groups[job->group].is_part = is_object;
    job->volume_count = 0;
    return xml_label_add(&job->ids, (xml_label){.name = id_of(attributes, "id"), .value = job->group});
}

static ssk_status open_instance(reading *job, const char **attributes) {
    if (job->instance_count == MAX_INSTANCES)
        return FAIL(SSK_UNSUPPORTED, "more than the limit of %d instances", MAX_INSTANCES);
    TRY(RESERVE(job->instances, job->instance_capacity, job->instance_count + 1));
    job->instances[job->instance_count++] =
        (instance){.id = id_of(attributes, "objectid"), .parent = job->group};
    for (int kind = SHIFT; kind < KINDS; kind++)
        for (int axis = 0; axis < 3; axis++)
            job->numbers[kind][axis] = kind >= SCALE;
    return SSK_OK;
}

static ssk_status on_open(void *user, const char *element, const char **attributes) {
    reading *job = user;
    job->length = 0;
    if (++job->depth == 1)
        return open_root(job, element, attributes);
    if (job->depth == 2 && (xml_is(element, "object") || xml_is(element, "constellation")))
        return open_group(job, xml_is(element, "object"), attributes);
    if (xml_is(element, "metadata"))
        snprintf(job->metadata_type, TEXT_SIZE, "%s", xml_attribute(attributes, "type"));
    if (job->group && xml_is(element, "volume")) {
        size_t first = job->store.graph.groups[job->group].triangles;
        TRY(RESERVE(job->volumes, job->volume_capacity, job->volume_count + 1));
        job->volumes[job->volume_count++] = (slicer_volume){.first = first, .end = first};
    }
    return job->group && xml_is(element, "instance") ? open_instance(job, attributes) : SSK_OK;
}

static void on_text(void *user, const char *text, int length) {
    reading *job = user;
    for (int i = 0; i < length && job->length < TEXT_SIZE - 1; i++)
        if ((unsigned char)text[i] > ' ')
            job->text[job->length++] = text[i];
        else if (job->length)
            job->text[job->length++] = ' ';
}

static ssk_status close_metadata(reading *job) {
    const char *type = job->metadata_type;
    if (name_starts_with(type, "slic3r.")) {
        job->is_from_slic3r = true;
        if (job->volume_count && job->depth > 3)
            slicer_set_role(&job->volumes[job->volume_count - 1].role, type + strlen("slic3r."), job->text);
    }
    bool names_group = job->group && c_strcasecmp(type, "name") == 0 &&
                       (job->depth == 2 || !job->store.graph.groups[job->group].name);
    return names_group ? scene_name(&job->store.graph, job->group, job->text) : SSK_OK;
}

/* Takes the three numbers of a kind, which must all have come since it was last taken. */
static bool take(reading *job, int kind) {
    bool whole = job->given[kind] == 7;
    job->given[kind] = 0;
    return whole;
}

static ssk_status close_triangle(reading *job) {
    uint32_t corners[3];
    if (!take(job, CORNERS) || !job->volume_count)
        return wrong("triangle");
    for (int c = 0; c < 3; c++) {
        double number = job->numbers[CORNERS][c];
        corners[c] =
            number >= 0 && number < UINT32_MAX && number == floor(number) ? (uint32_t)number : UINT32_MAX;
    }
    job->volumes[job->volume_count - 1].end++;
    return store_add_face(&job->store, corners, 3);
}

/* It is scaled, turned about x, y and z in that order, and then moved. */
static placement find_placement(const reading *job) {
    const double(*numbers)[3] = job->numbers;
    placement where = placement_moving(numbers[SHIFT][0], numbers[SHIFT][1], numbers[SHIFT][2]);
    for (int axis = 2; axis >= 0; axis--)
        placement_append(&where,
                         placement_about((double[]){axis == 0, axis == 1, axis == 2},
                                         numbers[TURN][axis] * (job->is_from_slic3r ? 1 : M_PI / 180)));
    placement_append(&where, placement_stretching(numbers[SCALE]));
    placement_append(&where, placement_stretching(numbers[MIRROR]));
    return where;
}

static ssk_status on_close(void *user, const char *element) {
    reading *job = user;
    size_t group = job->group;
    while (job->length && job->text[job->length - 1] == ' ')
        job->length--;
    job->text[job->length] = '\0';
    job->length = 0;
    job->depth--;
    if (xml_is(element, "metadata"))
        return close_metadata(job);
    if (!group)
        return SSK_OK;
    for (int kind = 0; kind < KINDS; kind++)
        for (int axis = 0; axis < 3; axis++)
            if (xml_is(element, number_names[kind][axis])) {
                job->given[kind] |= 1U << axis;
                return text_numbers(job->text, 1, &job->numbers[kind][axis])
                           ? SSK_OK
                           : wrong(number_names[kind][axis]);
            }
    if (xml_is(element, "vertex"))
        return take(job, POINT) ? store_add_vertex(&job->store, job->numbers[POINT]) : wrong("vertex");
    if (xml_is(element, "triangle"))
        return close_triangle(job);
    if (xml_is(element, "instance"))
        job->instances[job->instance_count - 1].where = find_placement(job);
    if (job->depth > 1)
        return SSK_OK;
    job->group = 0;
    return job->volume_count ? slicer_apply_volumes(&job->store, group, job->volumes, job->volume_count)
                             : SSK_OK;
}

/* What no constellation places stands where it is. */
static ssk_status link_groups(reading *job, bool *is_placed) {
    for (size_t i = 0; i < job->instance_count; i++) {
        const xml_label *found = xml_label_find(&job->ids, job->instances[i].id, 0);
        if (!found)
            return FAIL(SSK_DAMAGED, "a constellation places an object that it does not hold");
        is_placed[found->value] = true;
        TRY(scene_add_link(&job->store.graph, job->instances[i].parent, found->value,
                           &job->instances[i].where));
    }
    /* Cutting adds groups, which are neither objects nor constellations. */
    for (size_t group = 1; group < job->store.graph.group_count; group++)
        if (!is_placed[group] &&
            (job->store.graph.groups[group].is_part || job->store.graph.groups[group].first_link))
            TRY(scene_add_link(&job->store.graph, 0, group, NULL));
    return SSK_OK;
}

static ssk_status read_and_build(reading *job, input *in, builder *build) {
    TRY(xml_read(in, "reading AMF", MEND_XML,
                 &(xml_listener){.user = job, .open = on_open, .text = on_text, .close = on_close}));
    build->made.metres = job->metres > 0 ? job->metres : 1e-3;
    bool *is_placed = NEW(bool, job->store.graph.group_count);
    ssk_status status = is_placed ? link_groups(job, is_placed) : SSK_NO_MEMORY;
    free(is_placed);
    return status == SSK_OK ? store_build(&job->store, build) : status;
}

ssk_status amf_read(input *in, builder *build) {
    reading job = {0};
    ssk_status status = read_and_build(&job, in, build);
    store_free(&job.store);
    free(job.ids.labels);
    free(job.instances);
    free(job.volumes);
    return status;
}
