#include "looks/meaning.h"

#include "base/memory.h"
#include "nn/op.h"
#include "simd.h"

static const float WORDS_SHARE = 0.45F; /* of a gist's square */
/* Some views suit all words a little, such as those of things that are easy to name. */
static const float MEAN_WORD_SHARE = 0.85F;
/* A photo also shows colours and a room, which no view has. Its likely words leave those out. */
static const float PHOTO_WORDS_WEIGHT = 2;

ssk_status meaning_load(meaning *loaded) {
    const constants *from = &loaded->installed;
    TRY(constants_load("meaning.safetensors", &loaded->installed));
    TRY(constants_find(from, "model", 2, 0, &loaded->model));
    TRY(constants_find(from, "mean_view", MEANING_WIDTH, 0, &loaded->mean_view));
    TRY(constants_find(from, "mean_word", MEANING_WIDTH, 0, &loaded->mean_word));
    TRY(constants_find(from, "axes", MEANING_WIDTH, MEANING_AXES, &loaded->axes));
    TRY(constants_find(from, "whitening", MEANING_AXES, MEANING_AXES, &loaded->whitening));
    TRY(constants_find(from, "words", MEANING_WORDS, MEANING_WIDTH, &loaded->words));
    TRY(constants_find(from, "word_places", MEANING_AXES, MEANING_WORDS, &loaded->word_places));
    return constants_find(from, "usual_roots", MEANING_WORDS, 0, &loaded->usual_roots);
}

void set_length(float *vector, int width, float length) {
    float scale = length / fmaxf(sqrtf(simd.dot(vector, vector, width)), 1e-20F);
    for (int i = 0; i < width; i++)
        vector[i] *= scale;
}

/* y[rows][columns] = x[rows][depth] matrix[depth][columns] */
static void multiply(float *y, const float *x, int rows, const float *matrix, int depth, int columns) {
    simd.product(&(simd_product){.a = x,
                                 .b = matrix,
                                 .c = y,
                                 .a_row = (size_t)depth,
                                 .a_step = 1,
                                 .b_row = (size_t)columns,
                                 .c_row = (size_t)columns,
                                 .rows = rows,
                                 .depth = depth,
                                 .columns = columns,
                                 .alpha = 1});
}

/* y[rows] = matrix[rows][depth] x[depth] */
static void apply(float *y, const float *matrix, int rows, int depth, const float *x) {
    for (int r = 0; r < rows; r++)
        y[r] = simd.dot(matrix + (size_t)r * (size_t)depth, x, depth);
}

static void cosines_to_chances(float *values, int count) {
    float most = -INFINITY, total = 0;
    for (int i = 0; i < count; i++)
        most = MAX(most, values[i]);
    for (int i = 0; i < count; i++)
        total += values[i] = expf(MEANING_SHARPNESS * (values[i] - most));
    for (int i = 0; i < count; i++)
        values[i] /= total;
}

/* Both views share one softmax, so the one that is better recognised has the say. */
void meaning_gist(const meaning *known, const float *views, float gist[GIST_WIDTH]) {
    float centred[2 * MEANING_WIDTH], places[2 * MEANING_AXES], chances[2 * MEANING_WORDS];
    float *roots = gist + MEANING_AXES;
    for (int i = 0; i < MEANING_WIDTH; i++) {
        centred[i] = views[i] - known->mean_view[i];
        centred[MEANING_WIDTH + i] = views[MEANING_WIDTH + i] - known->mean_view[i];
    }
    multiply(places, centred, 2, known->axes, MEANING_WIDTH, MEANING_AXES);
    multiply(chances, places, 2, known->word_places, MEANING_AXES, MEANING_WORDS);
    cosines_to_chances(chances, 2 * MEANING_WORDS);
    for (int i = 0; i < MEANING_WORDS; i++)
        roots[i] = sqrtf(chances[i] + chances[MEANING_WORDS + i]) - known->usual_roots[i];
    nn_add_scaled(places, places + MEANING_AXES, MEANING_AXES, 1);
    multiply(gist, places, 1, known->whitening, MEANING_AXES, MEANING_AXES);
    set_length(gist, MEANING_AXES, sqrtf(1 - WORDS_SHARE));
    set_length(roots, MEANING_WORDS, sqrtf(WORDS_SHARE));
}

/* The first part of a gist is linear in the views, so this is its transpose. */
void meaning_of_gist(const meaning *known, const float gist[GIST_WIDTH], float vector[MEANING_WIDTH]) {
    float place[MEANING_AXES];
    apply(place, known->whitening, MEANING_AXES, MEANING_AXES, gist);
    apply(vector, known->axes, MEANING_WIDTH, MEANING_AXES, place);
    set_length(vector, MEANING_WIDTH, 1);
}

static void limit_length(float vector[MEANING_WIDTH]) {
    if (simd.dot(vector, vector, MEANING_WIDTH) > 1)
        set_length(vector, MEANING_WIDTH, 1);
}

void meaning_of_words(const meaning *known, float vector[MEANING_WIDTH]) {
    nn_add_scaled(vector, known->mean_word, MEANING_WIDTH, -MEAN_WORD_SHARE);
    limit_length(vector);
}

void meaning_of_photo(const meaning *known, float vector[MEANING_WIDTH]) {
    float chances[MEANING_WORDS], likely[MEANING_WIDTH];
    apply(chances, known->words, MEANING_WORDS, MEANING_WIDTH, vector);
    cosines_to_chances(chances, MEANING_WORDS);
    multiply(likely, chances, 1, known->words, MEANING_WORDS, MEANING_WIDTH);
    nn_add_scaled(vector, likely, MEANING_WIDTH, PHOTO_WORDS_WEIGHT);
    limit_length(vector);
}
