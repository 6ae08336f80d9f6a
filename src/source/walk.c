/* The batch of files that a walk has found, and looking inside them. */
#include "source/walk.h"

#include "base/memory.h"
#include "base/options.h"
#include "formats/traits.h"
#include "worker/worker.h"

#include <string.h>

enum { EXAMINED_AT_ONCE = 256 };

/* A file that is no shape loses its path. One that fails its worker stays, and reading it will say why. */
static void examine(const walk *job, found_file *const *files, size_t count, char text[WORKER_MAX_TEXT]) {
    finding found[EXAMINED_AT_ONCE];
    char *end = text;
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, files[i]->path) + 1;
    worker_task task = {.job = JOB_EXAMINE,
                        .path = text,
                        .text_size = (size_t)(end - text),
                        .limits = limits_for(job->rules.options)};
    if (worker_ask(&task, found, count * sizeof *found) != SSK_OK) {
        for (size_t i = 0; count > 1 && i < count; i++)
            examine(job, files + i, 1, text);
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (found[i].kind == FOUND_OTHER) {
            free(files[i]->path);
            files[i]->path = NULL;
        } else if (found[i].status == SSK_OK) {
            /* Other archives than ZIP settle their members as they are listed. */
            files[i]->stamp = stamp_with_finding(files[i]->stamp, found + i, found[i].has_checksum);
        }
}

static ssk_status examine_unsure(walk *job) {
    found_file *some[EXAMINED_AT_ONCE];
    size_t count = 0, size = 0;
    char *text = memory_aligned(WORKER_MAX_TEXT);
    if (!text)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < job->count; i++) {
        if (job->unsure[i]) {
            some[count++] = job->batch + i;
            size += strlen(job->batch[i].path) + 1;
        }
        if (count &&
            (count == EXAMINED_AT_ONCE || size + PATH_MAX > WORKER_MAX_TEXT || i + 1 == job->count)) {
            examine(job, some, count, text);
            count = size = 0;
        }
    }
    free(text);
    return SSK_OK;
}

static void empty_batch(walk *job) {
    while (job->count)
        free(job->batch[--job->count].path);
}

static ssk_status hand_over(walk *job) {
    const survey_hooks *hooks = &job->rules.hooks;
    size_t kept = 0;
    TRY(examine_unsure(job));
    for (size_t i = 0; i < job->count; i++)
        if (job->batch[i].path)
            job->batch[kept++] = job->batch[i];
    job->count = kept;
    ssk_status status = kept ? hooks->found(hooks->user, job->batch, kept) : SSK_OK;
    empty_batch(job);
    return status;
}

/* A stamp that covers companions differs from the file's own, so a file that is known by its own has none. */
bool walk_is_unsure(const walk *job, const char *path, content_stamp stamp) {
    const format_traits *kind = format_of(path);
    const survey_hooks *hooks = &job->rules.hooks;
    return kind && (kind->holds_shape || (kind->list_companions && job->rules.stamps)) && stamp.size >= 0 &&
           strlen(path) < PATH_MAX && !(hooks->is_known && hooks->is_known(hooks->user, path, stamp));
}

ssk_status walk_add(walk *job, char *path, content_stamp stamp, bool unsure) {
    if (!path)
        return SSK_NO_MEMORY;
    job->batch[job->count] = (found_file){.path = path, .stamp = stamp};
    job->unsure[job->count++] = unsure;
    return job->count == WALK_BATCH ? hand_over(job) : SSK_OK;
}

void walk_leave_unlisted(walk *job, const char *path, ssk_status status) {
    job->unlisted++;
    if (job->rules.options)
        report_skipped(job->rules.options);
    if (job->rules.hooks.unlisted)
        job->rules.hooks.unlisted(job->rules.hooks.user, path, status);
}

ssk_status walk_finish(walk *job, ssk_status status) {
    if (status == SSK_OK && job->count)
        status = hand_over(job);
    empty_batch(job);
    store_close(&job->listings);
    return status;
}
