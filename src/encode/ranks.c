#include "encode/ranks.h"

#include "base/memory.h"
#include "cluster/cluster.h"
#include "source/collection.h"

#include <string.h>

/* Ranks may have the files in different places. */
static uint64_t name_and_size(const char *path, const ssk_options *options) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    int64_t size = 0, time;
    collection_stamp(path, options, &size, &time);
    return hash_bytes(name, strlen(name)).low + (uint64_t)size;
}

ssk_status ranks_agree_on_files(const ssk_options *options, const char *const *paths, size_t count) {
    const ssk_cluster *cluster = options->cluster;
    if (cluster_size(cluster) == 1)
        return SSK_OK;
    ssk_buffer first = {0};
    uint64_t *marks = NEW(uint64_t, count);
    if (!marks)
        return SSK_NO_MEMORY;
#pragma omp parallel for num_threads(options->threads)
    for (size_t i = 0; i < count; i++)
        marks[i] = name_and_size(paths[i], options);
    if (cluster_leads(cluster))
        first = (ssk_buffer){marks, count * sizeof *marks};
    ssk_status status = cluster_broadcast(cluster, &first);
    size_t theirs = first.size / sizeof *marks, same = 0;
    while (status == SSK_OK && same < MIN(count, theirs) &&
           marks[same] == ((const uint64_t *)first.bytes)[same])
        same++;
    if (status == SSK_OK && same < MAX(count, theirs))
        status =
            FAIL(SSK_UNSUPPORTED, "differs from rank 0 in its data: %zu files against %zu, alike up to %s",
                 count, theirs, same < count ? paths[same] : "the end");
    if (first.bytes != marks)
        free(first.bytes);
    free(marks);
    return status;
}

ssk_status ranks_agree_on_request(const ssk_model *encoder, const encode_request *request,
                                  const ssk_options *reading) {
    const ssk_options *options = &encoder->options;
    TRY(cluster_agree(options->cluster,
                      json_pack("{ss ss sI s[iiiiiiI]}", "Shapeseek's version", PACKAGE_VERSION, "the model",
                                model_checksum(encoder->model), "the number of files",
                                (json_int_t)request->total, "the options", (int)options->precision,
                                (int)reading->up, reading->up_is_set, reading->views, reading->keep_views,
                                reading->keep_points, (json_int_t)reading->turn)));
    ssk_options listing = *reading;
    listing.cluster = options->cluster;
    listing.threads = options->threads;
    const char **paths = NEW(const char *, request->count);
    for (size_t i = 0; paths && i < request->count; i++)
        paths[i] = request->inputs[i].path;
    ssk_status status = paths ? ranks_agree_on_files(&listing, paths, request->count) : SSK_NO_MEMORY;
    free(paths);
    return status;
}

typedef struct {
    uint32_t status, cause_length, item_count;
} sent_outcome;

/* `causes` comes as zeros, with room for all of them, one after another. */
static void merge_outcomes(const ssk_cluster *cluster, const sent_outcome *sent, char *causes, size_t size,
                           encoding *result) {
    for (size_t i = 0, at = 0; i < result->count; at += sent[i++].cause_length)
        if (cluster_owns(cluster, i))
            memcpy(causes + at, encode_cause(&result->outcomes[i]), sent[i].cause_length);
    cluster_merge(cluster, causes, size);
    for (size_t i = 0, at = 0; i < result->count; at += sent[i++].cause_length)
        if (!cluster_owns(cluster, i))
            result->outcomes[i] = (encode_outcome){
                .status = (ssk_status)sent[i].status,
                .cause = sent[i].status == SSK_OK ? NULL : strndup(causes + at, sent[i].cause_length),
                .first_item = result->outcomes[i].first_item,
                .item_count = sent[i].item_count};
}

ssk_status ranks_merge_results(const ssk_cluster *cluster, encoding *result) {
    cluster_merge(cluster, result->vectors, result->item_count * result->width * sizeof(float));
    cluster_merge(cluster, result->items, result->item_count * sizeof *result->items);
    sent_outcome *sent = NEW(sent_outcome, result->count);
    if (!sent)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < result->count; i++)
        if (cluster_owns(cluster, i))
            sent[i] = (sent_outcome){.status = result->outcomes[i].status,
                                     .cause_length = (uint32_t)strlen(encode_cause(&result->outcomes[i])),
                                     .item_count = (uint32_t)result->outcomes[i].item_count};
    cluster_merge(cluster, sent, result->count * sizeof *sent);
    size_t size = 0;
    for (size_t i = 0; i < result->count; i++)
        size += sent[i].cause_length;
    char *causes = NEW(char, size);
    if (causes)
        merge_outcomes(cluster, sent, causes, size, result);
    ssk_status status = causes ? SSK_OK : SSK_NO_MEMORY;
    free(causes);
    free(sent);
    return status;
}
