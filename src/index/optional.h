/* The spaces that an index has only if it was asked for them. */
#ifndef INDEX_OPTIONAL_H
#define INDEX_OPTIONAL_H

#include "index/spaces.h"
#include "shapeseek/index.h"
#include "siglip/siglip.h"

/* The places of the SSK_WITH_ bits. */
enum { OPTIONAL_SCANS, OPTIONAL_WORDS, OPTIONAL_PHOTOS };

enum { OPTIONAL_BITS = 8 }; /* of their stored values */

typedef struct viewer_kind viewer_kind;

typedef struct {
    const char *name;
    /* The model that a new space starts with. */
    ssk_status (*obtain)(const ssk_options *options, space_model *model);
    /* Verifies a model's file, and takes it over even on failure. */
    ssk_status (*parse)(ssk_buffer file, space_model *model);
    bool outlasts_rebuild; /* its model and vectors do. Otherwise a rebuild obtains the model anew */
    /* What fills the space once the shapes are stored; NULL if it is described along with them. */
    const viewer_kind *viewer;
} optional_space;

extern const optional_space OPTIONAL_SPACES[SSK_SPACE_COUNT];

static inline unsigned optional_bit(int place) { return 1U << place; }
/* Its number is fixed, so that its rows can be told even if the list of spaces is lost. */
static inline int64_t optional_number(int place) { return FIRST_OPTIONAL_NUMBER + place; }
/* NULL if the index lacks it. */
static inline space *optional_find(const index_file *file, int place) {
    return space_named(file, OPTIONAL_SPACES[place].name);
}
/* -1 for a space that is not among them. */
int optional_place(const space *asked);
/* The SSK_WITH_ bits of the spaces that the index has. */
unsigned optional_bits(const index_file *file);

/* ---- These need a transaction ---- */

ssk_status optional_add(index_file *file, int place, const space_model *model);
/* The model of any space that has one of its own. `model` always needs space_model_free(). */
ssk_status optional_read_model(index_file *file, const space *of, space_model *model);
/* A stored model's file, to be read in ranges. It points into itself, and so is never copied. */
typedef struct {
    siglip_source source;
    index_file *file;
    int64_t number;
} stored_source;

ssk_status optional_source(index_file *file, int place, stored_source *made);

/* For each space that the index has, the entries that it has yet to describe. */
ssk_status optional_count_missing(index_file *file, size_t missing[SSK_SPACE_COUNT]);

#endif
