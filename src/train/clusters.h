/* Labels for shapes that have none: k-means on descriptors that their neighbours have smoothed. */
#ifndef TRAIN_CLUSTERS_H
#define TRAIN_CLUSTERS_H

#include "base/error.h"
#include "base/random.h"

enum { MOST_CLUSTERS = 2048 };

typedef struct {
    float *descriptors; /* [count][width], of unit length; they are overwritten */
    int count, width, clusters, threads;
    random_stream random;
} clustering;

/* `centres` is [clusters][width]. The result does not depend on the threads. */
ssk_status find_clusters(const clustering *job, int *labels, float *centres);

#endif
