#include "cli/chart.h"

#include "cli/output.h"
#include "cli/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- Curves ---- */

enum {
    WIDTH = 360,
    HEIGHT = 240,
    LEFT = 42,
    RIGHT = 342,
    TOP = 14,
    BOTTOM = 198,
    TICKS = 5,
    MOST_MARKS = 20
};

typedef struct {
    double low, high, step; /* a step of 0 makes the axis logarithmic */
    double start, end;      /* in the picture */
} axis;

static double position(const axis *a, double value) {
    double share =
        a->step > 0 ? (value - a->low) / (a->high - a->low) : log(value / a->low) / log(a->high / a->low);
    return a->start + share * (a->end - a->start);
}

/* Covers 0 and the values, in steps of 1, 2 or 5 times a power of ten. */
static void fit_axis(axis *a, const double *values, size_t count) {
    double low = 0, high = 0;
    for (size_t i = 0; i < count; i++) {
        low = fmin(low, values[i]);
        high = fmax(high, values[i]);
    }
    if (!(high - low > 1e-12 && high - low < 1e12))
        return;
    double least = (high - low) / TICKS, power = pow(10, floor(log10(least)));
    a->step = power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
    a->low = floor(low / a->step) * a->step;
    a->high = ceil(high / a->step) * a->step;
}

static int tick_count(const axis *a) { return (int)lround((a->high - a->low) / a->step) + 1; }

static void draw_axes(FILE *stream, const axis *x, const axis *y, const ssk_curve *curve) {
    for (int i = 0; i < tick_count(y); i++) {
        double value = y->low + i * y->step, level = position(y, value);
        fprintf(
            stream,
            "<path class=\"grid\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%g</text>",
            LEFT, level, RIGHT, LEFT - 7, level + 4, value);
    }
    for (int i = 0; i < (x->step > 0 ? tick_count(x) : (int)curve->count); i++) {
        double value = x->step > 0 ? x->low + i * x->step : curve->x[i];
        fprintf(stream, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%g</text>", position(x, value),
                BOTTOM + 18, value);
    }
}

void chart_curve(FILE *stream, const ssk_curve *curve, chart_kind kind, const char *title,
                 const char *x_name) {
    if (curve->count == 0)
        return;
    axis x = {.high = 1, .step = 1.0 / TICKS, .start = LEFT, .end = RIGHT},
         y = {0, 1, 1.0 / TICKS, BOTTOM, TOP};
    if (kind == CHART_DOUBLING)
        x = (axis){.low = curve->x[0], .high = curve->x[curve->count - 1], .start = LEFT, .end = RIGHT};
    if (kind == CHART_FREE) {
        fit_axis(&x, curve->x, curve->count);
        fit_axis(&y, curve->y, curve->count);
    }
    write_element(stream, "<div class=\"panel\"><h3>", title, "</h3>");
    fprintf(stream, "<svg viewBox=\"0 0 %d %d\" role=\"img\"", WIDTH, HEIGHT);
    write_element(stream, " aria-label=\"", title, "\">");
    draw_axes(stream, &x, &y, curve);
    fprintf(stream,
            "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>\n<polyline class=\"curve\" points=\"",
            (LEFT + RIGHT) / 2, HEIGHT - 5, x_name);
    for (size_t i = 0; i < curve->count; i++)
        fprintf(stream, "%.1f,%.1f ", position(&x, curve->x[i]), position(&y, curve->y[i]));
    fputs("\"/>\n", stream);
    for (size_t i = 0; curve->count <= MOST_MARKS && i < curve->count; i++)
        fprintf(stream,
                "<circle class=\"mark\" cx=\"%.1f\" cy=\"%.1f\" r=\"3\"><title>%g: %.4f</title></circle>",
                position(&x, curve->x[i]), position(&y, curve->y[i]), curve->x[i], curve->y[i]);
    fputs("</svg></div>\n", stream);
}

/* ---- The map ---- */

enum { MAP_WIDTH = 960, MAP_HEIGHT = 560, MAP_MARGIN = 36, NAME_HEIGHT = 13, HALF_LETTER = 3 };

typedef struct {
    double x, y, reach; /* the middle of a class's name, and half its width */
} spot;

static spot spot_of(const ssk_place *place) {
    return (spot){MAP_MARGIN + place->x * (MAP_WIDTH - 2 * MAP_MARGIN),
                  MAP_MARGIN + place->y * (MAP_HEIGHT - 2 * MAP_MARGIN), 0};
}

/* The class's shape that lies nearest to its others, or NULL if it has none on the map. */
static const ssk_place *central_place(const ssk_details *details, int label) {
    const ssk_place *end = details->places + details->place_count, *central = NULL;
    double least = INFINITY;
    for (const ssk_place *place = details->places; place < end; place++) {
        if (place->label != label || place->is_photo)
            continue;
        double sum = 0;
        for (const ssk_place *other = details->places; other < end; other++)
            if (other->label == label && !other->is_photo)
                sum += hypotf(place->x - other->x, place->y - other->y);
        if (sum < least) {
            least = sum;
            central = place;
        }
    }
    return central;
}

static void draw_class(FILE *stream, const ssk_report *report, size_t index) {
    const ssk_details *details = report->details;
    fprintf(stream, "<g style=\"--hue:%d\">", class_hue(index));
    write_element(stream, "<title>", report->classes[index].name, "</title>");
    for (const ssk_place *place = details->places; place < details->places + details->place_count; place++) {
        spot at = spot_of(place);
        if (place->label == report->classes[index].label && place->is_photo)
            fprintf(stream, "<rect x=\"%.1f\" y=\"%.1f\" width=\"5\" height=\"5\"/>", at.x - 2.5, at.y - 2.5);
        else if (place->label == report->classes[index].label)
            fprintf(stream, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"/>", at.x, at.y);
    }
    fputs("</g>\n", stream);
}

static bool is_free(spot wanted, const spot *taken, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (fabs(wanted.x - taken[i].x) < wanted.reach + taken[i].reach &&
            fabs(wanted.y - taken[i].y) < NAME_HEIGHT)
            return false;
    return true;
}

/* A name goes above its class, else below it, else nowhere. */
static void name_classes(FILE *stream, const ssk_report *report) {
    spot *taken = allocated(calloc(report->class_count + 1, sizeof *taken));
    size_t count = 0;
    for (const ssk_class_scores *c = report->classes; c < report->classes + report->class_count; c++) {
        const ssk_place *central = central_place(report->details, c->label);
        for (int side = -1; central && side <= 1; side += 2) {
            spot at = spot_of(central);
            at.reach = (double)(strlen(c->name) + 1) * HALF_LETTER;
            at.x = fmin(fmax(at.x, at.reach), MAP_WIDTH - at.reach);
            at.y += side * NAME_HEIGHT;
            if (!is_free(at, taken, count))
                continue;
            taken[count++] = at;
            fprintf(stream, "<text x=\"%.0f\" y=\"%.0f\"", at.x, at.y + 4);
            write_element(stream, ">", c->name, "</text>\n");
            break;
        }
    }
    free(taken);
}

void chart_map(FILE *stream, const ssk_report *report) {
    fprintf(stream,
            "<div class=\"panel wide\"><svg class=\"map\" viewBox=\"0 0 %d %d\" role=\"img\" "
            "aria-label=\"t-SNE map\">\n",
            MAP_WIDTH, MAP_HEIGHT);
    for (size_t i = 0; i < report->class_count; i++)
        draw_class(stream, report, i);
    name_classes(stream, report);
    fputs("</svg></div>\n", stream);
}
