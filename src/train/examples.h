/* The shapes that a model learns from its teachers, each with what they make of it. The teachers are a
 * trained model and SigLIP, joined as a search with --with words joins them. */
#ifndef TRAIN_EXAMPLES_H
#define TRAIN_EXAMPLES_H

#include "base/store.h"
#include "source/collection.h"
#include "train/context.h"

enum { MOST_EXAMPLE_FILES = 50000 };

/* Single shapes come first: the files', and the generated machine parts. Members of families follow. */
typedef struct {
    size_t count, singles;
    shape *shapes;  /* the single ones, reduced */
    float *vectors; /* [count][width]: the model's descriptor and SigLIP's gist, in one unit vector */
    int width;
    content_hash fingerprint; /* of the shapes */
} example_set;

/* Leaves out the files that cannot be read, and single shapes that the model hardly tells from an earlier
 * one. The ranks share the work, and SigLIP's is kept in `store`. Free `set` even after a failure. */
ssk_status examples_gather(const training_context *context, neural_model *teacher, const path_list *files,
                           blob_store *store, example_set *set);
void examples_free(example_set *unused);

/* Both count the members of families from 0. Two in three are of named families, which SigLIP knows best. */
int example_family(size_t number, int families);
ssk_status example_generate(size_t number, int families, shape *made);

#endif
