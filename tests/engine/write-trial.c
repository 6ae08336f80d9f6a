/* Runs a trial and writes its record for bench/parity.py.
 * usage: write-trial OUT PRESET BATCH BLOCK [SECTION.KEY=VALUE]... [-- SHAPE...] */
#include "trial.h"

#include <string.h>

int main(int count, char **arguments) {
    int end = 5;
    while (end < count && strcmp(arguments[end], "--") != 0)
        end++;
    int batch = count >= 5 ? (int)strtol(arguments[3], NULL, 10) : 0;
    if (batch < 2 || (end < count && count - end - 1 != batch)) {
        fputs("usage: write-trial OUT PRESET BATCH BLOCK [SECTION.KEY=VALUE]... [-- SHAPE...]\n", stderr);
        return 2;
    }
    trial setup = {arguments[2],
                   (const char *const *)arguments + 5,
                   (size_t)end - 5,
                   batch,
                   2,
                   end < count ? arguments + end + 1 : NULL,
                   (int)strtol(arguments[4], NULL, 10)};
    nn_weights record = {0};
    json_t *settings = NULL;
    ssk_status status = trial_run(&setup, &record, &settings);
    if (status == SSK_OK)
        status = safetensors_write(arguments[1], &record, settings);
    if (status != SSK_OK)
        fprintf(stderr, "write-trial: %s\n", error_message());
    json_decref(settings);
    nn_weights_free(&record);
    return status != SSK_OK;
}
