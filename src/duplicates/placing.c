/* Each shape, in order, is aligned with the few firsts whose traits are nearest. It joins the one that it
 * matches, or becomes a first itself. So the work is linear, and no group grows through a chain of near
 * misses.
 *
 * Many shapes are in hand at once, and are compared with the firsts that are known so far. One is settled
 * only when no earlier one near it is open. So the groups are those that one thread would find, and by then
 * there is seldom anything left to compare. */
#include "duplicates/placing.h"

#include "duplicates/records.h"

/* ---- On a lane: a shape, and firsts up to one that it is a copy of ---- */

typedef struct {
    const inspector *files;
    recent_surfaces *surfaces;
    record known;
    bool has_learnt;
} comparing;

/* Leaves `result` alone if it has to skip either. */
static ssk_status compare(comparing *c, member *m, member *first, verdict *result) {
    member *pair[] = {m, first};
    const verdict *recorded = record_find(&c->known, first->file.key);
    surface loaded[2];
    if (recorded) {
        *result = *recorded;
        return SSK_OK;
    }
    if (surface_bytes(&m->file.facts.whole.traits) + surface_bytes(&first->file.facts.whole.traits) >
        c->files->options.memory) {
        error_set("%s: comparing it with %s needs more than the memory limit", m->file.entry->path,
                  first->file.entry->path);
        member_fail(m);
        return SSK_OK;
    }
    for (int i = 0; i < 2; i++)
        if (recent_fetch(c->surfaces, &pair[i]->file, loaded + i) != SSK_OK) {
            member_fail(pair[i]);
            return SSK_OK;
        }
    TRY(relate(&first->file, loaded + 1, &m->file, loaded, result));
    record_add(&c->known, first->file.key, *result);
    c->has_learnt = true;
    return SSK_OK;
}

/* Each verdict follows its first's item and fate. */
static ssk_status compare_with_firsts(void *context, task_lane *lane, packet *task, packet *result) {
    inspector *files = context;
    comparing c = {.files = files, .surfaces = &files->recent[lane_number(lane)]};
    member m, first;
    member_take(task, &m);
    if (!store_get(&files->store, m.file.key, &c.known, sizeof c.known))
        c.known = (record){.facts = m.file.facts};
    ssk_status status = SSK_OK;
    for (verdict found = {0};
         status == SSK_OK && task->taken < task->size && !m.skipped && found.kind != MATCH_COPY;) {
        packet_put(result, packet_take(task, sizeof(size_t)), sizeof(size_t));
        member_take(task, &first);
        found = (verdict){0};
        status = compare(&c, &m, &first, &found);
        member_put_fate(result, &first);
        PACKET_PUT(result, found);
    }
    packet_put(result, &(size_t){SIZE_MAX}, sizeof(size_t));
    member_put_fate(result, &m);
    if (c.has_learnt)
        store_put(&files->store, m.file.key, &c.known, sizeof c.known);
    return status;
}

const task_kind COMPARING = INSPECTION(compare_with_firsts);

/* ---- The leader ---- */

typedef struct open_item {
    work_piece base;
    struct judged_first {
        size_t item;
        verdict result;
    } * judged;
    size_t judged_count, judged_capacity;
    struct open_item *waiting, *next; /* those that wait for this one */
} open_item;

typedef struct {
    inspector *files;
    member **items;
    trait_tree tree;
    open_item **open; /* by item */
    open_item *due;   /* to be looked at again */
} placer;

static const verdict *find_verdict(const open_item *own, size_t first) {
    for (size_t i = 0; i < own->judged_count; i++)
        if (own->judged[i].item == first)
            return &own->judged[i].result;
    return NULL;
}

/* Goes by the verdicts that there are. Those that it lacks make `task`. */
static void choose_first(const placer *all, const open_item *own, packet *task) {
    member *m = all->items[own->base.number];
    neighbours near = trait_tree_search(&all->tree, FIRST_ITEMS, own->base.number);
    m->first = m;
    m->mirror = NULL;
    for (int i = 0; i < near.count && !m->skipped && m->first == m; i++) {
        member *first = all->items[near.items[i]];
        const verdict *result = find_verdict(own, near.items[i]);
        if (first->skipped || !signatures_agree(&first->file.facts.whole.traits, &m->file.facts.whole.traits,
                                                near.distances[i]))
            continue;
        if (!result) {
            if (!task->size)
                member_put(task, m, false);
            PACKET_PUT(task, near.items[i]);
            member_put(task, first, false);
        } else if (result->kind == MATCH_COPY || (result->kind == MATCH_MIRROR && !m->mirror)) {
            m->standing = *result;
            m->mirror = result->kind == MATCH_MIRROR ? first : NULL;
            m->first = result->kind == MATCH_COPY ? first : m;
        }
    }
}

static void wake_waiting(placer *all, open_item *own) {
    for (open_item *woken; (woken = own->waiting);) {
        own->waiting = woken->next;
        woken->next = all->due;
        all->due = woken;
    }
}

/* A new first concerns those that wait for this one too, so they need not wait to be compared with it. */
static ssk_status advance(placer *all, pipeline *run, open_item *own) {
    size_t item = own->base.number;
    packet task = {0};
    choose_first(all, own, &task);
    if (task.size || task.is_short) {
        wake_waiting(all, own);
        return pipeline_send(run, &own->base, &task, TASK_USUAL);
    }
    neighbours earlier = trait_tree_search(&all->tree, OPEN_ITEMS, item);
    if (earlier.count) {
        own->next = all->open[earlier.items[0]]->waiting;
        all->open[earlier.items[0]]->waiting = own;
        return SSK_OK;
    }
    trait_tree_remove(&all->tree, OPEN_ITEMS, item);
    if (all->items[item]->first == all->items[item] && !all->items[item]->skipped)
        trait_tree_admit(&all->tree, FIRST_ITEMS, item);
    wake_waiting(all, own);
    pipeline_finish(run, &own->base, 0);
    return SSK_OK;
}

static ssk_status advance_all(placer *all, pipeline *run, open_item *own) {
    TRY(advance(all, run, own));
    while ((own = all->due)) {
        all->due = own->next;
        TRY(advance(all, run, own));
    }
    return SSK_OK;
}

static ssk_status begin_item(void *user, pipeline *run, work_piece *begun) {
    placer *all = user;
    trait_tree_admit(&all->tree, OPEN_ITEMS, begun->number);
    return advance_all(all, run, all->open[begun->number] = (open_item *)begun);
}

static ssk_status receive_verdicts(void *user, pipeline *run, work_piece *answered) {
    placer *all = user;
    open_item *own = (open_item *)answered;
    packet *result = &answered->result;
    for (size_t first; (first = PACKET_TAKE(result, size_t)) != SIZE_MAX;) {
        member_take_fate(result, all->items[first], &all->files->options);
        TRY(RESERVE(own->judged, own->judged_capacity, own->judged_count + 1));
        own->judged[own->judged_count++] = (struct judged_first){first, PACKET_TAKE(result, verdict)};
    }
    member_take_fate(result, all->items[answered->number], &all->files->options);
    return advance_all(all, run, own);
}

static void release_item(void *user, work_piece *unused) {
    (void)user;
    free(((open_item *)unused)->judged);
}

ssk_status place_members(inspector *files, member **distinct, size_t count) {
    placer all = {.files = files, .items = distinct, .open = NEW(open_item *, count)};
    const signature **traits = NEW(const signature *, count);
    size_t largest = 0;
    for (size_t i = 0; traits && i < count; i++) {
        traits[i] = &distinct[i]->file.facts.whole.traits;
        largest = MAX(largest, surface_bytes(traits[i]));
    }
    ssk_status status = traits && all.open ? trait_tree_build(&all.tree, traits, count) : SSK_NO_MEMORY;
    free(traits);
    if (status == SSK_OK)
        status = inspector_run(files, 2 * MAX(2 * largest, inspector_recent_bytes(files)),
                               (pipeline_plan){.kind = &COMPARING,
                                               .activity = "comparing",
                                               .count = count,
                                               .piece_size = sizeof(open_item),
                                               .user = &all,
                                               .begin = begin_item,
                                               .receive = receive_verdicts,
                                               .release = release_item});
    trait_tree_free(&all.tree);
    free(all.open);
    return status;
}
