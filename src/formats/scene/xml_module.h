/* What the optional XML module offers: the elements of a text. Nothing that
 * the XML refers to is opened. */
#ifndef FORMATS_SCENE_XML_MODULE_H
#define FORMATS_SCENE_XML_MODULE_H

#include "shapeseek/base.h"

#include <stdbool.h>

/* Elements' names come without their prefixes. A callback's failure ends the parse, and is passed on. */
typedef struct {
    void *user;
    /* `attributes` is a name, its value, the next name and so on, and then NULL. */
    ssk_status (*open)(void *user, const char *element, const char **attributes);
    void (*text)(void *user, const char *text, int length); /* may be NULL */
    ssk_status (*close)(void *user, const char *element);   /* may be NULL */
    char cause[200];                                        /* of the module's own failure */
} xml_listener;

/* Gives the next bytes of a text, and 0 at its end. */
typedef size_t xml_source(void *bytes, size_t most, void *user);

typedef struct {
    /* The text is UTF-8, whatever it says of itself: exporters often misstate their encoding. */
    ssk_status (*parse)(xml_source *give, void *user, xml_listener *listener);
} xml_module;

#endif
