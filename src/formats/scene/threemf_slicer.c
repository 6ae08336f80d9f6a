#include "formats/scene/threemf_slicer.h"

#include "base/memory.h"
#include "formats/scene/names.h"

#include <stdio.h>

enum { MAX_VOLUMES = 1000000, ROLES = VOLUME_HELPER + 1 };

bool slicer_is_settings(const char *member) {
    /* Slic3r_PE_model.config, and the like of PrusaSlicer's relatives. */
    return name_starts_with(member, "metadata/") &&
           (name_ends_with(member, "_model.config") || name_ends_with(member, "/model_settings.config"));
}

static ssk_status read_part(slicer_settings *settings, size_t object, const char **attributes) {
    const char *subtype = xml_attribute(attributes, "subtype");
    volume_role role = !*subtype || xml_is(subtype, "normal_part") ? VOLUME_PRINTED
                       : xml_is(subtype, "negative_part")          ? VOLUME_NEGATIVE
                                                                   : VOLUME_HELPER;
    size_t id = 0;
    text_count(xml_attribute(attributes, "id"), &id);
    TRY(xml_label_add(
        &settings->by_place,
        (xml_label){.name = object, .number = settings->part_count++, .value = ROLES * id + role}));
    return xml_label_add(&settings->by_id, (xml_label){.name = object, .number = id, .value = role});
}

static ssk_status read_volume(slicer_settings *settings, size_t object, const char **attributes) {
    size_t first, last;
    if (!text_count(xml_attribute(attributes, "firstid"), &first) ||
        !text_count(xml_attribute(attributes, "lastid"), &last))
        return SSK_OK;
    TRY(RESERVE(settings->volumes, settings->volume_capacity, settings->volume_count + 1));
    settings->volumes[settings->volume_count++] =
        (slicer_volume){.object = object, .first = first, .end = last + 1};
    settings->within = IN_VOLUME;
    return SSK_OK;
}

static ssk_status read_object(slicer_settings *settings, const char **attributes) {
    TRY(RESERVE(settings->objects, settings->object_capacity, settings->object_count + 1));
    slicer_object *added = settings->objects + settings->object_count++;
    *added = (slicer_object){0};
    text_count(xml_attribute(attributes, "id"), &added->id);
    settings->part_count = 0;
    settings->within = IN_OBJECT;
    return SSK_OK;
}

/* A negative volume is marked as a modifier too, for older releases. */
void slicer_set_role(volume_role *role, const char *key, const char *value) {
    if (xml_is(key, "volume_type") && !xml_is(value, "ModelPart"))
        *role = xml_is(value, "NegativeVolume") ? VOLUME_NEGATIVE : VOLUME_HELPER;
    if (xml_is(key, "modifier") && xml_is(value, "1") && *role == VOLUME_PRINTED)
        *role = VOLUME_HELPER;
}

ssk_status slicer_read_element(void *slicer, const char *element, const char **attributes) {
    slicer_settings *settings = slicer;
    if (settings->object_count + settings->volume_count + settings->by_id.count > MAX_VOLUMES)
        return FAIL(SSK_UNSUPPORTED, "more than the limit of %d parts", MAX_VOLUMES);
    if (xml_is(element, "object"))
        return read_object(settings, attributes);
    if (!settings->object_count)
        return SSK_OK;
    slicer_object *object = settings->objects + settings->object_count - 1;
    if (xml_is(element, "metadata")) {
        const char *key = xml_attribute(attributes, "key"), *value = xml_attribute(attributes, "value");
        if (settings->within == IN_VOLUME)
            slicer_set_role(&settings->volumes[settings->volume_count - 1].role, key, value);
        if (settings->within == IN_OBJECT && xml_is(key, "name"))
            snprintf(object->name, sizeof object->name, "%s", value);
        return SSK_OK;
    }
    bool is_part = xml_is(element, "part"), is_volume = xml_is(element, "volume");
    if (is_part || is_volume || xml_is(element, "plate"))
        settings->within = IN_OTHER;
    return is_part     ? read_part(settings, object->id, attributes)
           : is_volume ? read_volume(settings, object->id, attributes)
                       : SSK_OK;
}

/* Parts that share a mesh share their id, and only their order tells them apart. */
volume_role slicer_role_of_component(slicer_settings *settings, size_t object, size_t place, size_t part) {
    const xml_label *found = xml_label_find(&settings->by_place, object, place);
    if (!found || found->value / ROLES != part)
        found = xml_label_find(&settings->by_id, object, part);
    return found ? (volume_role)(found->value % ROLES) : VOLUME_PRINTED;
}

static ssk_status apply_volumes(cutting *cut, mesh_store *store, size_t group, const slicer_volume *volumes,
                                size_t count) {
    placement unmoved = placement_scaling(1);
    for (const slicer_volume *volume = volumes; volume < volumes + count; volume++) {
        if (volume->role == VOLUME_NEGATIVE)
            TRY(cut_add(cut, store, group, volume->first, volume->end, &unmoved, true));
        if (volume->role != VOLUME_PRINTED)
            TRY(store_drop_triangles(store, group, volume->first, volume->end));
    }
    if (!cut->count)
        return SSK_OK;
    /* One by one, since any of them may be wound inside out. */
    size_t next = 0;
    for (const slicer_volume *volume = volumes; volume < volumes + count; volume++) {
        TRY(cut_add(cut, store, group, next, volume->end, &unmoved, false));
        next = MAX(next, volume->end);
    }
    TRY(cut_add(cut, store, group, next, SIZE_MAX, &unmoved, false));
    return cut_replace(cut, store, group);
}

ssk_status slicer_apply_volumes(mesh_store *store, size_t group, const slicer_volume *volumes, size_t count) {
    cutting cut = {0};
    ssk_status status = apply_volumes(&cut, store, group, volumes, count);
    cut_free(&cut);
    return status;
}

bool slicer_is_helper_mark(const char *name) {
    return xml_is(name, "cura:anti_overhang_mesh") || xml_is(name, "cura:support_mesh") ||
           xml_is(name, "cura:cutting_mesh") || xml_is(name, "cura:infill_mesh");
}

void slicer_settings_free(slicer_settings *unused) {
    free(unused->objects);
    free(unused->volumes);
    free(unused->by_place.labels);
    free(unused->by_id.labels);
}
