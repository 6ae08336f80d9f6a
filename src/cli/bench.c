#include "cli/output.h"

#include <math.h>

/* In billions of multiply-adds a second. */
static double rate_of(const ssk_stage_time *stage) {
    return stage->work > 0 && stage->ms > 0 ? stage->work / stage->ms / 1e6 : NAN;
}

static json_t *timings_as_json(const ssk_timings *timings) {
    json_t *stages = allocated(json_array());
    for (const ssk_stage_time *stage = timings->stages; stage < timings->stages + timings->stage_count;
         stage++)
        json_array_append_new(
            stages,
            allocated(json_pack("{ss so so so so}", "job", stage->job, "name", json_text(stage->name), "ms",
                                json_measure(stage->ms), "multiply_adds", json_measure(stage->work),
                                "gmac_per_s", json_measure(rate_of(stage)))));
    return json_pack("{so so so so ss ss si so}", "photo_ms", json_measure(timings->photo_ms),
                     "describe_ms_per_shape", json_measure(timings->describe_ms), "describe_latency_ms",
                     json_measure(timings->describe_latency_ms), "train_ms_per_shape",
                     json_measure(timings->train_ms), "kernels", timings->kernels, "precision",
                     timings->precision, "threads", timings->threads, "stages", stages);
}

static void print_timings(const ssk_timings *timings) {
    print_line("%-9s %-32s %9s %9s %9s", "job", "stage", "ms each", "MMAC", "GMAC/s");
    for (const ssk_stage_time *stage = timings->stages; stage < timings->stages + timings->stage_count;
         stage++) {
        char work[64] = "";
        if (isfinite(rate_of(stage)))
            snprintf(work, sizeof work, " %9.1f %9.1f", stage->work / 1e6, rate_of(stage));
        print_line("%-9s %-32s %9.3f%s", stage->job, stage->name, stage->ms, work);
    }
    print_line("%s kernels, %s, %d threads", timings->kernels, timings->precision, timings->threads);
    print_line("describe  %.2f ms a shape in bulk, %.2f ms for one alone", timings->describe_ms,
               timings->describe_latency_ms);
    if (isfinite(timings->photo_ms))
        print_line("photo     %.2f ms a photo in bulk", timings->photo_ms);
    if (isfinite(timings->train_ms))
        print_line("train     %.2f ms %s", timings->train_ms,
                   isfinite(timings->photo_ms) ? "an image" : "a shape");
}

static exit_code run(const command_line *line) {
    ssk_timings timings;
    PROCEED(outcome(ssk_bench(line->operand_count ? line->operands[0] : "compact", line->overrides,
                              line->override_count, line->text[OPTION_DATA], &line->options, &timings)));
    if (line->text[OPTION_JSON])
        print_json(timings_as_json(&timings));
    else
        print_timings(&timings);
    return EXIT_DONE;
}

const command bench_command = {
    .name = "bench",
    .usage = "[PRESET|MODEL]",
    .summary = "Time every stage on this machine",
    .details = "Times preparing, describing and training, with each stage's multiply-adds (MAC) and rate.\n"
               "The default preset is compact.",
    .most_operands = 1,
    .options = TAKES(SET) | TAKES(DATA),
    .run = run};
