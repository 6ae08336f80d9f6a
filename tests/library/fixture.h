/* A scratch folder with two small untrained models, "shapes.model" and "photos.model", ten labelled shapes
 * in "parts", their index "parts.index", "photo.png", and a link to SOURCE_DIR's "models". */
#ifndef TESTS_LIBRARY_FIXTURE_H
#define TESTS_LIBRARY_FIXTURE_H

#include "../shape/support.h"

#define A_PART "parts/wedge/0.off"

enum { PART_COUNT = 10, MOST_FLOATS = 512, PHOTO_WIDTH = 41, PHOTO_HEIGHT = 30 };

/* The floats past the model's width are zeros. */
typedef struct {
    float values[MOST_FLOATS];
} descriptor;

int enter_fixture(void **state);
#define RUN_IN_FIXTURE(tests) cmocka_run_group_tests(tests, enter_fixture, leave_scratch)

/* A_PART, as arrays. */
extern const ssk_shape wedge;
/* The pixels of a PNG file that this writes. They last until the next call. */
ssk_image write_photo(const char *path, int channels);

ssk_model *open_model(const char *path, ssk_options options);
descriptor describe(ssk_model *model, const char *path);
void expect_same(descriptor found, descriptor wanted);
void expect_failure(ssk_status found, ssk_status wanted, const char *cause);
bool same_results(const ssk_results *a, const ssk_results *b);

#endif
