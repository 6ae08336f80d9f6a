#include "cli/output.h"
#include "cli/page.h"

#include <math.h>

static void print_as_json(const ssk_comparison *found) {
    json_t *rows[4];
    for (int i = 0; i < 4; i++) {
        const double *row = found->pose[i];
        rows[i] = json_pack("[ffff]", row[0], row[1], row[2], row[3]);
    }
    print_json(json_pack("{ss s[oooo] sf s{sf sf} sf}", "relation", ssk_relation_name(found->relation),
                         "pose", rows[0], rows[1], rows[2], rows[3], "scale", found->scale, "deviation",
                         "max", found->max_deviation, "mean", found->mean_deviation, "fit", found->fit));
}

/* Without the noise in its last digits, and never -0. */
static double tidy(double value) { return round(value * 1e6) / 1e6 + 0; }

static void print_text(const ssk_comparison *found) {
    const char *relation = ssk_relation_name(found->relation);
    const char *hand = found->mirrored && found->relation != SSK_MIRROR ? ", mirrored" : "";
    if (found->scale == 1)
        print_line("relation   %s%s", relation, hand);
    else
        print_line("relation   %s%s, scaled by %.5g", relation, hand, found->scale);
    print_line("deviation  %.4g mm at most, %.4g mm on average", tidy(found->max_deviation),
               tidy(found->mean_deviation));
    print_line("fit        %.1f%% of the two surfaces", 100 * found->fit);
    for (int i = 0; i < 3; i++) {
        const double *row = found->pose[i];
        print_line("%-9s %10.6f %10.6f %10.6f %12.4f", i ? "" : "pose", tidy(row[0]), tidy(row[1]),
                   tidy(row[2]), round(row[3] * 1e4) / 1e4 + 0);
    }
}

static exit_code run(const command_line *line) {
    const char *html = line->text[OPTION_HTML];
    ssk_compare_settings settings = {.tolerance = line->real[OPTION_TOLERANCE],
                                     .mesh_limit = html ? PAGE_MESH_LIMIT : 0};
    ssk_comparison found;
    PROCEED(outcome(ssk_compare(line->operands[0], line->operands[1], &settings, &line->options, &found)));
    for (int i = 0; i < 2; i++)
        if (found.cleaned[i])
            print_note("%s: stray geometry, a ground plane or supports are left out", line->operands[i]);
    (line->text[OPTION_JSON] ? print_as_json : print_text)(&found);
    exit_code code =
        html ? page_write_comparison(html, line->operands[0], line->operands[1], &found) : EXIT_DONE;
    ssk_comparison_free(&found);
    return code;
}

const command compare_command = {
    .name = "compare",
    .usage = "A B",
    .summary = "Align two shapes and say how they differ",
    .details =
        "Lays B on A, and says whether it is the same, its mirror image, a variant or different, and how\n"
        "far the surfaces lie apart. The pose takes B's coordinates to A's.",
    .least_operands = 2,
    .most_operands = 2,
    .options = TAKES(TOLERANCE) | TAKES(HTML),
    .run = run};
