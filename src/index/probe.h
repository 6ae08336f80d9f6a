/* A query as a search needs it: its whole and its largest parts, each with a vector. */
#ifndef INDEX_PROBE_H
#define INDEX_PROBE_H

#include "encode/encode.h"
#include "index/handle.h"
#include "index/reread.h"

enum { MOST_QUERY_PARTS = 32 };

typedef struct {
    entry_item facts;
    const float *vector;
    shape mesh; /* empty for an image, for a descriptor, and until an entry's file is read */
} probe_item;

/* Starts as zeros, and needs probe_free() even after a failure. */
typedef struct {
    probe_item *items; /* the whole comes first */
    size_t count;
    const ssk_model *model; /* that made the vectors; NULL for an entry's */
    bool is_descriptor;
    /* Of an entry: */
    int32_t key;
    ssk_entry entry;

    /* What the vectors lie in. */
    encoding encoded;
    entry_content content;
} probe;

ssk_status probe_of_input(ssk_model *encoder, encode_input input, probe *made);
ssk_status probe_of_descriptor(const ssk_model *maker, const float *descriptor, probe *made);
/* Inside index_read(). */
ssk_status probe_of_entry(ssk_index *index, uint64_t id, probe *made);
/* Gives an entry's items their meshes, from its file. */
ssk_status probe_read_meshes(probe *target, const ssk_options *options);
void probe_free(probe *unused);

#endif
