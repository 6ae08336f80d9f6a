/* An index's spaces and their models. All of this needs a transaction. */
#ifndef INDEX_SPACES_H
#define INDEX_SPACES_H

#include "encode/encoder.h"
#include "index/file.h"

/* Whole files; their parts, with the same model; and the sides of both. */
#define SHAPES_SPACE "shapes"
#define PARTS_SPACE "parts"
#define SCANS_SPACE "scans"

enum { MODEL_CHUNK_BYTES = 16 << 20 };

/* Fills file->spaces. An older format knows the width only from its model: see space_adopt_model(). */
ssk_status spaces_load(index_file *file);
/* NULL if there is none. It lasts until the spaces change. */
space *space_named(const index_file *file, const char *name);

typedef struct {
    const char *name;
    const neural_model *model; /* its file is stored as it is, in whatever precision that has */
    int bits;                  /* of a vector's stored values: 32, 16 or 8 */
    size_t chunk_bytes;        /* 0 where the model is that of shapes, which is stored once */
} space_kind;

/* A new space is empty. */
ssk_status space_add(index_file *file, const space_kind *kind);
ssk_status space_add_scans(index_file *file, const neural_model *sides);
/* The entries stay, and so do the other spaces. */
ssk_status space_drop(index_file *file, const space *dropped);

/* Makes a blank file an empty index with the spaces of shapes and parts. It takes a transaction of its own.
 */
ssk_status spaces_start(index_file *file, const neural_model *model);

/* The model of the space with this number, which is 0 for shapes. It works before spaces_load(). */
ssk_status space_read_model(index_file *file, int64_t number, const ssk_options *options,
                            ssk_model **encoder);
/* Returns whether `model` is the space's own. */
bool space_adopt_model(space *target, const neural_model *model);

#endif
