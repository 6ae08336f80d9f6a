#include "cli/report.h"

#include "cli/chart.h"
#include "cli/output.h"
#include "cli/page.h"
#include "cli/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { EXAMPLE_SIDE = 192 };

static void write_conditions(FILE *stream, const command_line *line, const ssk_report *report) {
    fprintf(stream, "<p class=\"note\">%zu %s among %zu shapes of %zu classes, under the protocol %s.",
            report->queries, line->text[OPTION_PHOTOS] ? "photos as queries" : "queries", report->shapes,
            report->class_count, report->protocol);
    if (report->classes_left_out)
        fprintf(stream, " Classes left out, with only photos or only shapes: %zu.", report->classes_left_out);
    if (report->list_length)
        fprintf(stream, " Each list holds %zu shapes.", report->list_length);
    if (line->options.keep_views)
        fprintf(stream, " Views kept: %d.", line->options.keep_views);
    if (line->options.keep_points)
        fprintf(stream, " Points kept: %d.", line->options.keep_points);
    fprintf(stream, "%s%s</p>\n", line->options.turn ? " Each shape is turned at random." : "",
            line->text[OPTION_RERANK] ? " Results are re-ranked." : "");
}

static void write_scores(FILE *stream, const ssk_report *report) {
    fputs("<dl class=\"tiles\">\n", stream);
    for (const ssk_measure *m = report->measures; m < report->measures + report->measure_count; m++) {
        fprintf(stream, "<div><dt>%s%s</dt><dd>%.3f", m->name, isnan(m->macro) ? "" : ", micro", m->value);
        if (!isnan(m->macro))
            fprintf(stream, "<small>macro %.3f</small>", m->macro);
        if (!isnan(m->mean))
            fprintf(stream, "<small>mean %.3f</small>", m->mean);
        fputs(strcmp(m->key, "anmrr") == 0 ? "<small>lower is better</small></dd></div>\n" : "</dd></div>\n",
              stream);
    }
    fputs("</dl>\n", stream);
}

static void write_curves(FILE *stream, const ssk_details *details) {
    fputs("<h2>Curves</h2>\n<p class=\"note\">Precision is interpolated, and averaged over the queries.",
          stream);
    if (details->sampled_shapes)
        fprintf(stream, " Robustness is measured among %zu of the shapes.", details->sampled_shapes);
    fputs("</p>\n<div class=\"charts\">\n", stream);
    chart_curve(stream, &details->precision, CHART_SHARES, "Precision by recall", "recall");
    chart_curve(stream, &details->by_views, CHART_DOUBLING, "Strict mAP with fewer views", "views");
    chart_curve(stream, &details->by_points, CHART_DOUBLING, "Strict mAP with fewer points", "points");
    fputs("</div>\n", stream);
}

static void write_losses(FILE *stream, const ssk_details *details) {
    if (details->loss_count == 0)
        return;
    fputs("<h2>Training</h2>\n<div class=\"charts\">\n", stream);
    for (const ssk_curve *curve = details->losses; curve < details->losses + details->loss_count; curve++) {
        char *title =
            strcmp(curve->name, "loss") == 0 ? formatted("Loss") : formatted("Loss: %s", curve->name);
        chart_curve(stream, curve, CHART_FREE, title, "step");
        free(title);
    }
    fputs("</div>\n", stream);
}

static void write_map(FILE *stream, const ssk_report *report) {
    size_t photos = 0, count = report->details->place_count;
    for (size_t i = 0; i < count; i++)
        photos += (size_t)report->details->places[i].is_photo;
    fprintf(stream, "<h2>Map</h2>\n<p class=\"note\">A t-SNE of %zu of the shapes", count - photos);
    if (photos)
        fprintf(stream, " (dots) and %zu of the photos (squares)", photos);
    fputs(". Neighbours on the map have similar descriptors; long distances mean little.</p>\n", stream);
    chart_map(stream, report);
}

static void write_class(FILE *stream, const ssk_report *report, size_t index, const bool *shown) {
    const ssk_class_scores *scores = &report->classes[index];
    fprintf(stream, "<tr><th scope=\"row\"><span class=\"key\" style=\"--hue:%d\"></span>", class_hue(index));
    write_element(stream, "", scores->name, "</th>");
    for (size_t i = 0; i < report->measure_count; i++) {
        double value = scores->values[i];
        if (isnan(value))
            fputs(shown[i] ? "<td>&ndash;</td>" : "", stream);
        else if (i == 0)
            fprintf(stream, "<td><p class=\"score\"><i style=\"--share:%.0f%%\"></i>%.3f</p></td>",
                    100 * value, value);
        else
            fprintf(stream, "<td>%.3f</td>", value);
    }
    fprintf(stream, "<td>%zu</td><td>%zu</td></tr>\n", scores->queries, scores->shapes);
}

static void write_classes(FILE *stream, const ssk_report *report) {
    bool shown[SSK_MOST_MEASURES] = {0};
    fputs("<h2>Scores by class</h2>\n<div class=\"panel wide\"><table>\n<thead><tr><th>class</th>", stream);
    for (size_t i = 0; i < report->measure_count; i++) {
        for (size_t c = 0; c < report->class_count; c++)
            shown[i] |= !isnan(report->classes[c].values[i]);
        if (shown[i])
            fprintf(stream, "<th>%s</th>", report->measures[i].name);
    }
    fputs("<th>queries</th><th>shapes</th></tr></thead>\n<tbody>\n", stream);
    for (size_t c = 0; c < report->class_count; c++)
        write_class(stream, report, c, shown);
    fputs("</tbody></table></div>\n", stream);
}

static const char *class_name(const ssk_report *report, int label) {
    const ssk_class_scores *scores = report->classes;
    while (scores->label != label)
        scores++;
    return scores->name;
}

static exit_code write_example(results_page *page, const ssk_report *report, const ssk_example *example) {
    const ssk_shown *query = &example->query;
    char *caption = formatted("%s, AP %.2f", class_name(report, query->label), query->score);
    page_card cards[SSK_SHOWN + 1] = {{.path = query->path, .caption = caption}};
    for (size_t i = 0; i < example->count; i++) {
        const ssk_shown *result = &example->results[i];
        cards[i + 1] = (page_card){.path = result->path,
                                   .rank = i + 1,
                                   .score = result->score,
                                   .caption = class_name(report, result->label),
                                   .wrong = result->label != query->label};
    }
    exit_code code = page_add_cards(page, cards, example->count + 1);
    free(caption);
    return code;
}

static exit_code write_examples(results_page *page, const ssk_report *report, const char *title,
                                const ssk_examples *examples) {
    fprintf(page->stream,
            "<h2>%s</h2>\n<p class=\"note\">By average precision (AP), no two of one class. A cross marks a "
            "result "
            "of another class.</p>\n<div class=\"examples\">\n",
            title);
    for (size_t i = 0; i < examples->count; i++)
        PROCEED(write_example(page, report, &examples->items[i]));
    fputs("</div>\n", page->stream);
    return EXIT_DONE;
}

static exit_code fill_page(results_page *page, const command_line *line, const ssk_report *report) {
    write_conditions(page->stream, line, report);
    write_scores(page->stream, report);
    write_curves(page->stream, report->details);
    write_map(page->stream, report);
    write_classes(page->stream, report);
    PROCEED(write_examples(page, report, "Best queries", &report->details->best));
    PROCEED(write_examples(page, report, "Worst queries", &report->details->worst));
    write_losses(page->stream, report->details);
    return EXIT_DONE;
}

exit_code write_report(const command_line *line, const ssk_report *report, const char *path) {
    results_page page;
    char *subtitle = formatted("%s on %s", line->operands[0], line->operands[1]);
    exit_code code = page_open(&page, &report->details->reading, "Shapeseek scores", subtitle);
    free(subtitle);
    PROCEED(code);
    page.picture_side = EXAMPLE_SIDE;
    if ((code = fill_page(&page, line, report)) == EXIT_DONE)
        code = page_write(&page, path);
    page_close(&page);
    return code;
}
