#include "duplicates/inspector.h"

#include "cluster/cluster.h"

enum { RECENT_BYTES = 32 << 20, USUAL_CACHED_BYTES = 8 << 10 };

ssk_status inspector_open(inspector *self, const ssk_options *options) {
    *self = (inspector){.options = *options, .ranks = cluster_size(options->cluster)};
    return store_open(&self->store);
}

void inspector_close(inspector *self) { store_close(&self->store); }

void inspector_make_room(inspector *self, size_t new_records) {
    self->new_records = new_records;
    store_make_room(&self->store, new_records + 1, USUAL_CACHED_BYTES, self->ranks);
}

size_t inspector_recent_bytes(const inspector *self) { return MIN(RECENT_BYTES, self->options.memory / 8); }

static ssk_status begin_step(inspector *self, size_t lane_bytes) {
    int lanes = (int)MAX(1, MIN((size_t)self->options.threads, self->options.memory / lane_bytes));
    self->lane_bytes = lane_bytes;
    if (!(self->recent = NEW(recent_surfaces, lanes)))
        return SSK_NO_MEMORY;
    for (; self->lanes < lanes; self->lanes++)
        self->recent[self->lanes] = (recent_surfaces){.room = inspector_recent_bytes(self)};
    return SSK_OK;
}

static void end_step(inspector *self) {
    while (self->lanes)
        recent_clear(&self->recent[--self->lanes]);
    free(self->recent);
    self->recent = NULL;
    self->new_records = 0;
}

ssk_status inspector_run(inspector *self, size_t lane_bytes, pipeline_plan plan) {
    TRY(begin_step(self, lane_bytes));
    plan.context = self;
    plan.lanes = self->lanes;
    plan.cluster = self->options.cluster;
    plan.options = &self->options;
    plan.is_stepwise = true;
    ssk_status status = pipeline_run(&plan);
    end_step(self);
    return status;
}

/* ---- On other ranks ---- */

void inspector_pack(const void *context, packet *setup) {
    const inspector *self = context;
    PACKET_PUT(setup, self->ranks);
    PACKET_PUT(setup, self->new_records);
    PACKET_PUT(setup, self->store.room);
    PACKET_PUT(setup, self->lane_bytes);
}

ssk_status inspector_open_copy(packet *setup, const ssk_options *options, void **context, int *lanes) {
    inspector *self = *context = NEW(inspector, 1);
    TRY(self ? inspector_open(self, options) : SSK_NO_MEMORY);
    self->ranks = PACKET_TAKE(setup, int);
    /* Making room lists the whole cache. In the other steps, a rank has about as much left as the first. */
    size_t new_records = PACKET_TAKE(setup, size_t);
    self->store.room = PACKET_TAKE(setup, int64_t);
    if (new_records)
        inspector_make_room(self, new_records);
    TRY(begin_step(self, PACKET_TAKE(setup, size_t)));
    *lanes = self->lanes;
    return SSK_OK;
}

void inspector_close_copy(void *context) {
    end_step(context);
    inspector_close(context);
    free(context);
}

/* ---- Members in tasks ---- */

void member_put(packet *task, const member *original, bool with_parts) {
    const specimen *file = &original->file;
    size_t part_bytes = with_parts ? file->facts.part_count * sizeof *file->parts : 0;
    PACKET_PUT(task, *file);
    PACKET_PUT(task, *file->entry);
    packet_put_text(task, file->entry->path);
    PACKET_PUT(task, part_bytes);
    packet_put(task, file->parts, part_bytes);
}

void member_take(packet *task, member *copy) {
    *copy = (member){.file = PACKET_TAKE(task, specimen)};
    ssk_entry *entry = packet_take(task, sizeof *entry);
    entry->path = (char *)packet_take_text(task);
    size_t part_bytes = PACKET_TAKE(task, size_t);
    copy->file.entry = entry;
    copy->file.parts = part_bytes ? packet_take(task, part_bytes) : NULL;
}

void member_fail(member *copy) {
    if (!copy->skipped)
        copy->cause = text_copy(error_message());
    copy->skipped = true;
}

void member_put_fate(packet *result, member *copy) {
    PACKET_PUT(result, copy->skipped);
    if (copy->skipped)
        packet_put_text(result, copy->cause ? copy->cause : "");
    result->is_short |= copy->skipped && !copy->cause;
    free(copy->cause);
}

void member_take_fate(packet *result, member *original, const ssk_options *options) {
    if (!PACKET_TAKE(result, bool))
        return;
    error_set("%s", packet_take_text(result));
    member_skip(original, options);
}
