/* Guesses at where the things in a photo are, from colours and edges alone. */
#ifndef PHOTOS_BLOBS_H
#define PHOTOS_BLOBS_H

#include "photos/crop.h"

enum { MOST_BLOBS = 48 };

typedef struct {
    cell_box box;
    float salience; /* how much the blob differs from what lies round it: from 0 to 1 */
} blob;

typedef struct {
    int count;
    blob members[MOST_BLOBS]; /* the most salient first, and no two alike */
} blob_list;

ssk_status blobs_find(const summed_photo *photo, cell_box within, blob_list *found);

/* Their intersection over their union. */
float box_overlap(cell_box a, cell_box b);

#endif
