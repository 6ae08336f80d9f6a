/* First guesses at a model's placing: each of its views is laid on the scan by their principal axes. */
#ifndef SCAN_STARTS_H
#define SCAN_STARTS_H

#include "scan/align.h"

enum { MOST_STARTS = 64 };

typedef struct {
    scan_alignment list[MOST_STARTS]; /* best first */
    int count, limit;
} start_list;

/* Of two whose turns differ by less than the angle with this cosine, only the better is kept. */
void starts_offer(start_list *starts, const scan_alignment *start, double least_cosine);
/* `scale` is that of the placings, or 0 to estimate it. */
void starts_find(const scan_target *target, const surfel_model *model, double scale, start_list *starts);

#endif
