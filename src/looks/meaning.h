/* What was learnt about SigLIP's vectors of our views: what they all share, which of their differences tell
 * kinds of things apart, and which common words they suggest. */
#ifndef LOOKS_MEANING_H
#define LOOKS_MEANING_H

#include "looks/constants.h"

enum {
    MEANING_WIDTH = 768,
    MEANING_AXES = 256,
    MEANING_WORDS = 512,
    GIST_WIDTH = MEANING_AXES + MEANING_WORDS
};

/* What turns SigLIP's cosines into the logarithms of odds. */
#define MEANING_SHARPNESS 100.0F

/* A view's place is where it lies from the mean view, along the axes in which views differ most. */
typedef struct {
    constants installed;
    const float *model;                 /* the scale and the bias of the SigLIP that this is about */
    const float *mean_view, *mean_word; /* [MEANING_WIDTH] */
    const float *axes;                  /* [MEANING_WIDTH][MEANING_AXES] */
    const float *whitening;             /* [MEANING_AXES][MEANING_AXES] */
    const float *words;                 /* [MEANING_WORDS][MEANING_WIDTH], less their mean */
    const float *word_places;           /* [MEANING_AXES][MEANING_WORDS] */
    const float *usual_roots;           /* [MEANING_WORDS]: the mean root of each word's chance */
} meaning;

/* `loaded->installed` needs constants_free() even after a failure. */
ssk_status meaning_load(meaning *loaded);

/* What shapes are compared by, from two views, [2][MEANING_WIDTH]. Its length is 1. */
void meaning_gist(const meaning *known, const float *views, float gist[GIST_WIDTH]);
/* A vector whose dot product with a view foretells that of their gists. */
void meaning_of_gist(const meaning *known, const float gist[GIST_WIDTH], float vector[MEANING_WIDTH]);

/* Both change a vector of SigLIP's into one that ranks views better, whose length is at most 1. */
void meaning_of_words(const meaning *known, float vector[MEANING_WIDTH]);
void meaning_of_photo(const meaning *known, float vector[MEANING_WIDTH]);

/* Scales it to that length, unless it is all zeros. */
void set_length(float *vector, int width, float length);

#endif
