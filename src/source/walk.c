/* The files that a walk has found, and what it asks of workers. */
#include "source/walk.h"

#include "base/memory.h"
#include "base/options.h"
#include "formats/traits.h"
#include "worker/worker.h"

#include <string.h>

enum { EXAMINED_AT_ONCE = 256 };

ssk_status walk_add(walk *job, char *path, content_stamp stamp, bool doubtful) {
    const survey_hooks *hooks = &job->rules.hooks;
    if (!path || RESERVE(job->files, job->capacity, job->count + 1) != SSK_OK) {
        free(path);
        return SSK_NO_MEMORY;
    }
    const format_traits *kind = format_of(path);
    bool unsure = doubtful ? !hooks->is_known || !hooks->is_known(hooks->user, path, stamp)
                           : job->rules.stamps && kind && kind->stamps_companions;
    job->files[job->count++] = (found_file){path, stamp, unsure && strlen(path) < PATH_MAX};
    return SSK_OK;
}

void walk_leave_unlisted(walk *job, const char *path, ssk_status status) {
    job->unlisted++;
    if (job->rules.options)
        report_skipped(job->rules.options);
    if (job->rules.hooks.unlisted)
        job->rules.hooks.unlisted(job->rules.hooks.user, path, status);
}

void walk_free(walk *job) {
    for (size_t i = 0; i < job->count; i++)
        free(job->files[i].path);
    free(job->files);
}

/* ---- Archives ---- */

static bool stays_inside(const char *name) {
    for (const char *dots = name; (dots = strstr(dots, "..")); dots++)
        if ((dots == name || dots[-1] == '/') && (!dots[2] || dots[2] == '/'))
            return false;
    return *name && *name != '/';
}

static bool is_sound_listing(const ssk_buffer parts[WORKER_PARTS]) {
    const finding *found = parts[0].bytes;
    const char *text = parts[1].bytes, *end = text + parts[1].size;
    for (size_t i = 0; i < parts[0].size / sizeof *found; i++) {
        if (text >= end || !stays_inside(text) || found[i].size < 0)
            return false;
        text += strlen(text) + 1;
        if (found[i].kind == FOUND_UNLISTED && (text >= end || !is_failure_of_job(found[i].status)))
            return false;
        text += found[i].kind == FOUND_UNLISTED ? strlen(text) + 1 : 0;
    }
    return true;
}

static ssk_status add_members(walk *job, const char *archive, const ssk_buffer parts[WORKER_PARTS]) {
    const finding *found = parts[0].bytes;
    char *text = parts[1].bytes;
    for (size_t i = 0; i < parts[0].size / sizeof *found; i++, text += strlen(text) + 1) {
        char *path = text_format("%s/%s", archive, text);
        if (!path || found[i].kind != FOUND_UNLISTED) {
            TRY(walk_add(job, path, (content_stamp){found[i].size, found[i].time},
                         found[i].kind == FOUND_DOUBTFUL));
            continue;
        }
        text += strlen(text) + 1;
        ssk_status status = worker_pass_on(path, (ssk_status)found[i].status, text);
        walk_leave_unlisted(job, path, error_about(path, status));
        free(path);
    }
    return SSK_OK;
}

ssk_status walk_archive(walk *job, const char *archive, const char *inside) {
    worker_result listing;
    char *path = text_format("%s%s", archive, inside);
    if (!path)
        return SSK_NO_MEMORY;
    ssk_status status =
        worker_run(&(worker_task){JOB_LIST, path, .limits = limits_for(job->rules.options)}, &listing);
    if (status == SSK_OK && !is_sound_listing(listing.parts))
        status = worker_reject(path, &listing);
    free(path);
    if (status == SSK_OK) {
        status = add_members(job, archive, listing.parts);
        worker_result_free(&listing);
    } else if (!*inside) {
        walk_leave_unlisted(job, archive, status);
        status = SSK_OK;
    }
    return status;
}

/* ---- Looking inside files ---- */

/* A file that is no shape loses its path. One that fails its worker stays, and reading it will say why. */
static void examine(const walk *job, found_file *const *files, size_t count, char text[WORKER_MAX_TEXT]) {
    finding found[EXAMINED_AT_ONCE];
    char *end = text;
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, files[i]->path) + 1;
    worker_task task = {JOB_EXAMINE, text, (size_t)(end - text), .limits = limits_for(job->rules.options)};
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
            files[i]->stamp = (content_stamp){found[i].size, found[i].time};
        }
}

static ssk_status examine_unsure(const walk *job) {
    found_file *batch[EXAMINED_AT_ONCE];
    size_t count = 0, size = 0;
    char *text = NEW(char, WORKER_MAX_TEXT);
    if (!text)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < job->count; i++) {
        if (job->files[i].unsure) {
            batch[count++] = job->files + i;
            size += strlen(job->files[i].path) + 1;
        }
        if (count &&
            (count == EXAMINED_AT_ONCE || size + PATH_MAX > WORKER_MAX_TEXT || i + 1 == job->count)) {
            examine(job, batch, count, text);
            count = size = 0;
        }
    }
    free(text);
    return SSK_OK;
}

static int by_path(const void *a, const void *b) {
    return strcmp(((const found_file *)a)->path, ((const found_file *)b)->path);
}

ssk_status walk_finish(walk *job) {
    if (!job->count)
        return SSK_OK;
    qsort(job->files, job->count, sizeof *job->files, by_path);
    TRY(examine_unsure(job));
    size_t kept = 0;
    for (size_t i = 0; i < job->count; i++)
        /* An archive may hold both an archive and a folder of one name. */
        if (job->files[i].path && (!kept || by_path(job->files + kept - 1, job->files + i) != 0))
            job->files[kept++] = job->files[i];
        else
            free(job->files[i].path);
    job->count = kept;
    return SSK_OK;
}
