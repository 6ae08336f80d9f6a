/* Each shape, in order, is aligned with the few firsts whose traits are nearest. It joins the one that it
 * matches, or becomes a first itself. So the work is linear, and no group grows through a chain of
 * near misses. */
#include "duplicates/grouping.h"

#include "duplicates/contained.h"
#include "duplicates/recent.h"
#include "duplicates/records.h"
#include "shapeseek/duplicates.h"

#include <omp.h>
#include <pthread.h>
#include <string.h>

enum { RECENT_BYTES = 32 << 20, READER_BYTES = 128 << 20, USUAL_CACHED_BYTES = 64 << 10 };
#define NO_ITEM SIZE_MAX

typedef struct {
    const ssk_options *options;
    blob_store store;
    member **items; /* the earliest member of each content */
    size_t count;
    error_slot failure;
    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t settled;
    trait_tree firsts;
    size_t next;
    size_t in_hand[MAX_THREADS]; /* each thread's item, or NO_ITEM */
    int threads;
} sorting;

/* ---- Reading ---- */

/* Does `work` on every item, and skips those for which it fails. */
static ssk_status visit_items(sorting *all, const char *task,
                              ssk_status (*work)(sorting *all, specimen *file)) {
    _Atomic size_t done = 0;
#pragma omp parallel for schedule(dynamic) num_threads(threads_within(all->options, READER_BYTES))
    for (size_t i = 0; i < all->count; i++) {
        if (all->failure.status == SSK_OK)
            error_keep(&all->failure, report_progress(all->options, task, done++, all->count));
        if (all->failure.status == SSK_OK && work(all, &all->items[i]->file) != SSK_OK)
            member_skip(all->items[i], all->options);
    }
    return error_raise(&all->failure);
}

static ssk_status verify(sorting *all, specimen *file) {
    return specimen_verify(file->entry, all->options->memory);
}

static ssk_status learn(sorting *all, specimen *file) {
    return record_learn(file, all->options->memory, &all->store);
}

static void make_room_in_store(sorting *all) {
    size_t missing = 0;
    for (size_t i = 0; i < all->count; i++)
        missing += !store_touch(&all->store, all->items[i]->file.key);
    store_make_room(&all->store, missing + 1, USUAL_CACHED_BYTES, 1);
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

/* ---- The others ---- */

/* One thread's work on one item. */
typedef struct {
    sorting *all;
    recent_surfaces *surfaces;
    size_t item;
    record known;
    bool has_learnt;
} placing;

/* Leaves `result` alone if it has to skip either. */
static ssk_status compare(placing *p, member *first, verdict *result) {
    const ssk_options *options = p->all->options;
    member *m = p->all->items[p->item], *pair[] = {m, first};
    const verdict *recorded = record_find(&p->known, first->file.key);
    surface loaded[2];
    if (m->skipped || first->skipped)
        return SSK_OK;
    if (recorded) {
        *result = *recorded;
        return SSK_OK;
    }
    if (surface_bytes(&m->file.facts.whole.traits) + surface_bytes(&first->file.facts.whole.traits) >
        options->memory) {
        error_set("%s: comparing it with %s needs more than the memory limit", m->file.entry->path,
                  first->file.entry->path);
        member_skip(m, options);
        return SSK_OK;
    }
    for (int i = 0; i < 2; i++)
        if (recent_fetch(p->surfaces, &pair[i]->file, loaded + i) != SSK_OK) {
            member_skip(pair[i], options);
            return SSK_OK;
        }
    TRY(relate(&first->file, loaded + 1, &m->file, loaded, result));
    record_add(&p->known, first->file.key, *result);
    p->has_learnt = true;
    return SSK_OK;
}

static ssk_status choose_first(placing *p, const neighbours *near) {
    member *m = p->all->items[p->item];
    m->first = m;
    m->mirror = NULL;
    for (int i = 0; i < near->count; i++) {
        member *first = p->all->items[near->items[i]];
        const signature *a = &first->file.facts.whole.traits, *b = &m->file.facts.whole.traits;
        if (!signatures_agree(a, b, near->distances[i]))
            continue;
        verdict result = {0};
        TRY(compare(p, first, &result));
        if (result.kind == MATCH_NONE || (result.kind == MATCH_MIRROR && m->mirror))
            continue;
        m->standing = result;
        m->mirror = result.kind == MATCH_MIRROR ? first : NULL;
        if (result.kind == MATCH_COPY) {
            m->first = first;
            break;
        }
    }
    return SSK_OK;
}

/* Whether another thread holds an earlier item that may become a first near this one. */
static bool is_premature(const sorting *all, size_t item) {
    for (int t = 0; t < all->threads; t++)
        if (all->in_hand[t] < item && trait_tree_distance(&all->firsts, all->in_hand[t], item) < TRAIT_REACH)
            return true;
    return false;
}

/* The first round runs ahead of the other threads. The second has their results, so that the groups are those
 * that one thread would find, and seldom has anything left to compare. */
static ssk_status place_item(placing *p) {
    sorting *all = p->all;
    TRY(report_progress(all->options, "comparing", p->item, all->count));
    const specimen *file = &all->items[p->item]->file;
    if (!store_get(&all->store, file->key, &p->known, sizeof p->known))
        p->known = (record){.facts = file->facts};
    for (int round = 0; round < 2; round++) {
        pthread_mutex_lock(&all->lock);
        while (round == 1 && is_premature(all, p->item))
            pthread_cond_wait(&all->settled, &all->lock);
        neighbours near = trait_tree_search(&all->firsts, p->item);
        pthread_mutex_unlock(&all->lock);
        TRY(choose_first(p, &near));
    }
    if (p->has_learnt)
        store_put(&all->store, file->key, &p->known, sizeof p->known);
    return SSK_OK;
}

/* Settles the thread's item, and returns its next. */
static size_t exchange_item(sorting *all, size_t *in_hand) {
    pthread_mutex_lock(&all->lock);
    const member *placed = *in_hand == NO_ITEM ? NULL : all->items[*in_hand];
    if (placed && placed->first == placed && !placed->skipped)
        trait_tree_admit(&all->firsts, *in_hand);
    size_t next = all->next < all->count && all->failure.status == SSK_OK ? all->next++ : NO_ITEM;
    *in_hand = next;
    pthread_cond_broadcast(&all->settled);
    pthread_mutex_unlock(&all->lock);
    return next;
}

static ssk_status place_all(sorting *all) {
    size_t largest = 0;
    for (size_t i = 0; i < all->count; i++)
        largest = MAX(largest, surface_bytes(&all->items[i]->file.facts.whole.traits));
    size_t room = MIN(RECENT_BYTES, all->options->memory / 8);
    all->threads = threads_within(all->options, 2 * MAX(2 * largest, room));
    for (int t = 0; t < all->threads; t++)
        all->in_hand[t] = NO_ITEM;
#pragma omp parallel num_threads(all->threads)
    {
        recent_surfaces surfaces = {.store = &all->store, .room = room};
        for (size_t item; (item = exchange_item(all, all->in_hand + omp_get_thread_num())) != NO_ITEM;)
            error_keep(&all->failure,
                       place_item(&(placing){.all = all, .surfaces = &surfaces, .item = item}));
        recent_clear(&surfaces);
    }
    return error_raise(&all->failure);
}

static ssk_status sort_distinct(sorting *all) {
    const signature **traits = NEW(const signature *, all->count);
    if (!traits)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < all->count; i++)
        traits[i] = &all->items[i]->file.facts.whole.traits;
    ssk_status status = trait_tree_build(&all->firsts, traits, all->count);
    free(traits);
    if (status == SSK_OK)
        status = place_all(all);
    trait_tree_free(&all->firsts);
    return status;
}

static ssk_status sort_members(sorting *all, const ssk_entries *entries, member *members) {
    for (size_t i = 0; i < entries->count; i++) {
        members[i].file = (specimen){.entry = entries->entries + i, .key = record_key(entries->entries + i)};
        all->items[all->count++] = members + i;
    }
    TRY(visit_items(all, "checking", verify));
    drop_skipped(all);
    drop_twins(all, members, entries->count);
    make_room_in_store(all);
    TRY(visit_items(all, "reading", learn));
    drop_skipped(all);
    TRY(sort_distinct(all));
    return find_holders(all->items, all->count, all->options, &all->store);
}

ssk_status group_entries(const ssk_entries *entries, const ssk_options *options, member *members) {
    sorting all = {.options = options,
                   .items = NEW(member *, entries->count),
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .settled = PTHREAD_COND_INITIALIZER};
    ssk_status status = all.items ? store_open(&all.store) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = sort_members(&all, entries, members);
    for (size_t i = 0; status == SSK_OK && i < entries->count; i++) {
        follow_twin(members + i);
        skip_if_unfounded(members + i, options);
    }
    store_close(&all.store);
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
