/* in-locale PRESET FILE...: a host program that takes its locale from the environment. It trains, describes,
 * scores and searches, and leaves in the current folder and on standard output what locale.sh compares. */
#include "shapeseek.h"

#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void show_bits(const char *name, double value) {
    unsigned long long bits;
    memcpy(&bits, &value, sizeof bits);
    printf("%s %llx\n", name, bits);
}

static void show_skipped(void *user, const char *message) {
    (void)user;
    printf("skipped %s\n", message);
}

static void require(ssk_status status) {
    if (status != SSK_OK) {
        fprintf(stderr, "%s\n", ssk_last_error());
        exit(1);
    }
}

static const ssk_options options = {.threads = 1, .skipped = show_skipped};

static void train(const char *preset) {
    ssk_training training = {.preset = preset,
                             .overrides = (const char *[]){"VIEWS.ELEVATION=12.5", "loss.margin=2,5"},
                             .override_count = 2,
                             .data = "shapes",
                             .output = "model",
                             .epochs = -1,
                             .steps = 2};
    ssk_epoch last = {0};
    ssk_status status = ssk_train(&training, &options, &last);
    printf("%s %s\n", ssk_status_name(status), ssk_last_error());
    training.override_count = 1;
    require(ssk_train(&training, &options, &last));
    show_bits("loss", last.loss);
}

static void score(ssk_model *model) {
    ssk_report report;
    require(ssk_evaluate(
        model, &(ssk_evaluation){.data = "shapes", .protocol = "mcb", .lists = "lists", .details = 1},
        &report));
    show_bits("map", report.measures[0].value);
    show_bits("first loss", report.details->losses[0].y[0]);
    ssk_report_free(&report);
}

static void search(const char *const *files, size_t count) {
    ssk_changes changes;
    ssk_index *index;
    ssk_results results;
    require(ssk_index_update("index", files, count, "model", 0, &options, &changes));
    require(ssk_index_open("index", &options, &index));
    require(ssk_search(index, "shapes", 100, &results) == SSK_OK ? SSK_INVALID : SSK_OK);
    printf("%s\n", ssk_last_error());
    require(ssk_search(index, files[0], 100, &results));
    for (size_t i = 0; i < results.count; i++)
        show_bits(results.matches[i].path, results.matches[i].score);
    ssk_results_free(&results);
    ssk_index_close(index);
}

int main(int count, char **arguments) {
    if (count < 3 || !setlocale(LC_ALL, ""))
        return 2;
    const char *const *files = (const char *const *)arguments + 2;
    ssk_model *model;
    ssk_model_info info;
    size_t rows;
    require(ssk_generate("shapes", 20, 2, 1, &options));
    train(arguments[1]);
    require(ssk_model_open("model", &options, &model));
    require(ssk_model_inspect(model, &info));
    fputs(info.settings, stdout);
    require(ssk_embed(model, files, (size_t)count - 2, "rows.npy", &rows));
    score(model);
    ssk_model_close(model);
    search(files, (size_t)count - 2);
    /* The locale was in force, and still is. */
    fprintf(stderr, "%.1f %s\n", 0.5, tolower('I') == 'i' ? "dotted" : "dotless");
    return 0;
}
