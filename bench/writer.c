/* writer COUNT INDEX [PARTS]: times the writer of an index, under a launcher too. It makes the real update of
 * COUNT files of PARTS parts each. The linker replaces only the calls that would read them. */
#include "base/memory.h"
#include "encode/encode.h"
#include "shapeseek/index.h"
#include "source/collection.h"

#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum { FILES_A_FOLDER = 1000 };

static size_t file_count, part_count;
static const content_stamp STAMP = {.size = 1, .time = 1, .identity = 1, .volume = 1};

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names */
__typeof__(collection_walk) __wrap_collection_walk;
__typeof__(collection_take_stamp) __wrap_collection_take_stamp;
__typeof__(collection_hash) __wrap_collection_hash;
__typeof__(path_facts) __wrap_path_facts;
__typeof__(encode) __wrap_encode;

ssk_status __wrap_collection_walk(const char *root, const ssk_options *options, const survey_hooks *hooks,
                                  size_t *skipped) {
    (void)options, (void)skipped;
    for (size_t first = 0; first < file_count; first += FILES_A_FOLDER) {
        static char paths[FILES_A_FOLDER][96];
        static found_file files[FILES_A_FOLDER];
        size_t count = MIN(FILES_A_FOLDER, file_count - first);
        for (size_t i = 0; i < count; i++) {
            snprintf(paths[i], sizeof *paths, "%.20s/shapes/%05zu/bracket-%08zu.stl", root,
                     first / FILES_A_FOLDER, first + i);
            files[i] = (found_file){.path = paths[i], .stamp = STAMP};
        }
        TRY(hooks->found(hooks->user, files, count));
    }
    return SSK_OK;
}

ssk_status __wrap_collection_take_stamp(const char *path, const ssk_options *options, content_stamp *stamp) {
    (void)path, (void)options;
    *stamp = STAMP;
    return SSK_OK;
}

ssk_status __wrap_collection_hash(const char *path, const ssk_options *options, content_hash *hash) {
    (void)options;
    *hash = hash_bytes(path_name(path), strlen(path_name(path)));
    return SSK_OK;
}

ssk_status __wrap_path_facts(const char *path, struct stat *facts) {
    (void)path;
    *facts = (struct stat){0};
    return SSK_OK;
}

ssk_status __wrap_encode(ssk_model *encoder, const encode_request *request, encoding *result) {
    size_t width = (size_t)model_width(encoder->model), items = 1 + part_count;
    *result = (encoding){.outcomes = NEW(encode_outcome, 1),
                         .items = NEW(encoded_item, items),
                         .item_count = items,
                         .vectors = NEW(float, items *width),
                         .width = width};
    bool *is_known = NEW(bool, items);
    ssk_status status =
        result->outcomes && result->items && result->vectors && is_known ? SSK_OK : SSK_NO_MEMORY;
    content_hash seed = hash_bytes(request->inputs->path, strlen(request->inputs->path));
    for (uint32_t i = 0; status == SSK_OK && i < items; i++) {
        seed = hash_bytes(&seed, sizeof seed);
        result->items[i] = (encoded_item){.number = i, .count = 1, .size = 10, .geometry = seed};
        for (size_t j = 0; j < width; j++)
            result->vectors[i * width + j] = (float)(int8_t)(seed.low >> j % 56) / 1000;
    }
    if (status == SSK_OK && part_count)
        status =
            request->recall(request->user, result->items + 1, part_count, result->vectors + width, is_known);
    free(is_known);
    return status;
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static ssk_status measure(const char *index, ssk_cluster *cluster, bool prints) {
    ssk_changes changes;
    struct rusage usage;
    double start = seconds(CLOCK_MONOTONIC);
    TRY(ssk_index_update(index, (const char *[]){"/collection"}, 1, NULL, 0,
                         &(ssk_options){.threads = 1, .cluster = cluster}, &changes));
    double wall = seconds(CLOCK_MONOTONIC) - start, own = seconds(CLOCK_THREAD_CPUTIME_ID);
    double vectors = (double)(changes.added * (1 + part_count));
    getrusage(RUSAGE_SELF, &usage);
    if (prints)
        printf("%.0f vectors in %.1f s: %.0f a second, and %.0f a second of the writer's CPU time; peak %ld "
               "MB\n",
               vectors, wall, vectors / wall, vectors / own, usage.ru_maxrss >> 10);
    return SSK_OK;
}

int main(int count, char **arguments) {
    if (count < 3 || count > 4) {
        fputs("Usage: writer COUNT INDEX [PARTS]\n", stderr);
        return 2;
    }
    file_count = strtoull(arguments[1], NULL, 10);
    part_count = count > 3 ? strtoull(arguments[3], NULL, 10) : 0;
    ssk_cluster *cluster;
    ssk_placement placement;
    bool failed = ssk_cluster_join(&cluster, &placement) != SSK_OK ||
                  measure(arguments[2], cluster, placement.rank == 0) != SSK_OK;
    if (ssk_cluster_settle(cluster, failed))
        fprintf(stderr, "writer: %s\n", error_message());
    ssk_cluster_leave(cluster, failed);
    return failed;
}
