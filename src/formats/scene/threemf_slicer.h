/* What a slicer's project says of its objects: their names, and what each of their volumes is for. */
#ifndef FORMATS_SCENE_THREEMF_SLICER_H
#define FORMATS_SCENE_THREEMF_SLICER_H

#include "formats/scene/cut.h"
#include "formats/scene/xml.h"

/* Helpers are modifiers, and support blockers and enforcers. */
typedef enum { VOLUME_PRINTED, VOLUME_NEGATIVE, VOLUME_HELPER } volume_role;

/* One of PrusaSlicer's volumes: triangles of an object's one mesh, up to `end`. */
typedef struct {
    size_t object, first, end;
    volume_role role;
} slicer_volume;

typedef struct {
    size_t id;
    char name[SHAPE_NAME_SIZE + 4]; /* with room to finish a letter */
} slicer_object;

/* Starts as zeros. */
typedef struct {
    slicer_object *objects;
    slicer_volume *volumes; /* those of an object are together */
    size_t object_count, object_capacity, volume_count, volume_capacity;
    xml_labels by_place, by_id; /* Bambu Studio's and OrcaSlicer's parts of each object */
    size_t part_count;
    enum { IN_OTHER, IN_OBJECT, IN_VOLUME } within;
} slicer_settings;

bool slicer_is_settings(const char *member);
/* Takes each element of such a member. */
ssk_status slicer_read_element(void *slicer, const char *element, const char **attributes);
/* Of an object's component at `place`, which is the object `part`. */
volume_role slicer_role_of_component(slicer_settings *settings, size_t object, size_t place, size_t part);
/* Whether an object's metadata of this name, if true, is Cura's mark for a helper. */
bool slicer_is_helper_mark(const char *name);
void slicer_settings_free(slicer_settings *unused);

/* Takes one of a PrusaSlicer volume's settings, which its AMF files have too. */
void slicer_set_role(volume_role *role, const char *key, const char *value);
/* Leaves the helpers out of a group's mesh, and cuts the negative volumes out of it. */
ssk_status slicer_apply_volumes(mesh_store *store, size_t group, const slicer_volume *volumes, size_t count);

#endif
