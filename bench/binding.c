/* binding JOB FOLDER: warms up, does one job of binding.py through the C library, and prints its seconds.
 * FOLDER holds what binding.py has written. */
#include <shapeseek.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_MESHES = 100000, MESH_QUERIES = 100, WARMING = 20, TOP = 10 };

static ssk_shape meshes[MOST_MESHES];
static ssk_input inputs[MOST_MESHES];
static ssk_outcome outcomes[MOST_MESHES];

static void check(int failed) {
    if (failed) {
        fprintf(stderr, "binding: failed: %s\n", ssk_last_error());
        exit(1);
    }
}

static char *load(const char *folder, const char *name, size_t *size) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "rb");
    check(!file || fseek(file, 0, SEEK_END) != 0);
    char *bytes = malloc(*size = (size_t)ftell(file));
    check(!bytes || fseek(file, 0, SEEK_SET) != 0 || fread(bytes, *size, 1, file) != 1 || fclose(file) != 0);
    return bytes;
}

/* Each path ends in a zero byte. Each mesh is two counts, then its float64 and its int64 rows. */
static size_t list_inputs(const char *next, const char *end, int are_paths) {
    size_t count = 0;
    for (; next < end && count < MOST_MESHES; count++) {
        if (are_paths) {
            inputs[count].path = next;
            next += strlen(next) + 1;
            continue;
        }
        size_t sizes[2];
        memcpy(sizes, next, sizeof sizes);
        const char *vertices = next + sizeof sizes, *triangles = vertices + sizes[0] * sizeof(double[3]);
        meshes[count] = (ssk_shape){.vertices = {vertices, sizes[0], SSK_FLOAT64, 0},
                                    .triangles = {triangles, sizes[1], SSK_INT64, 0}};
        inputs[count].shape = &meshes[count];
        next = triangles + sizes[1] * sizeof(int64_t[3]);
    }
    return count;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void embed(ssk_model *model, size_t count, size_t width) {
    float *rows = calloc(count + 1, width * sizeof(float));
    check(ssk_describe_inputs(model, inputs, count, rows, outcomes));
    free(rows);
}

/* By `vectors`, or else by the meshes. */
static void search(ssk_index *index, const float *vectors, size_t count, size_t width) {
    for (size_t i = 0; i < count; i++) {
        ssk_query query = {.descriptor = vectors ? vectors + i * width : NULL,
                           .shape = vectors ? NULL : &meshes[i]};
        ssk_results results;
        check(ssk_search_query(index, &query, TOP, &results));
        ssk_results_free(&results);
    }
}

int main(int argument_count, char **arguments) {
    check(argument_count != 3);
    const char *job = arguments[1], *folder = arguments[2];
    int by_paths = strstr(job, "files") != NULL, by_vectors = strstr(job, "vectors") != NULL;
    char path[4096];
    size_t size;
    ssk_index *index;
    ssk_model_info info;
    snprintf(path, sizeof path, "%s/index", folder);
    check(ssk_index_open(path, NULL, &index));
    ssk_model_inspect(ssk_index_model(index), &info);
    char *data = load(folder, by_paths ? "paths" : by_vectors ? "queries" : "meshes", &size);
    size_t width = (size_t)info.descriptor,
           count = by_vectors ? size / width / sizeof(float) : list_inputs(data, data + size, by_paths);
    double start = 0;
    for (int round = 0; round < 2; round++) {
        size_t most = !round ? WARMING : strcmp(job, "search by arrays") == 0 ? MESH_QUERIES : count;
        start = now();
        if (strstr(job, "embed"))
            embed(ssk_index_model(index), count < most ? count : most, width);
        else
            search(index, by_vectors ? (const float *)data : NULL, count < most ? count : most, width);
    }
    printf("%.6f\n", now() - start);
    ssk_index_close(index);
    free(data);
    return 0;
}
