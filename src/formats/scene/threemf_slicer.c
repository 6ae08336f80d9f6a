#include "formats/scene/threemf_slicer.h"

#include "base/memory.h"
#include "formats/scene/names.h"

enum { MAX_VOLUMES = 1000000 };

bool slicer_is_settings(const char *member) {
    /* Slic3r_PE_model.config, and the like of PrusaSlicer's relatives. */
    return name_starts_with(member, "metadata/") &&
           (name_ends_with(member, "_model.config") || name_ends_with(member, "/model_settings.config"));
}

static ssk_status read_part(slicer_settings *settings, const char **attributes) {
    const char *subtype = xml_attribute(attributes, "subtype");
    bool hidden = *subtype && !xml_is(subtype, "normal_part");
    size_t id = 0;
    text_count(xml_attribute(attributes, "id"), &id);
    TRY(xml_label_add(&settings->by_place,
                      (xml_label){settings->volume.object, settings->part_count++, 2 * id + hidden}));
    return xml_label_add(&settings->by_id, (xml_label){settings->volume.object, id, hidden});
}

static ssk_status read_volume_setting(slicer_settings *settings, const char **attributes) {
    const char *key = xml_attribute(attributes, "key"), *value = xml_attribute(attributes, "value");
    if (!(xml_is(key, "volume_type") && !xml_is(value, "ModelPart")) &&
        !(xml_is(key, "modifier") && xml_is(value, "1")))
        return SSK_OK;
    settings->in_volume = false;
    TRY(RESERVE(settings->ranges, settings->range_capacity, settings->range_count + 1));
    settings->ranges[settings->range_count++] = settings->volume;
    return SSK_OK;
}

ssk_status slicer_read_element(slicer_settings *settings, const char *element, const char **attributes) {
    if (settings->range_count + settings->by_id.count > MAX_VOLUMES)
        return FAIL(SSK_UNSUPPORTED, "more than the limit of %d parts", MAX_VOLUMES);
    if (xml_is(element, "metadata"))
        return settings->in_volume ? read_volume_setting(settings, attributes) : SSK_OK;
    if (xml_is(element, "part"))
        return read_part(settings, attributes);
    if (xml_is(element, "volume"))
        settings->in_volume = text_count(xml_attribute(attributes, "firstid"), &settings->volume.first) &&
                              text_count(xml_attribute(attributes, "lastid"), &settings->volume.last);
    if (xml_is(element, "object")) {
        settings->in_volume = false;
        settings->part_count = settings->volume.object = 0;
        text_count(xml_attribute(attributes, "id"), &settings->volume.object);
    }
    return SSK_OK;
}

/* Parts that share a mesh share their id, and only their order tells them apart. */
bool slicer_hides_component(slicer_settings *settings, size_t object, size_t place, size_t part) {
    const xml_label *found = xml_label_find(&settings->by_place, object, place);
    if (!found || found->value / 2 != part)
        found = xml_label_find(&settings->by_id, object, part);
    return found && found->value % 2;
}

bool slicer_is_helper_mark(const char *name) {
    return xml_is(name, "cura:anti_overhang_mesh") || xml_is(name, "cura:support_mesh") ||
           xml_is(name, "cura:cutting_mesh") || xml_is(name, "cura:infill_mesh");
}

void slicer_settings_free(slicer_settings *unused) {
    free(unused->ranges);
    free(unused->by_place.labels);
    free(unused->by_id.labels);
}
