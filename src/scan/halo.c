#include "scan/halo.h"

#include "base/memory.h"

enum { SOURCES = 160 };
static const float margin = 0.25F, tolerance = 0.1F;

/* A box along the scan's axes. */
typedef struct {
    vector3 axes[3];
    double low[3], cell[3];
} halo_box;

static halo_box box_round(const disc_set *discs, const surfel_moments *moments) {
    halo_box box;
    surfel_axes(moments, box.axes);
    for (int a = 0; a < 3; a++) {
        double low = 0, high = 0;
        for (int i = 0; i < discs->count; i++) {
            low = MIN(low, vector3_dot(box.axes[a], disc_place(discs, i)));
            high = MAX(high, vector3_dot(box.axes[a], disc_place(discs, i)));
        }
        box.low[a] = low - margin;
        box.cell[a] = (high - low + 2 * margin) / HALO_SIDE;
    }
    return box;
}

typedef struct {
    disc_set slice; /* the centres of one layer of cells */
    disc_pairs pairs;
} slice_work;
_Static_assert(HALO_SIDE *HALO_SIDE <= SURFEL_COUNT, "a layer is one set");

static ssk_status fill_cells(const disc_set *discs, const halo_box *box, scan_halo *halo) {
    slice_work *work = NEW(slice_work, 1);
    if (!work)
        return SSK_NO_MEMORY;
    pose lift = pose_between(unit_axes, box->axes);
    for (int y = 0; y < HALO_SIDE; y++)
        for (int z = 0; z < HALO_SIDE; z++)
            discs_add(
                &work->slice,
                (vector3){0, box->low[1] + (y + 0.5) * box->cell[1], box->low[2] + (z + 0.5) * box->cell[2]},
                (vector3){0});
    const disc_pairs *pairs = &work->pairs;
    for (int x = 0; x < HALO_SIDE; x++) {
        lift.shift = vector3_scale(box->axes[0], box->low[0] + (x + 0.5) * box->cell[0]);
        discs_pair((placed_discs){&work->slice, SURFEL_COUNT, &lift}, (placed_discs){discs, SOURCES, NULL},
                   &work->pairs);
        for (int i = 0; i < pairs->count; i++) {
            float close = closeness(pair_square(pairs, i, pairs->radius / 2, 1), tolerance);
            halo->nearness[x * pairs->count + i] = close > 0 ? (uint8_t)(UINT8_MAX * close) : 0;
        }
    }
    free(work);
    return SSK_OK;
}

/* Axis `first` is laid on the scan's, either way round, and rolled about. */
static void add_rolls(const halo_box *box, int first, int rolls, scan_halo *halo) {
    const vector3 *to = box->axes;
    int second = (first + 1) % 3, third = (first + 2) % 3;
    for (int n = 0; n < 2 * rolls; n++) {
        vector3 heading = vector3_heading(360.0 / rolls * (n >> 1)), rolled[3];
        rolled[first] = vector3_scale(to[first], n % 2 ? 1 : -1);
        rolled[second] = vector3_step(vector3_scale(to[second], heading.x), to[third], heading.y);
        rolled[third] = vector3_cross(rolled[first], rolled[second]);
        scan_turn *turn = &halo->turns[halo->turn_count++];
        turn->placing = pose_between(unit_axes, rolled);
        for (int a = 0; a < 3; a++) {
            vector3_store(turn->to_cells[a],
                          vector3_scale(vector3_transform(rolled, to[a]), 1 / box->cell[a]));
            turn->to_cells[a][3] = (float)(-box->low[a] / box->cell[a]);
        }
    }
}

ssk_status halo_make(const disc_set *discs, const surfel_moments *moments, scan_halo *halo) {
    halo_box box = box_round(discs, moments);
    /* Axes of nearly one spread may have changed places, and so more turns are tried. */
    const float *spreads = moments->spreads;
    bool is_rod = spreads[0] * spreads[2] > spreads[1] * spreads[1];
    double tie = is_rod ? spreads[2] / spreads[1] : spreads[1] / spreads[0];
    halo->turn_count = 0;
    add_rolls(&box, is_rod ? 0 : 2, tie > 0.35 ? HALO_ROLLS : 2, halo);
    if ((is_rod ? spreads[1] / spreads[0] : spreads[2] / spreads[1]) > 0.7)
        add_rolls(&box, is_rod ? 2 : 0, HALO_ROLLS, halo);
    return fill_cells(discs, &box, halo);
}
