#include "cli/output.h"

enum { THUMBNAIL_SIDE = 512 };

static exit_code draw_views(const command_line *line, ssk_buffer *png) {
    ssk_model *model = NULL;
    if (line->text[OPTION_MODEL])
        PROCEED(outcome(ssk_model_open(line->text[OPTION_MODEL], &line->options, &model)));
    exit_code code = outcome(ssk_render_views(model, line->operands[0], &line->options, png));
    if (model)
        ssk_model_close(model);
    return code;
}

static exit_code run(const command_line *line) {
    const char *output = line->text[OPTION_OUTPUT];
    ssk_buffer png;
    if (line->text[OPTION_THUMBNAIL] && line->text[OPTION_MODEL])
        return wrong_usage(line->command_name, "a thumbnail needs no model: give --thumbnail or -m");
    PROCEED(outcome(ssk_claim_output(output, SSK_OUTPUT_PICTURE)));
    if (line->text[OPTION_THUMBNAIL])
        PROCEED(outcome(ssk_render_thumbnail(line->operands[0], THUMBNAIL_SIDE, &line->options, &png)));
    else
        PROCEED(draw_views(line, &png));
    exit_code code = outcome(ssk_write_file(output, png.bytes, png.size));
    ssk_buffer_free(&png);
    PROCEED(code);
    print_result(json_pack("{so}", "output", json_path(output)), "wrote %s", output);
    return EXIT_DONE;
}

const command render_command = {
    .name = "render",
    .usage = "FILE -o OUT.png",
    .summary = "Draw the views that a model sees of a shape",
    .details = "Without a model it draws the paper's twelve views. If the shape lies on its side, set --up.",
    .least_operands = 1,
    .most_operands = 1,
    .options = TAKES(OUTPUT) | TAKES(MODEL) | TAKES(THUMBNAIL),
    .run = run};
