/* Reading XML through its module, and finding things by the names that it gives them. */
#ifndef FORMATS_SCENE_XML_H
#define FORMATS_SCENE_XML_H

#include "formats/scene/mend.h"
#include "formats/scene/xml_module.h"

#include <string.h>

/* `purpose` is as for module_load(). */
ssk_status xml_read(input *in, const char *purpose, mending kind, xml_listener *listener);

static inline bool xml_is(const char *text, const char *wanted) {
    return *text == *wanted && strcmp(text, wanted) == 0;
}

/* The value of an attribute, whatever its prefix; "" where it is absent. */
const char *xml_attribute(const char **attributes, const char *name);

typedef struct {
    uint64_t name; /* a hash */
    size_t number, value;
} xml_label;

/* Starts as zeros. All labels are added before the first is sought. */
typedef struct {
    xml_label *labels;
    size_t count, capacity;
    bool sorted;
} xml_labels;

ssk_status xml_label_add(xml_labels *list, xml_label label);
const xml_label *xml_label_find(xml_labels *list, uint64_t name, size_t number);

#endif
