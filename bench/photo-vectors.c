/* photo-vectors MODEL FILE...: writes each shape's or photo's vectors in the space for photos, as an int32
 * count and that many rows of floats. */
#include "photos/photos.h"
#include "source/fetch.h"

#include <stdio.h>
#include <stdlib.h>

static ssk_status write_rows(int count, const float *rows) {
    bool written = fwrite(&count, sizeof count, 1, stdout) == 1 &&
                   fwrite(rows, PHOTO_WIDTH * sizeof *rows, (size_t)count, stdout) == (size_t)count;
    return written ? SSK_OK : FAIL(SSK_IO, "cannot write the vectors");
}

static ssk_status write_photo(photo_describer *describer, const char *path) {
    image photo;
    photo_queries queries;
    TRY(image_read(path, PHOTO_LEAST_SIDE, &photo));
    ssk_status status = photos_of_image(describer, &photo, NULL, &queries);
    free(photo.pixels);
    return status == SSK_OK ? write_rows(queries.count, *queries.vectors) : status;
}

static ssk_status write_shape(photo_describer *describer, const char *path) {
    shape whole;
    shape_aspects aspects;
    TRY(shape_read_within(path, 0, &whole));
    ssk_status status = photos_of_shape(describer, &whole, &aspects);
    shape_free(&whole);
    return status == SSK_OK ? write_rows(aspects.count, *aspects.vectors) : status;
}

int main(int count, char **arguments) {
    if (count < 3) {
        fputs("Usage: photo-vectors MODEL FILE...\n", stderr);
        return 2;
    }
    neural_model *model = NULL;
    photo_describer *describer = NULL;
    ssk_status status = model_load(arguments[1], &model);
    if (status == SSK_OK)
        status = photo_describer_create(model, SSK_PRECISION_AUTO, &describer);
    for (int i = 2; i < count && status == SSK_OK; i++)
        status = (image_has_extension(arguments[i]) ? write_photo : write_shape)(describer, arguments[i]);
    if (status != SSK_OK)
        fprintf(stderr, "photo-vectors: %s\n", error_message());
    photo_describer_free(describer);
    model_release(model);
    return status != SSK_OK;
}
