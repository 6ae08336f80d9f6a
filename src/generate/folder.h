/* Writing procedural shapes as a labelled folder. */
#ifndef GENERATE_FOLDER_H
#define GENERATE_FOLDER_H

#include "base/error.h"

typedef struct {
    const char *root;
    size_t count, families;
    uint64_t seed;
} generated_set;

/* Writes nothing if that would replace a file that was not generated. */
ssk_status generate_folder(const generated_set *set, const ssk_options *options);

#endif
