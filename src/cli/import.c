#include "cli/output.h"

static exit_code run(const command_line *line) {
    const char *output = line->text[OPTION_OUTPUT];
    PROCEED(outcome(
        ssk_import(line->operands[0], line->overrides, line->override_count, output, &line->options)));
    ssk_model *model;
    ssk_model_info info;
    PROCEED(outcome(ssk_model_open(output, NULL, &model)));
    ssk_model_inspect(model, &info);
    print_result(json_pack("{so so si}", "model", json_path(output), "parameters",
                           json_count(info.parameters), "descriptor", info.descriptor),
                 "wrote %s: %zu parameters, descriptors of %d", output, info.parameters, info.descriptor);
    ssk_model_close(model);
    return EXIT_DONE;
}

const command import_command = {
    .name = "import",
    .usage = "SOURCE -o MODEL",
    .summary = "Turn a pretrained image network into a model",
    .details = "SOURCE is a hub name such as facebook/dinov2-small, a folder or a .safetensors file that\n"
               "holds a ViT, DINOv2, a ResNet or AlexNet. MODEL describes shapes and photos as it is, and\n"
               "'train --from' starts from it.",
    .least_operands = 1,
    .most_operands = 1,
    .options = TAKES(OUTPUT) | TAKES(SET),
    .run = run};
