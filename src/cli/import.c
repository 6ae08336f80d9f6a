#include "cli/output.h"

static exit_code report_siglip(const char *output) {
    json_t *result = json_pack("{so ss}", "model", output ? json_path(output) : json_null(), "with", "words");
    if (output)
        print_result(result, "wrote %s; name it in SHAPESEEK_WORDS_MODEL for 'index --with words'", output);
    else
        print_result(result, "SigLIP is in the cache; 'index --with words' now needs no network");
    return EXIT_DONE;
}

static exit_code run(const command_line *line) {
    const char *output = line->text[OPTION_OUTPUT];
    PROCEED(outcome(
        ssk_import(line->operands[0], line->overrides, line->override_count, output, &line->options)));
    ssk_model *model;
    ssk_model_info info;
    ssk_status status = output ? ssk_model_open(output, NULL, &model) : SSK_INVALID;
    if (status == SSK_INVALID)
        return report_siglip(output);
    PROCEED(outcome(status));
    ssk_model_inspect(model, &info);
    print_result(json_pack("{so so si}", "model", json_path(output), "parameters",
                           json_count(info.parameters), "descriptor", info.descriptor),
                 "wrote %s: %zu parameters, descriptors of %d", output, info.parameters, info.descriptor);
    ssk_model_close(model);
    return EXIT_DONE;
}

const command import_command = {
    .name = "import",
    .usage = "SOURCE [-o MODEL]",
    .summary = "Turn a pretrained image network into a model",
    .details = "SOURCE is a hub name such as facebook/dinov2-small, a folder or a .safetensors file that\n"
               "holds a ViT, DINOv2, a ResNet or AlexNet. MODEL describes shapes and photos as it is, and\n"
               "'train --from' starts from it. SigLIP, for 'index --with words', needs no -o.",
    .least_operands = 1,
    .most_operands = 1,
    .options = TAKES(OUTPUT) | TAKES(SET),
    .has_default_output = true,
    .run = run};
