/* Charts as inline SVG, which data/results.html styles. */
#ifndef CLI_CHART_H
#define CLI_CHART_H

#include "shapeseek.h"

#include <stdio.h>

typedef enum {
    CHART_SHARES,   /* both axes run from 0 to 1 */
    CHART_DOUBLING, /* x is logarithmic, with a tick at each point; y runs from 0 to 1 */
    CHART_FREE      /* both axes fit the points */
} chart_kind;

/* Draws nothing for a curve without points. */
void chart_curve(FILE *stream, const ssk_curve *curve, chart_kind kind, const char *title,
                 const char *x_name);
void chart_map(FILE *stream, const ssk_report *report);

/* In degrees, for a class by its place in the report. Neighbours differ most. */
static inline int class_hue(size_t place) { return (int)((215 + place * 275 / 2) % 360); }

#endif
