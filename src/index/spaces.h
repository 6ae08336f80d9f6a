/* An index's spaces and their models. All of this needs a transaction. */
#ifndef INDEX_SPACES_H
#define INDEX_SPACES_H

#include "encode/encoder.h"
#include "index/file.h"

/* Whole files; their parts, with the same model; and those of optional.h. */
#define SHAPES_SPACE "shapes"
#define PARTS_SPACE "parts"
#define SCANS_SPACE "scans"
#define WORDS_SPACE "words"
#define PHOTOS_SPACE "photos"

enum { SHAPES_NUMBER, PARTS_NUMBER, FIRST_OPTIONAL_NUMBER };

/* SQLite reaches the middle of a chunk only through all that comes before it. */
enum { MODEL_CHUNK_BYTES = 4 << 20 };

/* Fills file->spaces. An older format knows the width only from its model: see space_adopt_model(). */
ssk_status spaces_load(index_file *file);
/* NULL if there is none. It lasts until the spaces change. */
space *space_named(const index_file *file, const char *name);

/* A model as an index stores it. */
typedef struct {
    ssk_buffer file; /* in whatever precision it has */
    char checksum[sizeof((space *)0)->checksum];
    int width;
    neural_model *network; /* that holds the file, if it is such a model */
} space_model;

/* Only looks at `network`, and is never freed. */
space_model space_model_of(const neural_model *network);
/* Takes over a reference to it. */
space_model space_model_holding(neural_model *network);
void space_model_free(space_model *unused);

typedef struct {
    const char *name;
    int64_t number;
    space_model model;
    int bits;           /* of a vector's stored values: 32, 16 or 8 */
    size_t chunk_bytes; /* 0 where the model is that of shapes, which is stored once */
} space_kind;

/* A new space is empty. */
ssk_status space_add(index_file *file, const space_kind *kind);
/* Empties it again. */
ssk_status space_clear(index_file *file, const space *cleared);
/* The entries stay, and so do the other spaces. */
ssk_status space_drop(index_file *file, const space *dropped);

/* Makes a blank file an empty index with the spaces of shapes and parts. It takes a transaction of its own.
 */
ssk_status spaces_start(index_file *file, const neural_model *model);

/* Arranges the rows of every large space, in transactions of its own. */
ssk_status spaces_arrange(index_file *file, const ssk_options *options);

/* The model's file of the space with this number: its size, a range of it, or all of it, which the caller
 * frees after a success. They work before spaces_load(). */
ssk_status space_file_size(index_file *file, int64_t number, size_t *size);
ssk_status space_read_range(index_file *file, int64_t number, size_t offset, size_t size, void *bytes);
ssk_status space_read_file(index_file *file, int64_t number, ssk_buffer *whole);
/* Makes the outcome of parsing such a file the index's own. */
ssk_status space_model_status(index_file *file, ssk_status status);
ssk_status space_read_model(index_file *file, int64_t number, const ssk_options *options,
                            ssk_model **encoder);
/* Returns whether `model` is the space's own. */
bool space_adopt_model(space *target, const neural_model *model);

#endif
