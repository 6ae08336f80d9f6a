/* Keeps every point with the same chance, so that drawing from what is left is like drawing from all. */
#include "formats/reduce.h"

#include <string.h>

static void note_outermost(cloud_reducer *reducer, const float point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        if (!reducer->point_total || point[axis] < reducer->lowest[axis][axis])
            memcpy(reducer->lowest[axis], point, sizeof(float[3]));
        if (!reducer->point_total || point[axis] > reducer->highest[axis][axis])
            memcpy(reducer->highest[axis], point, sizeof(float[3]));
    }
    reducer->point_total++;
}

static void thin(cloud_reducer *reducer, shape *cloud, size_t first, int halvings) {
    size_t kept = first;
    for (size_t v = first; v < cloud->vertex_count; v++)
        if (survives_halvings(&reducer->random, halvings))
            memmove(cloud->vertices[kept++], cloud->vertices[v], sizeof *cloud->vertices);
    reducer->kept = cloud->vertex_count = kept;
}

void cloud_reduce(cloud_reducer *reducer, shape *cloud) {
    for (size_t v = reducer->kept; v < cloud->vertex_count; v++)
        note_outermost(reducer, cloud->vertices[v]);
    thin(reducer, cloud, reducer->kept, reducer->halvings);
    for (; cloud->vertex_count > MAX_WHOLE_POINTS / 2; reducer->halvings++)
        thin(reducer, cloud, 0, 1);
}

void cloud_reduce_finish(cloud_reducer *reducer, shape *cloud) {
    cloud_reduce(reducer, cloud);
    cloud->original.points = reducer->point_total;
    /* The outermost points decide how the shape is centred and scaled. The array has held twice as many. */
    for (int axis = 0; axis < 3; axis++) {
        memcpy(cloud->vertices[cloud->vertex_count++], reducer->lowest[axis], sizeof(float[3]));
        memcpy(cloud->vertices[cloud->vertex_count++], reducer->highest[axis], sizeof(float[3]));
        cloud->original.extent[axis] = (double)reducer->highest[axis][axis] - reducer->lowest[axis][axis];
    }
}
