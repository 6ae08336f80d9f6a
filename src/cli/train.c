#include "cli/output.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static json_t *epoch_as_json(const ssk_epoch *epoch) {
    json_t *by_rank = allocated(json_array());
    for (int rank = 0; rank < epoch->ranks; rank++)
        json_array_append_new(by_rank, allocated(json_count(epoch->samples_by_rank[rank])));
    return allocated(json_pack(
        "{ss? si si sI sI so so so so so so so so si}", "stage", epoch->stage, "epoch", epoch->epoch,
        "epochs", epoch->epochs, "step", (json_int_t)epoch->step, "steps", (json_int_t)epoch->steps, "loss",
        json_measure(epoch->loss), "accuracy", json_measure(epoch->accuracy), "validation_map",
        json_measure(epoch->validation_map), "samples_by_rank", by_rank, "sending_seconds",
        json_measure(epoch->sending_seconds), "waiting_seconds", json_measure(epoch->waiting_seconds),
        "seconds", json_measure(epoch->seconds), "timed_samples", json_count(epoch->timed_samples),
        "restores", epoch->restores));
}

static void print_epoch(void *user, const ssk_epoch *epoch) {
    (void)user;
    char validation[48] = "", speed[48] = "", restores[32] = "";
    if (isfinite(epoch->validation_map))
        snprintf(validation, sizeof validation, "  validation mAP %.4f", epoch->validation_map);
    if (epoch->seconds > 0)
        snprintf(speed, sizeof speed, "  %.1f samples/s", (double)epoch->timed_samples / epoch->seconds);
    if (epoch->restores)
        snprintf(restores, sizeof restores, "  restores %d", epoch->restores);
    print_result(epoch_as_json(epoch), "epoch %d/%d  %-9s  loss %.4f  accuracy %.3f%s%s%s", epoch->epoch,
                 epoch->epochs, epoch->stage, epoch->loss, epoch->accuracy, speed, validation, restores);
}

static void print_resumed(void *user, int64_t step, int64_t steps) {
    (void)user;
    print_note("resuming from the checkpoint at step %" PRId64 " of %" PRId64, step, steps);
}

static exit_code run(const command_line *line) {
    ssk_training training = {.preset = line->operands[0],
                             .overrides = line->overrides,
                             .override_count = line->override_count,
                             .data = line->operands[1],
                             .output = line->text[OPTION_OUTPUT],
                             .from = line->text[OPTION_FROM],
                             .epochs = line->number[OPTION_EPOCHS],
                             .steps = line->number[OPTION_STEPS],
                             .seed = (uint64_t)line->number[OPTION_SEED],
                             .restart = line->text[OPTION_RESTART] != NULL,
                             .photos = line->text[OPTION_PHOTOS],
                             .resumed = print_resumed,
                             .epoch = print_epoch};
    char *checkpoint = formatted("%s.checkpoint", training.output);
    exit_code code = check_output(line, checkpoint);
    free(checkpoint);
    PROCEED(code);

    ssk_epoch last = {.samples_by_rank = allocated(calloc((size_t)line->placement.ranks, sizeof(uint64_t)))};
    code = outcome(ssk_train(&training, &line->options, &last));
    json_t *summary = code == EXIT_DONE ? epoch_as_json(&last) : NULL;
    free(last.samples_by_rank);
    PROCEED(code);
    json_object_set_new(summary, "model", json_path(training.output));
    print_result(summary, "wrote %s after %" PRId64 " steps", training.output, last.step);
    return EXIT_DONE;
}

const command train_command = {
    .name = "train",
    .usage = "PRESET [DATA] -o MODEL",
    .summary = "Train a model on shapes, or on photos and shapes",
    .details =
        "PRESET is starter, distil, sides, studio, compact, photo, paper-alexnet, paper-resnet34,\n"
        "paper-t3drn or an INI file.\n"
        "DATA holds CLASS/train/* and CLASS/test/*, or CLASS/*. With '--from starter' or --photos, its\n"
        "shapes need no labels. An interrupted run resumes from MODEL.checkpoint.",
    .least_operands = 1,
    .most_operands = 2,
    .options = TAKES(OUTPUT) | TAKES(FROM) | TAKES(EPOCHS) | TAKES(STEPS) | TAKES(SEED) | TAKES(SET) |
               TAKES(RESTART) | TAKES(PHOTOS) | TAKES(VIEWS),
    .shared = true,
    .run = run};
