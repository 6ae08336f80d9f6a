/* Discs laid out for finding the nearest one. */
#ifndef SCAN_DISCS_H
#define SCAN_DISCS_H

#include "scan/surfels.h"

enum { DISC_LANES = 16, DISC_CELLS = 20000 };

typedef struct {
    int count;
    float radius;
    float x[SURFEL_COUNT], y[SURFEL_COUNT], z[SURFEL_COUNT]; /* padded to DISC_LANES with far points */
    float normals[SURFEL_COUNT][3];
} disc_set;

static inline vector3 disc_place(const disc_set *set, int i) {
    return (vector3){set->x[i], set->y[i], set->z[i]};
}

static inline void discs_add(disc_set *set, vector3 place, vector3 normal) {
    set->x[set->count] = (float)place.x;
    set->y[set->count] = (float)place.y;
    set->z[set->count] = (float)place.z;
    vector3_store(set->normals[set->count++], normal);
}

/* Follows the last discs_add(). */
void discs_finish(disc_set *set);
/* The nearest, exactly, of a set that is not empty. */
int discs_nearest(const disc_set *set, vector3 point);

/* For each node of a grid, a disc that is about the nearest. */
typedef struct {
    float low[3], zoom;
    int sizes[3];
    uint16_t nearest[DISC_CELLS];
    float squares[DISC_CELLS];
} disc_grid;

/* Of a set that is not empty. A unit of length gets nearly `fineness` cells, if there is room. */
void disc_grid_make(const disc_set *set, float fineness, disc_grid *grid);

static inline int disc_grid_step(const disc_grid *grid, int axis, double place) {
    float step = ((float)place - grid->low[axis]) * grid->zoom + 0.5F, last = (float)(grid->sizes[axis] - 1);
    step = step > 0 ? step : 0;
    return (int)(step < last ? step : last);
}

static inline int disc_grid_nearest(const disc_grid *grid, vector3 point) {
    return grid
        ->nearest[(disc_grid_step(grid, 2, point.z) * grid->sizes[1] + disc_grid_step(grid, 1, point.y)) *
                      grid->sizes[0] +
                  disc_grid_step(grid, 0, point.x)];
}

#endif
