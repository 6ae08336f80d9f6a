/* Files whose content is another file: part.stl.gz, and a zipped STEP or AMF. */
#ifndef FORMATS_WRAPPING_H
#define FORMATS_WRAPPING_H

#include "formats/input.h"

/* As input_open_from(), but gives what is inside such a file. */
ssk_status input_open_unwrapped(input *in, const file_origin *from, const char *path);

#endif
