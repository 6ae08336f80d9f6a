/* From a batch of files to what their entries hold: items, and vectors in each of the index's spaces. */
#ifndef INDEX_DESCRIBE_H
#define INDEX_DESCRIBE_H

#include "encode/encode.h"
#include "index/entries.h"

/* Those of an assembly's parts that get sides: the largest. */
enum { MOST_PARTS_WITH_SIDES = 256 };

typedef struct file_extras file_extras;

/* Starts as zeros but for the first three, and needs description_free(). */
typedef struct {
    index_file *file; /* whose parts are not described again */
    ssk_model *encoder;
    neural_model *sides; /* NULL in an index that is not for scans */

    encoding encoded;
    file_extras *extras; /* one an input */
    size_t count;
} description;

/* As encode(), outside any transaction. `request` gives the inputs and the progress. */
ssk_status description_make(description *made, encode_request request);
/* Of an input that has not failed. It fills the size, the items, the spaces and the surfels. `content` always
 * needs entry_content_free(). */
ssk_status description_content(const description *made, size_t input, reading read_with,
                               entry_content *content);
void description_free(description *unused);

#endif
