/* Descriptors that the caller holds: searching with one, reading an entry's, and scoring a set of them. */
#ifndef SHAPESEEK_DESCRIPTORS_H
#define SHAPESEEK_DESCRIPTORS_H

#include "index.h"
#include "scoring.h"

/* ssk_search_query() with `size` numbers of any length but 0, from the index's present model. `query` gives
 * the filter and the rest, and may be NULL. A query's `path` may also name a NumPy file of one such vector,
 * or one row of a matrix as FILE.npy#ROW. */
SSK_API ssk_status ssk_search_vector(ssk_index *index, const float *vector, size_t size,
                                     const ssk_query *query, size_t count, ssk_results *results);

/* The floats that the index holds for an entry's whole shape. SSK_INVALID if the entry is gone. */
SSK_API ssk_status ssk_index_descriptor(ssk_index *index, uint64_t id, ssk_buffer *descriptor);

/* Descriptors from any source, a row each. Set `file`, or else the fields after it. */
typedef struct {
    const char *file;  /* a NumPy matrix. The ".txt" file beside it has its rows' paths, one a line */
    const float *rows; /* [count][width] */
    size_t count, width;
    /* One of these, for each row. A path may be relative, may have moved, and may lack its extension. */
    const char *const *paths;
    const int64_t *labels; /* the evaluation then has no `data` */
    uint64_t reserved[4];
} ssk_descriptors;

/* As ssk_evaluate(), by the rows' cosines. No shape is read, and one that has no row is skipped. The
 * evaluation's `data` may also be a NumPy file of labels, one a row. */
SSK_API ssk_status ssk_evaluate_descriptors(const ssk_descriptors *descriptors,
                                            const ssk_evaluation *evaluation, const ssk_options *options,
                                            ssk_report *report);

#endif
