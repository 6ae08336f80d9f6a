/* A photo's vectors. Blobs are the places where the part may be, and the network says which of them frame
 * one.
 */
#include "base/memory.h"
#include "photos/blobs.h"
#include "photos/describer.h"

enum { MOST_PLACES = MOST_BLOBS + 1 };

static const float margin = 1.04F; /* of a crop round its box */
static const float slack = 0.15F;  /* what crops may take beyond a user's box, in its own size */
static const float rival = 1; /* how far below the best place another may score, and still be asked for */
static const float same_thing = 0.35F; /* the overlap from which two places count as one */

typedef struct {
    cell_box box;
    float score;
} place;

typedef struct {
    const summed_photo *photo;
    const place *places;
} crop_job;

static cell_box square_round(cell_box box, float zoom, float right, float down) {
    float side = box_side(box), half = zoom * side / 2;
    float x = (box.left + box.right) / 2 + right * side, y = (box.top + box.bottom) / 2 + down * side;
    return (cell_box){x - half, y - half, x + half, y + half};
}

static void cut_out(const summed_photo *photo, cell_box square, simd_film *film, uint8_t *rgb) {
    summed_sample(photo, square, STUDIO_SIDE, STUDIO_SIDE, (float *)film->colours);
    simd.even_contrast(film, rgb);
}

static void crop_place(const void *user, int number, simd_film *film, uint8_t *rgb) {
    const crop_job *job = user;
    cut_out(job->photo, square_round(job->places[number].box, margin, 0, 0), film, rgb);
}

/* Zoom, and shifts right and down. */
static const float variations[][3] = {{1, 0, 0},
                                      {1.08F, 0, 0},
                                      {0.96F, 0, 0},
                                      {1.16F, 0, 0},
                                      {1.02F, 0.02F, 0.02F},
                                      {1.02F, -0.02F, -0.02F},
                                      {1.1F, 0.02F, -0.02F},
                                      {1.1F, -0.02F, 0.02F}};

static void crop_variation(const void *user, int number, simd_film *film, uint8_t *rgb) {
    const crop_job *job = user;
    const float *variation = variations[number];
    cut_out(job->photo, square_round(job->places->box, variation[0], variation[1], variation[2]), film, rgb);
}

static int best_first(const void *a, const void *b) {
    float first = ((const place *)a)->score, second = ((const place *)b)->score;
    return (first < second) - (first > second);
}

/* What speaks for a place before the network has looked: people aim at what they mean, and keep it whole. */
static float prior(const blob *guess, cell_box all) {
    cell_box box = guess->box;
    float width = all.right - all.left, height = all.bottom - all.top, edge = 0.012F * box_side(all);
    float x = (box.left + box.right - all.left - all.right) / width,
          y = (box.top + box.bottom - all.top - all.bottom) / height;
    int cut = (box.left < all.left + edge) + (box.top < all.top + edge) + (box.right > all.right - edge) +
              (box.bottom > all.bottom - edge);
    return 3 * (guess->salience - 0.6F) + logf(box_side(box) / box_side(all)) - 2 * (x * x + y * y) -
           (float)cut;
}

static ssk_status rank_places(photo_describer *self, const summed_photo *photo, cell_box all,
                              place places[MOST_PLACES], int *count) {
    blob_list blobs;
    picture_view views[MOST_PLACES];
    TRY(blobs_find(photo, all, &blobs));
    places[0] = (place){all, 0};
    for (int i = 0; i < blobs.count; i++)
        places[1 + i] = (place){blobs.members[i].box, prior(blobs.members + i, all)};
    *count = 1 + blobs.count;
    TRY(describe_pictures(self, crop_place, &(crop_job){photo, places}, *count, views));
    for (int i = 0; i < *count; i++)
        places[i].score += views[i].framing;
    qsort(places, (size_t)*count, sizeof *places, best_first);
    return SSK_OK;
}

static photo_box in_shares(const image *photo, const summed_photo *summed, cell_box box) {
    double step = summed->step;
    return (photo_box){
        (summed->left + box.left * step) / photo->width, (summed->top + box.top * step) / photo->height,
        (summed->left + box.right * step) / photo->width, (summed->top + box.bottom * step) / photo->height};
}

static ssk_status ask_for_best(photo_describer *self, const image *photo, const summed_photo *summed,
                               cell_box all, photo_queries *queries) {
    place places[MOST_PLACES];
    int count;
    TRY(rank_places(self, summed, all, places, &count));
    for (int i = 0;
         i < count && queries->count < PHOTO_MOST_QUERIES && places[i].score >= places->score - rival; i++) {
        bool known = false;
        for (int j = 0; j < i; j++)
            known |= box_overlap(places[i].box, places[j].box) > same_thing;
        if (known)
            continue;
        picture_view views[COUNT_OF(variations)];
        TRY(describe_pictures(self, crop_variation, &(crop_job){summed, places + i}, COUNT_OF(views), views));
        views_mean(views, COUNT_OF(views), NULL, 0, queries->vectors[queries->count]);
        queries->boxes[queries->count++] = in_shares(photo, summed, places[i].box);
    }
    return SSK_OK;
}

ssk_status photos_of_image(photo_describer *self, const image *photo, const photo_box *box,
                           photo_queries *queries) {
    photo_box given = box ? *box : (photo_box){0, 0, 1, 1};
    *queries = (photo_queries){0};
    double left = MAX(0, given.left) * photo->width, top = MAX(0, given.top) * photo->height,
           right = MIN(1, given.right) * photo->width, bottom = MIN(1, given.bottom) * photo->height;
    if (!(right - left >= 1 && bottom - top >= 1))
        return FAIL(SSK_INVALID, "the box holds nothing of the photo");
    /* Square crops of a narrow box need the photo on both sides of it. */
    double reach = (0.5 + slack) * fmax(right - left, bottom - top), x = (left + right) / 2,
           y = (top + bottom) / 2;
    int first_x = (int)fmax(x - reach, 0), first_y = (int)fmax(y - reach, 0);
    summed_photo summed;
    TRY(summed_create(photo, first_x, first_y, (int)fmin(ceil(x + reach), photo->width) - first_x,
                      (int)fmin(ceil(y + reach), photo->height) - first_y, &summed));
    cell_box all = {(float)((left - first_x) / summed.step), (float)((top - first_y) / summed.step),
                    (float)((right - first_x) / summed.step), (float)((bottom - first_y) / summed.step)};
    ssk_status status = ask_for_best(self, photo, &summed, all, queries);
    free(summed.sums);
    return status;
}
