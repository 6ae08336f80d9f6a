#include "serve/duplicates.h"

#include "base/options.h"
#include "serve/entries.h"
#include "serve/limits.h"
#include "serve/server.h"

#include <stdio.h>

enum { STALE_SECONDS = 60, MOST_GROUPS = 100 };

/* ---- Searching ---- */

static int note_progress(void *user, const char *task, size_t done, size_t total) {
    server *s = user;
    duplicates_job *job = &s->duplicates;
    pthread_mutex_lock(&job->lock);
    snprintf(job->task, sizeof job->task, "%s", task);
    job->done = done;
    job->total = total;
    pthread_mutex_unlock(&job->lock);
    return s->stopping;
}

/* A scaled copy is another thing to its owner, and so wastes nothing. Files that have left the index are
 * gone. */
static ssk_status count_waste(ssk_index *index, duplicates_job *job) {
    job->all_wasted = 0;
    job->wasted = calloc(job->found.group_count + 1, sizeof *job->wasted);
    for (size_t g = 0; job->wasted && g < job->found.group_count; g++) {
        const ssk_copy_group *group = job->found.groups + g;
        for (const ssk_copy *copy = group->copies + 1; copy < group->copies + group->count; copy++) {
            ssk_entries found;
            ssk_status status = ssk_index_find_path(index, copy->path, &found);
            if (status != SSK_OK)
                return status;
            job->wasted[g] += found.count && !(copy->relations & SSK_COPY_SCALED) ? found.entries->bytes : 0;
            ssk_entries_free(&found);
        }
        job->all_wasted += job->wasted[g];
    }
    return job->wasted ? SSK_OK : SSK_NO_MEMORY;
}

static void drop_result(duplicates_job *job) {
    ssk_duplicates_free(&job->found);
    free(job->wasted);
    job->wasted = NULL;
}

static void *find_duplicates(void *user) {
    server *s = user;
    duplicates_job *job = &s->duplicates;
    ssk_options options = s->options;
    ssk_index_info info;
    cpus_unbind_threads(1);
    options.progress = note_progress;
    ssk_status status = ssk_find_duplicates(s->index, &options, &job->found);
    if (status == SSK_OK)
        status = count_waste(s->index, job);
    if (status == SSK_OK)
        status = ssk_index_inspect(s->index, &info);
    pthread_mutex_lock(&job->lock);
    job->state = status == SSK_OK ? JOB_DONE : JOB_FAILED;
    job->shown_until = status == SSK_OK && info.revision != job->revision ? seconds_now() + STALE_SECONDS : 0;
    snprintf(job->failure, sizeof job->failure, "%s", ssk_last_error());
    pthread_mutex_unlock(&job->lock);
    return NULL;
}

void duplicates_clear(duplicates_job *job) {
    pthread_mutex_lock(&job->lock);
    bool has_thread = job->state != JOB_NONE;
    pthread_mutex_unlock(&job->lock);
    if (has_thread)
        pthread_join(job->thread, NULL);
    drop_result(job);
}

/* For a search that has ended. */
static void forget(duplicates_job *job) {
    pthread_join(job->thread, NULL);
    drop_result(job);
    job->state = JOB_NONE;
}

static void start(server *s, uint64_t revision) {
    duplicates_job *job = &s->duplicates;
    job->revision = revision;
    job->done = job->total = 0;
    snprintf(job->task, sizeof job->task, "starting");
    if (pthread_create(&job->thread, NULL, find_duplicates, s) == 0)
        job->state = JOB_RUNNING;
}

/* ---- Replying ---- */

static json_t *relations_as_json(unsigned relations) {
    json_t *words = json_array();
    for (int bit = 0; bit < SSK_COPY_RELATIONS; bit++)
        if (relations >> bit & 1)
            append_json(&words, json_string(ssk_copy_relation_name(1U << bit)));
    return words;
}

/* Leaves out the files that have left the index since. */
static json_t *group_as_json(const request *r, const char *kind, const ssk_copy *copies, size_t count) {
    json_t *list = json_array();
    for (const ssk_copy *copy = copies; copy < copies + MIN(count, MOST_RESULTS); copy++) {
        ssk_entries found;
        if (ssk_index_find_path(r->server->index, copy->path, &found) != SSK_OK)
            continue;
        if (found.count) {
            json_t *member = entry_as_json(r, found.entries);
            set_json(&member, "relations", relations_as_json(copy->relations));
            set_json(&member, "scale", json_rounded(copy->scale));
            append_json(&list, member);
        }
        ssk_entries_free(&found);
    }
    return json_pack("{ss sI so}", "kind", kind, "count", (json_int_t)count, "entries", list);
}

/* The contained file, then those that hold it. */
static json_t *contained_as_json(const request *r, const ssk_contained *held) {
    ssk_copy *files = calloc(held->count + 1, sizeof *files);
    for (size_t i = 0; files && i <= held->count; i++)
        files[i] = (ssk_copy){.path = i ? held->in[i - 1] : held->path, .scale = 1};
    json_t *group = files ? group_as_json(r, "contained", files, held->count + 1) : NULL;
    free(files);
    return group;
}

/* The groups of copies come first, then the mirror pairs, then the contained files. */
static json_t *place_as_json(const request *r, const duplicates_job *job, size_t place) {
    const ssk_duplicates *found = &job->found;
    if (place < found->group_count) {
        json_t *group = group_as_json(r, "copies", found->groups[place].copies, found->groups[place].count);
        set_json(&group, "wasted", json_integer((json_int_t)job->wasted[place]));
        return group;
    }
    if (place >= found->group_count + found->mirror_count)
        return contained_as_json(r, &found->contained[place - found->group_count - found->mirror_count]);
    const ssk_mirror_pair *pair = &found->mirrors[place - found->group_count];
    const ssk_copy hands[] = {{.path = pair->paths[0], .scale = 1},
                              {.path = pair->paths[1], .scale = pair->scale}};
    return group_as_json(r, "mirrors", hands, COUNT_OF(hands));
}

static void reply_with_groups(request *r, const duplicates_job *job, size_t offset, size_t limit,
                              bool stale) {
    const ssk_duplicates *found = &job->found;
    size_t total = found->group_count + found->mirror_count + found->contained_count;
    json_t *groups = json_array();
    for (size_t place = offset; place < MIN(offset + limit, total); place++)
        append_json(&groups, place_as_json(r, job, place));
    reply_json(r, json_pack("{ss sI sI sI sI sI sb so}", "state", "done", "total", (json_int_t)total,
                            "mirrors", (json_int_t)found->mirror_count, "contained",
                            (json_int_t)found->contained_count, "wasted", (json_int_t)job->all_wasted,
                            "skipped", (json_int_t)found->skipped, "stale", stale, "groups", groups));
}

static void reply_with_progress(request *r, const duplicates_job *job) {
    reply_json(r, json_pack("{ss ss sI sI}", "state", "running", "task", job->task, "done",
                            (json_int_t)job->done, "total", (json_int_t)job->total));
    if (r->body)
        r->status = MHD_HTTP_ACCEPTED;
}

void duplicates_list(request *r) {
    duplicates_job *job = &r->server->duplicates;
    size_t offset = 0, limit = MOST_GROUPS;
    ssk_index_info info;
    if (!request_count(r, "offset", 0, INT32_MAX, &offset) ||
        !request_count(r, "limit", 1, MOST_GROUPS, &limit) ||
        !succeeded(r, ssk_index_inspect(r->server->index, &info)))
        return;
    pthread_mutex_lock(&job->lock);
    if (job->state == JOB_DONE && job->revision != info.revision && seconds_now() > job->shown_until)
        forget(job);
    if (job->state == JOB_NONE)
        start(r->server, info.revision);
    switch (job->state) {
    case JOB_NONE:
        refuse_for_memory(r);
        break;
    case JOB_RUNNING:
        reply_with_progress(r, job);
        break;
    case JOB_DONE:
        reply_with_groups(r, job, offset, limit, job->revision != info.revision);
        break;
    case JOB_FAILED: /* the next request tries again */
        refuse(r, MHD_HTTP_INTERNAL_SERVER_ERROR, "%s", job->failure);
        forget(job);
    }
    pthread_mutex_unlock(&job->lock);
}
