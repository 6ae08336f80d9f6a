/* A shape's file that is a ZIP archive, as a 3MF is. */
#ifndef FORMATS_PACKAGE_H
#define FORMATS_PACKAGE_H

#include "formats/input.h"

typedef struct package package;

ssk_status package_open(input *in, package **opened);
/* Takes NULL too. */
void package_close(package *unused);

/* The members are sorted by name. A name is in UTF-8, and has no slash at its start. */
size_t package_count(const package *pack);
const char *package_name(const package *pack, size_t number);

/* A member's content, under the limit on the package's expansion. It may outlast the package. */
ssk_status package_open_member(package *pack, size_t number, byte_stream **opened);
/* Has `use` read a member, and verifies its checksum. The message of a failure starts with its name. */
ssk_status package_read(package *pack, size_t number, ssk_status (*use)(input *content, void *user),
                        void *user);

#endif
