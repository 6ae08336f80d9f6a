/* What the steps of a search for duplicates share. Each is a pipeline, whose tasks carry copies of members to
 * the lanes that read their files. */
#ifndef DUPLICATES_INSPECTOR_H
#define DUPLICATES_INSPECTOR_H

#include "base/store.h"
#include "cluster/pipeline.h"
#include "duplicates/member.h"
#include "duplicates/recent.h"

/* The context of every step's tasks. */
typedef struct {
    ssk_options options;
    blob_store store;
    int ranks;
    /* Of the present step: */
    size_t lane_bytes;
    size_t new_records;      /* that the store has to make room for */
    recent_surfaces *recent; /* one a lane */
    int lanes;
} inspector;

/* Needs inspector_close() even after a failure. */
ssk_status inspector_open(inspector *self, const ssk_options *options);
void inspector_close(inspector *self);
void inspector_make_room(inspector *self, size_t new_records);
/* What a lane may keep of the surfaces that it has used. */
size_t inspector_recent_bytes(const inspector *self);

/* Fills in the rest of the plan, for as many lanes as can have `lane_bytes` each, and runs it. */
ssk_status inspector_run(inspector *self, size_t lane_bytes, pipeline_plan plan);

void inspector_pack(const void *context, packet *setup);
ssk_status inspector_open_copy(packet *setup, const ssk_options *options, void **context, int *lanes);
void inspector_close_copy(void *context);
#define INSPECTION(task)                                                                                     \
    { inspector_pack, inspector_open_copy, inspector_close_copy, task }

/* ---- Members in tasks ---- */

void member_put(packet *task, const member *original, bool with_parts);
/* Only its file is set, and that points into the task. */
void member_take(packet *task, member *copy);

/* On a lane: skips the copy, for the cause in this thread's error message. */
void member_fail(member *copy);
/* Every copy's fate goes back, and the original is then skipped too. */
void member_put_fate(packet *result, member *copy);
void member_take_fate(packet *result, member *original, const ssk_options *options);

#endif
