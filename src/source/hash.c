/* Identifies a shape's content. */
#include "formats/image/image.h"
#include "formats/plain/rows.h"
#include "formats/traits.h"
#include "source/collection.h"
#include "source/groups.h"
#include "worker/worker.h"

#include <stdlib.h>
#include <string.h>

ssk_status collection_hash(const char *path, const ssk_options *options, content_hash *hash) {
    const format_traits *kind = format_of(path);
    if ((kind && kind->list_companions) || path_archive_length(path))
        return worker_ask(&(worker_task){.job = JOB_HASH, .path = path, .limits = limits_for(options)}, hash,
                          sizeof *hash);
    if (row_file_length(path))
        return row_hash(path, hash);
    if (!options || !options->views || !image_has_extension(path))
        return file_hash(path, hash);
    path_list group;
    TRY(group_list(path, &group));
    ssk_status status = SSK_OK;
    content_hash pair[2] = {{0, 0}, {0, 0}};
    for (size_t i = 0; status == SSK_OK && i < group.count; i++) {
        status = file_hash(group.paths[i], pair + 1);
        pair[0] = hash_bytes(pair, sizeof pair);
    }
    *hash = pair[0];
    path_list_free(&group);
    return status;
}

ssk_status collection_load(const char *path, const ssk_options *options, ssk_buffer *content,
                           content_hash *hash) {
    worker_result answer;
    *content = (ssk_buffer){0};
    TRY(error_about(
        path,
        worker_run(&(worker_task){.job = JOB_LOAD, .path = path, .limits = limits_for(options)}, &answer)));
    if (answer.parts[0].size != sizeof *hash)
        return error_about(path, worker_reject(&answer));
    memcpy(hash, answer.parts[0].bytes, sizeof *hash);
    *content = worker_result_take(&answer, 1);
    worker_result_free(&answer);
    return SSK_OK;
}
