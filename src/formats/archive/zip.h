/* The one way into a ZIP archive. docs/formats.md says why no library reads its directory. Messages do not
 * name the archive. */
#ifndef FORMATS_ARCHIVE_ZIP_H
#define FORMATS_ARCHIVE_ZIP_H

#include "formats/archive/directory.h"
#include "formats/stream.h"

enum { ZIP_STORED = 0, ZIP_DEFLATE = 8, ZIP_DEFLATE64 = 9 }; /* methods */

/* Narrows `bytes` to where the members lie. Free the directory in any case. */
ssk_status zip_read_directory(file_span *bytes, directory *list);
ssk_status zip_packed_bytes(file_span bytes, const member *wanted, file_span *packed);
/* The content, checked against the directory's size and checksum. */
ssk_status zip_open_member(file_span bytes, const member *wanted, byte_stream **opened);

#endif
