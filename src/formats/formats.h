/* What a reader needs, and the choice of one. */
#ifndef FORMATS_FORMATS_H
#define FORMATS_FORMATS_H

#include "formats/plain/readers.h"
#include "formats/scalar.h"
#include "formats/scene/readers.h"

/* The format that the file's start shows beyond doubt, or NULL. Fails where it shows that this is no shape.
 * Consumes nothing. */
ssk_status sniff_format(input *in, const format_traits **shown);

/* shape_parse() and shape_is_recognised() for any origin. The message of a failure does not name the file. */
ssk_status shape_parse_from(const file_origin *from, const char *path, shape *result);
bool shape_is_recognised_in(const file_origin *from, const char *path);

#endif
