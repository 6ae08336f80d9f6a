/* Puts right, on their way to a strict parser, the slips that writers make in names. */
#ifndef FORMATS_SCENE_MEND_H
#define FORMATS_SCENE_MEND_H

#include "formats/input.h"

/* In both, a byte that is not UTF-8 is taken as Latin-1. */
typedef enum {
    MEND_JSON,          /* half a surrogate pair */
    MEND_XML,           /* a bare &, and control characters */
    MEND_XML_VALUES_TOO /* and a bare < or " in an attribute named "value" */
} mending;

/* Starts as zeros, but for the first three. */
typedef struct {
    input *in;
    size_t left; /* the most that it may still take from there */
    mending kind;
    bool in_value;
    size_t at, end;
    char held[4096];
} mender;

/* Gives the next bytes, and 0 at the end. `most` is at least 16. */
size_t mend_read(void *bytes, size_t most, void *text_mender);

#endif
