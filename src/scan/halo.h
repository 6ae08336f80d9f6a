/* How near each place round a scan is to it, and the turns in which a model's view is tried there. */
#ifndef SCAN_HALO_H
#define SCAN_HALO_H

#include "scan/discs.h"

enum { HALO_SIDE = 28, HALO_ROLLS = 12 };

/* From a view's principal axes, to the scan's frame and to the halo's cells. */
typedef struct {
    pose placing;
    float to_cells[3][4];
} scan_turn;

typedef struct {
    uint8_t nearness[HALO_SIDE * HALO_SIDE * HALO_SIDE]; /* 255 on the scan */
    scan_turn turns[4 * HALO_ROLLS];
    int turn_count;
} scan_halo;

/* The discs have their centre at 0. */
ssk_status halo_make(const disc_set *discs, const surfel_moments *moments, scan_halo *halo);

#endif
