#include "duplicates/grouping.h"

#include "duplicates/contained.h"
#include "duplicates/placing.h"
#include "duplicates/records.h"
#include "shapeseek/duplicates.h"

#include <string.h>

enum { READER_BYTES = 128 << 20 };

typedef struct {
    inspector files;
    member **items; /* the earliest member of each content */
    size_t count;
} sorting;

/* ---- Reading ---- */

static ssk_status verify(void *context, task_lane *lane, packet *task, packet *result) {
    (void)lane;
    member m;
    member_take(task, &m);
    if (specimen_verify(m.file.entry, ((inspector *)context)->options.memory) != SSK_OK)
        member_fail(&m);
    member_put_fate(result, &m);
    return SSK_OK;
}

static ssk_status learn(void *context, task_lane *lane, packet *task, packet *result) {
    (void)lane;
    inspector *files = context;
    member m;
    member_take(task, &m);
    if (record_learn(&m.file, files->options.memory, &files->store) != SSK_OK)
        member_fail(&m);
    member_put_fate(result, &m);
    if (!m.skipped) {
        PACKET_PUT(result, m.file.facts);
        packet_put(result, m.file.parts, m.file.facts.part_count * sizeof *m.file.parts);
    }
    free(m.file.parts);
    return SSK_OK;
}

static const task_kind VERIFYING = INSPECTION(verify), LEARNING = INSPECTION(learn);
const task_kind *const GROUPING_TASKS[] = {&VERIFYING, &LEARNING, &COMPARING, &FINDING_PARTS, NULL};

static ssk_status send_item(void *user, pipeline *run, work_piece *begun) {
    packet task = {0};
    member_put(&task, ((sorting *)user)->items[begun->number], false);
    return pipeline_send(run, begun, &task, TASK_USUAL);
}

static ssk_status take_facts(packet *result, specimen *file) {
    file->facts = PACKET_TAKE(result, shape_facts);
    size_t count = file->facts.part_count;
    if (!count)
        return SSK_OK;
    if (!(file->parts = NEW(part_facts, count)))
        return SSK_NO_MEMORY;
    memcpy(file->parts, packet_take(result, count * sizeof *file->parts), count * sizeof *file->parts);
    return SSK_OK;
}

static ssk_status receive_item(void *user, pipeline *run, work_piece *answered) {
    sorting *all = user;
    member *m = all->items[answered->number];
    packet *result = &answered->result;
    member_take_fate(result, m, &all->files.options);
    if (result->taken < result->size)
        TRY(take_facts(result, &m->file));
    packet_free(result);
    pipeline_finish(run, answered, 0);
    return SSK_OK;
}

/* Skips the items for which it fails. */
static ssk_status visit_items(sorting *all, const char *activity, const task_kind *kind) {
    return inspector_run(&all->files, READER_BYTES,
                         (pipeline_plan){.kind = kind,
                                         .activity = activity,
                                         .count = all->count,
                                         .piece_size = sizeof(work_piece),
                                         .user = all,
                                         .begin = send_item,
                                         .receive = receive_item});
}

static void make_room_in_store(sorting *all) {
    size_t missing = 0;
    for (size_t i = 0; i < all->count; i++)
        missing += !store_touch(&all->files.store, all->items[i]->file.key);
    inspector_make_room(&all->files, missing);
}

static void drop_skipped(sorting *all) {
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++)
        if (!all->items[i]->skipped)
            all->items[kept++] = all->items[i];
    all->count = kept;
}

/* ---- Identical files ---- */

static int compare_content(const member *a, const member *b) {
    return memcmp(a->file.entry->hash, b->file.entry->hash, sizeof a->file.entry->hash);
}

static int by_content(const void *first, const void *second) {
    const member *a = *(member *const *)first, *b = *(member *const *)second;
    int order = compare_content(a, b);
    return order ? order : (a > b) - (a < b);
}

/* Leaves, in order, the earliest member of each content. */
static void drop_twins(sorting *all, member *members, size_t count) {
    member **list = all->items;
    qsort(list, all->count, sizeof *list, by_content);
    for (size_t i = 0; i < all->count; i++) {
        bool follows = i > 0 && compare_content(list[i - 1], list[i]) == 0;
        list[i]->twin = follows ? list[i - 1]->twin : list[i];
        if (follows)
            list[i - 1]->next_twin = list[i];
    }
    all->count = 0;
    for (size_t i = 0; i < count; i++)
        if (members[i].twin == members + i)
            list[all->count++] = members + i;
}

static void follow_twin(member *m) {
    const member *twin = m->twin;
    if (!twin || twin == m)
        return;
    m->first = twin->first;
    m->standing = twin->first == twin
                      ? (verdict){.kind = MATCH_COPY, .relations = SSK_COPY_IDENTICAL, .scale = 1}
                      : twin->standing;
}

/* What rests on a file that was skipped later cannot be vouched for. */
static void skip_if_unfounded(member *m, const ssk_options *options) {
    const member *basis = m->skipped ? NULL : m->twin->skipped ? m->twin : m->first;
    if (basis && basis->skipped) {
        error_set("%s: it matched %s, which was skipped", m->file.entry->path, basis->file.entry->path);
        member_skip(m, options);
    }
}

/* ---- All steps ---- */

static ssk_status sort_members(sorting *all, const ssk_entries *entries, member *members) {
    for (size_t i = 0; i < entries->count; i++) {
        members[i].file = (specimen){.entry = entries->entries + i, .key = record_key(entries->entries + i)};
        all->items[all->count++] = members + i;
    }
    TRY(visit_items(all, "checking", &VERIFYING));
    drop_skipped(all);
    drop_twins(all, members, entries->count);
    make_room_in_store(all);
    TRY(visit_items(all, "reading", &LEARNING));
    drop_skipped(all);
    TRY(place_members(&all->files, all->items, all->count));
    return find_holders(&all->files, all->items, all->count);
}

ssk_status group_entries(const ssk_entries *entries, const ssk_options *options, member *members) {
    sorting all = {.items = NEW(member *, entries->count)};
    ssk_status status = all.items ? inspector_open(&all.files, options) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = sort_members(&all, entries, members);
    for (size_t i = 0; status == SSK_OK && i < entries->count; i++) {
        follow_twin(members + i);
        skip_if_unfounded(members + i, options);
    }
    inspector_close(&all.files);
    free(all.items);
    return status;
}

void members_free(member *members, size_t count) {
    for (size_t i = 0; members && i < count; i++) {
        free(members[i].file.parts);
        free(members[i].holders);
    }
    free(members);
}
