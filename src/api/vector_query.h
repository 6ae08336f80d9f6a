/* A query whose path names a NumPy file, which may hold a cloud or descriptors. */
#ifndef API_VECTOR_QUERY_H
#define API_VECTOR_QUERY_H

#include "shapeseek/index.h"

#include <stdbool.h>

/* Sets `is_vector`, and then answers the query, unless its file is to be read as a shape or an image. */
ssk_status search_if_vector(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results,
                            bool *is_vector);

#endif
