/* The space of --with words: what a shape looks like, as SigLIP's vectors of a few views. Words, a photo of a
 * kind of thing and another shape can each be scored against them. Position, turn and scale do not matter,
 * and nothing depends on the rest of the collection.
 *
 * A shape's `views` are [LOOK_VIEWS][width] floats, where width is the SigLIP model's. They are SigLIP's own
 * unit vectors, and may be stored in 8 bits. */
#ifndef LOOKS_LOOKS_H
#define LOOKS_LOOKS_H

#include "geometry/shape.h"
#include "siglip/siglip.h"

/* Raise the version whenever the same shape and SigLIP model would give other vectors. */
enum { LOOKS_VERSION = 2, LOOK_VIEWS = 2, LOOK_MOST_WIDTH = 1536 };

/* The installed constants. They never change, so threads may share them. */
typedef struct look_tables look_tables;

ssk_status look_tables_load(const siglip_facts *model, look_tables **loaded);
void look_tables_free(look_tables *unused);

/* Serves one thread at a time. */
typedef struct look_describer look_describer;

/* `tables` and `pictures` must outlast it. `lane` is as for siglip_describe_view(). */
ssk_status look_describer_create(const look_tables *tables, siglip_tower *pictures, int lane,
                                 look_describer **created);
void look_describer_free(look_describer *unused);

/* Of a mesh or a cloud, in any units, without its strays. */
ssk_status looks_of_shape(look_describer *self, const shape *whole, float *views);

typedef struct {
    enum { LOOK_FOR_WORDS, LOOK_FOR_PHOTO, LOOK_FOR_SHAPE } kind;
    /* Finds the candidates: the shapes that have a view whose dot product with this is among the largest. */
    float vector[LOOK_MOST_WIDTH];
    float gist[LOOK_MOST_WIDTH]; /* of a shape */
} look_query;

int looks_gist_width(const look_tables *tables);

/* `words` are UTF-8, as typed. */
ssk_status look_for_words(const look_tables *tables, siglip_tower *texts, const char *words,
                          look_query *query);
ssk_status look_for_photo(look_describer *self, const struct image *photo, look_query *query);
/* `views` are fresh or stored. */
void look_for_shape(const look_tables *tables, const float *views, look_query *query);
/* Builds, from zeros, a query whose score is a weighted sum of those of several shapes. It finds
 * no candidates. */
void look_add_example(const look_tables *tables, const float *views, float weight, look_query *query);

/* A candidate's score, from -1 to 1. A shape scores 1 against itself. Words and photos score far less. A
 * shape's takes 20 microseconds. */
float looks_score(const look_tables *tables, const look_query *query, const float *views);

/* What ranks a candidate for a shape, given the cosine of the two descriptors and looks_score(). */
float looks_join(float descriptors, float looks);

#endif
