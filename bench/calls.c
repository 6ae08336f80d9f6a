/* calls JOB THREADS INDEX WORD...: does one job of interfaces.py through the C library, and prints its
 * milliseconds. Opening the index and a first search are left out, as they are for Python and the server. */
#include <shapeseek.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TOP = 10 };

static void check(int failed) {
    if (failed) {
        fprintf(stderr, "calls: %s\n", ssk_last_error());
        exit(1);
    }
}

static double now_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e3 * (double)time.tv_sec + 1e-6 * (double)time.tv_nsec;
}

static void search(ssk_index *index, int by_words, const char *const *queries, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ssk_query query = {.path = by_words ? NULL : queries[i], .text = by_words ? queries[i] : NULL};
        ssk_results results;
        check(ssk_search_query(index, &query, TOP, &results));
        ssk_results_free(&results);
    }
}

static void embed(ssk_model *model, const char *const *paths, size_t count) {
    ssk_model_info info;
    ssk_model_inspect(model, &info);
    ssk_input *inputs = calloc(count + 1, sizeof *inputs);
    ssk_outcome *outcomes = calloc(count + 1, sizeof *outcomes);
    float *rows = calloc(count + 1, (size_t)info.descriptor * sizeof *rows);
    check(!inputs || !outcomes || !rows);
    for (size_t i = 0; i < count; i++)
        inputs[i].path = paths[i];
    check(ssk_describe_inputs(model, inputs, count, rows, outcomes));
    free(inputs);
    free(outcomes);
    free(rows);
}

int main(int argument_count, char **arguments) {
    check(argument_count < 5);
    const char *job = arguments[1], *path = arguments[3], *const *words = (const char *const *)arguments + 4;
    size_t count = (size_t)argument_count - 4;
    int by_words = strcmp(job, "search by words") == 0,
        searches = by_words || strcmp(job, "search by file") == 0;
    ssk_options options = {.threads = (int)strtol(arguments[2], NULL, 10)};
    ssk_index *index = NULL;
    ssk_duplicates duplicates = {0};
    ssk_comparison comparison = {0};
    if (strcmp(job, "index") != 0)
        check(ssk_index_open(path, &options, &index));
    search(index, by_words, words, (size_t)searches);
    double start = now_ms();
    if (!index)
        check(ssk_index_update(path, words, count, NULL, 0, &options, &(ssk_changes){0}));
    else if (searches)
        search(index, by_words, words + 1, count - 1);
    else if (strcmp(job, "embed") == 0)
        embed(ssk_index_model(index), words, count);
    else if (strcmp(job, "duplicates") == 0)
        check(ssk_find_duplicates(index, NULL, &duplicates));
    else
        check(count != 2 || ssk_compare(words[0], words[1], NULL, &options, &comparison));
    printf("%.3f\n", now_ms() - start);
    ssk_comparison_free(&comparison);
    ssk_duplicates_free(&duplicates);
    ssk_index_close(index);
    return 0;
}
