/* The volumes that a slicer's 3MF project holds but does not print: modifiers, negative parts, and support
 * blockers and enforcers. */
#ifndef FORMATS_SCENE_THREEMF_SLICER_H
#define FORMATS_SCENE_THREEMF_SLICER_H

#include "formats/scene/xml.h"

typedef struct {
    size_t object, first, last;
} triangle_range;

/* Starts as zeros. */
typedef struct {
    triangle_range *ranges; /* PrusaSlicer's, to be left out of an object's one mesh */
    size_t range_count, range_capacity;
    xml_labels by_place, by_id; /* Bambu Studio's and OrcaSlicer's parts of each object */
    triangle_range volume;      /* the one being read */
    size_t part_count;
    bool in_volume;
} slicer_settings;

bool slicer_is_settings(const char *member);
/* Takes each element of such a member. */
ssk_status slicer_read_element(slicer_settings *settings, const char *element, const char **attributes);
/* Whether an object's component at `place`, which is the object `part`, is left out. */
bool slicer_hides_component(slicer_settings *settings, size_t object, size_t place, size_t part);
/* Whether an object's metadata of this name, if true, is Cura's mark for such a volume. */
bool slicer_is_helper_mark(const char *name);
void slicer_settings_free(slicer_settings *unused);

#endif
